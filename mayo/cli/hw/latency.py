"""``mayo hw latency``."""

import argparse

from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.hw import options, printing
from mayo.hw.host import reports
from mayo.hw.host.accelerator import MESSAGE_BYTES


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("latency", help="give a core's cycles by formula")
    options.add_operation_argument(parser)
    parser.add_argument(
        "--message-bytes", type=int, default=MESSAGE_BYTES, metavar="N", help="default: %(default)s"
    )
    parser.add_argument("--restarts", type=int, default=0, metavar="N", help="default: 0")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    bound, operations = options.chosen_core(args), options.chosen_operations(args)
    bound.core.blueprint.warn()
    report = reports.latency(
        bound, operations, message_bytes=args.message_bytes, restarts=args.restarts
    )
    if args.json:
        printing.print_document(report)
    else:
        printing.print_cycles(bound, report)
    return 0
