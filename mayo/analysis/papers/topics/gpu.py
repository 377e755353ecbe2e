"""The GPU paper beside our kernels."""

from collections.abc import Iterator

from mayo import bench
from mayo.analysis.papers.evidence import MEASURED, Evidence, Paper
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.verdicts import Comparison, elsewhere, follows, rounded, same
from mayo.backends.cpu import stages
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params

PAPER = Paper("gpu")
# Our stages that do each step's work. We never form L, so ExpandSK is only its keystream.
_STAGES = {
    "AES expansion": [stages.AES],
    "P1 O": [stages.OT_P1],
    "ExpandSK": [stages.AES],
    "P1 V^T": [stages.VT_P1],
    "ExpandPK": [stages.AES],
    "P S and S^T P S": [stages.ST_P, stages.ST_P_S],
}


@PAPER.topic(
    "Table 1: the profile of mayo1-r1",
    "It profiles the MAYO team's C code, and we our kernels on this machine, so a share agrees if "
    "within a fifth of theirs. Our signing never forms L: its ExpandSK is the AES expansion alone.",
)
def profile(evidence: Evidence) -> Iterator[Comparison]:
    table = PAPER.table("table1")
    for row in table.rows:
        item, working = f"{row['step']}, %", f"{row['cycles']:,} / {row['total']:,}"
        yield rounded(item, row["per cent"], 100 * row["cycles"] / row["total"], working, digit=0.1)
    for ours in bench.profile(Params.named("mayo1-r1"), seconds=evidence.seconds):
        rows, cycles = table.where(operation=ours.operation), evidence.cycles(ours.microseconds)
        yield elsewhere(
            f"{ours.operation}, cycles", rows[0]["total"], "an i7-13700K", cycles, MEASURED
        )
        for row in rows:
            spent = sum(ours.stages[stages.NAMES[stage]] for stage in _STAGES[row["step"]])
            item, share = f"{row['step']}, % of {ours.operation}", 100 * spent / ours.microseconds
            yield same(item, row["per cent"], round(share, 1), MEASURED, within=row["per cent"] / 5)


@PAPER.topic(
    "Table 2: throughput",
    "A key generation, a signature and a verification together, each second. Ours on the CPU is "
    "one core's. Throughput times latency is the number of threads, since each runs one of these.",
)
def throughput(evidence: Evidence) -> Iterator[Comparison]:
    rows = PAPER.table("table2").rows
    timings = evidence.timings(row["set"] for row in rows)
    for row in rows:
        name, cpu, gpu, ms = row["set"], row["CPU"], row["GPU"], row["GPU ms"]
        ours = round(1e6 / sum(timings[name].microseconds[step] for step in OPERATIONS))
        yield elsewhere(f"{name} on the CPU", cpu, "an i7-13700K", ours, MEASURED)
        yield elsewhere(f"{name} on the GPU, a second / ms", [gpu, ms], "an RTX 4090")
        gain, working = 100 * (gpu / cpu - 1), f"{gpu} / {cpu} - 1"
        yield rounded(f"{name}, % gained", row["gain, per cent"], gain, working, digit=0.01)
        yield threads(row)


def threads(row: Row) -> Comparison:
    """Check the text's number of threads against a column of Table 2."""
    blocks, threads_a_block = PAPER.says("Section 3")
    running = round(row["GPU"] * row["GPU ms"] / 1000)
    working = f"{row['GPU']} x {row['GPU ms']} ms, against {blocks} blocks of {threads_a_block}"
    found = follows(f"{row['set']}, threads", blocks * threads_a_block, running, working)
    return found.because_of("the number of threads")
