"""The figures that the five documents print. They are quoted, never computed."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mayo._support.tables import Table as TextTable
from mayo._support.tables import Tabular
from mayo.errors import InvalidValue

__all__ = ["Quotation", "Table", "table"]


@dataclass(frozen=True)
class Quotation(Tabular):
    """A document's table, with a dictionary for each row."""

    citation: str
    caption: str
    rows: tuple[dict[str, Any], ...]
    note: str = ""

    def where(self, **values: object) -> list[dict[str, Any]]:
        """Return the rows that have these values."""
        return [row for row in self.rows if all(row[key] == x for key, x in values.items())]

    def row(self, **values: object) -> dict[str, Any]:
        """Return the one row that has these values."""
        rows = self.where(**values)
        if len(rows) != 1:
            raise InvalidValue(f"{len(rows)} rows of {self.caption!r} have {values}")
        return rows[0]

    def tables(self) -> list[TextTable]:
        rows = [list(row.values()) for row in self.rows]
        notes = [x for x in (f"Quoted from {self.citation}.", self.note) if x]
        return [TextTable(self.caption, list(self.rows[0]), rows, notes)]


Table = Quotation  # its released name


@cache
def _documents() -> dict[str, Any]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return {name: x for name, x in tomllib.loads(text).items() if isinstance(x, dict)}


def citation(document: str) -> str:
    return str(_documents()[document]["citation"])


def table(document: str, name: str) -> Quotation:
    """Return a table, such as ``table("hardware", "table2")``."""
    documents = _documents()
    if document not in documents:
        raise InvalidValue(f"no document {document!r}: choose from {', '.join(documents)}")
    parts = {key: x for key, x in documents[document].items() if isinstance(x, dict)}
    if name not in parts:
        raise InvalidValue(f"no table {name!r} in {document}: choose from {', '.join(parts)}")
    found = parts[name]
    rows = tuple(dict(zip(found["columns"], row, strict=True)) for row in found["rows"])
    return Quotation(citation(document), found["caption"], rows, found.get("note", ""))
