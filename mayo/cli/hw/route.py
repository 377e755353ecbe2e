"""``mayo hw route``."""

import argparse

from mayo._support.tables import Table
from mayo.cli.common.arguments import Subparsers, add_force_option, add_json_option
from mayo.cli.common.printing import show_progress
from mayo.cli.common.streams import prepare_output, write_output
from mayo.cli.hw import options, printing
from mayo.hw.fpga.routing import DEFAULT_GRADE
from mayo.hw.host import reports


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("route", help="place and route a core for a Lattice ECP5")
    options.add_routing_options(parser)
    parser.add_argument(
        "--grade", type=int, default=DEFAULT_GRADE, help="of speed, 6 to 8 (default: %(default)s)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write the bitstream")
    add_force_option(parser)
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    view = options.chosen_core(args)
    prepare_output(args.output, force=args.force)
    result = view.core.route(
        device=args.device, grade=args.grade, seed=args.seed, progress=show_progress()
    )
    if args.output is not None:
        write_output(args.output, [result.bitstream], force=args.force)
    report = reports.routed(view, result)
    if args.json:
        printing.print_document(report)
        return 0
    by_set = report.get("operations_by_set", {view.params.name: report["operations"]})
    rows = [
        (set_name, name, time["cycles"], f"{time['microseconds']:,.1f}")
        for set_name, operations in by_set.items()
        for name, time in operations.items()
    ]
    columns = "set", "operation", "cycles", "microseconds"
    times = Table("Predicted cycles, at that clock:", columns, rows)
    printing.print_core(view)
    print(*result.tables(), times, sep="\n\n")
    return 0
