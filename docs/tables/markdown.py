"""Blocks of Markdown."""

from collections.abc import Collection, Iterable, Sequence

from mayo._support.tables import paragraph

__all__ = ["OPERATION_TITLES", "number", "paragraph", "span", "table"]

OPERATION_TITLES = ("Key generation", "Signing", "Verification")


def number(value: object) -> str:
    """Return a cell's text: a number has its thousands grouped, and None is empty."""
    if value is None:
        return ""
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    return str(value)


def span(values: Iterable[float], spec: str) -> str:
    """Return the least and the greatest of some values, as "0.57 to 0.81"."""
    ordered = sorted(values)
    return f"{ordered[0]:{spec}} to {ordered[-1]:{spec}}"


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, left: Collection[int] = (0,)
) -> str:
    """Return a table. The columns whose indices are in ``left`` are flush left."""

    def line(cells: Sequence[object]) -> str:
        texts = [f" {number(cell)}".rstrip() for cell, _ in zip(cells, columns, strict=True)]
        return f"|{' |'.join(texts)} |"

    rule = "|".join("---" if index in left else "--:" for index in range(len(columns)))
    return "\n".join([line(columns), f"|{rule}|", *map(line, rows)])
