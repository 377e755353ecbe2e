"""``mayo demo``."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from mayo._support.notices import warn
from mayo.cli.common.arguments import Subparsers, add_json_option, add_set_option
from mayo.cli.common.printing import print_json, print_paragraph, print_table
from mayo.scheme import MAYO

if TYPE_CHECKING:
    from mayo.bench.demo import Demo

_PAPER_SET = "mayo1-r1"
"""The demo reproduces the hardware paper's cycles, so it starts from that paper's set."""


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "demo",
        help="run an official known answer on the reference, the kernels and the core",
        description="Run an official known answer on the reference, the kernels and the simulated "
        "core, and compare the core's cycles with the hardware paper's. The default set is that "
        "paper's, and is not one to use.",
    )
    add_set_option(parser, default=_PAPER_SET)
    add_json_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from mayo.analysis.papers import hardware_paper
    from mayo.bench.demo import demo

    result, paper_cycles = demo(args.params), hardware_paper.cycles(args.params)
    if args.json:
        print_json("demo", asdict(result) | {"paper_cycles": paper_cycles})
    else:
        _print(result, paper_cycles)
    for warning in MAYO.security_warnings(args.params):
        warn(warning)
    return 0 if all(outcome.agrees for outcome in result.outcomes) else 1


def _print(result: "Demo", paper_cycles: dict[str, int]) -> None:
    from mayo.bench.demo import NAMES

    rows: list[list[object]] = [
        [
            NAMES[outcome.name],
            "agrees" if outcome.agrees else "DIFFERS",
            f"{outcome.unit}, {outcome.method}",
            *map(round, outcome.figures.values()),
        ]
        for outcome in result.outcomes
    ]
    note = (
        "Times are medians on this machine, from compact keys. Cycles run from the first input "
        f"word to the last output word, with pipelined AES, a {result.message_bytes}-byte message "
        f"and {result.restarts} restarts."
    )
    if paper_cycles:
        ours = result.outcomes[-1].figures
        ratios = [f"{ours[operation] / cycles:.2f}" for operation, cycles in paper_cycles.items()]
        rows.append(["the hardware paper", "", "cycles, quoted", *paper_cycles.values()])
        rows.append(["core / paper", "", "", *ratios])
    else:
        note += " The paper has figures for mayo1-r1, mayo3-r1 and mayo5-r1 only."
    print(f"\n{result.set}, record 0 of the NIST known-answer test\n")
    print_table(["", "official digest", "figure", "keygen", "sign", "verify"], rows, left=3)
    print()
    print_paragraph(note)
