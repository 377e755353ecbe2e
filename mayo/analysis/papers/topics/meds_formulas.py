"""The MEDS paper's formulas and derived figures, worked out again from its own."""

from collections.abc import Iterator
from math import ceil, prod

from mayo.analysis.papers.evidence import Evidence, Paper
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.verdicts import Comparison, elsewhere, follows, quotient, rounded, same
from mayo.hw.meds.blocks import PI_WIDTH
from mayo.hw.meds.config import OPERATIONS, Widths
from mayo.meds.params import Params

PAPER = Paper("meds")


def _systematic(p: Params) -> float:
    """Return the probability that a random generator matrix has a systematic form."""
    return prod(1 - p.q ** (i - p.k) for i in range(p.k))


@PAPER.topic(
    "Table 1: parameter sets", "A set of round 1 is named after the bytes of its public key."
)
def table_1(evidence: Evidence) -> Iterator[Comparison]:
    dimensions, sizes = list("qnmkstw"), ["public_key_bytes", "signature_bytes"]
    for row in PAPER.table("table1").rows:
        name = row["set"]
        if not name.startswith("MEDS"):
            item = f"{name}, level {row['level']}, bytes of key / signature"
            yield elsewhere(item, [row[key] for key in sizes], "a specification")
            continue
        p = Params.named(name)
        for item, keys in (("q n m k s t w", dimensions), ("bytes of key / signature", sizes)):
            printed, ours = [row[key] for key in keys], [getattr(p, key) for key in keys]
            yield same(f"{name}, {item}", printed, ours, "formula")
        yield follows(f"{name}, name", name, f"MEDS-{row[sizes[0]]}", "its public key")


@PAPER.topic(
    "Sections 4.4, 4.6 and 4.7, and Algorithm 2: probabilities and counts",
    "Algorithm 2 rejects at any matrix with no systematic form, where the signer has tried again.",
)
def text(evidence: Evidence) -> Iterator[Comparison]:
    for p in map(Params.named, ("meds9923", "meds134180")):
        item, working = f"% systematic for q = {p.q}", "the product of 1 - q^(i - k)"
        printed = PAPER.says("Section 4.4", item)
        yield rounded(item, printed, 100 * _systematic(p), working, digit=0.01)
        item, spare = f"% rejected for q = {p.q}", 2**p.element_bits - p.q
        printed = PAPER.says("Section 4.6", item)
        yield rounded(item, printed, 100 * spare / p.q, f"{spare} / {p.q}", digit=0.01)
    p = Params.named("meds9923")
    hashes, working = 2**p.tree_height - 1, f"2^{p.tree_height} - 1"
    yield follows("hashes for the tree of MEDS-9923", PAPER.says("Section 4.7"), hashes, working)
    accepted, working = 100 * _systematic(p) ** (p.t - p.w), f"about (1 - 1/q)^{p.t - p.w}"
    yield rounded("% of honest MEDS-9923 signatures accepted", 100, accepted, working, digit=1)


@PAPER.topic(
    "Tables 4 and 6: the latency formulas",
    "As printed, with the pipeline's depth taken from Table 4's first row. The working has the "
    "rule that the cells do follow: Table 4 rounds n/p up, and Table 6 takes k = 30 for every n.",
)
def latencies(evidence: Evidence) -> Iterator[Comparison]:
    products = PAPER.table("table4").where(build="specific")
    depth = products[0]["cycles"] - products[0]["n"] ** 3 // products[0]["width"]

    for row in products:
        n, width = row["n"], row["width"]
        by_rule = n * n * ceil(n / width) + depth
        rule = f"n^2 ceil(n/p) + {depth} = {by_rule:,}"
        found = follows(f"l_mm, n = {n}, p = {width}", row["cycles"], depth + n**3 / width, rule)
        yield found.because_of("l_mm lacks a ceiling")
    for row in PAPER.table("table6").where(build="specific"):
        n, units = row["n"], row["width"]
        formula = n / units * (2 * depth + 2 * n**3 / PI_WIDTH)
        by_rule = 2 * ceil(30 / units) * (n * (n + 1) * ceil(n / PI_WIDTH) + 9) + 4
        rule = f"2 ceil(30/p) (n (n + 1) ceil(n/4) + 9) + 4 = {by_rule:,}"
        found = follows(f"l_pi, n = {n}, p = {units}", row["cycles"], formula, rule)
        yield found.because_of("Table 6 is not l_pi")


@PAPER.topic("Tables 4 to 6: their microseconds", "A time is the cycles over a rounded clock.")
def times(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("block_times").rows:
        table = PAPER.table(f"table{row['table']}")
        for build in ("specific", "joint"):
            clock, printed = row[build]
            cycles = table.row(width=row["width"], n=row["n"], build=build)["cycles"]
            item = f"Table {row['table']}, {build}, n = {row['n']}, p = {row['width']}"
            yield quotient(item, printed, cycles, clock, " MHz", digit=0.01, slack=0.5 / clock)


def _level(build: Row) -> str:
    """Return the level of a row of Table 9 as Table 8 names it: "1", "3", "5" or "unified"."""
    return "unified" if build["build"] == "unified" else str(Params.named(build["set"]).level)


@PAPER.topic(
    "Table 8: widths",
    "Table 9's DSPs are S1 (S1 + 1) + S2 S_mat + S3 (S3 + 1) + 1, which fixes S_mat.",
)
def table_8(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table8").rows:
        level, preset = row["level"], row["preset"]
        builds = PAPER.table("table9").where(preset=preset)
        dsps = next(build["DSP"] for build in builds if _level(build) == level)
        rest = Widths(row["s1"], row["s2"], row["s3"], row["s4"], 0).dsps + 1
        item, working = f"{preset}, level {level}, S_mat", f"({dsps} - {rest}) / {row['s2']}"
        yield follows(item, row["s_mat"], (dsps - rest) / row["s2"], working)


@PAPER.topic(
    "Section 6: speed-ups over software",
    "Level 1's milliseconds in Table 9, each at its own clock. The paper gives a range, in which "
    "the whole part of a speed-up must lie.",
)
def speed_ups(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table9").where(build="specific"):
        if Params.named(row["set"]).level == 1:
            software = PAPER.table("table9_software").row(set=row["set"])
            low, high = PAPER.says("Section 6", f"speed-up, {row['preset']}")
            for operation in OPERATIONS:
                slow, fast = (side[operation] / side["MHz"] for side in (software, row))
                item = f"{row['set']} {row['preset']}, {operation}"
                working = f"{slow:.1f} / {fast:.2f} ms"
                middle, within = (low + high + 1) / 2, (high + 1 - low) / 2
                found = follows(item, middle, slow / fast, working, within=within)
                yield found._replace(published=f"{low} to {high}")


@PAPER.topic(
    "Tables 3, 9 and 10: related work", "Figures that the paper quotes from other people's work."
)
def related_work(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table3").rows[1:]:
        figures = [row[key] for key in ("LUT", "FF", "cycles")]
        yield elsewhere(f"SHAKE-256 of {row['design']}, LUT / FF / cycles", figures, "that design")
    for row in PAPER.table("table9_software").rows:
        item = f"{row['set']} in software, kilocycles to sign / verify"
        yield elsewhere(item, [row[name] for name in OPERATIONS], "its code and a Ryzen 5850U")
    for row in PAPER.table("table10").rows:
        item = f"{row['design']}, ms to sign / verify at {row['MHz']} MHz"
        yield elsewhere(item, [row[name] for name in OPERATIONS], "that design")
