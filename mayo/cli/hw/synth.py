"""``mayo hw synth``."""

import argparse

from mayo._support.tables import Table
from mayo.cli.common.arguments import Subparsers, add_json_option
from mayo.cli.common.printing import show_progress
from mayo.cli.hw import options, printing
from mayo.errors import InvalidValue
from mayo.hw.fpga.synthesis import COLUMNS, Synthesis
from mayo.hw.host import BoundCore, reports
from mayo.hw.host.accelerator import TARGETS


def register(commands: Subparsers) -> None:
    parser = commands.add_parser("synth", help="estimate a core's area and delay with Yosys")
    parser.add_argument("--target", choices=TARGETS, default="xc7", help="default: xc7")
    options.add_liberty_option(parser)
    parser.add_argument("--energy", action="store_true", help="for asic, also model the energy")
    add_json_option(parser)
    options.add_core_options(parser)
    parser.set_defaults(run=run)


def _beside_the_paper(view: BoundCore, result: Synthesis) -> Table:
    """Return the areas, and below them those that a paper gives for the same design."""
    from mayo.analysis.papers.counterparts import quoted_areas

    quoted = [
        (f"the paper on {row['device']}, quoted", *(row[column] for column in COLUMNS[1:]))
        for row in quoted_areas(view)
    ]
    note = result.caption
    if quoted:
        note += " The paper's figures are Vivado's, routed."
    return Table("", COLUMNS, [*result.rows(), *quoted], [note])


def run(args: argparse.Namespace) -> int:
    view = options.chosen_core(args)
    if args.energy and not args.liberty:
        raise InvalidValue("--energy needs --target asic and --liberty")
    view.core.blueprint.warn()
    cells = {"liberty": args.liberty, "exclude_cells": args.exclude_cells}
    if args.json:
        report = reports.synthesis(view, target=args.target, energy=args.energy, **cells)
        printing.print_document(report)
        return 0

    result = view.core.synthesize(target=args.target, **cells)
    printing.print_core(view)
    if isinstance(result, Synthesis) and result.target == "xc7":  # the papers' FPGAs
        print(_beside_the_paper(view, result))
        return 0
    print(*result.tables(), sep="\n\n")
    if args.energy:
        print("", *view.energy(**cells, progress=show_progress()).tables(), sep="\n")
    return 0
