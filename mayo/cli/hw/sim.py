"""``mayo hw sim``."""

import argparse

from mayo._support.text import parse_hex
from mayo.cli.common.arguments import Subparsers, add_force_option, add_json_option
from mayo.cli.common.streams import open_input, prepare_output
from mayo.cli.hw import options, printing
from mayo.hw.host import reports
from mayo.hw.host.protocol import MAX_MESSAGE_BYTES, MESSAGE_BYTES


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("sim", help="simulate a core and check it against the reference")
    options.add_operation_argument(parser)
    parser.add_argument(
        "--message",
        metavar="FILE",
        help=f"at most {MAX_MESSAGE_BYTES >> 20} MiB (default: {MESSAGE_BYTES} zero bytes)",
    )
    parser.add_argument("--seed", metavar="HEX", help="the keys' seed (default: 00 01 02 ...)")
    parser.add_argument("--randomizer", metavar="HEX", help="default: zeros")
    parser.add_argument(
        "--vcd", metavar="FILE", help="write the waveform; of the first set's signing, for all"
    )
    options.add_simulator_option(parser)
    add_force_option(parser)
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def _hex(digits: str | None, flag: str) -> bytes | None:
    return None if digits is None else parse_hex(digits, flag)


def _message(path: str | None) -> bytes:
    if path is None:
        return bytes(MESSAGE_BYTES)
    with open_input(path) as file:
        return file.read(MAX_MESSAGE_BYTES + 1)  # enough to be refused


def run(args: argparse.Namespace) -> int:
    first = options.chosen_core(args)
    first.core.blueprint.warn()
    prepare_output(args.vcd, args.message, force=args.force)
    seed, randomizer = _hex(args.seed, "--seed"), _hex(args.randomizer, "--randomizer")
    message, views = _message(args.message), options.chosen_sets(first, args)
    results = [
        reports.simulation(
            bound,
            options.chosen_operations(args),
            message=message,
            seed=seed,
            randomizer=randomizer,
            vcd=args.vcd if bound is views[0] else None,
            force=args.force,
        )
        for bound in views
    ]
    if args.json:
        printing.print_document(reports.of_several_sets(results))
        return 0
    for bound, report in zip(views, results, strict=True):
        if bound is not views[0]:
            print()
        printing.print_cycles(bound, report)
        signing, length = report["operations"].get("sign"), len(message)
        restarts = f" Restarts: {signing['restarts']}." if signing else ""
        print(f"\nThe results equal the reference's. The message has {length:,} bytes.{restarts}")
    return 0
