"""``mayo search``: the Pareto front of parameter sets."""

import argparse
from typing import TYPE_CHECKING

from mayo._support.notices import notice, warn
from mayo.cli.common import arguments, grids, printing, streams
from mayo.errors import InvalidValue
from mayo.params.shape import REVISIONS

if TYPE_CHECKING:
    from mayo.analysis import SearchResult

# The options that are keywords of analysis.search under their own names.
_KEYWORDS = (
    *("n", "m", "o", "k", "revision", "model", "operation", "level", "margin", "m_multiple"),
    *("max_public_key_bytes", "max_signature_bytes", "max_restart_probability"),
    *("avoid_minrank", "ignore_claw", "strict", "gates", "objective", "cliff_distance"),
)


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "search",
        help="search for parameter sets",
        description=f"{grids.RANGE_HELP} The default ranges lie about the level's official sets.",
    )
    for name in "nmok":
        parser.add_argument(f"--{name}", f"-{name}", type=grids.integer_range, metavar="RANGE")
    add = parser.add_argument
    add("--revision", choices=list(REVISIONS), default="r3", help="default: r3")
    arguments.add_pricing_options(parser)
    add(
        "--objective",
        choices=["public_key", "signature", "sum", "cycles", "firmware_cycles", "firmware_ram"],
        type=lambda text: text.lower().replace("-", "_"),
        default="public_key",
        help="what sorts the front; sum is that of the two sizes (default: public_key)",
    )
    add(
        "--operation",
        choices=["keygen", "sign", "verify"],
        default="sign",
        help="whose cycles and RAM count",
    )
    add = parser.add_argument_group("constraints").add_argument
    add("--level", type=int, choices=[1, 3, 5], default=1, help="default: 1")
    add("--margin", type=float, default=0, metavar="BITS", help="above the level (default: 0)")
    add("--m-multiple", type=int, default=1, metavar="N", help="32 suits bitslicing")
    add("--max-public-key", dest="max_public_key_bytes", type=int, metavar="BYTES")
    add("--max-signature", dest="max_signature_bytes", type=int, metavar="BYTES")
    add("--max-restart", dest="max_restart_probability", type=float, metavar="PROBABILITY")
    add("--avoid-minrank", action="store_true", help="ask for n - o >= m")
    add("--cliff-distance", type=int, default=0, metavar="STEPS", help="with no cliff so near")
    add("--ignore-claw", action="store_true", help="admit m below the level's official sets'")
    add("--nonstrict", dest="strict", action="store_false", help="admit odd m and k(k+1)/2 > m")
    grids.add_running_options(parser)
    grids.add_format_options(parser, "the front")
    parser.add_argument("--output", metavar="FILE", help="write the CSV or JSON here")
    arguments.add_force_option(parser)
    parser.set_defaults(run=_run)


def _print_tables(result: "SearchResult") -> None:
    found, *published = result.tables()
    print(found)
    if result.front:
        for table in published:
            print(f"\n{table.caption}\n\n{table.to_text()}")
        print()
        printing.print_paragraph(f"{result.caption} Every command takes these names with --set.")
        printing.print_list("Not modelled:", result.not_modelled)


def _run(args: argparse.Namespace) -> int:
    from mayo import analysis

    if args.output is not None and not args.format:
        raise InvalidValue("--output needs --csv or --json")
    streams.prepare_output(args.output, force=args.force)
    keywords = {name: getattr(args, name) for name in _KEYWORDS}
    result = analysis.search(**keywords, **grids.running_options(args, args.output))
    if args.format:
        grids.write_result(result, args.format, args.output, force=args.force)
        for remark in result.warnings if result.front else [result.summary]:
            notice(remark)
    else:
        _print_tables(result)
    for where, error in result.failed.items():
        warn(f"{where} failed: {error}")
    return 1 if result.failed else 0
