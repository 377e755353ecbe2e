"""``mayo hw sim``."""

import argparse

from mayo._support.text import parse_hex
from mayo.cli.common.arguments import Subparsers, add_force_option, add_json_option
from mayo.cli.common.streams import open_input, prepare_output
from mayo.cli.hw import options, printing
from mayo.hw.host import reports
from mayo.hw.host.protocol import MAX_MESSAGE_BYTES


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("sim", help="simulate a core and check it against the reference")
    options.add_operation_argument(parser)
    parser.add_argument(
        "--message",
        metavar="FILE",
        help=f"at most {MAX_MESSAGE_BYTES >> 20} MiB (default: 32 zero bytes)",
    )
    parser.add_argument("--seed", metavar="HEX", help="the keys' seed (default: 00 01 02 ...)")
    parser.add_argument("--randomizer", metavar="HEX", help="default: zeros")
    parser.add_argument("--vcd", metavar="FILE", help="write the waveform; of signing, for all")
    options.add_simulator_option(parser)
    add_force_option(parser)
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    view = options.chosen_core(args)
    view.core.blueprint.warn()
    prepare_output(args.vcd, args.message, force=args.force)
    inputs = {"vcd": args.vcd, "force": args.force}
    for name in ("seed", "randomizer"):
        if (digits := getattr(args, name)) is not None:
            inputs[name] = parse_hex(digits, f"--{name}")
    if args.message is not None:
        with open_input(args.message) as file:
            inputs["message"] = file.read(MAX_MESSAGE_BYTES + 1)  # enough to be refused

    report = reports.simulation(view, options.chosen_operations(args), **inputs)
    if args.json:
        printing.print_document(report)
        return 0
    printing.print_cycles(view, report)
    signing, length = report["operations"].get("sign"), report["message_bytes"]
    restarts = f" Restarts: {signing['restarts']}." if signing else ""
    print(f"\nThe results equal the reference's. The message has {length:,} bytes.{restarts}")
    return 0
