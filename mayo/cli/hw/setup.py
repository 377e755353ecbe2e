"""``mayo hw setup``."""

import argparse

from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.common.printing import print_json, print_table

_TOOLS = ("verilator", "yosys")


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("setup", help="find Verilator and Yosys, or install them")
    parser.add_argument("--only", choices=_TOOLS, help="leave the other tool for its first use")
    add_json_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from mayo.hw import tools

    found = {name: tools.find(name) for name in ([args.only] if args.only else _TOOLS)}
    if args.json:
        places = {
            name: {"version": tool.version, "path": str(tool.executable)}
            for name, tool in found.items()
        }
        print_json("hw-setup", {"tools": places})
    else:
        rows = [(name, tool.version, tool.executable) for name, tool in found.items()]
        print_table(["tool", "version", "path"], rows, left=3)
    return 0
