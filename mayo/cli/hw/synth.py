"""``mayo hw synth``."""

import argparse

from mayo._support.tables import Table
from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.common.printing import show_progress
from mayo.cli.hw import options, printing
from mayo.errors import InvalidValue
from mayo.hw.fpga.synthesis import COLUMNS, TARGETS
from mayo.hw.host import reports


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("synth", help="estimate a core's area and delay with Yosys")
    parser.add_argument("--target", choices=[*TARGETS, "asic"], default="xc7", help="default: xc7")
    options.add_liberty_option(parser)
    parser.add_argument("--energy", action="store_true", help="for asic, also model the energy")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from mayo.analysis.papers.counterparts import quoted_areas

    view = options.chosen_core(args)
    if args.energy and not args.liberty:
        raise InvalidValue("--energy needs --target asic and --liberty")
    choices = {"target": args.target, "liberty": args.liberty}
    if args.json:
        printing.print_document(reports.synthesis(view, **choices, energy=args.energy))
        return 0
    result = view.core.synthesize(**choices)
    if args.target != "xc7":
        printing.print_core(view)
        print(*result.tables(), sep="\n\n")
        if args.energy:
            energy = view.core.energy(liberty=args.liberty, progress=show_progress())
            print("", *energy.tables(), sep="\n")
        return 0
    quoted = [
        (f"the paper on {row['device']}, quoted", *(row[x] for x in COLUMNS[1:]))
        for row in quoted_areas(view)
    ]
    note = result.caption + " The paper's figures are Vivado's, routed." * bool(quoted)
    printing.print_core(view)
    print(Table("", COLUMNS, [*result.rows(), *quoted], [note]))
    return 0
