"""``mayo bench``: times of single operations and of batches, and the timing-leakage test."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from mayo._support.notices import warn
from mayo._support.tables import Table
from mayo.cli.bench import tables
from mayo.cli.common.arguments import DEFAULT_SET, Subparsers, add_json_option, any_parameter_set
from mayo.cli.common.printing import print_json
from mayo.errors import InvalidValue
from mayo.params import Params
from mayo.registry import AnyParams, require_feature, scheme_of

if TYPE_CHECKING:
    from mayo.bench import Machine

_CURRENT_SETS = ("mayo1-r3", "mayo2-r3", "mayo3-r3", "mayo5-r3")
_GPU_PAPER_SETS = ("mayo1-r1", "mayo2-r1", "mayo3-r1", "mayo5-r1")
_BATCH_ITEMS = 10_000
_BATCH_ITEMS_WITH_ROUNDS = 32  # a signature of many rounds takes milliseconds
_GPU_ITEMS = 32768
_LEAKAGE_SAMPLES = 50_000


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
        help="the parameter sets (default: the four of round 3, or those that --liboqs has; "
        f"{DEFAULT_SET} with --batch, --overhead or --leakage)",
    )
    parser.add_argument(
        "--on",
        choices=["numba", "reference", "cuda"],
        default="numba",
        help="the back end (default: numba); cuda prints the GPU paper's Table 2, by default for "
        f"its sets of round 1 and batches of {_GPU_ITEMS}",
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
        help="time batches on one thread and on several "
        f"(default: {_BATCH_ITEMS} items, or {_BATCH_ITEMS_WITH_ROUNDS} of MEDS)",
    )
    mode.add_argument(
        "--leakage",
        metavar="SAMPLES",
        type=int,
        nargs="?",
        const=_LEAKAGE_SAMPLES,
        help=f"run the fixed-against-random timing test (default: {_LEAKAGE_SAMPLES} samples)",
    )
    mode.add_argument(
        "--overhead",
        metavar="ITEMS",
        type=int,
        nargs="?",
        const=_GPU_ITEMS,
        help="time the host's part of a batch, with the CPU's and the GPU's kernels left out "
        f"(default: {_GPU_ITEMS} items)",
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
    only_rounds = bool(args.sets) and all(scheme_of(p).has_rounds for p in args.sets)
    if args.threads is not None and args.batch is None and not only_rounds:
        raise InvalidValue("--threads goes with --batch: a MAYO operation runs on one thread")
    if args.any_revision and args.liboqs is None:
        raise InvalidValue("--any-revision goes with --liboqs")
    if args.overhead is not None:
        return _overheads(args)
    if args.on == "cuda" and args.leakage is None:
        return _gpu(args)
    if args.batch is None and args.leakage is None:
        return _single(args)
    if args.on != "numba":
        raise InvalidValue(f"--batch and --leakage measure the numba back end, not {args.on}")
    return _leakage(args) if args.batch is None else _batches(args)


def _report(
    args: argparse.Namespace, kind: str, machine: "Machine", table: Table, **results: object
) -> None:
    """Print the machine, and the results as JSON or else as the table."""
    if args.json:
        print_json(kind, {"machine": asdict(machine), **results})
    else:
        print(f"{machine.to_text()}\n\n{table}")


def _single(args: argparse.Namespace) -> int:
    from mayo import bench

    timings = bench.timings(
        args.sets or _default_single_sets(args.liboqs),
        liboqs=args.liboqs,
        any_revision=args.any_revision,
        backend=args.on,
        seconds=args.seconds,
        threads=1 if args.threads is None else args.threads,
    )
    machine = bench.machine()
    table = tables.single(timings, machine.clock_ghz if args.cycles else None)
    _report(args, "bench", machine, table, timings=list(map(asdict, timings)))
    return 0


def _default_single_sets(liboqs: str | None) -> Sequence[AnyParams]:
    from mayo.bench.liboqs import Liboqs

    in_library = [] if liboqs is None else Liboqs(liboqs).official_sets()
    return in_library or [Params.named(name) for name in _CURRENT_SETS]


def _batches(args: argparse.Namespace) -> int:
    from mayo import bench

    sets, items = args.sets or [Params.named(DEFAULT_SET)], args.batch
    if items is True:  # --batch without a number
        with_rounds = any(scheme_of(p).has_rounds for p in sets)
        items = _BATCH_ITEMS_WITH_ROUNDS if with_rounds else _BATCH_ITEMS
    timings = []
    for p in sets:
        timings += bench.batch_timings(p, items=items, threads=args.threads, seconds=args.seconds)
    rows = list(map(asdict, timings))
    _report(args, "bench-batch", bench.machine(), tables.batches(timings), batches=rows)
    return 0


def _overheads(args: argparse.Namespace) -> int:
    from mayo import bench

    sets, overheads = args.sets or [Params.named(DEFAULT_SET)], []
    for p in sets:
        require_feature(p, "overhead", "--overhead")
    for p in sets:
        overheads += bench.overheads(p, items=args.overhead, seconds=args.seconds)
    rows = list(map(asdict, overheads))
    _report(args, "bench-overhead", bench.machine(), tables.overheads(overheads), overheads=rows)
    return 0


def _leakage(args: argparse.Namespace) -> int:
    from mayo import bench

    sets, tests = args.sets or [Params.named(DEFAULT_SET)], []
    for p in sets:
        require_feature(p, "leakage", "--leakage")
    for p in sets:
        tests += bench.leakage(p, samples=args.leakage)
    passed, rows = all(test.passed for test in tests), list(map(asdict, tests))
    table = tables.leakage(tests)
    _report(args, "bench-leakage", bench.machine(), table, passed=passed, tests=rows)
    return 0 if passed else 1


def _gpu(args: argparse.Namespace) -> int:
    from mayo import bench
    from mayo.backends.cuda.availability import the_gpu

    for option in ("liboqs", "threads", "cycles"):
        if getattr(args, option):
            raise InvalidValue(f"--{option} is for the CPU, and does not go with --on cuda")
    sets = args.sets or [Params.named(name) for name in _GPU_PAPER_SETS]
    for p in sets:
        scheme_of(p).backend(p, "cuda")  # raises, before any set is timed
    if the_gpu().simulated:
        warn("these are the simulator's times, which say nothing about a GPU")
    items = _GPU_ITEMS if args.batch is None or args.batch is True else args.batch
    by_set = [bench.gpu_timings(p, items=items, seconds=args.seconds) for p in sets]
    rows = [asdict(timing) for timings in by_set for timing in timings]
    _report(args, "bench-gpu", bench.machine(), tables.gpu(by_set), timings=rows)
    return 0
