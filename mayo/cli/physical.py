"""``mayo physical``: simulated traces, t-tests and faults."""

import argparse
from collections.abc import Callable
from typing import Any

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


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("physical", help="simulate power traces and faults")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, help: str, run: Callable[..., int]) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=help)
        parser.add_argument("--firmware", action="store_true", help="in the place of a core")
        options.add_core_options(parser)
        parser.epilog = f"The default set is {DEFAULT_SET}."
        parser.set_defaults(run=run)
        return parser

    traces = command("traces", "write traces to a file", _traces)
    _add_tracing_options(traces, 1_000)
    traces.add_argument("-o", "--output", metavar="FILE", required=True, help=".npy or .trs")
    traces.add_argument("--block", default="total", help="default: total")
    add_force_option(traces)

    leakage = command("leakage", "a fixed-against-random t-test; status 1 if it leaks", _leakage)
    _add_tracing_options(leakage, 10_000)
    leakage.add_argument("--control", action="store_true", help="fixed against fixed")
    for x in (traces, leakage):
        x.add_argument("--operation", choices=["sign", "keygen"], default="sign")

    snr = command("snr", "the signal-to-noise ratio of an element of the vinegar", _snr)
    _add_tracing_options(snr, 2_000)

    faults = command("faults", "a campaign of random faults; status 1 if one exposes", _faults)
    faults.add_argument("--faults", type=int, default=1_000, metavar="N", help="default: 1000")
    about = "names from `mayo physical places`, with * for any text; or vinegar, seed, counters"
    faults.add_argument("--places", nargs="+", default=["*"], metavar="NAME", help=about)
    kinds = ["flip", "zero", "skip"]
    faults.add_argument("--kinds", nargs="+", choices=kinds, default=kinds[:2])
    faults.add_argument("--seed", type=int, default=0, help="of the faults' choice")
    grids.add_running_options(faults)
    grids.add_format_options(faults, "each fault")

    for x in (leakage, snr):
        add_json_option(x)
    command("places", "list the registers and memories that can take a fault", _places)


def _add_tracing_options(parser: argparse.ArgumentParser, traces: int) -> None:
    add = parser.add_argument
    add("--traces", type=int, default=traces, metavar="N", help="default: %(default)s")
    add("--noise", type=float, default=0, metavar="BITS", help="its standard deviation")
    add("--no-masks", dest="masks", action="store_false", help="turn the randomness off")
    add("--seed", type=int, default=0, help="of the inputs, masks and noise")
    add("--jobs", type=int, metavar="N", help="simulators (default: one a core)")


def _target(args: argparse.Namespace) -> Any:
    from mayo.armv7m import Firmware

    if (p := chosen_set(args)) is None:
        p = args.params = Params.named(DEFAULT_SET)
    if not isinstance(p, Params):
        raise InvalidValue(f"leakage and faults are simulated for MAYO, not for {p.name}")
    if not args.firmware:
        return options.chosen_core(args).core
    if given := [name for name in declarations() if getattr(args, name) is not None]:
        raise InvalidValue(f"{given[0]} is an option of a core, not of the firmware")
    return Firmware(p)


def _tracing(args: argparse.Namespace) -> dict[str, Any]:
    names = {"noise", "masks", "seed", "jobs", "operation"} & vars(args).keys()
    return {name: getattr(args, name) for name in names} | {"progress": show_progress()}


def _traces(args: argparse.Namespace) -> int:
    from mayo.physical import save_traces

    chosen = _tracing(args) | {"block": args.block, "force": args.force}
    print(*save_traces(_target(args), args.traces, args.output, **chosen), sep="\n")
    return 0


def _leakage(args: argparse.Namespace) -> int:
    from mayo.physical import leakage

    result = leakage(_target(args), traces=args.traces, control=args.control, **_tracing(args))
    assert result.second_order
    if args.json:
        print_json("physical-leakage", result.to_dict())
    else:
        print(*result.tables(), *result.second_order.tables(), sep="\n\n")
    return int(result.leaks)


def _snr(args: argparse.Namespace) -> int:
    from mayo.physical import snr

    result = snr(_target(args), traces=args.traces, **_tracing(args))
    if args.json:
        print_json("physical-snr", result.to_dict())
    else:
        print(*result.tables())
    return 0


def _faults(args: argparse.Namespace) -> int:
    from mayo.physical import campaign, random_faults

    target, running = _target(args), grids.running_options(args)
    chosen = {"places": args.places, "kinds": args.kinds, "seed": args.seed}
    result = campaign(target, random_faults(target, args.faults, **chosen), **running)
    if args.format == "json":
        print_json("physical-faults", result.to_dict())
    elif args.format == "csv":
        print(result.to_csv(), end="")
    else:
        print(*result.tables(), sep="\n\n")
    return int(bool(result.exposing))


def _places(args: argparse.Namespace) -> int:
    from mayo.physical import places

    rows = [(name, x.width, x.depth or None) for name, x in places(_target(args)).items()]
    print_table(("place", "bits", "words"), rows)
    return 0
