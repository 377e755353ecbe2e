"""``mayo hw board``."""

import argparse

from mayo.cli.common.arguments import DEFAULT_SET, Subparsers, add_force_option, add_json_option
from mayo.cli.common.printing import print_json, show_progress
from mayo.cli.common.streams import prepare_output, write_output
from mayo.cli.hw import options, printing
from mayo.hw import soc
from mayo.hw.host import BoundCore, reports
from mayo.hw.soc.board.building import CLOCKS_MHZ, DEFAULT_CLOCK_MHZ, require_no_side_ports


def register(commands: Subparsers) -> None:
    about = "build a bitstream for the ULX3S, or run known answers on one"
    parser = commands.add_parser("board", help=about, description="No board has run this yet.")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("-o", "--output", metavar="FILE", help="write the bitstream")
    task.add_argument("--port", help="run the known answers over this serial port")
    parser.add_argument("--count", type=int, default=100, help="of records (default: %(default)s)")
    parser.add_argument(
        "--clock",
        type=int,
        choices=CLOCKS_MHZ,
        default=DEFAULT_CLOCK_MHZ,
        help="in MHz (default: %(default)s)",
    )
    options.add_routing_options(parser)
    add_force_option(parser)
    add_json_option(parser)
    options.add_core_options(parser)
    parser.epilog = (
        f"The defaults are --set {DEFAULT_SET} --preset compact. "
        "Each holds unless a flag replaces it or rules it out."
    )
    parser.set_defaults(run=run)


def _build(bound: BoundCore, args: argparse.Namespace) -> int:
    """Write the bitstream."""
    prepare_output(args.output, force=args.force)
    routed = soc.board_bitstream(
        bound.core,
        device=args.device,
        clock_mhz=args.clock,
        seed=args.seed,
        progress=show_progress(),
    )
    write_output(args.output, [routed.bitstream], force=args.force)
    if args.json:
        facts = {"method": "routed", "clock_mhz": args.clock, **routed.to_dict()}
        print_json("hw-board", bound.describe() | facts)
    else:
        printing.print_core(bound)
        print(*routed.tables(), f"The PLL gives {args.clock} MHz.", sep="\n\n")
    return 0


def _check(bound: BoundCore, args: argparse.Namespace) -> int:
    """Run the known answers on a board that has the bitstream."""
    from mayo.kat.board import outcomes, records

    bound.core.blueprint.warn()
    views = options.chosen_sets(bound, args)
    due, found = [records(view.params, args.count) for view in views], []
    with soc.Board(args.port) as board:
        for view, known in zip(views, due, strict=True):
            machine = soc.CoreOnBoard(board, view.core, view.params)
            found.append([outcome for record in known for outcome in outcomes(machine, record)])
    if args.json:
        documents = [
            view.describe() | {"checks": [outcome._asdict() for outcome in checks]}
            for view, checks in zip(views, found, strict=True)
        ]
        print_json("hw-board-check", reports.of_several_sets(documents, "checks"))
    else:
        for view, checks in zip(views, found, strict=True):
            failed = [outcome for outcome in checks if not outcome.passed]
            for outcome in failed:
                print(f"record {outcome.record}: {outcome.check} FAILED")
            passed = len(checks) - len(failed)
            print(f"{passed} of {len(checks)} checks passed for {view.params.name}")
    return 0 if all(outcome.passed for checks in found for outcome in checks) else 1


def run(args: argparse.Namespace) -> int:
    bound = options.chosen_core(args, preset="compact")
    require_no_side_ports(bound.core)
    return _build(bound, args) if args.port is None else _check(bound, args)
