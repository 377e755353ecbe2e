"""Area and logic delay, as Yosys estimates them for a target."""

import json
import pkgutil
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from mayo._support.inputs import one_of
from mayo._support.notices import notice
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue
from mayo.hw import tools
from mayo.hw.fpga import targets
from mayo.hw.verilog.design import Design

TARGETS = tuple(module.name for module in pkgutil.iter_modules(targets.__path__))
COLUMNS = ("block", "LUT", "FF", "BRAM36", "DSP")
_UNTIMED = r"'([^']+)' (?:has no timing arcs|not recognised|is not a black-)"  # sta's warnings


@dataclass(frozen=True)
class Area:
    luts: int
    ffs: int
    brams: float  # of 36 kbit
    dsps: int


@dataclass(frozen=True)
class Synthesis(Area, Tabular):
    """The totals, each block's share, and the longest path between registers, without routing.

    Paths through the ``untimed`` primitives are cut, so the delay is then a lower bound.
    """

    logic_delay_ns: float
    blocks: dict[str, Area]
    tool: str
    untimed: tuple[str, ...] = ()
    target: str = "xc7"

    @property
    def caption(self) -> str:
        caveat = f" Paths through {', '.join(self.untimed)} are not timed, and may be longer."
        return (
            f"Synthesised by {self.tool} for {find_target(self.target).FABRIC}, an estimate "
            f"without routing. Longest logic delay: {self.logic_delay_ns:.2f} ns."
        ) + caveat * bool(self.untimed)

    def rows(self) -> list[tuple[str, int, int, float, int]]:
        """Return each block's LUTs, flip-flops, block RAMs and DSPs, and then the total."""
        areas: dict[str, Area] = {**self.blocks, "total": self}
        return [(name, x.luts, x.ffs, x.brams, x.dsps) for name, x in areas.items()]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values."""
        return asdict(self) | {"untimed": list(self.untimed)}

    def tables(self) -> list[Table]:
        return [Table(self.caption, COLUMNS, self.rows())]


def find_target(name: str) -> ModuleType:
    one_of(name, (*TARGETS, "asic"), "the target")
    return import_module("mayo.hw.asic" if name == "asic" else f"{targets.__name__}.{name}")


def _cells_by_block(modules: dict[str, Any], blocks: Mapping[str, str]) -> dict[str, Counter[str]]:
    cells: dict[str, Counter[str]] = {name: Counter() for name in [*blocks.values(), "control"]}

    def visit(module: str, copies: int, block: str) -> None:
        block = blocks.get(module.rpartition("__")[2], block)
        for cell, count in modules[f"\\{module}"]["num_cells_by_type"].items():
            if f"\\{cell}" in modules:
                visit(cell, copies * count, block)
            else:
                cells[block][cell] += copies * count

    visit("core", 1, "control")
    return {block: counts for block, counts in cells.items() if counts}


def _area(cells: Mapping[str, int], known: Mapping[str, tuple[str, float]]) -> Area:
    sums = dict.fromkeys(("luts", "ffs", "brams", "dsps"), 0.0)
    for cell, count in cells.items():
        costs = [cost for pattern, cost in known.items() if re.fullmatch(pattern, cell)]
        if not costs:
            raise tools.ToolFailed(f"Yosys used the primitive {cell}, whose area is not known here")
        resource, amount = costs[0]
        sums[resource] += amount * count
    return Area(int(sums["luts"]), int(sums["ffs"]), sums["brams"], int(sums["dsps"]))


def synthesize(
    design: Design, blocks: Mapping[str, str], target: str = "xc7", liberty: Any = None
) -> Any:
    """``blocks`` names the submodules to report. What lies in none of them is "control"."""
    if hasattr(fabric := find_target(target), "synthesize"):
        return fabric.synthesize(design, blocks, liberty)
    if liberty is not None:
        raise InvalidValue(f"Liberty files are for the target asic, not for {target}")
    yosys = tools.find("yosys")

    def make(folder: Path) -> None:
        for name, text in fabric.FILES.items():
            (folder / name).write_text(text)
        notice(f"synthesising {design.label}, which takes minutes; it will be cached")
        yosys.run(["-q", "core.ys"], folder)

    folder = design.product("yosys", (yosys, fabric.FILES), make)
    timing = (folder / "timing.txt").read_text()
    latest = re.search(r"Latest arrival time in 'core' is (\d+)", timing)
    if not latest:
        raise tools.ToolFailed(f"Yosys reported no timing; see {folder / 'timing.txt'}")
    cells = _cells_by_block(json.loads((folder / "cells.json").read_text())["modules"], blocks)
    return Synthesis(
        **asdict(_area(sum(cells.values(), Counter()), fabric.COSTS)),
        logic_delay_ns=int(latest[1]) / 1000,
        blocks={block: _area(counts, fabric.COSTS) for block, counts in cells.items()},
        tool=f"Yosys {yosys.version}",
        untimed=tuple(sorted(set(re.findall(_UNTIMED, timing)))),
        target=target,
    )
