"""The MEDS paper's accelerator beside ours."""

from collections.abc import Iterator
from typing import Any

from mayo.analysis.papers import meds_paper
from mayo.analysis.papers.evidence import AREA, ESTIMATES, UNSTORED, Document, Evidence, Found
from mayo.analysis.papers.meds_paper import BLOCK_TABLES, BLOCK_WIDTH
from mayo.analysis.papers.verdicts import Comparison, across_tools, cost, elsewhere, not_run
from mayo.hw.host import bind
from mayo.hw.lib.timing import BEAT_BYTES, SHAKE256_RATE_WORDS, shake256_cycles
from mayo.hw.meds.blocks import block_cycles
from mayo.hw.meds.config import OPERATIONS, official_sets
from mayo.meds.params import Params

PAPER = Document("meds")
Row = dict[str, Any]


def _set_with(**values: int) -> Params:
    """The set that ``mayo hw meds blocks`` builds for this q or n."""
    sets = official_sets()[1::2]
    return next(p for p in sets if all(getattr(p, key) == x for key, x in values.items()))


def _blocks() -> Iterator[tuple[str, str, int, Params, bool, Row]]:
    """Yield each row of Tables 2, 4, 5 and 6, after its label, block, width, set and jointness."""
    for row in PAPER.table("table2").rows:
        joint = row["field"] == "joint"
        p = _set_with(n=30) if joint else _set_with(q=int(row["field"]))
        yield f"{row['block']}, {row['field']}", row["block"], BLOCK_WIDTH, p, joint, row
    for block, name in BLOCK_TABLES.items():
        for row in PAPER.table(name).rows:
            joint = row["build"] == "joint"
            if not joint or row["n"] == 30:  # a joint block has one area, and the same cycles
                build = "joint" if joint else f"n = {row['n']}"
                label = f"{block}, p = {row['width']}, {build}"
                yield label, block, row["width"], _set_with(n=row["n"]), joint, row


def _area(label: str, printed: Row, found: Found | None) -> Iterator[Comparison]:
    if found is None:
        yield not_run(f"{label}, {' / '.join(AREA)}", [printed[x] for x in AREA], UNSTORED)
        return
    for x in AREA:
        if printed[x] or found.data[x]:
            yield across_tools(f"{label}, {x}", printed[x], found.data[x], found.method)


def _study_row(evidence: Evidence, command: str, **values: object) -> Found | None:
    if (found := evidence.result(command, "synthesised")) is None:
        return None
    rows = found.data["rows"]
    return found._replace(data=next(x for x in rows if values.items() <= x.items()))


@PAPER.topic(
    "Tables 2 to 6: cycles of the blocks",
    "Table 6's cycles are those of k = 30 whatever n is, so pi is compared only where n = 30.",
)
def cycles_of_blocks(evidence: Evidence) -> Iterator[Comparison]:
    for label, block, width, p, joint, row in _blocks():
        if block != "pi" or p.k == 30:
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
        command = meds_paper.blocks_command(width)
        build = "joint" if joint else f"q = {p.q}, n = {p.n}"
        yield from _area(label, row, _study_row(evidence, command, block=block, build=build))
    yield from _area(
        "SHAKE-256", PAPER.table("table3").rows[0], evidence.area("hw synth", "Keccak")
    )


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
            rows, method = simulated.data["rows"], simulated.method
            ours = next(x for x in rows if (x["set"], x["preset"]) == (p.name, preset))
        else:
            view = bind(p, unified=unified, preset=preset)
            ours, method = {x: int(view.predict(x)) for x in OPERATIONS}, "modelled"
        for x in OPERATIONS:
            yield cost(f"{row['set']} {row['build']} {preset}, {x}", 1000 * row[x], ours[x], method)


def _core_area(evidence: Evidence, p: Params, preset: str, unified: bool) -> Found | None:
    """Three of the builds are part of the studies of the paper's questions."""
    if preset == "balanced" and (unified or p == official_sets()[-1]):
        return _study_row(evidence, "hw meds joint", core="all six sets" if unified else p.name)
    if (preset, p.name) == ("balanced", "meds13220"):
        return _study_row(evidence, "hw meds sharing", core="sign and verify")
    return evidence.area(f"hw synth --set {p.name} --preset {preset}" + " --unified" * unified)


@PAPER.topic("Table 9: area and clock", ESTIMATES)
def area_of_cores(evidence: Evidence) -> Iterator[Comparison]:
    builds: dict[str, Row] = {}
    for row in PAPER.table("table9").rows:
        serves = "unified" if row["build"] == "unified" else row["set"]
        builds.setdefault(f"{serves} {row['preset']}", row)
    for label, row in builds.items():
        p, unified = Params.named(row["set"]), row["build"] == "unified"
        yield from _area(label, row, _core_area(evidence, p, row["preset"], unified))
        yield elsewhere(f"{label}, MHz", row["MHz"], "Vivado")
