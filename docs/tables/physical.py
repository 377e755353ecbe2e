"""docs/physical.md and docs/masking.md."""

from collections.abc import Iterator, Mapping

from mayo._support.formats import Document
from mayo.analysis.papers import designs
from mayo.analysis.papers.stored.jobs import Job
from mayo.analysis.papers.stored.table import (
    EVERY_FAULT,
    PARALLELISM,
    PROTECTED_AREAS,
    RANDOM_FAULTS,
    T_TESTS,
)
from mayo.physical import verdicts

from .hardware import AREA_TITLES, area_cells, cycle_cells, members
from .markdown import OPERATION_TITLES, table
from .sources import provenance, stored

_OUTCOMES = {
    "No effect": (verdicts.NO_EFFECT,),
    "Detected": (verdicts.DETECTED,),
    "No result": (verdicts.NO_SIGNATURE,),
    "Wrong result": verdicts.WRONG,
    "Harm": (verdicts.EXPOSES, verdicts.DAMAGES, verdicts.ACCEPTS),
}


def parallelism() -> Iterator[str]:
    results = {name: stored(job.command) for name, job in PARALLELISM.items()}
    rows = []
    for name, result in results.items():
        peaks = [result.data["peaks"][phase] for phase in ("P1", "P2")]
        ratios = [f"{peak['signal'] / peak['noise']:.2f}" for peak in peaks]
        rows.append((name, round(peaks[0]["signal"]), round(peaks[0]["noise"]), *ratios))
    titles = "ALUs x their width", "Signal in P1", "Noise in P1", "Ratio in P1", "Ratio in P2"
    yield table(titles, rows)
    yield provenance(results.values())


def cost_of_masking() -> Iterator[str]:
    plain, rows = members(), []
    results = {labels: stored(job.command) for labels, job in PROTECTED_AREAS.items()}
    for (member, protection), result in results.items():
        cells, plain_cells = (
            [*area_cells(each), *cycle_cells(designs.core_of(each.data))]
            for each in (result, plain[member])
        )
        ratios = [
            f"{more / less:.2f}" if more and less else None
            for more, less in zip(cells, plain_cells, strict=True)
        ]
        rows += [(f"{member}, {protection}", *cells), ("times the plain one's", *ratios)]
    yield table(("Core", *AREA_TITLES, *OPERATION_TITLES), rows)
    yield provenance(results.values(), "The areas")


def _largest_t(test: Document) -> str:
    largest = max(peak["max_t"] for peak in test["peaks"].values())
    return f"{largest:.1f}" if largest < 10 else f"{largest:.0f}"


def t_tests() -> Iterator[str]:
    results = {labels: stored(job.command) for labels, job in T_TESTS.items()}
    rows = []
    for labels, result in results.items():
        test = result.data
        first, second = _largest_t(test), _largest_t(test["second_order"])
        threshold = f"{test['threshold']:.1f}"
        rows.append((*labels, test["traces"], first, threshold, test["verdict"], second))
    columns = "Core", "Test", "Traces", r"Largest \|t\|", "Threshold", "Verdict", "At second order"
    yield table(columns, rows, left=(0, 1, 5))
    yield provenance(results.values())


def _campaigns(jobs: Mapping[tuple[str, str], Job], title: str) -> Iterator[str]:
    results = {labels: stored(job.command) for labels, job in jobs.items()}
    rows = []
    for labels, result in results.items():
        counts = result.data["counts"]
        grouped = [sum(counts[outcome] for outcome in group) for group in _OUTCOMES.values()]
        rows.append((*labels, sum(counts.values()), *grouped, result.data["verdict"]))
    yield table(("Core", title, "Faults", *_OUTCOMES, "Verdict"), rows, left=(0, 1, 8))
    yield provenance(results.values())


def random_faults() -> Iterator[str]:
    return _campaigns(RANDOM_FAULTS, "They strike")


def every_fault() -> Iterator[str]:
    return _campaigns(EVERY_FAULT, "Request")
