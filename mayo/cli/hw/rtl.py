"""``mayo hw rtl``."""

import argparse

from mayo.cli.common.arguments import Subparsers, add_force_option
from mayo.cli.common.streams import prepare_output, write_output
from mayo.cli.hw.options import add_core_options, chosen_core


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("rtl", help="write a core's Verilog")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--name", help="of the top module (default: mayo_core or meds_core)")
    add_force_option(parser)
    add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    core = chosen_core(args).core
    prepare_output(args.output, force=args.force)
    name = core.blueprint.module_name if args.name is None else args.name
    write_output(args.output, [core.verilog(name=name).encode()], force=args.force)
    return 0
