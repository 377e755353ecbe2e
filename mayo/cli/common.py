"""Options and printing that the commands share."""

import argparse
import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from mayo.errors import InvalidParameters
from mayo.params import Params

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def parameter_set(name: str) -> Params:
    """An argparse ``type`` that keeps the cause of a refusal in the message."""
    try:
        return Params.named(name)
    except InvalidParameters as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_set_option(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    """Add ``--set NAME``, which gives ``args.params``."""
    hint = f"default: {default}" if default else "such as mayo1-r2"
    parser.add_argument(
        "--set",
        dest="params",
        metavar="NAME",
        type=parameter_set,
        default=default,
        help=f"the parameter set ({hint})",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def print_json(kind: str, results: dict[str, Any], version: int = 1) -> None:
    """Print results with the name and version of their format, since people store them."""
    print(json.dumps({"format": f"mayo-{kind}", "version": version, **results}, indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], *, left: int = 1) -> None:
    """Print aligned columns, of which the first ``left`` are flush left."""
    cells = [[f"{x:,}" if type(x) is int else str(x) for x in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = [x.ljust(widths[i]) if i < left else x.rjust(widths[i]) for i, x in enumerate(row)]
        print("  ".join(padded).rstrip())
