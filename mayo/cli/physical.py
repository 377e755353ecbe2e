"""``mayo physical``: simulated traces, t-tests and faults."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from mayo._support.notices import warn
from mayo.cli.common import grids
from mayo.cli.common.arguments import (
    DEFAULT_SET,
    Subparsers,
    add_force_option,
    add_json_option,
    chosen_set,
)
from mayo.cli.common.printing import print_json, print_table, show_progress
from mayo.cli.hw import options
from mayo.errors import InvalidValue
from mayo.hw.host.catalogue import declarations
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.physical.experiment import Options
    from mayo.physical.targets import Target

_DEFAULT = "default: %(default)s"


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("physical", help="simulate power traces and faults")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, about: str, run: Callable[[argparse.Namespace], int]
    ) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=about)
        parser.add_argument("--firmware", action="store_true", help="in the place of a core")
        options.add_core_options(parser)
        parser.set_defaults(run=run)
        return parser

    traces = command("traces", "write traces to a file", _traces)
    _add_tracing_options(traces, traces=1_000)
    traces.add_argument("-o", "--output", metavar="FILE", required=True, help=".npy or .trs")
    traces.add_argument("--block", default="total", help=_DEFAULT)
    add_force_option(traces)
    _add_operation_option(traces)

    about = "a fixed-against-random t-test; status 1 if it leaks or is inconclusive"
    leakage = command("leakage", about, _leakage)
    _add_tracing_options(leakage, traces=10_000)
    leakage.add_argument("--control", action="store_true", help="fixed against fixed")
    leakage.add_argument("--slot", action="store_true", help="sign from a key slot")
    _add_operation_option(leakage)
    add_json_option(leakage)

    snr = command("snr", "the signal-to-noise ratio of an element of the vinegar", _snr)
    _add_tracing_options(snr, traces=2_000)
    add_json_option(snr)

    about = "a campaign of faults; status 1 if one does harm, or too few have any effect"
    faults = command("faults", about, _faults)
    how_many = faults.add_mutually_exclusive_group()
    how_many.add_argument("--faults", type=int, default=1_000, metavar="N", help=_DEFAULT)
    about = "every fault in every cycle; by default of all kinds, in the group control"
    how_many.add_argument("--exhaustive", action="store_true", help=about)
    about = "names from `mayo physical places`, with * for any text; or a group, such as control"
    faults.add_argument("--places", nargs="+", metavar="NAME", help=about)
    faults.add_argument("--kinds", nargs="+", choices=["flip", "zero", "skip"])
    faults.add_argument(
        "--operation", choices=["sign", "keygen", "verify"], default="sign", help=_DEFAULT
    )
    faults.add_argument("--slot", action="store_true", help="sign from a key slot")
    faults.add_argument("--seed", type=int, default=0, help="of the faults' choice")
    grids.add_running_options(faults)
    grids.add_format_options(faults, "each fault")

    command("places", "list the registers and memories that can take a fault", _places)


def _add_tracing_options(parser: argparse.ArgumentParser, traces: int) -> None:
    add = parser.add_argument
    add("--traces", type=int, default=traces, metavar="N", help=_DEFAULT)
    add("--noise", type=float, default=0, metavar="BITS", help="its standard deviation")
    add("--no-masks", dest="masks", action="store_false", help="turn the randomness off")
    add("--seed", type=int, default=0, help="of the inputs, masks and noise")
    add("--jobs", type=int, metavar="N", help="simulators (default: one a core)")


def _add_operation_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--operation", choices=["sign", "keygen"], default="sign", help=_DEFAULT)


def _target(args: argparse.Namespace) -> "Target":
    """Return the core or the firmware that the flags describe."""
    from mayo.armv7m import Firmware
    from mayo.hw import Accelerator

    p = chosen_set(args) or Params.named(DEFAULT_SET)
    if not isinstance(p, Params):
        raise InvalidValue(f"leakage and faults are simulated for MAYO, not for {p.name}")
    if args.firmware:
        if given := [name for name in declarations() if getattr(args, name) is not None]:
            raise InvalidValue(f"{given[0]} is an option of a core, not of the firmware")
        return Firmware(p)
    core = options.chosen_core(args).core
    if not isinstance(core, Accelerator):
        raise InvalidValue("leakage and faults are simulated for MAYO, not for the unified core")
    return core


def _tracing_options(args: argparse.Namespace) -> "Options":
    return {"noise": args.noise, "masks": args.masks, "seed": args.seed, "jobs": args.jobs}


def _traces(args: argparse.Namespace) -> int:
    from mayo.physical import save_traces

    paths = save_traces(
        _target(args),
        args.traces,
        args.output,
        block=args.block,
        force=args.force,
        operation=args.operation,
        progress=show_progress(),
        **_tracing_options(args),
    )
    print(*paths, sep="\n")
    return 0


def _leakage(args: argparse.Namespace) -> int:
    from mayo.physical import leakage

    result = leakage(
        _target(args),
        traces=args.traces,
        operation=args.operation,
        slot=args.slot,
        control=args.control,
        progress=show_progress(),
        **_tracing_options(args),
    )
    assert result.second_order is not None
    if args.json:
        print_json("physical-leakage", result.to_dict())
    else:
        print(*result.tables(), *result.second_order.tables(), sep="\n\n")
    return 0 if result.passed else 1


def _snr(args: argparse.Namespace) -> int:
    from mayo.physical import snr

    target, progress = _target(args), show_progress()
    result = snr(target, traces=args.traces, progress=progress, **_tracing_options(args))
    if args.json:
        print_json("physical-snr", result.to_dict())
    else:
        print(*result.tables())
    return 0


def _faults(args: argparse.Namespace) -> int:
    from mayo.physical import campaign, exhaustive_campaign, random_faults

    target, running = _target(args), grids.running_options(args)
    chosen = {"operation": args.operation, "slot": args.slot}
    where = {name: given for name in ("places", "kinds") if (given := getattr(args, name))}
    if args.exhaustive:
        result = exhaustive_campaign(target, **where, **chosen, **running)
    else:
        faults = random_faults(target, args.faults, seed=args.seed, **where, **chosen)
        result = campaign(target, faults, **chosen, **running)
    if args.format == "json":
        print_json("physical-faults", result.to_dict())
    elif args.format == "csv":
        print(result.to_csv(), end="")
        if result.verdict == "inconclusive":  # which the rows do not show
            warn(f"the campaign is inconclusive. {result.reason}")
    else:
        print(*result.tables(), sep="\n\n")
    return 0 if result.passed else 1


def _places(args: argparse.Namespace) -> int:
    from mayo.physical import places

    found = places(_target(args))
    rows = [(name, place.width, place.depth or None) for name, place in found.items()]
    print_table(("place", "bits", "words"), rows)
    return 0
