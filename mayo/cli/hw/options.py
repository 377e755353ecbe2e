"""The flags that describe a core. They follow from the cores' own declarations."""

import argparse
from functools import cache
from typing import Any

from mayo.cli.common.arguments import add_custom_set_options, chosen_set
from mayo.errors import InvalidValue
from mayo.hw.fpga import routing
from mayo.hw.host import BoundCore, Option, bind, core_class
from mayo.hw.host.accelerator import SIMULATOR
from mayo.hw.host.catalogue import OPERATIONS, declarations, merged
from mayo.registry import named

DEFAULT_SET = "mayo1-r1"
DEFAULT_MEDS_SET = "meds13220"


def add_option(parser: argparse._ActionsContainer, option: Option, **more: Any) -> None:
    """Add an option's flag, whose value is None unless it is given."""
    if option.kind is bool:
        more["action"] = "store_true" if option.default is False else argparse.BooleanOptionalAction
    elif option.kind is int:
        more |= {"type": int, "metavar": "N"}
    else:
        more["choices"] = option.choices
    more.setdefault("default", None)
    parser.add_argument(option.flag, dest=option.name, help=option.description, **more)


def add_core_options(parser: argparse.ArgumentParser) -> None:
    add_custom_set_options(parser, short=False, any_scheme=True)  # -o names an output file
    parser.epilog = f"The default set is the hardware paper's, {DEFAULT_SET}."
    group = cache(parser.add_argument_group)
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


def chosen_operations(args: argparse.Namespace) -> list[str] | None:
    return None if args.operation == "all" else [args.operation]


def is_core_chosen(args: argparse.Namespace) -> bool:
    return bool(chosen_set(args)) or any(getattr(args, x) is not None for x in declarations())


def chosen_core(args: argparse.Namespace) -> BoundCore:
    given_set = chosen_set(args)
    if args.unified and given_set is not args.params:
        raise InvalidValue("--unified builds the MEDS core, so it does not take MAYO's dimensions")
    p = given_set or named(DEFAULT_MEDS_SET if args.unified else DEFAULT_SET)
    chosen = core_class(p)
    given = {name: x for name in declarations() if (x := getattr(args, name)) is not None}
    for name, by_scheme in declarations().items():
        if name in given and chosen.scheme not in by_scheme:
            flag = merged(by_scheme).flag
            raise InvalidValue(f"{flag} is not an option of the {chosen.scheme} core")
    return bind(p, **given, simulator=getattr(args, "simulator", None))
