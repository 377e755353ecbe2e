"""The figures that the five documents print. They are quoted, never computed."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from mayo._support.formats import Document
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue

__all__ = ["Quotation", "table"]

Row: TypeAlias = dict[str, Any]
"""A table's cells by column. Each is a number, a text or a list, and an empty one is False."""

# The papers' names for an FPGA's resources, and the keys of the same in our syntheses.
RESOURCES = {"LUT": "luts", "FF": "ffs", "DSP": "dsps", "BRAM36": "brams"}


@dataclass(frozen=True)
class Quotation(Tabular):
    """A document's table, with a dictionary for each row."""

    citation: str
    caption: str
    rows: tuple[Row, ...]
    note: str = ""

    def where(self, **values: object) -> list[Row]:
        """Return the rows that have these values in these columns."""
        return [
            row
            for row in self.rows
            if all(row[column] == value for column, value in values.items())
        ]

    def row(self, **values: object) -> Row:
        """Return the one row that has these values in these columns."""
        rows = self.where(**values)
        if len(rows) != 1:
            raise InvalidValue(f"{len(rows)} rows of {self.caption!r} have {values}")
        return rows[0]

    def tables(self) -> list[Table]:
        notes = [f"Quoted from {self.citation}."]
        if self.note:
            notes.append(self.note)
        cells = [list(row.values()) for row in self.rows]
        return [Table(self.caption, list(self.rows[0]), cells, notes)]


def _subtables(table: Document) -> dict[str, Document]:
    return {name: value for name, value in table.items() if isinstance(value, dict)}


@cache
def _documents() -> dict[str, Document]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return _subtables(tomllib.loads(text))


def citation(document: str) -> str:
    """Return the authors and the title of a document, such as "hardware"."""
    return str(_documents()[document]["citation"])


def table(document: str, name: str) -> Quotation:
    """Return a table, such as ``table("hardware", "table2")``."""
    documents = _documents()
    if document not in documents:
        raise InvalidValue(f"no document {document!r}: choose from {', '.join(documents)}")
    tables = _subtables(documents[document])
    if name not in tables:
        raise InvalidValue(f"no table {name!r} in {document}: choose from {', '.join(tables)}")
    found = tables[name]
    rows = tuple(dict(zip(found["columns"], row, strict=True)) for row in found["rows"])
    return Quotation(citation(document), found["caption"], rows, found.get("note", ""))
