"""``mayo reproduce``: the five documents' tables and formulas, beside ours."""

import argparse

from mayo._support.tables import paragraph
from mayo.cli.common import arguments, printing

_VERDICTS = (
    "reproduced",
    "improved-on",
    "differs",
    "another-tool",
    "erratum",
    "not-reproducible-here",
    "not-run",
)


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "reproduce",
        help="compare the papers' tables and formulas with our results",
        description="Print a verdict on each table or claim, and then the figures behind it.",
    )
    add = parser.add_argument
    add(
        "documents",
        nargs="*",
        type=str.lower,
        metavar="DOCUMENT",
        help="hardware, arm, gpu, parameters or meds (default: all)",
    )
    add("--verdict", choices=_VERDICTS, action="append", help="show only these findings")
    add("--recompute", action="store_true", help="use no stored result; it takes an hour or more")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--summary", action="store_true", help="print only the verdicts")
    output.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from mayo.analysis import reproduce
    from mayo.analysis.papers import published
    from mayo.analysis.papers.report import summary, topic_tables

    progress = printing.show_progress()
    result = reproduce(args.documents or None, recompute=args.recompute, progress=progress)
    verdicts = summary(result)
    if args.verdict:
        result = result.only(verdict.replace("-", " ") for verdict in args.verdict)
    if args.json:
        print(printing.json_text(result.to_dict()))
        return 0

    print(paragraph(verdicts.caption), verdicts.to_text(), sep="\n\n", end="\n\n")
    if not args.summary:
        for document in dict.fromkeys(found.document for found in result.findings):
            print(paragraph(f"== {document}: {published.citation(document)}"), end="\n\n")
            for table in topic_tables(result, document):
                explanation = paragraph(" ".join(table.notes))
                print(f"-- {table.caption}\n{explanation}\n\n{table.to_text()}\n")
    if verdicts.notes:
        printing.print_list("Where ours come from:", verdicts.notes)
    return 0
