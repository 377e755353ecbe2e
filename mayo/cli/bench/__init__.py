"""``mayo bench``: the parameters page's table for this machine, batches, and the leakage test."""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from mayo._support.notices import warn
from mayo._support.tables import Table
from mayo.cli.bench import tables
from mayo.cli.common.arguments import Subparsers, add_json_option, any_parameter_set
from mayo.cli.common.printing import print_json
from mayo.errors import InvalidValue
from mayo.registry import named, require_feature, scheme_of


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "bench",
        help="time key generation, signing and verification",
        description="Time key generation, signing and verification on this machine.",
    )
    parser.add_argument(
        "--set",
        dest="sets",
        metavar="NAME",
        type=any_parameter_set,
        action="extend",
        nargs="+",
        help="the parameter sets (default: the four of round 2, or those that --liboqs has; "
        "mayo1-r2 with --batch, --overhead or --leakage)",
    )
    parser.add_argument(
        "--on",
        choices=["numba", "reference", "cuda"],
        default="numba",
        help="the back end (default: numba); cuda prints the GPU paper's Table 2, by default for "
        "round 1 and batches of 32768",
    )
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="how long to time each row (default: 1)"
    )
    parser.add_argument("--cycles", action="store_true", help="print cycles, not microseconds")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--liboqs", metavar="PATH", help="also time this liboqs shared library, and cross-check it"
    )
    mode.add_argument(
        "--batch",
        metavar="ITEMS",
        type=int,
        nargs="?",
        const=True,
        help="time batches on one thread and on several (default: 10000 items, or 32 of MEDS)",
    )
    mode.add_argument(
        "--leakage",
        metavar="SAMPLES",
        type=int,
        nargs="?",
        const=50_000,
        help="run the fixed-against-random timing test (default: 50000 samples)",
    )
    mode.add_argument(
        "--overhead",
        metavar="ITEMS",
        type=int,
        nargs="?",
        const=32768,
        help="time the host's part of a batch, with the CPU's and the GPU's kernels left out "
        "(default: 32768 items)",
    )
    parser.add_argument(
        "--any-revision",
        action="store_true",
        help="with --liboqs, compare each set with the library's of the same number",
    )
    parser.add_argument(
        "--threads",
        type=int,
        help="for --batch (default: one for each core), or for the rounds of MEDS (default: 1)",
    )
    add_json_option(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    with_rounds = [scheme_of(p).has_rounds for p in args.sets or []] or [False]
    if args.threads is not None and args.batch is None and not all(with_rounds):
        raise InvalidValue("--threads goes with --batch: a MAYO operation runs on one thread")
    if args.any_revision and args.liboqs is None:
        raise InvalidValue("--any-revision goes with --liboqs")
    if args.overhead is not None:
        return _overheads(args, args.sets or [named("mayo1-r2")])
    if args.on == "cuda" and args.leakage is None:
        return _gpu(args, args.sets or [named(f"mayo{x}-r1") for x in "1235"])
    if args.batch is None and args.leakage is None:
        return _single(args, args.sets or _default_sets(args.liboqs))
    if args.on != "numba":
        raise InvalidValue(f"--batch and --leakage measure the numba back end, not {args.on}")
    if args.batch is True:
        args.batch = 32 if any(with_rounds) else 10_000
    sets = args.sets or [named("mayo1-r2")]
    return _leakage(args, sets) if args.batch is None else _batches(args, sets)


def _default_sets(liboqs: str | None) -> list[Any]:
    from mayo.bench.liboqs import Liboqs

    found = [] if liboqs is None else Liboqs(liboqs).official_sets()
    return found or [named(f"mayo{x}-r2") for x in "1235"]


def _report(
    args: argparse.Namespace, kind: str, table: Callable[[Any], Table], **results: Any
) -> None:
    """Print the machine, and the results as JSON or else the table that is made for it."""
    from mayo import bench

    machine = bench.machine()
    if args.json:
        print_json(kind, {"machine": asdict(machine), **results})
    else:
        print(f"{machine.to_text()}\n\n{table(machine)}")


def _single(args: argparse.Namespace, sets: list[Any]) -> int:
    from mayo import bench

    threads = 1 if args.threads is None else args.threads
    options = {"backend": args.on, "seconds": args.seconds, "threads": threads}
    results = bench.timings(sets, liboqs=args.liboqs, any_revision=args.any_revision, **options)

    def table(machine: bench.Machine) -> Table:
        return tables.single(results, machine.clock_ghz if args.cycles else None)

    _report(args, "bench", table, timings=list(map(asdict, results)))
    return 0


def _batches(args: argparse.Namespace, sets: list[Any]) -> int:
    from mayo import bench

    options = {"items": args.batch, "threads": args.threads, "seconds": args.seconds}
    results = [x for p in sets for x in bench.batch_timings(p, **options)]
    _report(
        args, "bench-batch", lambda _: tables.batches(results), batches=list(map(asdict, results))
    )
    return 0


def _overheads(args: argparse.Namespace, sets: list[Any]) -> int:
    from mayo import bench

    for p in sets:
        require_feature(p, "overhead", "--overhead")
    options = {"items": args.overhead, "seconds": args.seconds}
    results = [x for p in sets for x in bench.overheads(p, **options)]
    rows = list(map(asdict, results))
    _report(args, "bench-overhead", lambda _: tables.overheads(results), overheads=rows)
    return 0


def _leakage(args: argparse.Namespace, sets: list[Any]) -> int:
    from mayo import bench

    for p in sets:
        require_feature(p, "leakage", "--leakage")
    results = [x for p in sets for x in bench.leakage(p, samples=args.leakage)]
    passed, tests = all(x.passed for x in results), list(map(asdict, results))
    _report(args, "bench-leakage", lambda _: tables.leakage(results), passed=passed, tests=tests)
    return 0 if passed else 1


def _gpu(args: argparse.Namespace, sets: list[Any]) -> int:
    from mayo import bench
    from mayo.backends.cuda.availability import the_gpu

    for option in ("liboqs", "threads", "cycles"):
        if getattr(args, option):
            raise InvalidValue(f"--{option} is for the CPU, and does not go with --on cuda")
    for p in sets:
        scheme_of(p).backend(p, "cuda")  # raises, before any set is timed
    if the_gpu().simulated:
        warn("these are the simulator's times, which say nothing about a GPU")
    size = {} if args.batch is None or args.batch is True else {"items": args.batch}
    by_set = [bench.gpu_timings(p, seconds=args.seconds, **size) for p in sets]
    timings = [asdict(x) for results in by_set for x in results]
    _report(args, "bench-gpu", lambda _: tables.gpu(by_set), timings=timings)
    return 0
