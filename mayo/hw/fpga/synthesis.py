"""Area and logic delay, as Yosys estimates them for a family of FPGAs."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from mayo._support.formats import Document
from mayo._support.inputs import one_of
from mayo._support.notices import notice
from mayo._support.tables import Table, Tabular
from mayo.hw import tools
from mayo.hw.fpga.targets import TARGETS, Target
from mayo.hw.verilog import separation
from mayo.hw.verilog.blocks import OTHER_BLOCK
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.keeping import is_protected

COLUMNS = ("block", "LUT", "FF", "BRAM36", "DSP")
_FLATTEN = "flatten\ndelete t:$scopeinfo"
_LATEST_PS = r"Latest arrival time in 'core' is (\d+)"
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
        text = (
            f"Synthesised by {self.tool} for {TARGETS[self.target].family}, an estimate "
            f"without routing. Longest logic delay: {self.logic_delay_ns:.2f} ns."
        )
        if self.untimed:
            text += f" Paths through {', '.join(self.untimed)} are not timed, and may be longer."
        return text

    def rows(self) -> list[tuple[str, int, int, float, int]]:
        """Return each block's LUTs, flip-flops, block RAMs and DSPs, and then the total."""
        areas: dict[str, Area] = {**self.blocks, "total": self}
        return [(name, area.luts, area.ffs, area.brams, area.dsps) for name, area in areas.items()]

    def to_dict(self) -> Document:
        """Return the result as plain values."""
        return asdict(self) | {"untimed": list(self.untimed)}

    def tables(self) -> list[Table]:
        return [Table(self.caption, COLUMNS, self.rows())]


def _primitives_by_block(
    statistics: Document, blocks: Mapping[str, str]
) -> dict[str, Counter[str]]:
    """Count the primitives in each block, given Yosys's statistics of each module."""
    modules = statistics["modules"]
    primitives: dict[str, Counter[str]] = {
        name: Counter() for name in [*blocks.values(), OTHER_BLOCK]
    }

    def visit(module: str, copies: int, block: str) -> None:
        block = blocks.get(module.rpartition("__")[2], block)
        for cell, count in modules[f"\\{module}"]["num_cells_by_type"].items():
            if f"\\{cell}" in modules:
                visit(cell, copies * count, block)
            else:
                primitives[block][cell] += copies * count

    visit("core", 1, OTHER_BLOCK)
    return {block: counts for block, counts in primitives.items() if counts}


def _area(primitives: Mapping[str, int], target: Target) -> Area:
    used = {"luts": 0.0, "ffs": 0.0, "brams": 0.0, "dsps": 0.0}
    for name, count in primitives.items():
        costs = [cost for pattern, cost in target.costs.items() if re.fullmatch(pattern, name)]
        if not costs:
            raise tools.ToolFailed(f"Yosys used the primitive {name}, whose area is not known here")
        resource, amount = costs[0]
        used[resource] += amount * count
    return Area(int(used["luts"]), int(used["ffs"]), used["brams"], int(used["dsps"]))


def synthesize(design: Design, blocks: Mapping[str, str], target: str = "xc7") -> Synthesis:
    """Synthesise a design. ``blocks`` gives the name to report for each submodule."""
    chosen, yosys = TARGETS[one_of(target, TARGETS, "the target")], tools.find("yosys")
    flatten = separation.FLATTEN if is_protected(design.verilog("core")) else _FLATTEN
    files = chosen.files | {"core.ys": chosen.files["core.ys"].format(flatten=flatten)}

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        notice(f"synthesising {design.label}, which takes minutes; it will be cached")
        yosys.run(["-q", "core.ys"], folder)
        separation.check(yosys, folder)

    folder = design.product("yosys", (yosys, files), make)
    timing = (folder / "timing.txt").read_text()
    latest = re.search(_LATEST_PS, timing)
    if not latest:
        raise tools.ToolFailed(f"Yosys reported no timing; see {folder / 'timing.txt'}")
    primitives = _primitives_by_block(json.loads((folder / "cells.json").read_text()), blocks)
    return Synthesis(
        **asdict(_area(sum(primitives.values(), Counter()), chosen)),
        logic_delay_ns=int(latest[1]) / 1000,
        blocks={block: _area(counts, chosen) for block, counts in primitives.items()},
        tool=f"Yosys {yosys.version}",
        untimed=tuple(sorted(set(re.findall(_UNTIMED, timing)))),
        target=target,
    )
