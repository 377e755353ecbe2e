"""docs/physical.md and docs/masking.md."""

from collections.abc import Iterator

from mayo import hw
from mayo._support.formats import Document
from mayo.analysis.papers.stored.table import CAMPAIGNS, PARALLELISM, T_TESTS

from .hardware import AREA_TITLES, DEFAULT, area_cells, cycle_cells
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
    plain_area = stored(f"hw synth --set {DEFAULT.name}")
    masked_area = stored(f"hw synth --set {DEFAULT.name} --protection masked")
    plain = [*area_cells(plain_area), *cycle_cells(hw.Accelerator(DEFAULT))]
    masked = [*area_cells(masked_area), *cycle_cells(hw.Accelerator(DEFAULT, protection="masked"))]
    ratios = [f"{more / less:.2f}" for more, less in zip(masked, plain, strict=True)]
    rows = [("masked", *masked), ("times [the plain core's](hardware.md#the-family)", *ratios)]
    yield table(("Core", *AREA_TITLES, *OPERATION_TITLES), rows)
    yield provenance([plain_area, masked_area], "The areas")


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
