"""``mayo hw latency``."""

import argparse

from mayo._support.formats import Document
from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.hw import options, printing
from mayo.hw.host import BoundCore, reports
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.mayo import restarts
from mayo.params import Params


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("latency", help="predict a core's cycles, without a circuit")
    options.add_operation_argument(parser)
    parser.add_argument(
        "--message-bytes", type=int, default=MESSAGE_BYTES, metavar="N", help="default: %(default)s"
    )
    parser.add_argument("--restarts", type=int, default=0, metavar="N", help="default: 0")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def _report(bound: BoundCore, args: argparse.Namespace) -> tuple[Document, str | None]:
    """Return one set's report, and a sentence on the mean of its signing if restarts are common."""
    operations, p = options.chosen_operations(args), bound.params
    report = reports.latency(
        bound, operations, message_bytes=args.message_bytes, restarts=args.restarts
    )
    if not isinstance(p, Params) or "sign" not in report["operations"]:
        return report, None  # only MAYO's restarts have a known probability
    mean = restarts.mean_signing_cycles(bound, message_bytes=args.message_bytes)
    report["mean_signing_cycles"] = round(mean, 1)
    if (failing := p.restart_probability) < restarts.COMMON:
        return report, None
    return report, f"{failing:.1%} of attempts restart, so signing takes {mean:,.0f} on average."


def run(args: argparse.Namespace) -> int:
    first = options.chosen_core(args)
    first.core.blueprint.warn()
    results = [(bound, *_report(bound, args)) for bound in options.chosen_sets(first, args)]
    if args.json:
        printing.print_document(reports.of_several_sets([report for _, report, _ in results]))
        return 0
    for number, (bound, report, note) in enumerate(results):
        if number:
            print()
        printing.print_cycles(bound, report)
        if note:
            print(f"\n{note}")
    return 0
