"""The flags that describe a core. They follow from the cores' own declarations."""

import argparse
from contextlib import suppress
from functools import cache
from typing import Any

from mayo.cli.common.arguments import (
    DEFAULT_SET,
    add_dimension_options,
    add_sets_option,
    chosen_set,
)
from mayo.errors import InvalidValue
from mayo.hw.fpga import routing
from mayo.hw.host import BoundCore, Option, bind, core_class
from mayo.hw.host.accelerator import SIMULATOR
from mayo.hw.host.catalogue import OPERATIONS, declarations, merged
from mayo.registry import named

DEFAULT_MEDS_SET = "meds13220"


def add_option(parser: argparse._ActionsContainer, option: Option, **more: Any) -> None:
    """Add an option's flag, whose value is None unless it is given."""
    if option.kind is bool and option.default is False:
        more["action"] = "store_true"
    elif option.kind is bool:
        more["action"] = argparse.BooleanOptionalAction  # which adds --no-NAME
    elif option.kind is int:
        more |= {"type": int, "metavar": "N"}
    else:
        more["choices"] = option.choices
    more.setdefault("default", None)
    parser.add_argument(option.flag, dest=option.name, help=option.description, **more)


def add_core_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of the sets and of every core's options. ``chosen_core`` reads them."""
    add_sets_option(parser)
    add_dimension_options(parser, short=False)  # -o names an output file
    parser.epilog = f"The default set is {DEFAULT_SET}."
    group = cache(parser.add_argument_group)  # one for each title
    for by_scheme in declarations().values():
        add_option(group(f"the design, for a {' or '.join(by_scheme)} set"), merged(by_scheme))


def add_operation_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "operation", nargs="?", choices=[*OPERATIONS, "all"], default="all", help="default: all"
    )


def add_simulator_option(parser: argparse.ArgumentParser) -> None:
    add_option(parser, SIMULATOR)


def add_routing_options(parser: argparse.ArgumentParser) -> None:
    default = "default: %(default)s"
    parser.add_argument(
        "--device",
        type=str.upper,
        choices=routing.DEVICES,
        default=routing.DEFAULT_DEVICE,
        help=default,
    )
    parser.add_argument(
        "--seed", type=int, default=routing.DEFAULT_SEED, help=f"of placement; {default}"
    )


def add_liberty_option(parser: argparse.ArgumentParser) -> None:
    about = "for asic: files or folders of cells and SRAM macros (default: a generic library)"
    parser.add_argument("--liberty", metavar="FILE", nargs="+", action="extend", help=about)
    parser.add_argument(
        "--exclude-cells",
        metavar="PATTERN",
        nargs="+",
        action="extend",
        default=[],
        help="for asic: leave out the cells and macros whose names match, such as *_lpflow_*",
    )


def chosen_operations(args: argparse.Namespace) -> list[str] | None:
    """Return the operation that was named, or None for all that the core has."""
    return None if args.operation == "all" else [args.operation]


def chosen_core(args: argparse.Namespace, **defaults: object) -> BoundCore:
    """Return the core that the flags describe, with the first set that they name.

    ``defaults`` are a command's own, such as ``preset="compact"``. Each holds unless the flags
    give that option, or ask for a core that cannot have it.
    """
    given_set = chosen_set(args)
    if args.unified and given_set is not args.params:
        raise InvalidValue("--unified builds the MEDS core, so it does not take MAYO's dimensions")
    p = given_set or named(DEFAULT_MEDS_SET if args.unified else DEFAULT_SET)
    sets = args.sets or [p]
    given = _given_options(args, core_class(p).scheme)
    for name, value in defaults.items():
        if name not in core_class(p).OPTIONS:
            continue
        with suppress(InvalidValue):
            with_default = {name: value} | given
            bind(sets, **with_default)
            given = with_default
    return bind(sets, **given, simulator=getattr(args, "simulator", None))


def chosen_sets(bound: BoundCore, args: argparse.Namespace) -> list[BoundCore]:
    """Return the chosen core with each set that the flags name, or with the default one."""
    return [bound.core.for_set(p) for p in dict.fromkeys(args.sets)] or [bound]


def _given_options(args: argparse.Namespace, scheme: str) -> dict[str, object]:
    """Return the options whose flags were given, and refuse those of another scheme's core."""
    given = {}
    for name, by_scheme in declarations().items():
        if (value := getattr(args, name)) is None:
            continue
        if scheme not in by_scheme:
            raise InvalidValue(f"{merged(by_scheme).flag} is not an option of the {scheme} core")
        given[name] = value
    return given
