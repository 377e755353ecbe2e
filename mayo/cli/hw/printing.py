"""What the commands print of a core."""

import json
from typing import Any

from mayo._support.tables import Table
from mayo.hw.host import BoundCore


def print_document(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def print_core(view: BoundCore) -> None:
    options = view.describe()["options"]
    settings = ", ".join(f"{name}={x}" for name, x in options.items() if x is not None)
    print(f"{view.params.name}: {settings}\n")


def print_cycles(view: BoundCore, report: dict[str, Any]) -> None:
    """Print each operation's cycles by phase, and the paper's total where it has one."""
    from mayo.analysis.papers.counterparts import quoted_cycles

    results = report["operations"]
    rows = [
        [name, *(x["phases"].get(name) for x in results.values())]
        for name in view.core.blueprint.phases
    ]
    rows = [row for row in rows if any(row[1:])]
    rows.append([f"total, {report['method']}", *(x["cycles"] for x in results.values())])
    if paper := quoted_cycles(view):
        rows.append(["the paper, quoted", *(paper[name] for name in results)])
        rows.append(["ratio", *(f"{x['cycles'] / paper[name]:.2f}" for name, x in results.items())])
    print_core(view)
    print(Table("", ["cycles", *results], rows))
