"""Our MEDS core beside "Unified MEDS Accelerator", and that paper's three questions.

Each function returns a ``Study`` of plain values. A column named "paper ..." is quoted.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import product
from typing import NamedTuple

from mayo._support.formats import Document
from mayo._support.tables import Table, Tabular
from mayo.analysis.papers import published
from mayo.analysis.papers.published import Row
from mayo.errors import InvalidValue
from mayo.hw import MedsAccelerator
from mayo.hw.fpga.synthesis import Area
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
RESOURCES = ("LUT", "FF", "BRAM36", "DSP")
_ALL_SETS = "all six sets"
_ESTIMATES = "Ours are Yosys's estimates for Xilinx 7-series, without routing."
_VIVADO = "The paper's are Vivado's, routed."


@dataclass(frozen=True)
class Study(Tabular):
    """``method`` says how our columns were obtained: modelled, simulated or synthesised."""

    caption: str
    method: str
    rows: tuple[Row, ...]

    @property
    def columns(self) -> list[str]:
        """The keys of each row."""
        return list(self.rows[0])

    def cells(self) -> list[list[object]]:
        """Return the rows as lists, with empty text for a missing value."""
        return [["" if cell is None else cell for cell in row.values()] for row in self.rows]

    def to_dict(self) -> Document:
        """Return the caption, the method and the rows as plain values."""
        return asdict(self)

    def tables(self) -> list[Table]:
        return [Table(self.caption, self.columns, self.cells())]


def quoted(core: MedsAccelerator, p: Params) -> Row | None:
    """Return Table 9's row for this build and set, in whole cycles, if the paper has the build."""
    unified = set(core.sets) == set(official_sets())
    if not unified and {served.level for served in core.sets} != {p.level}:
        return None
    for row in published.table("meds", "table9").where(build="unified" if unified else "specific"):
        same_widths = MedsAccelerator(core.sets, preset=row["preset"]).options == core.options
        if same_widths and Params.named(row["set"]) == p:
            return row | {operation: 1000 * row[operation] for operation in OPERATIONS}
    return None


def table_9_row(core: MedsAccelerator, p: Params) -> Row:
    """Return what ``quoted`` does, for a build that the paper must have."""
    row = quoted(core, p)
    if row is None:
        raise InvalidValue(f"Table 9 has no row for {p.name} on {core!r}")
    return row


def _area(area: Area) -> Row:
    return dict(zip(RESOURCES, (area.luts, area.ffs, area.brams, area.dsps), strict=True))


def _synthesised(core: MedsAccelerator) -> Row:
    result = core.synthesize()
    return _area(result) | {"logic delay (ns)": round(result.logic_delay_ns, 2)}


def _widths(core: MedsAccelerator) -> Row:
    return {name: value for name, value in core.options.items() if name != "operations"}


def _cycles(core: MedsAccelerator, p: Params, *, simulate: bool = False) -> dict[str, int]:
    if simulate:
        return {name: run.cycles for name, run in core.for_set(p).exercise().items()}
    return {operation: int(core.predict(p, operation)) for operation in OPERATIONS}


def _paper_s_columns(row: Row, names: Iterable[str]) -> Row:
    return {f"paper {name}": row.get(name) for name in names}


def cycles(*, unified: bool = True, rebalance: bool = False, simulate: bool = False) -> Study:
    """Return Table 9's cycles beside ours, for each preset and official set.

    With ``rebalance``, our widths are the best for the paper's DSPs, and otherwise the paper's.
    """
    rows = []
    for preset, p in product(PRESETS, official_sets()):
        core = MedsAccelerator(official_sets() if unified else [p], preset=preset)
        paper = table_9_row(core, p)
        if rebalance:
            core = MedsAccelerator.balance(core.sets, dsps=paper["DSP"])
        row: Row = {"preset": preset, "set": p.name, "DSP": core.dsps, "paper DSP": paper["DSP"]}
        for operation, ours in _cycles(core, p, simulate=simulate).items():
            row[operation] = ours
            row[f"paper {operation}"] = paper[operation]
            row[f"{operation} ratio"] = round(ours / paper[operation], 3)
        rows.append(row)
    method = "simulated" if simulate else "modelled"
    builds = "one build for all six sets" if unified else "a build for each set"
    widths = "balanced by formula" if rebalance else "the paper's"
    return Study(f"Cycles, {method}, with {builds}. The widths are {widths}.", method, (*rows,))


def stages(p: Params) -> Study:
    """Return Table 7: each stage's cycles for a round, with all four widths equal and S_mat = 1."""
    paper, rows = published.table("meds", "table7"), []
    for width in range(1, p.n + 1):
        core = MedsAccelerator([p], s1=width, s2=width, s3=width, s4=width, s_mat=1)
        ours = core.predict_stages(p)
        theirs = paper.row(width=width) if p.level == 1 else {}
        rows.append({"width": width, **ours, **_paper_s_columns(theirs, ours)})
    caption = f"Cycles of each stage for a round of {p.name}, modelled, with S_mat = 1."
    return Study(caption, "modelled", (*rows,))


def speed_against_resources(
    p: Params, budgets: Iterable[int] = (8, 16, 32, 64, 128, 256), *, synthesize: bool = False
) -> Study:
    """Answer question 1 with the best core for each budget of DSPs. ``synthesize`` adds area."""
    rows = []
    for budget in budgets:
        core = MedsAccelerator.balance([p], dsps=budget)
        by_stage = core.predict_stages(p)
        row: Row = {"budget": budget, **_widths(core), "DSP": core.dsps}
        row |= {"slowest": max(by_stage, key=by_stage.__getitem__), **_cycles(core, p)}
        if synthesize:
            row |= _synthesised(core)
        rows.append(row)
    if not rows:
        raise InvalidValue("give at least one budget of DSPs")
    caption = f"The fastest core for {p.name} within each budget. Cycles are modelled."
    if synthesize:
        return Study(f"{caption} {_ESTIMATES}", "modelled and synthesised", (*rows,))
    return Study(caption, "modelled", (*rows,))


def sharing_cores(p: Params, preset: str = "balanced") -> dict[str, MedsAccelerator]:
    """Return a signer, a verifier and a core that is both, by their operations."""
    return {
        " and ".join(operations): MedsAccelerator([p], preset=preset, operations=operations)
        for operations in (("sign",), ("verify",), OPERATIONS)
    }


def sharing(p: Params, *, preset: str = "balanced") -> Study:
    """Answer question 2 with the areas of a signer, a verifier and a core that is both."""
    rows = [{"core": name, **_synthesised(core)} for name, core in sharing_cores(p, preset).items()]
    signer, verifier, both = rows
    shared = {name: signer[name] + verifier[name] - both[name] for name in RESOURCES}
    rows.append(dict.fromkeys(both) | {"core": "saved against two cores", **shared})
    caption = f"What signing and verification share: {p.name}, {preset}. {_ESTIMATES}"
    return Study(caption, "synthesised", (*rows,))


def joint_cores() -> dict[str, MedsAccelerator]:
    """Return the balanced core for the largest set and that for all six, by name."""
    largest = official_sets()[-1]
    return {
        largest.name: MedsAccelerator([largest]),
        _ALL_SETS: MedsAccelerator(official_sets()),
    }


def joint_core() -> Study:
    """Answer question 3 with the unified balanced core, and level 5's of the same widths."""
    rows = []
    for name, core in joint_cores().items():
        paper = table_9_row(core, official_sets()[-1])
        rows.append({"core": name, **_synthesised(core), **_paper_s_columns(paper, RESOURCES)})
    caption = f"The cost of a second prime and of run-time parameters. {_ESTIMATES} {_VIVADO}"
    return Study(caption, "synthesised", (*rows,))


class AreaSource(NamedTuple):
    """The command whose result has a core's area, and the row's name if that is a study."""

    command: str
    core: str | None = None

    def area(self, report: Document) -> Row:
        """Return the core's resources and logic delay, given the command's JSON."""
        if self.core is not None:
            return next(row for row in report["rows"] if row["core"] == self.core)
        area = {name: report[key] for name, key in published.RESOURCES.items()}
        return area | {"logic delay (ns)": report["logic_delay_ns"]}


def area_source(p: Params, preset: str, *, unified: bool) -> AreaSource:
    """Return where a build of Table 9 is synthesised. Three are part of the studies above."""
    if preset == "balanced" and unified:
        return AreaSource("hw meds joint", _ALL_SETS)
    if preset == "balanced" and p == official_sets()[-1]:
        return AreaSource("hw meds joint", p.name)
    if preset == "balanced" and p.name == "meds13220":
        return AreaSource("hw meds sharing --set meds13220", "sign and verify")
    command = f"hw synth --set {p.name} --preset {preset}"
    return AreaSource(f"{command} --unified" if unified else command)


def _quoted_block(block: str, width: int, p: Params, *, joint: bool) -> Row:
    """Return the paper's row for a block, or an empty one if it lacks that width."""
    if name := BLOCK_TABLES.get(block):
        build = "joint" if joint else "specific"
        rows = published.table("meds", name).where(width=width, n=p.n, build=build)
        return rows[0] if rows else {}
    return published.table("meds", "table2").row(block=block, field="joint" if joint else str(p.q))


def block_builds() -> dict[str, list[Params]]:
    """Return the sets that blocks are built for, by the build's name: each level, then all."""
    specific = {f"q = {p.q}, n = {p.n}": [p] for p in official_sets()[1::2]}
    return specific | {"joint": official_sets()}


def blocks_command(width: int) -> str:
    """Return the command that gives ``joint_blocks`` for a width."""
    return "hw meds blocks" if width == BLOCK_WIDTH else f"hw meds blocks --width {width}"


def joint_blocks(width: int = BLOCK_WIDTH) -> Study:
    """Answer question 3 by block, as Tables 2, 4, 5 and 6 do for the widths 2, 4 and 8.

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
            rows.append(row | _paper_s_columns(paper, ours))
    caption = (
        f"Blocks of width {width}, specific and joint. Cycles are modelled, the joint ones for "
        f"n = {official_sets()[-1].n}. {_ESTIMATES} {_VIVADO}"
    )
    return Study(caption, "modelled and synthesised", (*rows,))
