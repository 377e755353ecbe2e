"""What a mapped circuit comes to: area by block, memories and the period."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from mayo._support.tables import Table, Tabular

if TYPE_CHECKING:
    from mayo.hw.asic.cells import Library
    from mayo.hw.asic.mapping import Mapped


@dataclass(frozen=True)
class CellArea:
    """``gate_equivalents`` are the standard cells alone, in NAND2s. ``area_um2`` has the SRAMs too.

    The generic library has no areas.
    """

    gate_equivalents: int
    flip_flops: int
    area_um2: float | None
    sram_um2: float | None


@dataclass(frozen=True)
class Memories:
    """So many SRAMs of one kind in a block. With no ``macro``, they are in no area and no path."""

    block: str
    macro: str | None
    count: int
    depth: int
    width: int


@dataclass(frozen=True)
class AsicSynthesis(CellArea, Tabular):
    """The totals and each block's share, without placement, wires or a clock tree.

    ``period_ns`` is ABC's longest path between registers and SRAMs, with their own delays.
    """

    period_ns: float | None
    blocks: dict[str, CellArea]
    memories: tuple[Memories, ...]
    library: str
    tool: str
    target: str = "asic"

    @property
    def caption(self) -> str:
        text = f"Synthesised by {self.tool} for {self.library}, without wires or a clock tree."
        if self.period_ns is None:
            text += " That library is our own: it counts transistors, and has no areas or delays."
        else:
            text += f" Period: {self.period_ns:.2f} ns."
        if bits := sum(x.count * x.depth * x.width for x in self.memories if not x.macro):
            text += (
                f" It has no SRAM of two ports, so {bits:,} bits are left out, with their paths."
            )
        elif self.sram_um2 and self.area_um2:
            text += f" SRAM is {self.sram_um2 / self.area_um2:.0%} of the area."
        return text

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values."""
        return asdict(self)

    def tables(self) -> list[Table]:
        def row(name: str, x: CellArea) -> list[object]:
            areas = [f"{y / 1e6:.3f}" for y in (x.sram_um2, x.area_um2) if y is not None]
            return [name, x.gate_equivalents, x.flip_flops, *areas]

        areas: dict[str, CellArea] = {**self.blocks, "total": self}
        rows = [row(*x) for x in areas.items()]
        columns = ("block", "GE", "FF", "SRAM mm2", "all mm2")[: len(rows[0])]
        kinds = [(x.block, x.macro or "left out", x.count, x.depth, x.width) for x in self.memories]
        memories = Table(
            "The memories:", ("block", "macro", "count", "words", "bits"), kinds, left=2
        )
        return [Table(self.caption, columns, rows), *[memories] * bool(kinds)]


def summary(mapped: "Mapped", library: "Library") -> AsicSynthesis:
    cells: dict[str, float] = Counter()  # type: ignore[assignment]
    srams: dict[str, float] = Counter()  # type: ignore[assignment]
    flip_flops: Counter[str] = Counter()
    kinds: Counter[tuple[str, str | None, int, int]] = Counter()
    for gate in mapped.netlist.gates:
        cells[gate.block] += gate.cell.area
    for block, cell, pins, depth in mapped.netlist.registers:
        (cells if depth == 1 else srams)[block] += cell.area if cell else 0
        if depth == 1:
            flip_flops[block] += 1
        else:
            kinds[block, cell.name if cell else None, depth, len(pins["q"])] += 1

    def area(*blocks: str) -> CellArea:
        logic, sram = (sum(x[block] for block in blocks) for x in (cells, srams))
        areas = (None, None) if library.volts is None else (round(logic + sram, 1), round(sram, 1))
        return CellArea(
            round(logic / library.nand2_area), sum(flip_flops[x] for x in blocks), *areas
        )

    names = sorted({*cells, *srams}, key=lambda x: (-cells[x] - srams[x], x))
    return AsicSynthesis(
        **asdict(area(*names)),
        period_ns=mapped.period_ns,
        blocks={name: area(name) for name in names},
        memories=tuple(Memories(x[0], x[1], n, *x[2:]) for x, n in sorted(kinds.items(), key=str)),
        library=library.name,
        tool=mapped.tool,
    )
