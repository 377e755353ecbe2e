"""The options that several commands take."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from mayo.errors import InvalidParameters, InvalidValue
from mayo.params import Params
from mayo.params.shape import REVISIONS
from mayo.registry import AnyParams, named

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

DEFAULT_SET = "mayo1-r3"


def any_parameter_set(name: str, look_up: Callable[[str], AnyParams] = named) -> AnyParams:
    """An argparse ``type`` for a set, which keeps the cause of a refusal in the message."""
    try:
        return look_up(name)
    except InvalidParameters as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_set_option(
    parser: argparse.ArgumentParser, default: str | None = None, *, any_scheme: bool = False
) -> None:
    """Add ``--set NAME``, which gives ``args.params``. It is MAYO's, unless ``any_scheme``."""
    hint = f"default: {default}" if default else "such as mayo1-r2" + " or meds13220" * any_scheme
    parser.add_argument(
        "--set",
        dest="params",
        metavar="NAME",
        type=partial(any_parameter_set, look_up=named if any_scheme else Params.named),
        default=default,
        help=f"the parameter set ({hint})",
    )


def add_custom_set_options(
    parser: argparse.ArgumentParser, *, short: bool = True, any_scheme: bool = False
) -> None:
    """Add ``--set`` and the options that describe a set instead. ``chosen_set`` reads them."""
    add_set_option(parser, any_scheme=any_scheme)
    group = parser.add_argument_group("a set of your own, instead of --set")
    meanings = {"n": "variables", "m": "equations", "o": "oil variables", "k": "whipping factor"}
    for name, meaning in meanings.items():
        group.add_argument(f"--{name}", *[f"-{name}"] * short, type=int, help=meaning)
    group.add_argument("--revision", choices=list(REVISIONS), help="default: r3")
    group.add_argument("--level", type=int, choices=[1, 3, 5], help="default: 1")
    group.add_argument("--nonstrict", action="store_true", help="admit odd m and k(k+1)/2 > m")


def chosen_set(args: argparse.Namespace) -> Params | None:
    dimensions = {name: getattr(args, name) for name in "nmok"}
    missing = [f"--{name}" for name, value in dimensions.items() if value is None]
    if len(missing) == 4 and not (args.revision or args.level or args.nonstrict):
        return args.params
    if args.params is not None:
        raise InvalidValue("give either --set or the options that describe a set, not both")
    if missing:
        raise InvalidValue(f"a set of your own also needs {', '.join(missing)}")
    revision, level = args.revision or "r3", args.level or 1
    return Params(**dimensions, revision=revision, level=level, strict=not args.nonstrict)


def add_backend_option(
    parser: argparse.ArgumentParser, choices: Sequence[str] = ("reference", "numba", "cuda")
) -> None:
    parser.add_argument(
        "--on", choices=choices, default="numba", help="the back end (default: numba)"
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def add_pricing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        choices=["2026", "round2", "arm"],
        default="2026",
        help="the attacks known in 2026 (the default), the round-2 specification's, or the ARM "
        "paper's",
    )
    parser.add_argument(
        "--gates",
        type=float,
        default=36,
        metavar="N",
        help="for a multiplication: 36 (the default) as in the specification, 16 as in the papers",
    )
