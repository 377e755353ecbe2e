"""Tables for Jupyter."""

from collections.abc import Iterable, Sequence
from html import escape


def _cell(tag: str, value: object) -> str:
    return f"<{tag}>{escape(f'{value:,}' if type(value) is int else str(value))}</{tag}>"


def html_table(
    caption: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    notes: Iterable[str] = (),
) -> str:
    """Return a table, followed by a paragraph for each note."""
    head = "".join(_cell("th", name) for name in header)
    body = "".join(f"<tr>{''.join(_cell('td', x) for x in row)}</tr>" for row in rows)
    return (
        f"<table>{_cell('caption', caption)}<thead><tr>{head}</tr></thead>"
        f"<tbody>{body}</tbody></table>{''.join(_cell('p', note) for note in notes)}"
    )
