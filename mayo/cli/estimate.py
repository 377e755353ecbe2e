"""``mayo estimate``: what the known attacks cost against one set."""

import argparse

from mayo import analysis
from mayo.analysis.security.attacks import MODELS
from mayo.analysis.security.estimates import attack_table, findings, neighbour_table
from mayo.cli.common import arguments, printing
from mayo.errors import InvalidValue


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser("estimate", help="estimate the cost of attacks on a set")
    arguments.add_custom_set_options(parser)
    arguments.add_pricing_options(parser)
    parser.add_argument(
        "--cross-check",
        action="store_true",
        help="also run CryptographicEstimators, which is slow and needs the estimators extra",
    )
    arguments.add_json_option(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    p = arguments.chosen_set(args)
    if p is None:
        raise InvalidValue("give a set, with --set NAME or with --n, --m, --o and --k")
    result = analysis.estimate(p, model=args.model, gates=args.gates)
    second = analysis.cross_check(p) if args.cross_check else None
    if args.json:
        extra = {} if second is None else {"cross_check": second}
        print(printing.json_text(result.to_dict() | extra))
        return 0
    print(f"{p.name}: n = {p.n}, m = {p.m}, o = {p.o}, k = {p.k}")
    print(f"Modelled with {MODELS[args.model].source}, at {result.gates:g} gates.\n")
    print(attack_table(result, second).to_text(), end="\n\n")
    for paragraph in findings(result):
        printing.print_paragraph(paragraph)
    print(f"\n{neighbour_table(result)}\n")
    printing.print_list("Not modelled:", result.not_modelled)
    return 0
