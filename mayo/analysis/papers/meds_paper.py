"""Our MEDS core beside "Unified MEDS Accelerator", and that paper's three questions.

Each function returns a ``Study`` of plain values. A column named "paper ..." is quoted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mayo._support.tables import Table, Tabular
from mayo.analysis.papers import published
from mayo.errors import InvalidValue
from mayo.hw import MedsAccelerator
from mayo.hw.fpga.synthesis import Area
from mayo.hw.host import BoundCore, bind
from mayo.hw.meds.blocks import BLOCKS, block_areas, block_cycles
from mayo.hw.meds.config import OPERATIONS, PRESETS, official_sets
from mayo.meds.params import Params

__all__ = [
    "Study",
    "cycles",
    "joint_blocks",
    "joint_core",
    "official_sets",
    "quoted",
    "sharing",
    "speed_against_resources",
    "stages",
]

BLOCK_TABLES = {"matmul": "table4", "systemizer": "table5", "pi": "table6"}  # the rest are in 2
BLOCK_WIDTH = 4
_RESOURCES = ("LUT", "FF", "BRAM36", "DSP")
_ESTIMATES = "Ours are Yosys's estimates for Xilinx 7-series, without routing."
_VIVADO = "The paper's are Vivado's, routed."


@dataclass(frozen=True)
class Study(Tabular):
    """``method`` says how our columns were obtained: modelled, simulated or synthesised."""

    caption: str
    method: str
    rows: tuple[dict[str, Any], ...]

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0])

    def cells(self) -> list[list[Any]]:
        """Return the rows as lists, with empty text for a missing value."""
        return [["" if x is None else x for x in row.values()] for row in self.rows]

    def tables(self) -> list[Table]:
        return [Table(self.caption, self.columns, self.cells())]


def quoted(core: MedsAccelerator, p: Params) -> dict[str, Any] | None:
    """Return Table 9's row for this build and set, in whole cycles, if the paper has the build."""
    unified = set(core.sets) == set(official_sets())
    if not unified and {x.level for x in core.sets} != {p.level}:
        return None
    for row in published.table("meds", "table9").where(build="unified" if unified else "specific"):
        same = MedsAccelerator(core.sets, preset=row["preset"]).options == core.options
        if same and Params.named(row["set"]) == p:
            return row | {x: 1000 * row[x] for x in OPERATIONS}
    return None


def _area(area: Area) -> dict[str, Any]:
    return dict(zip(_RESOURCES, (area.luts, area.ffs, area.brams, area.dsps), strict=True))


def _synthesised(core: MedsAccelerator) -> dict[str, Any]:
    result = core.synthesize()
    return _area(result) | {"logic delay (ns)": round(result.logic_delay_ns, 2)}


def _widths(core: MedsAccelerator) -> dict[str, int]:
    return {name: x for name, x in core.options.items() if name != "operations"}


def _cycles(view: BoundCore, *, simulate: bool = False) -> dict[str, int]:
    if simulate:
        return {name: run.cycles for name, run in view.exercise().items()}
    return {x: int(view.predict(x)) for x in OPERATIONS}


def table_9_cores(
    *, unified: bool, rebalance: bool
) -> Iterator[tuple[str, BoundCore, dict[str, Any]]]:
    """Yield each row's preset, our core for it, and the row."""
    for preset in PRESETS:
        for p in official_sets():
            core = MedsAccelerator(official_sets() if unified else [p], preset=preset)
            paper = quoted(core, p) or {}
            if rebalance:
                core = MedsAccelerator.balance(core.sets, dsps=paper["DSP"])
            yield preset, BoundCore(core, p), paper


def cycles(*, unified: bool = True, rebalance: bool = False, simulate: bool = False) -> Study:
    """Table 9's cycles. With ``rebalance``, our widths are the best for the paper's DSPs."""
    rows = []
    for preset, view, paper in table_9_cores(unified=unified, rebalance=rebalance):
        row: dict[str, Any] = {"preset": preset, "set": view.params.name}
        row |= {"DSP": view.core.dsps, "paper DSP": paper["DSP"]}
        for name, x in _cycles(view, simulate=simulate).items():
            row |= {
                name: x,
                f"paper {name}": paper[name],
                f"{name} ratio": round(x / paper[name], 3),
            }
        rows.append(row)
    method = "simulated" if simulate else "modelled"
    builds = "one build for all six sets" if unified else "a build for each set"
    widths = "balanced by formula" if rebalance else "the paper's"
    return Study(f"Cycles, {method}, with {builds}. The widths are {widths}.", method, (*rows,))


def stages(p: Params) -> Study:
    """Table 7: each stage's cycles for a round, with all four widths equal and S_mat = 1."""
    paper, rows = published.table("meds", "table7"), []
    for x in range(1, p.n + 1):
        ours = MedsAccelerator([p], s1=x, s2=x, s3=x, s4=x, s_mat=1).predict_stages(p)
        theirs = paper.row(width=x) if p.level == 1 else {}
        rows.append({"width": x, **ours, **{f"paper {name}": theirs.get(name) for name in ours}})
    caption = f"Cycles of each stage for a round of {p.name}, modelled, with S_mat = 1."
    return Study(caption, "modelled", (*rows,))


def speed_against_resources(
    p: Params, budgets: Iterable[int] = (8, 16, 32, 64, 128, 256), *, synthesize: bool = False
) -> Study:
    """Question 1: the best core for each budget of DSPs. ``synthesize`` adds its area."""
    rows = []
    for budget in budgets:
        core = MedsAccelerator.balance([p], dsps=budget)
        stage = core.predict_stages(p)
        row: dict[str, Any] = {"budget": budget, **_widths(core), "DSP": core.dsps}
        row |= {"slowest": max(stage, key=stage.__getitem__), **_cycles(BoundCore(core, p))}
        rows.append(row | (_synthesised(core) if synthesize else {}))
    if not rows:
        raise InvalidValue("give at least one budget of DSPs")
    caption = f"The fastest core for {p.name} within each budget. Cycles are modelled."
    if synthesize:
        return Study(f"{caption} {_ESTIMATES}", "modelled and synthesised", (*rows,))
    return Study(caption, "modelled", (*rows,))


def sharing_cores(p: Params, preset: str = "balanced") -> list[BoundCore]:
    cores = (MedsAccelerator([p], preset=preset, operations=x) for x in (*OPERATIONS, OPERATIONS))
    return [BoundCore(core, p) for core in cores]


def sharing(p: Params, *, preset: str = "balanced") -> Study:
    """Question 2: a core that only signs, one that only verifies, and one that does both."""
    rows = [
        {"core": " and ".join(view.operations), **_synthesised(view.core)}
        for view in sharing_cores(p, preset)
    ]
    sign, verify, both = rows
    shared = {x: sign[x] + verify[x] - both[x] for x in _RESOURCES}
    rows.append(dict.fromkeys(both) | {"core": "saved against two cores", **shared})
    caption = f"What signing and verification share: {p.name}, {preset}. {_ESTIMATES}"
    return Study(caption, "synthesised", (*rows,))


def joint_cores() -> dict[str, BoundCore]:
    largest = official_sets()[-1]
    return {largest.name: bind(largest), "all six sets": bind(largest, unified=True)}


def joint_core() -> Study:
    """Question 3: the unified balanced core against level 5's, which has the same widths."""
    rows = []
    for name, view in joint_cores().items():
        paper = quoted(view.core, view.params) or {}
        theirs = {f"paper {x}": paper[x] for x in _RESOURCES}
        rows.append({"core": name, **_synthesised(view.core), **theirs})
    caption = f"The cost of a second prime and of run-time parameters. {_ESTIMATES} {_VIVADO}"
    return Study(caption, "synthesised", (*rows,))


def _quoted_block(block: str, width: int, p: Params, *, joint: bool) -> dict[str, Any]:
    if name := BLOCK_TABLES.get(block):
        build = "joint" if joint else "specific"
        return next(iter(published.table("meds", name).where(width=width, n=p.n, build=build)), {})
    return published.table("meds", "table2").row(block=block, field="joint" if joint else str(p.q))


def block_builds() -> dict[str, list[Params]]:
    """The sets that blocks are built for, by the build's name: one of each level, then all."""
    specific = {f"q = {p.q}, n = {p.n}": [p] for p in official_sets()[1::2]}
    return specific | {"joint": official_sets()}


def blocks_command(width: int) -> str:
    """Return the command that gives ``joint_blocks`` for a width."""
    return "hw meds blocks" if width == BLOCK_WIDTH else f"hw meds blocks --width {width}"


def joint_blocks(width: int = BLOCK_WIDTH) -> Study:
    """Question 3 by block, as in Tables 2, 4, 5 and 6, which have the widths 2, 4 and 8.

    ``width`` is the multiplier's vector, the systemizer's side, and pi's parallel products. Our
    multiplier has no memory, while our pi has G_0, the secret matrices and both operands.
    """
    builds, rows = block_builds(), []
    areas = {name: block_areas(sets, width).blocks for name, sets in builds.items()}
    for block in BLOCKS:
        for name, sets in builds.items():
            paper = _quoted_block(block, width, sets[-1], joint=name == "joint")
            ours = _area(areas[name][block])
            ours["cycles"] = block_cycles(sets, width, sets[-1])[block]
            row = {"block": block, "build": name, **ours}
            rows.append(row | {f"paper {x}": paper.get(x) for x in ours})
    caption = (
        f"Blocks of width {width}, specific and joint. Cycles are modelled, the joint ones for "
        f"n = {official_sets()[-1].n}. {_ESTIMATES} {_VIVADO}"
    )
    return Study(caption, "modelled and synthesised", (*rows,))
