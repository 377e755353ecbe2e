"""The one table, which shows in a terminal, in Jupyter, in a spreadsheet and in a paper."""

import csv
import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

_LINE_WIDTH = 100
# A spreadsheet would run text that starts with one of these, unless an apostrophe comes first.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def paragraph(text: str) -> str:
    """Return the text in lines that fit a terminal."""
    return textwrap.fill(text, _LINE_WIDTH, break_on_hyphens=False)


def _shown(cell: object) -> str:
    if cell is None:
        return ""
    return f"{cell:,}" if type(cell) is int else str(cell)


def _inert(cell: object) -> object:
    """Return a cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of cells, whose first ``left`` columns are flush left. Text stays text in every form."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: Sequence[str] = ()
    left: int = 1

    def _rendered(self, style: str, **alignment: object) -> str:
        from tabulate import tabulate

        cells = [list(map(_shown, row)) for row in self.rows]
        options = {"disable_numparse": True, "preserve_whitespace": True, **alignment}
        return tabulate(cells, self.columns, style, **options)

    @property
    def _sides(self) -> list[str]:
        return ["left" if index < self.left else "right" for index in range(len(self.columns))]

    def to_text(self) -> str:
        """Return the aligned columns alone. ``str`` adds the caption and the notes."""
        lines = self._rendered("simple", colalign=self._sides).splitlines()
        return "\n".join(line.rstrip() for line in lines)

    def to_html(self) -> str:
        """Return an HTML table with its caption, and then a paragraph for each note.

        With no columns there is no table, and the caption is a paragraph too.
        """
        if not self.columns:
            texts = filter(None, [self.caption, *self.notes])
            return "".join(f"<p>{escape(text)}</p>" for text in texts)
        table = self._rendered("html", stralign=None).removeprefix("<table>")
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<table><caption>{escape(self.caption)}</caption>{table}{notes}"

    def to_csv(self) -> str:
        """Return the columns' names and the rows, without the caption or the notes."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows(map(_inert, row) for row in [self.columns, *self.rows])
        return text.getvalue()

    def to_latex(self) -> str:
        """Return a ``tabular``, which needs the package booktabs."""
        return self._rendered("latex_booktabs", colalign=self._sides)

    def __repr__(self) -> str:
        parts = paragraph(self.caption), self.to_text(), *map(paragraph, self.notes)
        return "\n\n".join(filter(None, parts))

    _repr_html_ = to_html


class Tabular:
    """A result that Jupyter shows as its ``tables``."""

    __slots__ = ()

    def tables(self) -> Iterable[Table]:
        """Return the tables, each with ``to_text``, ``to_html``, ``to_csv`` and ``to_latex``."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return "".join(table.to_html() for table in self.tables())
