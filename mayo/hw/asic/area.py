"""What a mapped circuit comes to: area by block, memories and the period."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass

from mayo.hw.asic import timing
from mayo.hw.asic.cells import SLOWEST_SRAM, Library, missing_figures
from mayo.hw.asic.mapping import Mapped
from mayo.hw.asic.netlist import Netlist
from mayo.hw.asic.results import AsicSynthesis, CellArea, Memories


@dataclass
class _Tally:
    """A block's cells, with areas in the library's unit."""

    standard_cells: float = 0.0
    srams: float = 0.0
    flip_flops: int = 0


def _tallies(netlist: Netlist) -> dict[str, _Tally]:
    """Return each block's tally, the largest first."""
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for gate in netlist.gates:
        tallies[gate.block].standard_cells += gate.cell.area
    for register in netlist.registers:
        tally, area = tallies[register.block], register.cell.area if register.cell else 0.0
        if register.is_sram:
            tally.srams += area
        else:
            tally.standard_cells += area
            tally.flip_flops += 1
    order = sorted(tallies, key=lambda b: (-tallies[b].standard_cells - tallies[b].srams, b))
    return {block: tallies[block] for block in order}


def _area(tallies: Collection[_Tally], library: Library) -> CellArea:
    standard_cells = sum(tally.standard_cells for tally in tallies)
    srams = sum(tally.srams for tally in tallies)
    return CellArea(
        gate_equivalents=round(standard_cells / library.nand2_area),
        flip_flops=sum(tally.flip_flops for tally in tallies),
        area_um2=None if library.is_generic else round(standard_cells + srams, 1),
        sram_um2=None if library.is_generic else round(srams, 1),
    )


def _memories(netlist: Netlist) -> tuple[Memories, ...]:
    kinds = Counter(
        (sram.block, sram.cell.name if sram.cell else None, sram.depth, len(sram.pins["q"]))
        for sram in netlist.srams
    )
    return tuple(
        Memories(block, macro, count, depth, width)
        for (block, macro, depth, width), count in sorted(kinds.items(), key=str)
    )


def _idle_macros(library: Library, memories: Collection[Memories]) -> dict[str, list[str]]:
    """Return the macros that could have been used and were not, by reason."""
    used = {kind.macro for kind in memories}
    idle = defaultdict(list)
    for macro in library.srams:
        if macro not in library.fast_srams:
            idle[f"over {SLOWEST_SRAM - 1:.0%} slower than the fastest macro"].append(macro.name)
        elif macro.name not in used:
            idle["no RAM is smallest in this macro"].append(macro.name)
    return dict(idle)


def summary(mapped: Mapped, library: Library) -> AsicSynthesis:
    netlist = mapped.netlist
    tallies, memories = _tallies(netlist), _memories(netlist)
    return AsicSynthesis(
        **asdict(_area(tallies.values(), library)),
        period_ns=None if library.is_generic else timing.analyse(netlist, library).period_ns,
        blocks={block: _area([tally], library) for block, tally in tallies.items()},
        memories=memories,
        library=library.name,
        tool=mapped.tool,
        passed_over=library.passed_over | _idle_macros(library, memories),
        missing=missing_figures(netlist.cells(), timing.NEEDED_FIGURES),
    )
