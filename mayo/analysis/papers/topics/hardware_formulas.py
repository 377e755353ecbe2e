"""The hardware paper's formulas, evaluated on our parameter sets and our reference."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

from mayo.analysis.papers import hardware_paper
from mayo.analysis.papers.evidence import Evidence, Paper
from mayo.analysis.papers.verdicts import Comparison, follows, rounded, same
from mayo.params import Params

if TYPE_CHECKING:
    from galois import FieldArray

PAPER = Paper("hardware")
_START_UP = 12  # the most cycles that a cell of Table 2 adds to the formula


@PAPER.topic(
    "Eq. 4 to 18: the scheme",
    "Each identity is evaluated as printed, on a key and a signature of the reference for "
    "mayo1-r1. The figure is the number of entries in which its two sides differ.",
)
def identities(evidence: Evidence) -> Iterator[Comparison]:
    import numpy as np

    from mayo import reference
    from mayo.reference.algebra import GF16, matmul, transpose
    from mayo.reference.whipping import emulsifier_powers

    p = Params.named("mayo1-r1")
    public_key, secret_key = reference.compact_key_gen(p, bytes(p.secret_key_bytes))
    esk, epk = reference.expand_sk(p, secret_key), reference.expand_pk(p, public_key)
    trace = reference.trace_sign(p, esk, b"", bytes(p.salt_bytes))
    P, O, E = epk.P, esk.O, emulsifier_powers(p)
    V, s = trace.attempts[-1].V, trace.s
    v = np.hstack([V, GF16.Zeros((p.k, p.o))])
    oil = s - v

    def value(x: "FieldArray") -> "FieldArray":
        return (P * np.outer(x, x)).reshape(p.m, -1).sum(axis=1)

    def polar(x: "FieldArray", y: "FieldArray") -> "FieldArray":
        return value(x + y) - value(x) - value(y)

    def whipped(x: "FieldArray", *, pairs: bool) -> "FieldArray":
        total = GF16.Zeros(p.m)
        for i, j in combinations_with_replacement(range(p.k), 2):
            if i == j or pairs:
                term = value(x[i]) if i == j else polar(x[i], x[j])
                total += matmul(E[p.schedule[i][j]], term)
        return total

    P1, P2 = P[:, : p.v, : p.v], P[:, : p.v, p.v :]
    u = matmul(V, esk.P1, V.T)
    L = matmul(P1, O) + matmul(transpose(P1), O) + P2
    sides = {
        "Eq. 4 and 9": (value(oil[0]), GF16.Zeros(p.m), "P(o) = 0"),
        "Eq. 6": (value(s[0]), value(v[0]) + polar(v[0], oil[0]), "P(v + o) = P(v) + P'(v, o)"),
        "Eq. 7 and 8": (whipped(s, pairs=True), trace.t, "P*(s) = t"),
        "Eq. 10": (
            whipped(s, pairs=False),
            whipped(v, pairs=False),
            "the sum called constant, with and without oil",
        ),
        "Eq. 11": (polar(v[0], v[1]), u[:, 0, 1] + u[:, 1, 0], "P'(v0, v1) from P1 alone"),
        "Eq. 12 and 16": (L, esk.L, "L = P1 O + P1^T O + P2"),
    }
    for item, (left, right, working) in sides.items():
        yield follows(item, 0, int(np.sum(left != right)), working, method="reference")
    column = reference.emulsifier(p)[:, -1].tolist()
    yield same("Eq. 14, z^64 mod f", PAPER.says("Eq. 14"), np.trim_zeros(column, "b"), "reference")
    shape = PAPER.says("Eq. 17", "shape of P")
    entries = PAPER.says("Eq. 17", "entries of o")
    for found in (
        follows("Eq. 17, entries of o", entries, shape[1], "P o needs one for each column of P"),
        follows("Eq. 18, shape of P^T", PAPER.says("Eq. 18"), shape[::-1], "Eq. 17's P, turned"),
    ):
        yield found.because_of("the shapes in Eq. 17 and 18")


@PAPER.topic("Table 1: sizes of the matrices", "Ours are n - o, o and n of our sets.")
def table_1(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table1").rows:
        p = Params.named(row["set"])
        sizes = [row["P1 rows"], row["P2 columns"], row["P rows"]]
        yield same(p.name, sizes, [p.v, p.o, p.n], "formula")


@PAPER.topic(
    "Table 2: its formula for sampling",
    "A cell may add up to 12 cycles of start-up to the formula; some do and some do not.",
)
def table_2(evidence: Evidence) -> Iterator[Comparison]:
    rows = PAPER.table("table2").rows
    for row in rows:
        p, matrix = Params.named(row["set"]), row["matrix"]
        words = hardware_paper.sampling_cycles(p, matrix, "pipelined")
        yield same(f"{p.name} {matrix}, words", row["words"], words, "formula")
        for aes in ("iterative", "pipelined"):
            cycles = hardware_paper.sampling_cycles(p, matrix, aes)
            working = f"{cycles // words} x {words:,}"
            yield follows(f"{p.name} {matrix}, {aes}", row[aes], cycles, working, within=_START_UP)
    cycles, words = rows[0]["iterative"], rows[0]["words"]
    text = PAPER.says("Section 4.2")
    yield follows("the text's cycles a block", text, cycles / words, f"{cycles:,} / {words:,}")


@PAPER.topic(
    "Sections 3.1, 4.3.2 and 7.1: memory and buffers", "The paper's formulas for its own design."
)
def memory(evidence: Evidence) -> Iterator[Comparison]:
    p = Params.named("mayo1-r1")
    printed = {row["quantity"]: row["value"] for row in PAPER.table("memory").rows}
    yield follows("elements of P", PAPER.says("Section 3.1"), p.n * p.n * p.m, "n n m")
    for item, triangular in (("full P, kB", False), ("triangular P, kB", True)):
        size = hardware_paper.matrix_kilobytes(p, triangular=triangular)
        working = f"{'n (n + 1) / 2' if triangular else 'n n'} x m / 2 / 1,024"
        yield rounded(item, printed[item], size, working, digit=0.001)
    working = "1 + 2 x 4.5 + (k - 1) x 4 + 3.5"
    yield follows("BRAM36", printed["BRAM36"], hardware_paper.bram_count(p), working)
    for row in PAPER.table("alu_buffers").rows:
        p = Params.named(row["set"])
        yield follows(f"{p.name}, ALU word", row["word"], 4 * (p.k * p.o + 1), "4 (k o + 1)")
        flip_flops = hardware_paper.alu_flip_flops(p)
        yield follows(f"{p.name}, ALU flip-flops", row["FF"], flip_flops, "5 k words")
