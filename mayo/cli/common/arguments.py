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
_DEFAULT_REVISION, _DEFAULT_LEVEL = "r3", 1  # of a set that is given by its dimensions
_DIMENSIONS = {"n": "variables", "m": "equations", "o": "oil variables", "k": "whipping factor"}


def any_parameter_set(name: str, look_up: Callable[[str], AnyParams] = named) -> AnyParams:
    """Return the set of this name, or raise the error with which argparse shows the cause."""
    try:
        return look_up(name)
    except InvalidParameters as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class _AddSets(argparse.Action):
    """Add the sets that a flag names to ``args.sets``, and keep their first in ``args.params``."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        args: argparse.Namespace,
        names: object,
        flag: str | None = None,
    ) -> None:
        try:
            args.sets = [*args.sets, *map(named, str(names).split(","))]
        except InvalidParameters as error:
            raise argparse.ArgumentError(self, str(error)) from None
        args.params = args.sets[0]


def add_sets_option(parser: argparse.ArgumentParser) -> None:
    """Add ``--set NAMES`` for sets of any scheme. It gives ``args.sets``, and ``args.params``."""
    about = (
        f"the parameter set (such as {DEFAULT_SET} or meds13220), or several for one core, "
        "with commas or by repeating the flag"
    )
    parser.add_argument("--set", dest="params", metavar="NAMES", action=_AddSets, help=about)
    parser.set_defaults(sets=[])


def add_set_option(
    parser: argparse.ArgumentParser, default: str | None = None, *, any_scheme: bool = False
) -> None:
    """Add ``--set NAME``, which gives ``args.params``. It is MAYO's, unless ``any_scheme``."""
    if default:
        hint = f"default: {default}"
    elif any_scheme:
        hint = f"such as {DEFAULT_SET} or meds13220"
    else:
        hint = f"such as {DEFAULT_SET}"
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
    """Add ``--set`` and the options that describe a set instead. ``chosen_set`` reads them.

    With ``short``, ``-n`` may stand for ``--n``, and so on.
    """
    add_set_option(parser, any_scheme=any_scheme)
    add_dimension_options(parser, short=short)


def add_dimension_options(parser: argparse.ArgumentParser, *, short: bool) -> None:
    """Add the options that describe a MAYO set, without ``--set``."""
    group = parser.add_argument_group("a set of your own, instead of --set")
    for name, meaning in _DIMENSIONS.items():
        flags = [f"--{name}", f"-{name}"] if short else [f"--{name}"]
        group.add_argument(*flags, type=int, help=meaning)
    group.add_argument("--revision", choices=list(REVISIONS), help=f"default: {_DEFAULT_REVISION}")
    group.add_argument("--level", type=int, choices=[1, 3, 5], help=f"default: {_DEFAULT_LEVEL}")
    group.add_argument("--nonstrict", action="store_true", help="admit odd m and k(k+1)/2 > m")


def chosen_set(args: argparse.Namespace) -> Params | None:
    """Return the set that the options name or describe, or None if they do neither."""
    dimensions = {name: getattr(args, name) for name in _DIMENSIONS}
    missing = [f"--{name}" for name, value in dimensions.items() if value is None]
    if len(missing) == len(_DIMENSIONS) and not (args.revision or args.level or args.nonstrict):
        return args.params
    if args.params is not None:
        raise InvalidValue("give either --set or the options that describe a set, not both")
    if missing:
        raise InvalidValue(f"a set of your own also needs {', '.join(missing)}")
    revision, level = args.revision or _DEFAULT_REVISION, args.level or _DEFAULT_LEVEL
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
    """Add the options that choose how attacks are priced."""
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
