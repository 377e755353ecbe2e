"""``mayo params``: the named sets, or one set in full."""

import argparse
from typing import cast

from mayo.analysis.security import catalogue
from mayo.analysis.security.attacks import DEFAULT_MODEL
from mayo.analysis.security.coverage import not_modelled
from mayo.cli.common import arguments, printing
from mayo.errors import InvalidValue
from mayo.params import Params
from mayo.registry import SCHEMES, AnyParams, require_feature, scheme_of


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser("params", help="list the named sets, or show one set")
    arguments.add_custom_set_options(parser, any_scheme=True)
    parser.add_argument(
        "--check-schedule",
        action="store_true",
        help="check round 3's condition that every square submatrix is invertible",
    )
    arguments.add_json_option(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    if p := arguments.chosen_set(args):
        return _show(p, args)
    if args.check_schedule:
        raise InvalidValue("--check-schedule needs one set: give --set")
    return _list(args)


def _list(args: argparse.Namespace) -> int:
    from mayo.analysis.papers.counterparts import quoted_sets

    if args.json:
        sets = [p for scheme in SCHEMES.values() for p in catalogue.named_sets(scheme)]
        quoted = [row for name in SCHEMES for row in quoted_sets(name)]
        printing.print_json("params", {"sets": list(map(catalogue.entry, sets)), "quoted": quoted})
        return 0
    for index, scheme in enumerate(SCHEMES.values()):
        if index > 0:
            print()
        print(catalogue.listing(scheme, quoted_sets(scheme.name)))
        if "estimate" in scheme.features:
            printing.print_list("Not modelled:", not_modelled(DEFAULT_MODEL))
    return 0


def _show(p: AnyParams, args: argparse.Namespace) -> int:
    singular = None
    if args.check_schedule:
        require_feature(p, "schedule", "--check-schedule")
        singular = cast(Params, p).singular_submatrix()
    status = 1 if singular else 0
    if args.json:
        entry = catalogue.entry(p)
        if args.check_schedule:
            entry["singular_submatrix"] = singular
        printing.print_json("params", {"sets": [entry]})
        return status
    printing.print_table(["set", p.name], p.tables()[0].rows, left=2)
    print("", *scheme_of(p).tooling("listing").details(p), sep="\n")
    if singular:
        rows, columns = singular
        print(f"The submatrix of rows {rows} and columns {columns} is singular.")
    elif args.check_schedule:
        print("Every square submatrix of (z^Z[i,j]) is invertible mod f.")
    if result := catalogue.estimate_of(p):
        print()
        printing.print_paragraph(result.verdict)
        printing.print_list("Not modelled:", result.not_modelled)
    return status
