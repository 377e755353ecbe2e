"""How a sweep obtains a point's figures, and what the tools for area and clock add to them."""

import os
from typing import NamedTuple

from mayo._support.formats import Document
from mayo._support.inputs import one_of
from mayo.analysis.sweeps.points import METHODS
from mayo.errors import InvalidValue
from mayo.hw import asic
from mayo.hw.fpga import routing
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.sim.simulation import SIMULATORS


class Flow(NamedTuple):
    """A sweep's method, with the choices that belong to it.

    ``library_digest`` tells one journal from another when Liberty files change under their names.
    """

    method: str
    simulator: str | None
    device: str
    liberty: list[str]
    exclude_cells: list[str]
    library_digest: str | None

    @classmethod
    def checked(
        cls,
        method: str,
        simulator: str | None,
        device: str | None,
        liberty: asic.Liberty,
        exclude_cells: asic.Patterns,
    ) -> "Flow":
        """Return the flow for a caller's arguments, or refuse a bad one before any work."""
        one_of(method, METHODS, "method")
        if simulator is not None and (method != "simulated" or simulator not in SIMULATORS):
            raise InvalidValue(
                f"simulator is {' or '.join(SIMULATORS)}, for the method simulated: "
                f"not {simulator!r} for {method}"
            )
        excluded = asic.patterns(exclude_cells)
        for name, given, owner in (
            ("device", device is not None, "routed"),
            ("liberty", liberty is not None, "asic"),
            ("exclude_cells", bool(excluded), "asic"),
        ):
            if given and method != owner:
                raise InvalidValue(f"{name} is for the method {owner}, not for {method}")
        device = routing.DEFAULT_DEVICE if device is None else str(device).upper()
        one_of(device, routing.DEVICES, "the device")
        files = [os.path.abspath(path) for path in asic.paths(liberty)]
        digest = asic.load_library(files or None, excluded).digest if method == "asic" else None
        return cls(method, simulator, device, files, excluded, digest)

    def tool_figures(self, core: BaseAccelerator) -> Document:
        """Run the method's tool, if it has one, and return the fields of a point that it fills."""
        if self.method == "synthesised":
            return _synthesised(core)
        if self.method == "routed":
            return _routed(core, self.device)
        if self.method == "asic":
            return _asic(core, self.liberty or None, self.exclude_cells)
        return {}


def _synthesised(core: BaseAccelerator) -> Document:
    result = core.synthesize()
    return {
        "luts": result.luts,
        "ffs": result.ffs,
        "brams": result.brams,
        "dsps": result.dsps,
        "logic_delay_ns": result.logic_delay_ns,
        "tool": result.tool,
        "untimed": ", ".join(result.untimed) or None,
    }


def _routed(core: BaseAccelerator, device: str) -> Document:
    result = core.route(device=device)
    used = {resource: count for resource, (count, _) in result.usage.items()}
    return {
        "luts": result.luts,
        "ffs": used["flip-flops"],
        "brams": used["block RAMs"] / 2,  # an ECP5's hold 18 kbit, and the column counts 36
        "dsps": used["multipliers"],
        "clock_mhz": result.fmax_mhz,
        "fabric": f"{result.device} of speed grade {result.grade}",
        "tool": result.tool,
    }


def _asic(core: BaseAccelerator, liberty: asic.Liberty, exclude_cells: asic.Patterns) -> Document:
    result = core.synthesize(target="asic", liberty=liberty, exclude_cells=exclude_cells)
    all_macros = all(memory.macro for memory in result.memories)
    return {
        "gate_equivalents": result.gate_equivalents,
        "ffs": result.flip_flops,
        "area_um2": result.area_um2,
        "clock_mhz": round(1000 / result.period_ns, 2) if result.period_ns else None,
        "fabric": result.library,
        "tool": result.tool,
        "untimed": None if all_macros else "the SRAMs that are left out",
    }
