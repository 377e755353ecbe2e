"""docs/physical.md and docs/masking.md."""

from collections.abc import Iterator

from mayo._support.formats import Document
from mayo.analysis.papers import designs
from mayo.analysis.papers.stored.table import CAMPAIGNS, PARALLELISM, PROTECTED_AREAS, T_TESTS

from .hardware import AREA_TITLES, area_cells, cycle_cells, members
from .markdown import OPERATION_TITLES, table
from .sources import provenance, stored

_PHASES = {"P1": "P1", "P2": "P2", "emulsify y": "Emulsify y"}
_OUTCOME_TITLES = {"invalid signature": "invalid", "another valid signature": "another valid one"}


def parallelism() -> Iterator[str]:
    results = {name: stored(job.command) for name, job in PARALLELISM.items()}
    rows = []
    for name, result in results.items():
        peaks = [result.data["peaks"][phase] for phase in _PHASES]
        rows.append((name, *(f"{peak['signal'] / peak['noise']:.2f}" for peak in peaks)))
    yield table(("ALUs x their width", *_PHASES.values()), rows)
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
        rows.append((*labels, test["traces"], first, f"{test['threshold']:.1f}", second))
    columns = "Core", "Set", "Test", "Traces", r"Largest \|t\|", "Threshold", "At second order"
    yield table(columns, rows, left=(0, 1, 2))
    yield provenance(results.values())


def faults() -> Iterator[str]:
    results = {name: stored(job.command) for name, job in CAMPAIGNS.items()}
    counts = {name: result.data["counts"] for name, result in results.items()}
    outcomes = list(counts["plain"])
    rows = [
        (name, sum(count.values()), *(count[outcome] for outcome in outcomes))
        for name, count in counts.items()
    ]
    titles = [_OUTCOME_TITLES.get(outcome, outcome).capitalize() for outcome in outcomes]
    yield table(("Core", "Faults", *titles), rows)
    yield provenance(results.values())
