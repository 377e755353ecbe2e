"""The ARM paper beside our estimates and our firmware."""

from collections.abc import Iterator
from itertools import product

from mayo.analysis.papers.evidence import Evidence, Paper
from mayo.analysis.papers.verdicts import (
    DIFFERS,
    ERRATUM,
    REPRODUCED,
    Comparison,
    elsewhere,
    follows,
    rounded,
    same,
)
from mayo.analysis.security.estimates import arm_paper_sizes, estimate
from mayo.armv7m import studies
from mayo.params import Params

PAPER = Paper("arm")
_EMULATED = "emulated"
_POINTS = 3  # by which two savings in per cent may differ, one in cycles and one in instructions


@PAPER.topic(
    "Tables 1 and 2: parameters and sizes",
    "Sizes are counted as the paper does, without seeds and salt: P3, L and s.",
)
def sizes(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table2").rows:
        p = Params.named(row["set"])
        found = same(
            f"{p.name}, n / m / o / k",
            [row[symbol] for symbol in "nmok"],
            [p.n, p.m, p.o, p.k],
            "formula",
        )
        broken = " and ".join(p.departures)
        yield found._replace(note=broken and f"outside the specification: it breaks {broken}")
        for name, size in arm_paper_sizes(p)._asdict().items():
            yield same(f"{p.name}, {name.replace('_', ' ')}", row[name], size, "formula")


@PAPER.topic(
    "Table 3 and section 3.3: attack costs",
    "Log2 of gates by the paper's formulas, to within a bit. A cell that fits the level's original "
    "parameters, and not the new ones that the table is about, is an erratum.",
)
def attacks(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table3").rows:
        name = row["set"]
        new = estimate(Params.named(name), model="arm").bits
        old = estimate(Params.named(f"{name}-old"), model="arm").bits
        for attack in list(row)[1:]:
            item, printed = f"{name}, {attack}", row[attack]
            found, before = (
                same(item, printed, round(bits[attack], 1), "modelled", within=1)
                for bits in (new, old)
            )
            if found.verdict == DIFFERS:
                verdict = ERRATUM if before.verdict == REPRODUCED else DIFFERS
                found = found._replace(verdict=verdict, note=f"{name}-old gives {before.ours}")
            yield found.because_of("Table 3's columns of the old parameters")


def _bits(a: int) -> list[int]:
    return [a >> i & 1 for i in range(4)]


def _by_equation_3(a: int, b: int) -> list[int]:
    (a0, a1, a2, a3), (b0, b1, b2, b3) = _bits(a), _bits(b)
    c3 = (a0 + a3) * b3 + a1 * b2 + a2 * b1 + a3 * b0
    c2 = (a2 + a3) * b3 + (a0 + a3) * b2 + a1 * b1 + a2 * b0
    c1 = (a1 + a2) * b3 + (a2 + a3) * b2 + (a0 + a3) * b1 + a1 * b0
    c0 = a1 * b3 + a2 * b2 + a0 * b0 + a3 * b1
    return [c % 2 for c in (c0, c1, c2, c3)]


def _by_algorithm(a: int, b: int, sums: list[list[int]]) -> list[int]:
    """Algorithms 2 and 8, which differ only in the ``sums`` that make T0, T1 and T2."""
    A = _bits(a)
    T0, T1, T2 = (A[i] ^ A[j] for i, j in sums)
    added = [A, [A[3], T0, A[1], A[2]], [A[2], T1, T0, A[1]], [A[1], T2, T1, T0]]
    return [
        sum(row[i] * bit for row, bit in zip(added, _bits(b), strict=True)) % 2 for i in range(4)
    ]


@PAPER.topic(
    "Eq. 3 and Algorithms 2, 8 and 9: the field",
    "Each is run as printed on every input, and its right answers are counted.",
)
def field(evidence: Evidence) -> Iterator[Comparison]:
    from mayo.reference import GF16

    times = GF16.elements[:, None] * GF16.elements
    products = {(a, b): _bits(int(times[a, b])) for a, b in product(range(16), repeat=2)}
    right = sum(_by_equation_3(*pair) == c for pair, c in products.items())
    yield follows("Eq. 3, products", len(products), right, "", method="reference")
    for name in ("Algorithm 2", "Algorithm 8"):
        sums = PAPER.says(name)
        right = sum(_by_algorithm(*pair, sums) == c for pair, c in products.items())
        working = "with T2 = A{} + A{}".format(*sums[2])
        yield follows(f"{name}, products", len(products), right, working, method="reference")
    constants = PAPER.says("Algorithm 9")
    inverses = {a: sum((T >> a & 1) << i for i, T in enumerate(constants)) for a in range(1, 16)}
    right = sum(int(times[pair]) == 1 for pair in inverses.items())
    yield follows("Algorithm 9, inverses", len(inverses), right, "", method="reference")


@PAPER.topic(
    "Sections 4.2 and 4.3: operation counts",
    "Operations on whole vectors for arm1, counted while the paper's algorithms run in Python.",
)
def counts(evidence: Evidence) -> Iterator[Comparison]:
    p = Params.named("arm1")
    for count in studies.operation_counts(p):
        item, working = (
            f"{count.algorithm}, {count.operation}",
            f"its formula is {count.quoted_formula}",
        )
        found = follows(item, count.quoted_value, count.counted, working, method="counted")
        yield found.because_of("the products in an evaluation")
    size = same("bytes of accumulators", PAPER.says("Section 4.3"), 15 * p.m // 2, "formula")
    yield size._replace(note="(q - 1) m / 2; there would be q m / 2 with one for zero")
    square = Params(n=p.n, m=p.m, o=8, k=p.m // 8, revision=p.revision)
    printed, modelled = PAPER.says("Section 4.2"), estimate(square).restart_probability
    found = same("probability of a restart", printed, modelled, "modelled", within=printed / 10)
    yield found._replace(note="that an m x m matrix is singular; the paper says roughly")


@PAPER.topic(
    "Algorithms 7, 8 and 10: cycles",
    "Ours are instructions, which the paper takes to cost a cycle each.",
)
def kernels(evidence: Evidence) -> Iterator[Comparison]:
    ours = studies.kernel_instructions()
    for row in PAPER.table("kernels").rows:
        yield same(f"Algorithm {row['algorithm']}", row["cycles"], ours[row["kernel"]], _EMULATED)


@PAPER.topic(
    "Table 4 and section 5: speed",
    "The paper has cycles on a board. Ours are instructions of the same algorithms, without "
    f"restarts, so only the savings compare: they agree if within {_POINTS} points.",
)
def speed(evidence: Evidence) -> Iterator[Comparison]:
    table, savings = PAPER.table("table4"), PAPER.table("savings").rows
    cells = [
        (row["set"], operation, row[operation])
        for row in savings
        for operation in ("sign", "verify")
    ]
    for name, operation, printed in cells:
        new, old = (table.row(set=which)[operation] for which in (name, "arm1-old"))
        item, working = f"{name} {operation}, % of cycles saved", f"1 - {new:,} / {old:,}"
        yield rounded(item, printed, 100 * (1 - new / old), working, digit=0.1)

    samples = 4 if evidence.recompute else 1
    costs = {row.params.name: row.cost for row in studies.table_4(samples=samples)}
    evidence.note(f"Emulated now in Unicorn, built by {studies.compiler()}; keys a set: {samples}.")
    ours = {
        (name, operation): getattr(cost, f"{operation}_instructions")
        for name, cost in costs.items()
        for operation in ("sign", "verify")
    }
    for (name, operation), count in ours.items():
        yield elsewhere(
            f"{name} {operation}", table.row(set=name)[operation], "an STM32H753", count, _EMULATED
        )
    for name, operation, printed in cells:
        saved = round(100 * (1 - ours[name, operation] / ours["arm1-old", operation]), 1)
        yield same(f"{name} {operation}, % saved", printed, saved, _EMULATED, within=_POINTS)
