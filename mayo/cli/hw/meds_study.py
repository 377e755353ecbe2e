"""``mayo hw meds``: the MEDS paper's tables and questions, with our core."""

import argparse

from mayo._support.formats import Format
from mayo.cli.common import arguments
from mayo.cli.hw import options, printing
from mayo.errors import InvalidValue
from mayo.hw import MedsAccelerator
from mayo.hw.host import core_class

# The flags that the studies take, each under the keyword of its function.
_KEYWORDS = ("unified", "rebalance", "simulate", "budgets", "synthesize", "preset", "width")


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

    cycles = add("cycles", "cycles", "Table 9: cycles of every set and preset")
    cycles.add_argument(
        "--specific", dest="unified", action="store_false", help="a build for each set"
    )
    cycles.add_argument(
        "--rebalance", action="store_true", help="the best widths for the paper's DSPs"
    )
    cycles.add_argument("--simulate", action="store_true", help="instead of using the formulas")

    add("stages", "stages", "Table 7: cycles of each stage, by its width", on_set=True)

    speed = add(
        "speed", "speed_against_resources", "question 1: speed against resources", on_set=True
    )
    speed.add_argument(
        "--dsps", dest="budgets", type=int, nargs="+", metavar="N", help="default: 8 to 256"
    )
    speed.add_argument("--synthesize", action="store_true", help="add each core's area")

    sharing = add("sharing", "sharing", "question 2: what sign and verify share", on_set=True)
    options.add_option(sharing, MedsAccelerator.OPTIONS["preset"])

    add("joint", "joint_core", "question 3: what a second prime and run-time parameters cost")

    blocks = add("blocks", "joint_blocks", "question 3 by block: Tables 2, 4, 5 and 6")
    blocks.add_argument("--width", type=int, metavar="N", help="default: 4")


def run(args: argparse.Namespace) -> int:
    from mayo.analysis.papers import meds_paper

    sets = [args.params] if "params" in args else []
    if sets and core_class(args.params) is not MedsAccelerator:
        raise InvalidValue(f"{args.params.name} is not a MEDS set")
    given = {
        name: value for name, value in vars(args).items() if name in _KEYWORDS and value is not None
    }
    study = getattr(meds_paper, args.function)(*sets, **given)
    if args.json:
        printing.print_document(Format(f"mayo-hw-meds-{args.study}").document(study.to_dict()))
    else:
        print(*study.tables())
    return 0
