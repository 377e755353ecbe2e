"""Our cores and published ones in the hardware paper's measure of area, and their fronts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mayo import hw
from mayo._support.formats import Document
from mayo.analysis.papers import hardware_paper, published
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.stored.commands import PAPER_SET
from mayo.analysis.pareto import pareto_front
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params

_ECP5_RAMS_A_BRAM36 = 2  # they hold 18 kbit


class Design(NamedTuple):
    """A core of ours or a published one.

    Attributes:
        name: what tells it from the other designs.
        set: its parameter set, or None if that is none of ours.
        area: LUTs + 100 DSPs + 300 BRAM36s, in the LUTs of its own fabric.
        cycles: those of each operation that it has, with no restart.
        microseconds: the same as times, if it has a clock.
    """

    name: str
    set: str | None
    area: float
    cycles: Mapping[str, int]
    microseconds: Mapping[str, float]

    @property
    def lengths(self) -> Mapping[str, float]:
        """Each operation's microseconds, or its cycles if the design has no clock."""
        return self.microseconds or self.cycles

    def area_time(self, operation: str) -> float | None:
        """Return the paper's product, of the area and the milliseconds, if there is a time."""
        if operation not in self.microseconds:
            return None
        return self.area * self.microseconds[operation] / 1000


def core_of(report: Document) -> hw.Accelerator:
    """Return the core that a command's JSON is about."""
    options = dict(report["options"])
    return hw.Accelerator(map(Params.named, options.pop("sets", [report["set"]])), **options)


def routed(name: str, route: Document) -> Design:
    """Return a core on the ECP5, given the JSON of ``mayo hw route``."""
    used = {resource: count for resource, (count, _) in route["usage"].items()}
    brams = used["block RAMs"] / _ECP5_RAMS_A_BRAM36
    area = hardware_paper.area(route["luts"], used["multipliers"], brams)
    cycles = {operation: run["cycles"] for operation, run in route["operations"].items()}
    times = {operation: run["microseconds"] for operation, run in route["operations"].items()}
    return Design(name, route["set"], area, cycles, times)


def synthesised(name: str, synthesis: Document) -> Design:
    """Return a core on 7-series, which has no clock, given the JSON of ``mayo hw synth``."""
    core = core_of(synthesis)
    area = hardware_paper.area(synthesis["luts"], synthesis["dsps"], synthesis["brams"])
    cycles = {operation: core.predict(operation).cycles for operation in core.operations}
    return Design(name, synthesis["set"], area, cycles, {})


def _quoted(name: str, set_name: str | None, row: Row, cycles: Iterable[int]) -> Design:
    area = hardware_paper.area(row["LUT"], row["DSP"], row["BRAM36"])
    times = {operation: 1000 * row[operation] for operation in OPERATIONS if operation in row}
    return Design(name, set_name, area, dict(zip(OPERATIONS, cycles, strict=False)), times)


def the_paper_s() -> Iterator[Design]:
    """Yield the hardware paper's own designs on Artix-7, as its Table 5 prints them."""
    table = published.table("hardware", "table5_fpga")
    for aes in ("pipelined", "iterative"):
        row = table.row(set=PAPER_SET, aes=aes, device="Artix-7")
        cycles = hardware_paper.cycles(Params.named(PAPER_SET), aes)
        yield _quoted(f"the paper, {aes} AES", PAPER_SET, row, cycles.values())


def related_work() -> Iterator[Design]:
    """Yield the designs with which that table compares them."""
    hamayo = published.table("hardware", "table5_hamayo").row()
    yield _quoted("HaMAYO, older parameters", None, hamayo, hamayo["cycles"])
    uov = published.table("hardware", "table5_uov").row(aes="pipelined")
    yield _quoted("UOV at level 1, pipelined AES", None, uov, uov["cycles"])


def front(designs: Iterable[Design], operation: str) -> list[Design]:
    """Return the designs that no other beats in both area and an operation's length."""
    able = [design for design in designs if operation in design.cycles]
    return pareto_front(able, lambda design: (design.area, design.lengths[operation]))
