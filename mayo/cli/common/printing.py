"""Results on standard output."""

import json
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from mayo._support.formats import Format
from mayo._support.tables import Table, paragraph
from mayo.cli.common.streams import flush_or_drop


def json_text(document: object) -> str:
    return json.dumps(document, indent=2)


def print_json(kind: str, results: Mapping[str, object], version: int = 1) -> None:
    """Print results with the name and version of their format, since people store them."""
    print(json_text(Format(f"mayo-{kind}", version).document(results)))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], *, left: int = 1) -> None:
    """Print aligned columns, of which the first ``left`` are flush left."""
    print(Table("", header, rows, left=left).to_text())


def print_paragraph(text: str) -> None:
    print(paragraph(text))


def remark(text: str) -> None:
    """End with words that only repeat the exit status, so that losing them is no failure."""
    with suppress(OSError):
        print(text)
    flush_or_drop(sys.stdout)


def print_list(title: str, items: Iterable[str]) -> None:
    print(title)
    for item in items:
        print(textwrap.fill(item, 100, initial_indent="  - ", subsequent_indent="    "))


def show_progress() -> bool:
    """Whether a person is watching standard error."""
    return sys.stderr.isatty()
