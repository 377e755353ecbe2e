"""``mayo hw synth``."""

import argparse

from mayo.cli.common import Subparsers, add_json_option, print_json, print_paragraph, print_table
from mayo.cli.hw import options


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("synth", help="estimate a core's area and delay with Yosys")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from mayo.analysis import published
    from mayo.hw.flow.yosys import COLUMNS

    core = options.chosen_core(args)
    result = core.synthesize()
    if args.json:
        print_json(
            "hw-synth", options.describe(core) | {"method": "synthesised"} | result.to_dict()
        )
        return 0
    fpga = published.table("hardware", "table5_fpga")
    quoted = [
        (f"the paper on {row['device']}, quoted", *(row[x] for x in COLUMNS[1:]))
        for row in fpga.where(set=core.params.name, aes=core.options["aes"])
    ]
    options.print_core(core)
    print_table(COLUMNS, [*result.rows(), *quoted])
    print()
    print_paragraph(result.caption + " The paper's figures are Vivado's, routed." * bool(quoted))
    return 0
