"""docs/security.md."""

from collections.abc import Iterator

from mayo import Params, analysis

from .markdown import span, table


def official_sets() -> Iterator[str]:
    rows = []
    for revision in ("r1", "r2", "r3"):
        for number in (1, 2, 3, 5):
            result = analysis.estimate(Params.named(f"mayo{number}-{revision}"))
            bits, bounds = f"{result.bits[result.weakest]:.1f}", span(result.bounds, ".1f")
            names = f"`{result.params.name}`", f"`{result.weakest}`"
            rows.append((*names, bits, bounds, result.standing))
    columns = "Set", "Cheapest attack", "Bits", "By [any accounting](#accounting)", "Standing"
    yield table(columns, rows, left=(0, 1, 4))
