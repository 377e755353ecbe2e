"""The MEDS paper's accelerator beside ours."""

from collections.abc import Iterator
from typing import NamedTuple

from mayo.analysis.papers import meds_paper
from mayo.analysis.papers.evidence import ESTIMATES, UNSTORED, Evidence, Found, Paper
from mayo.analysis.papers.meds_paper import BLOCK_TABLES, BLOCK_WIDTH
from mayo.analysis.papers.published import RESOURCES, Row
from mayo.analysis.papers.verdicts import Comparison, across_tools, cost, elsewhere, not_run
from mayo.hw import MedsAccelerator
from mayo.hw.lib.timing import BEAT_BYTES, SHAKE256_RATE_WORDS, shake256_cycles
from mayo.hw.meds.blocks import block_cycles
from mayo.hw.meds.config import OPERATIONS, official_sets
from mayo.meds.params import Params

PAPER = Paper("meds")
_LARGEST = 30  # n and k at level 5


class _Block(NamedTuple):
    """A row of Table 2, 4, 5 or 6, with what we build to compare it."""

    label: str
    name: str
    width: int
    params: Params
    joint: bool  # whether it serves all sets
    printed: Row


def _blocks() -> Iterator[_Block]:
    sets = [served[0] for name, served in meds_paper.block_builds().items() if name != "joint"]
    by_dimension = {p.n: p for p in sets}
    for row in PAPER.table("table2").rows:
        joint = row["field"] == "joint"
        p = by_dimension[_LARGEST] if joint else next(p for p in sets if str(p.q) == row["field"])
        yield _Block(f"{row['block']}, {row['field']}", row["block"], BLOCK_WIDTH, p, joint, row)
    for block, table in BLOCK_TABLES.items():
        for row in PAPER.table(table).rows:
            joint = row["build"] == "joint"
            if not joint or row["n"] == _LARGEST:  # a joint block has one area, whatever n is
                build = "joint" if joint else f"n = {row['n']}"
                label = f"{block}, p = {row['width']}, {build}"
                yield _Block(label, block, row["width"], by_dimension[row["n"]], joint, row)


def _area(label: str, printed: Row, found: Found | None) -> Iterator[Comparison]:
    """Compare each resource that either design uses."""
    if found is None:
        item = f"{label}, {' / '.join(RESOURCES)}"
        yield not_run(item, [printed[name] for name in RESOURCES], UNSTORED)
        return
    for name in RESOURCES:
        if printed[name] or found.data[name]:
            yield across_tools(f"{label}, {name}", printed[name], found.data[name], found.method)


def _row_with(found: Found, **values: object) -> Found:
    """Return the row of a study that has these values."""
    row = next(row for row in found.data["rows"] if values.items() <= row.items())
    return Found(row, found.method)


@PAPER.topic(
    "Tables 2 to 6: cycles of the blocks",
    "Table 6's cycles are those of k = 30 whatever n is, so pi is compared only where n = 30.",
)
def cycles_of_blocks(evidence: Evidence) -> Iterator[Comparison]:
    for label, block, width, p, joint, row in _blocks():
        if block != "pi" or p.k == _LARGEST:
            ours = block_cycles(official_sets() if joint else [p], width, p)[block]
            yield cost(label, row["cycles"], ours, "modelled")
    one_more_block = shake256_cycles(SHAKE256_RATE_WORDS * BEAT_BYTES, 1) - shake256_cycles(0, 1)
    printed = PAPER.table("table3").rows[0]["cycles"]
    yield cost("Keccak, a permutation", printed, one_more_block - SHAKE256_RATE_WORDS, "modelled")


@PAPER.topic(
    "Tables 2 to 6: area of the blocks",
    f"{ESTIMATES} Our multiplier has no memory, while our pi has G_0 and both operands. Our Keccak "
    "is measured in the MAYO core, which has the same one.",
)
def area_of_blocks(evidence: Evidence) -> Iterator[Comparison]:
    for label, block, width, p, joint, row in _blocks():
        study = evidence.result(meds_paper.blocks_command(width), "synthesised")
        build = "joint" if joint else f"q = {p.q}, n = {p.n}"
        yield from _area(label, row, study and _row_with(study, block=block, build=build))
    keccak = evidence.area("hw synth --set mayo1-r1", "Keccak")
    yield from _area("SHAKE-256", PAPER.table("table3").rows[0], keccak)


@PAPER.topic("Table 7: cycles of each stage", "For a round at level 1, with S_mat = 1.")
def table_7(evidence: Evidence) -> Iterator[Comparison]:
    for ours in meds_paper.stages(Params.named("meds13220")).rows:
        printed = PAPER.table("table7").row(width=ours["width"])
        for stage in list(printed)[1:]:
            yield cost(f"S = {ours['width']}, {stage}", printed[stage], ours[stage], "modelled")


@PAPER.topic("Table 9: cycles", "Ours have the paper's widths.")
def table_9(evidence: Evidence) -> Iterator[Comparison]:
    simulated = evidence.result("hw meds cycles --simulate", "simulated")
    for row in PAPER.table("table9").rows:
        p, preset, unified = Params.named(row["set"]), row["preset"], row["build"] == "unified"
        if simulated and unified:
            ours, method = _row_with(simulated, set=p.name, preset=preset)
        else:
            core = MedsAccelerator(official_sets() if unified else [p], preset=preset)
            ours = {operation: int(core.predict(p, operation)) for operation in OPERATIONS}
            method = "modelled"
        for operation in OPERATIONS:
            item = f"{row['set']} {row['build']} {preset}, {operation}"
            yield cost(item, 1000 * row[operation], ours[operation], method)


@PAPER.topic("Table 9: area and clock", ESTIMATES)
def area_of_cores(evidence: Evidence) -> Iterator[Comparison]:
    builds: dict[str, Row] = {}
    for row in PAPER.table("table9").rows:
        serves = "unified" if row["build"] == "unified" else row["set"]
        builds.setdefault(f"{serves} {row['preset']}", row)
    for label, row in builds.items():
        p, unified = Params.named(row["set"]), row["build"] == "unified"
        source = meds_paper.area_source(p, row["preset"], unified=unified)
        found = evidence.result(source.command, "synthesised")
        yield from _area(label, row, found and Found(source.area(found.data), found.method))
        yield elsewhere(f"{label}, MHz", row["MHz"], "Vivado")
