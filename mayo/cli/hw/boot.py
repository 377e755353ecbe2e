"""``mayo hw boot``."""

import argparse
from dataclasses import asdict

from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.common.printing import print_json
from mayo.cli.hw import options, printing
from mayo.hw.soc import secure_boot
from mayo.hw.soc.registers import BUSES
from mayo.registry import named


def register(commands: Subparsers) -> None:
    about = "simulate a RISC-V CPU that boots a signed image, and refuses a changed one"
    parser = commands.add_parser("boot", help=about)
    parser.add_argument("--bus", choices=BUSES, default="axil", help="default: axil")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.epilog = "Unless a set or an option is given, the core is mayo1-r3's compact verifier."
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if not options.is_core_chosen(args):
        args.params, args.preset, args.operations = named("mayo1-r3"), "compact", "verify"
    view = options.chosen_core(args)
    boots = secure_boot(view.core, bus=args.bus)
    if args.json:
        facts = {"method": "simulated", "bus": args.bus, "boots": list(map(asdict, boots))}
        print_json("hw-boot", view.describe() | facts)
    else:
        printing.print_core(view)
        print(*(table for boot in boots for table in boot.tables()), sep="\n\n")
    return 0
