"""The results of the ASIC flow: area and period, and energy."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from mayo._support.formats import Document
from mayo._support.tables import Table, Tabular

CAUSES = ("logic", "flip-flop clocks", "SRAM", "leakage")
_MOST_NAMES = 12  # of cells in one sentence; the result's fields have them all


def _decimals(figures: Iterable[float]) -> int:
    """Return enough decimal places that no figure of a small process is shown as zero."""
    return max([3, *(math.ceil(-math.log10(figure)) for figure in figures if figure > 0)])


def _listed(names: Sequence[str]) -> str:
    text = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        text += f", and {len(names) - _MOST_NAMES} more that the JSON lists"
    return text


def _missing_notes(missing: Mapping[str, Sequence[str]]) -> list[str]:
    return [
        f"The files give no {figure} for {_listed(cells)}." for figure, cells in missing.items()
    ]


def passed_over_notes(passed_over: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a sentence for each reason why cells were not used."""
    return [f"Passed over ({reason}): {_listed(cells)}." for reason, cells in passed_over.items()]


@dataclass(frozen=True)
class CellArea:
    """The size of a block, or of a whole core.

    ``gate_equivalents`` counts the standard cells alone, in NAND2s, and ``area_um2`` includes the
    SRAMs. The generic library has no square micrometres, so those fields are then None.
    """

    gate_equivalents: int
    flip_flops: int
    area_um2: float | None
    sram_um2: float | None


@dataclass(frozen=True)
class Memories:
    """A block's SRAMs of one kind. Those with no ``macro`` are in no area and on no timed path."""

    block: str
    macro: str | None
    count: int
    depth: int
    width: int


@dataclass(frozen=True)
class AsicSynthesis(CellArea, Tabular):
    """The totals and each block's share, without placement, wires or a clock tree.

    ``period_ns`` is the longest path between flip-flops and SRAMs, with their own delays.
    ``passed_over`` lists the library's cells that the flow could not or would not use, by reason.
    ``missing`` lists the cells in use that lack a figure which the period needs, by figure.
    """

    period_ns: float | None
    blocks: dict[str, CellArea]
    memories: tuple[Memories, ...]
    library: str
    tool: str
    target: str = "asic"
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    missing: dict[str, list[str]] = field(default_factory=dict)

    @property
    def caption(self) -> str:
        text = f"Synthesised by {self.tool} for {self.library}, without wires or a clock tree."
        if self.period_ns is None:
            text += " That library is our own: it counts transistors, and has no areas or delays."
        elif self.missing:
            text += f" Period: {self.period_ns:.2f} ns, without the figures that the files lack."
        else:
            text += f" Period: {self.period_ns:.2f} ns."
        left_out = [kind for kind in self.memories if not kind.macro]
        if left_out:
            bits = sum(kind.count * kind.depth * kind.width for kind in left_out)
            text += (
                f" It has no SRAM of two ports, so {bits:,} bits are left out, with their paths."
            )
        elif self.sram_um2 and self.area_um2:
            text += f" SRAM is {self.sram_um2 / self.area_um2:.0%} of the area."
        return text

    def to_dict(self) -> Document:
        """Return the result as plain values."""
        return asdict(self)

    def tables(self) -> list[Table]:
        columns = ["block", "GE", "FF"]
        if self.area_um2 is not None:
            columns += ["SRAM mm2", "all mm2"]
        places = _decimals((area.area_um2 or 0) / 1e6 for area in self.blocks.values())
        rows = []
        for name, area in [*self.blocks.items(), ("total", self)]:
            um2 = [figure for figure in (area.sram_um2, area.area_um2) if figure is not None]
            mm2 = [f"{figure / 1e6:.{places}f}" for figure in um2]
            rows.append([name, area.gate_equivalents, area.flip_flops, *mm2])
        notes = _missing_notes(self.missing) + passed_over_notes(self.passed_over)
        tables = [Table(self.caption, columns, rows, notes)]
        if self.memories:
            kinds = [
                (kind.block, kind.macro or "left out", kind.count, kind.depth, kind.width)
                for kind in self.memories
            ]
            columns = ["block", "macro", "count", "words", "bits"]
            tables.append(Table("The memories:", columns, kinds, left=2))
        return tables


@dataclass(frozen=True)
class Energy(Tabular):
    """The modelled energy of a core's operations, without wires, glitches or a clock tree.

    ``nanojoules`` has each operation's energy by cause, and ``cycles`` its simulated cycles.
    ``missing`` lists the cells in use that lack a figure which the model needs, by figure. A cause
    for which the library has no figure at all is absent from ``nanojoules``.
    """

    nanojoules: dict[str, dict[str, float]]
    cycles: dict[str, int]
    period_ns: float
    library: str
    missing: dict[str, list[str]] = field(default_factory=dict)

    def microjoules(self, operation: str) -> float:
        """Return an operation's total."""
        return sum(self.nanojoules[operation].values()) / 1000

    def to_dict(self) -> Document:
        """Return the result as plain values."""
        return asdict(self)

    def tables(self) -> list[Table]:
        caption = (
            f"Microjoules, modelled from the simulated activity of gates in {self.library} at "
            f"{self.period_ns:.2f} ns, without wires, glitches or a clock tree."
        )
        if self.missing:
            caption += " The totals leave out the figures that the files lack."
        places = _decimals(nj / 1000 for each in self.nanojoules.values() for nj in each.values())
        rows = []
        for cause in CAUSES:
            figures = [
                f"{by_cause[cause] / 1000:.{places}f}" if cause in by_cause else "unknown"
                for by_cause in self.nanojoules.values()
            ]
            rows.append([cause, *figures])
        rows.append(["total", *(f"{self.microjoules(name):.{places}f}" for name in self.cycles)])
        return [Table(caption, ["cause", *self.cycles], rows, _missing_notes(self.missing))]
