"""``mayo hw meds``: the MEDS paper's tables and questions, with our core."""

import argparse
from dataclasses import asdict

from mayo._support.tables import Table
from mayo.cli.common import arguments
from mayo.cli.hw import options, printing
from mayo.errors import InvalidValue
from mayo.hw import MedsAccelerator
from mayo.hw.host import core_class, reports


def register(commands: arguments.Subparsers) -> None:
    parser = commands.add_parser("meds", help="compare the MEDS core with its paper")
    studies = parser.add_subparsers(title="studies", metavar="STUDY", required=True)

    def add(
        name: str, function: str, meaning: str, *, on_set: bool = False
    ) -> argparse.ArgumentParser:
        study = studies.add_parser(name, help=meaning, description=meaning)
        if on_set:
            arguments.add_set_option(study, options.DEFAULT_MEDS_SET, any_scheme=True)
        arguments.add_json_option(study)
        study.set_defaults(run=run, study=name, function=function)
        return study

    option = add("cycles", "cycles", "Table 9: cycles of every set and preset").add_argument
    option("--specific", dest="unified", action="store_false", help="a build for each set")
    option("--rebalance", action="store_true", help="the best widths for the paper's DSPs")
    option("--simulate", action="store_true", help="instead of using the formulas")
    add("stages", "stages", "Table 7: cycles of each stage, by its width", on_set=True)
    option = add(
        "speed", "speed_against_resources", "question 1: speed against resources", on_set=True
    ).add_argument
    option("--dsps", dest="budgets", type=int, nargs="+", metavar="N", help="default: 8 to 256")
    option("--synthesize", action="store_true", help="add each core's area")
    study = add("sharing", "sharing", "question 2: what sign and verify share", on_set=True)
    options.add_option(study, MedsAccelerator.OPTIONS["preset"])
    add("joint", "joint_core", "question 3: what a second prime and run-time parameters cost")
    study = add("blocks", "joint_blocks", "question 3 by block: Tables 2, 4, 5 and 6")
    study.add_argument("--width", type=int, metavar="N", help="default: 4")


def run(args: argparse.Namespace) -> int:
    from mayo.analysis.papers import meds_paper

    sets = [args.params] if "params" in args else []
    if sets and core_class(args.params) is not MedsAccelerator:
        raise InvalidValue(f"{args.params.name} is not a MEDS set")
    names = "unified", "rebalance", "simulate", "budgets", "synthesize", "preset", "width"
    given = {name: x for name in names if (x := getattr(args, name, None)) is not None}
    study = getattr(meds_paper, args.function)(*sets, **given)
    if args.json:
        printing.print_document(reports.document(f"meds-{args.study}", asdict(study)))
    else:
        print(Table(study.caption, study.columns, study.cells()))
    return 0
