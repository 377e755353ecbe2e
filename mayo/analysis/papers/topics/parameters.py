"""The MAYO team's page of parameters and times, beside our sets and our kernels."""

from collections.abc import Iterator
from statistics import median

from mayo.analysis.papers.evidence import MEASURED, Evidence, Paper
from mayo.analysis.papers.verdicts import Comparison, cost, elsewhere, follows, quotient, same
from mayo.armv7m.studies import cortex_m4
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params

PAPER = Paper("parameters")
_IMPLAUSIBLE = 5  # times what the neighbouring cells suggest


@PAPER.topic("Sizes", "The level, and the bytes of the secret key, public key and signature.")
def sizes(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("sizes").rows:
        p = Params.named(row["set"])
        for name in list(row)[2:]:
            item = f"{p.name}, {name.replace('_', ' ')}"
            yield same(item, row[name], getattr(p, name), "formula")


@PAPER.topic(
    "Cycles and microseconds",
    "Cycles are for keygen / sign / verify from compact keys. Ours, on this machine, stand beside "
    "the page's fastest for scale; `mayo bench --liboqs` times both on one CPU.",
)
def cycles(evidence: Evidence) -> Iterator[Comparison]:
    sets = {row["name"]: row["set"] for row in PAPER.table("sizes").rows}
    timings, table = evidence.timings(sets.values()), PAPER.table("cycles")
    fastest = table.where(CPU="Ice Lake", code="AVX2")
    for row in table.rows:
        item = f"{row['name']}, {row['code']} code"
        printed, needs = [row[operation] for operation in OPERATIONS], f"the {row['CPU']}"
        if row in fastest:
            times = timings[sets[row["name"]]].microseconds
            ours = [evidence.cycles(times[operation]) for operation in OPERATIONS]
            yield elsewhere(item, printed, needs, ours, MEASURED)
        elif row["CPU"] != "Cortex-M4":
            yield elsewhere(item, printed, needs)
    for row in PAPER.table("microseconds").rows:
        time = round(timings[sets[row["name"]]].microseconds[row["operation"]], 1)
        item = f"{row['name']} {row['operation']}, us at {row['MHz']:,} MHz"
        method = f"{MEASURED} at {evidence.machine.clock_ghz} GHz"
        yield elsewhere(item, row["microseconds"], "the Ice Lake", time, method)


@PAPER.topic(
    "Cycles on the Cortex-M4",
    "The page's were counted on a board. Ours are modelled, for memory without wait states, and no "
    "board has run our firmware. The model is within about 3% on the page's own code.",
)
def cortex_m4_cycles(evidence: Evidence) -> Iterator[Comparison]:
    sets = {row["name"]: row["set"] for row in PAPER.table("sizes").rows}
    record, method = cortex_m4.record(), "modelled"
    if not evidence.recompute:
        method += ", stored, STALE" if record["stale"] else ", stored"
        evidence.note(f"The Cortex-M4's stored cycles are of a build by {record['compiler']}.")
    for row in PAPER.table("cycles").where(CPU="Cortex-M4"):
        name = sets[row["name"]]
        ours = cortex_m4.measure_for_record(name) if evidence.recompute else record["sets"][name]
        for operation in OPERATIONS:
            item = f"{row['name']} {operation}, Cortex-M4"
            yield cost(item, row[operation], ours[operation]["cycles"], method)


@PAPER.topic(
    "The page against itself",
    "Its microseconds against its cycles; any AVX2 cell for Skylake that is over five times what "
    "Haswell's and the median ratio of the two tables suggest; and any set that it never defines.",
)
def consistency(evidence: Evidence) -> Iterator[Comparison]:
    table = PAPER.table("cycles")
    for row in PAPER.table("microseconds").rows:
        if count := table.row(CPU="Ice Lake", code="AVX2", name=row["name"]).get(row["operation"]):
            item = f"{row['name']} {row['operation']}, us"
            yield quotient(item, row["microseconds"], count, row["MHz"], " MHz", digit=1)

    cells = {}
    for row in table.where(CPU="Skylake", code="AVX2"):
        on_haswell = table.row(CPU="Haswell", code="AVX2", name=row["name"])
        for operation in OPERATIONS:
            cells[f"{row['name']} {operation} on Skylake"] = row[operation], on_haswell[operation]
    ratio = median(skylake / haswell for skylake, haswell in cells.values())
    for item, (skylake, haswell) in cells.items():
        expected = round(ratio * haswell)
        if skylake > _IMPLAUSIBLE * expected:
            yield follows(item, skylake, expected, f"{ratio:.3f} x {haswell:,}")

    pairs = zip(table.where(CPU="Apple M3"), PAPER.table("sizes").rows, strict=True)
    for place, (row, defined) in enumerate(pairs, 1):
        if (name := row["name"]) != defined["name"]:
            yield follows(f"set {place} on the M3", name, defined["name"], "the table of sizes")
