"""What the commands print of a core."""

from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.cli.common.printing import json_text
from mayo.hw.host import BoundCore


def print_document(document: Document) -> None:
    """Print a report that has its format's header already."""
    print(json_text(document))


def print_core(bound: BoundCore) -> None:
    """Print the set and the options that have a value."""
    options = bound.describe()["options"]
    settings = [f"{name}={value}" for name, value in options.items() if value is not None]
    print(f"{bound.params.name}: {', '.join(settings)}\n")


def print_cycles(bound: BoundCore, report: Document) -> None:
    """Print each operation's cycles by phase, and the paper's total where it has one."""
    from mayo.analysis.papers.counterparts import quoted_cycles

    results = report["operations"]
    totals = {operation: result["cycles"] for operation, result in results.items()}
    rows = []
    for phase in bound.core.blueprint.phases:
        cycles = [result["phases"].get(phase) for result in results.values()]
        if any(cycles):
            rows.append([phase, *cycles])
    rows.append([f"total, {report['method']}", *totals.values()])
    if paper := quoted_cycles(bound):
        rows.append(["the paper, quoted", *(paper[operation] for operation in totals)])
        ratios = [total / paper[operation] for operation, total in totals.items()]
        rows.append(["ratio", *(f"{ratio:.2f}" for ratio in ratios)])
    print_core(bound)
    print(Table("", ["cycles", *totals], rows))
