"""The methods of a sweep that run a tool for area and time, and the figures that each gives."""

import hashlib
import os
from typing import Any

from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.hw import asic
from mayo.hw.fpga import routing


def choices(method: str, device: str | None, liberty: asic.Liberty) -> dict[str, Any]:
    """Check them before any work. A library's digest tells its journal from another's."""
    for name, value, owner in ("device", device, "routed"), ("liberty", liberty, "asic"):
        if value is not None and method != owner:
            raise InvalidValue(f"{name} is for the method {owner}, not for {method}")
    if device is not None:
        return {"device": one_of(str(device).upper(), routing.DEVICES, "the device")}
    if files := asic.paths(liberty):
        from mayo.hw.asic.reading import read

        digest = hashlib.sha256(repr(read(files)).encode()).hexdigest()
        return {"liberty": list(map(os.path.abspath, files)), "digest": digest}
    return {}


def _synthesised(core: Any) -> dict[str, Any]:
    result, names = core.synthesize(), ("luts", "ffs", "brams", "dsps", "logic_delay_ns", "tool")
    return {x: getattr(result, x) for x in names} | {"untimed": ", ".join(result.untimed) or None}


def _routed(core: Any, **device: str) -> dict[str, Any]:
    result = core.route(**device)
    ffs, rams, dsps = (result.usage[x][0] for x in ("flip-flops", "block RAMs", "multipliers"))
    fabric = f"{result.device} of speed grade {result.grade}"
    figures = {"luts": result.luts, "ffs": ffs, "brams": rams / 2, "dsps": dsps}  # of 18 kbit
    return figures | {"clock_mhz": result.fmax_mhz, "fabric": fabric, "tool": result.tool}


def _asic(core: Any, liberty: asic.Liberty = None, digest: str = "") -> dict[str, Any]:
    result = core.synthesize(target="asic", liberty=liberty)
    return {
        "gate_equivalents": result.gate_equivalents,
        "ffs": result.flip_flops,
        "area_um2": result.area_um2,
        "clock_mhz": round(1000 / result.period_ns, 2) if result.period_ns else None,
        "fabric": result.library,
        "tool": result.tool,
        "untimed": None if all(x.macro for x in result.memories) else "the SRAMs that are left out",
    }


FLOWS: dict[str, Any] = {"synthesised": _synthesised, "routed": _routed, "asic": _asic}
