"""What a mapped circuit comes to: area by block, memories and the period."""

from collections import Counter
from dataclasses import asdict

from mayo.hw.asic.cells import Library
from mayo.hw.asic.mapping import Mapped
from mayo.hw.asic.results import AsicSynthesis, CellArea, Memories


def summary(mapped: Mapped, library: Library) -> AsicSynthesis:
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
