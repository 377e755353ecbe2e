"""Placing and routing for a Lattice ECP5: the clock, the critical path and a bitstream."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby

from mayo._support.formats import Document
from mayo._support.inputs import one_of, whole_number
from mayo._support.tables import Table, Tabular
from mayo.hw import tools
from mayo.hw.fpga import sdf
from mayo.hw.fpga.nextpnr import DEVICES
from mayo.hw.fpga.stages import Flow
from mayo.hw.verilog.blocks import block_of
from mayo.hw.verilog.design import Design

DEFAULT_DEVICE, DEFAULT_GRADE, DEFAULT_SEED = "LFE5U-85F", 8, 1


@dataclass(frozen=True)
class Stretch:
    """A part of the critical path that lies in one block."""

    block: str
    logic_ns: float
    wires_ns: float


@dataclass(frozen=True)
class Routing(Tabular):
    """A routed design. ``fmax_mhz`` is for paths between registers: the ports are not timed.

    ``usage`` has what the design takes of each resource, and what the device has.
    """

    fmax_mhz: float
    usage: dict[str, tuple[int, int]]
    critical_path: tuple[Stretch, ...]
    device: str
    grade: int
    seed: int
    tool: str
    bitstream: bytes = field(repr=False)

    @property
    def luts(self) -> int:
        """The four-input LUTs."""
        return self.usage["LUT4"][0]

    @property
    def logic_ns(self) -> float:
        """The critical path's delay in cells."""
        return round(sum(stretch.logic_ns for stretch in self.critical_path), 3)

    @property
    def wires_ns(self) -> float:
        """The critical path's delay in wires."""
        return round(sum(stretch.wires_ns for stretch in self.critical_path), 3)

    def to_dict(self) -> Document:
        """Return everything but the bitstream."""
        facts = asdict(self)
        del facts["bitstream"]
        return facts | {"luts": self.luts, "logic_ns": self.logic_ns, "wires_ns": self.wires_ns}

    def tables(self) -> list[Table]:
        caption = (
            f"Routed by {self.tool} for an {self.device} of speed grade {self.grade}, with seed "
            f"{self.seed}: {self.fmax_mhz:.1f} MHz."
        )
        usage = [
            (resource, used, available, f"{used / available:.0%}")
            for resource, (used, available) in self.usage.items()
        ]
        delays = [
            (stretch.block, f"{stretch.logic_ns:.2f}", f"{stretch.wires_ns:.2f}")
            for stretch in [*self.critical_path, Stretch("total", self.logic_ns, self.wires_ns)]
        ]
        return [
            Table(caption, ("resource", "used", "available", "share"), usage),
            Table("The critical path:", ("block", "logic ns", "wires ns"), delays),
        ]


def _stretches(path: Sequence[sdf.Step], blocks: Mapping[str, str]) -> tuple[Stretch, ...]:
    """Split a path by block. That is approximate, since a cell is named after a signal near it."""
    stretches = []
    for block, group in groupby(path, lambda step: block_of(step.cell, blocks)):
        steps = list(group)
        logic = sum(step.ns for step in steps if not step.is_wire)
        wires = sum(step.ns for step in steps if step.is_wire)
        stretches.append(Stretch(block, round(logic, 3), round(wires, 3)))
    return tuple(stretches)


def route(
    design: Design,
    blocks: Mapping[str, str],
    *,
    device: str = DEFAULT_DEVICE,
    grade: int = DEFAULT_GRADE,
    seed: int = DEFAULT_SEED,
    pins: str = "",
    progress: bool = False,
) -> Routing:
    """Take a design to a bitstream. ``blocks`` gives the name to report for each submodule.

    ``pins`` is the text of an LPF file. nextpnr chooses the pins that it leaves open.
    """
    device = one_of(device.upper() if isinstance(device, str) else device, DEVICES, "the device")
    grade = whole_number(grade, "the speed grade", least=6, most=8)
    seed = whole_number(seed, "the seed", least=0, most=2**31 - 1)
    flow = Flow(design, device, grade, seed, progress)
    routed = flow.run(pins)
    path = sdf.critical_path(routed.cell_delays, routed.wire_delays)
    if not path:
        raise tools.ToolFailed(f"{design.label} has no path between registers, and so no clock")
    return Routing(
        fmax_mhz=round(1000 / sdf.period_ns(path), 2),
        usage=routed.usage,
        critical_path=_stretches(path, blocks),
        device=device,
        grade=grade,
        seed=seed,
        tool=flow.description,
        bitstream=routed.bitstream,
    )
