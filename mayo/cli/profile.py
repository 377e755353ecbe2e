"""``mayo profile``: each operation's time by stage, as in the GPU paper's Table 1."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from mayo.cli.common.arguments import Subparsers, add_json_option, add_set_option
from mayo.cli.common.printing import print_json, print_table

if TYPE_CHECKING:
    from mayo.bench import Profile


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "profile",
        help="show where each operation's time goes",
        description="Show each operation's time by stage, and the floor that its instructions set.",
    )
    add_set_option(parser, default="mayo1-r1")
    parser.add_argument("--seconds", type=float, default=1.0, help="how long to run (default: 1)")
    add_json_option(parser)
    parser.set_defaults(run=run)


def _print_quoted() -> None:
    from mayo.analysis.papers import published

    table = published.table("gpu", "table1")
    print(f"\nQuoted from {table.citation}.\n{table.caption}:")
    for operation in dict.fromkeys(row["operation"] for row in table.rows):
        shares = (f"{row['step']} {row['per cent']}%" for row in table.where(operation=operation))
        print(f"  {operation:7} {', '.join(shares)}")


def _print_floors(profiles: "list[Profile]") -> None:
    def row(name: str, count: int, floor: float, time: float) -> list[str]:
        return [name, f"{count:,}", f"{floor:,.2f}", f"{time:,.2f}", f"{time / floor:.1f}"]

    rows = []
    for profile in profiles:
        operation, counts, floors = profile.operation, profile.instructions, profile.floors
        for stage, floor in floors.items():
            rows.append(row(f"{operation}: {stage}", counts[stage], floor, profile.stages[stage]))
        count, floor = sum(counts.values()), sum(floors.values())
        rows.append(row(f"{operation}: total", count, floor, profile.microseconds))
    print()
    print_table(["stage", "instructions", "floor", "measured", "over the floor"], rows)
    print(
        "\nA floor is a model: the stage's AES rounds, or its multiplications by GFNI or else by "
        "shuffles,\nwith full registers, at the rate measured in a loop of that instruction alone."
    )


def run(args: argparse.Namespace) -> int:
    from mayo import bench
    from mayo.backends.cpu.stages import NAMES
    from mayo.bench.profiles import OUTSIDE

    profiles, machine = bench.profile(args.params, seconds=args.seconds), bench.machine()
    if args.json:
        print_json("profile", {"machine": asdict(machine), "profiles": list(map(asdict, profiles))})
        return 0

    def row(name: str, times: list[float | None]) -> list[str]:
        shares = zip(times, (profile.microseconds for profile in profiles), strict=True)
        return [name, *("" if t is None else f"{t:,.1f} {t / total:6.1%}" for t, total in shares)]

    stages = [
        name
        for name in [*NAMES.values(), OUTSIDE]
        if any(name in profile.stages for profile in profiles)
    ]
    rows = [row(name, [profile.stages.get(name) for profile in profiles]) for name in stages]
    rows.append(row("total", [profile.microseconds for profile in profiles]))
    rows.append(row("floor: AES alone", [profile.aes_floor for profile in profiles]))
    print(f"{machine.to_text()}\n")
    print_table([args.params.name, *(profile.operation for profile in profiles)], rows)
    print("\nMedian microseconds from compact keys, and the share of the operation; measured.")
    if any(profile.floors for profile in profiles):
        _print_floors(profiles)
    if args.params.name == "mayo1-r1":
        _print_quoted()
    return 0
