"""The options that ``mayo search`` and ``mayo hw sweep`` share."""

import argparse
import re
from typing import Protocol, TypedDict

from mayo._support.files import same_file
from mayo._support.formats import Document
from mayo.cli.common.printing import json_text, show_progress
from mayo.cli.common.streams import write_output
from mayo.errors import InvalidValue

RANGE_HELP = "A RANGE is 64, 60:90 (both ends included), 64:128:32, or several with commas."
_RANGE = re.compile(r"(\d{1,4})(?:(?::|-|\.\.)(\d{1,4})(?::([1-9]\d{0,3}))?)?", re.ASCII)


class Running(TypedDict):
    """The keyword arguments that say where a grid runs, and how it resumes."""

    journal: str | None
    jobs: int | None
    scheduler: str | None
    progress: bool


class Storable(Protocol):
    """A search's or a sweep's result."""

    def to_csv(self) -> str: ...

    def to_dict(self) -> Document: ...


def integer_range(text: str) -> list[int]:
    """Return the values of a RANGE, each once. This is an argparse ``type``."""
    values: dict[int, None] = {}
    for part in text.replace(" ", "").split(","):
        match = _RANGE.fullmatch(part)
        if match is None:
            raise argparse.ArgumentTypeError(f"{part!r} is not like 64, 60:90 or 64:128:32")
        first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
        if last < first:
            raise argparse.ArgumentTypeError(f"the range {part} is empty")
        values |= dict.fromkeys(range(first, last + 1, step))
    return list(values)


def add_running_options(parser: argparse.ArgumentParser) -> None:
    """Add ``--journal``, ``--jobs`` and ``--scheduler``, which ``running_options`` reads."""
    group = parser.add_argument_group("running", "The same command resumes an interrupted run.")
    group.add_argument(
        "--journal", metavar="FILE", help="keep finished points here (default: in the cache)"
    )
    where = group.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def running_options(args: argparse.Namespace, *outputs: str | None) -> Running:
    """Return the keyword arguments for a search or a sweep. No output may replace the journal."""
    if args.journal and any(path and same_file(path, args.journal) for path in outputs):
        raise InvalidValue(f"{args.journal} cannot be both the journal and an output")
    return Running(
        journal=args.journal, jobs=args.jobs, scheduler=args.scheduler, progress=show_progress()
    )


def add_format_options(parser: argparse._ActionsContainer, rows: str) -> None:
    """Add ``--csv`` and ``--json``, which give ``args.format``."""
    group = parser.add_mutually_exclusive_group()
    for name, what in {"csv": f"{rows} as CSV", "json": "the results as JSON"}.items():
        group.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=f"print {what}"
        )


def write_result(result: Storable, format: str, path: str | None, *, force: bool) -> None:
    """Write a result as "csv" or "json", to a file or else to standard output."""
    text = result.to_csv() if format == "csv" else json_text(result.to_dict()) + "\n"
    write_output(path, [text.encode()], force=force)
