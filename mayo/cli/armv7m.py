"""``mayo armv7m``: export the Cortex-M firmware, and measure it in the emulator."""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from mayo._support.formats import Document
from mayo._support.notices import warn
from mayo.cli.common.arguments import Subparsers, add_json_option, add_set_option
from mayo.cli.common.printing import print_json, print_table, remark

if TYPE_CHECKING:
    from mayo.armv7m import Firmware

_DEFAULT_SET = "mayo1-r3"
_PAPER_SET = "arm1"  # for the commands that repeat a study of the ARM paper
_NOT_CYCLES = (
    "These are instructions, not cycles. `mayo armv7m cycles` models a Cortex-M4's cycles."
)


def register(subparsers: Subparsers) -> None:
    about = "export the Cortex-M firmware, or measure it in an emulator"
    parser = subparsers.add_parser("armv7m", help=about, description=about)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(
        name: str, run: Callable[[argparse.Namespace], int], about: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=about)
        add_json_option(command)
        command.set_defaults(run=run, operations="all")
        return command

    export = add("export", _export, "write the sources and their header, for a board project")
    _add_firmware_options(export, _DEFAULT_SET)
    _add_operations_option(export)
    export.add_argument(
        "--layout",
        choices=["plain", "pqm4"],
        default="plain",
        help="with pqm4, FOLDER is a scheme's, such as pqm4/crypto_sign/mayo1-r3 (default: plain)",
    )
    export.add_argument("-o", "--output", metavar="FOLDER", type=Path, required=True)
    export.add_argument("--force", action="store_true", help="overwrite the files of an export")

    cycles = add("cycles", _cycles, "model the cycles of each operation on a Cortex-M4")
    _add_firmware_options(cycles, _DEFAULT_SET)
    _add_operations_option(cycles)
    cycles.add_argument("--profile", action="store_true", help="list the cycles by function")

    run = add("run", _run, "model the Cortex-M4's cycles for a function of your own ELF file")
    run.add_argument("file", metavar="FILE", type=Path)
    run.add_argument("function", metavar="FUNCTION")
    run.add_argument("words", metavar="INTEGER", nargs="*", type=_integer, help="its arguments")
    _add_count(run, "--instruction-limit", 10**9, "instructions to stop after")

    measure = add("measure", _measure, "count the instructions and memory to sign and to verify")
    _add_firmware_options(measure, _DEFAULT_SET)
    measure.add_argument("--expanded", action="store_true", help="start from expanded keys")
    _add_count(measure, "--samples", 4, "keys to average over")

    table_4 = add("table4", _table_4, "repeat the ARM paper's Table 4, in instructions")
    _add_count(table_4, "--samples", 4, "keys to average over")

    counts = add("counts", _counts, "count the kernels' instructions and the algorithms' steps")
    add_set_option(counts, _PAPER_SET)

    trace = add("trace", _trace, "check that signing's trace is the same under different secrets")
    _add_firmware_options(trace, _DEFAULT_SET)
    _add_count(trace, "--secrets", 3, "traces to compare")

    restarts = add("restarts", _restarts, "measure how often the solver fails")
    _add_firmware_options(restarts, _PAPER_SET)
    _add_count(restarts, "--signatures", 200, "signatures to make")


def _add_firmware_options(parser: argparse.ArgumentParser, default_set: str) -> None:
    add_set_option(parser, default_set)
    parser.add_argument(
        "--evaluation",
        choices=["shared", "pairwise", "variable-time"],
        default="shared",
        help="pairwise is the ARM paper's; variable-time leaks the key (default: shared)",
    )
    parser.add_argument(
        "--solver",
        choices=["full", "square"],
        default="full",
        help="square is the ARM paper's, and changes the signatures (default: full)",
    )


def _add_operations_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--operations",
        choices=["all", "verify"],
        default="all",
        help="verify gives a small verifier, for bootloaders (default: all)",
    )


def _integer(text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not an integer, such as 12 or 0xc") from None


def _add_count(parser: argparse.ArgumentParser, option: str, default: int, about: str) -> None:
    parser.add_argument(
        option, metavar="N", type=int, default=default, help=f"{about} (default: {default})"
    )


def _firmware(args: argparse.Namespace, cpu: str = "m7") -> "Firmware":
    """Return the firmware that the options describe, after printing any warnings about it."""
    from mayo.armv7m import Firmware

    firmware = Firmware(
        args.params,
        cpu=cpu,
        operations=args.operations,
        evaluation=args.evaluation,
        solver=args.solver,
    )
    for warning in firmware.warnings:
        warn(warning)
    return firmware


def _options(args: argparse.Namespace) -> Document:
    return {"set": args.params.name, "evaluation": args.evaluation, "solver": args.solver}


def _title(args: argparse.Namespace) -> str:
    if args.operations == "verify":
        return f"{args.params.name}, the small verifier"
    return "{set}, {evaluation} evaluation, {solver} solver".format(**_options(args))


def _print_measured(kind: str, results: Document) -> None:
    from mayo.armv7m import studies

    print_json(f"armv7m-{kind}", {"compiler": studies.compiler(), **results})


def _export(args: argparse.Namespace) -> int:
    paths = _firmware(args).export(args.output, layout=args.layout, force=args.force)
    if args.json:
        choices = {**_options(args), "operations": args.operations, "layout": args.layout}
        print_json("armv7m-export", {**choices, "files": list(map(str, paths))})
        return 0
    remark(f"Wrote {len(paths)} files to {paths[0].parent}: {_title(args)}.")
    if args.layout == "pqm4":
        remark(f"pqm4 finds them when {args.output} lies in its crypto_sign folder.")
    else:
        remark('Compile its .c and .S files with your project, and include "mayo.h".')
    return 0


def _print_profile(title: str, cycles_by_function: dict[str, int]) -> None:
    total = sum(cycles_by_function.values())
    rows = [(name, cycles, f"{cycles / total:.1%}") for name, cycles in cycles_by_function.items()]
    print_table([title, "modelled cycles", "share"], rows)
    print()


def _cycles(args: argparse.Namespace) -> int:
    from mayo.armv7m import runs, studies

    firmware = _firmware(args, cpu="m4")
    costs = studies.cycles(firmware)
    if args.json:
        figures = {operation: asdict(cost) for operation, cost in costs.items()}
        about = {"code_bytes": firmware.code_bytes, "method": runs.MODELLED}
        _print_measured("cycles", _options(args) | about | {"operations": figures})
        return 0
    print(f"{_title(args)}; key expansion included; {studies.compiler()}\n")
    if args.profile:
        for operation, cost in costs.items():
            _print_profile(f"{operation}, by function", cost.cycle_profile)
    rows = [
        (operation, cost.cycles, cost.instructions, cost.stack_bytes, cost.ram_bytes)
        for operation, cost in costs.items()
    ]
    print_table(["operation", "modelled cycles", "instructions", "stack bytes", "RAM bytes"], rows)
    print(f"\nCode and tables take {firmware.code_bytes:,} bytes of flash.\n{runs.MODELLED}")
    return 0


def _run(args: argparse.Namespace) -> int:
    from mayo.armv7m import Program, runs

    program = Program(args.file, instruction_limit=args.instruction_limit)
    run = program.call(args.function, *args.words)
    if args.json:
        names = "output", "cycles", "instructions", "stack_bytes", "cycle_profile"
        figures = {name: getattr(run, name) for name in names}
        print_json("armv7m-run", {"function": args.function, **figures, "method": runs.MODELLED})
        return 0
    _print_profile("function", run.cycle_profile or {})
    print(
        f"{args.function} returned {run.output:#x} after {run.cycles:,} modelled cycles and "
        f"{run.instructions:,} instructions, with {run.stack_bytes:,} bytes of stack."
    )
    print(runs.MODELLED)
    return 0


def _measure(args: argparse.Namespace) -> int:
    from mayo.armv7m import studies

    cost = studies.measure(_firmware(args), expanded=args.expanded, samples=args.samples)
    if args.json:
        method = {"expanded": args.expanded, "samples": args.samples}
        _print_measured("measure", _options(args) | method | asdict(cost))
        return 0
    keys = "from expanded keys" if args.expanded else "key expansion included"
    print(f"{_title(args)}; {keys}; {studies.compiler()}\n")
    rows = [
        ("sign, with no restart", cost.sign_instructions, cost.sign_ram_bytes),
        (f"verify, mean of {args.samples}", cost.verify_instructions, cost.verify_ram_bytes),
    ]
    print_table(["operation", "emulated instructions", "peak RAM bytes"], rows)
    print(f"\nCode and tables take {cost.code_bytes:,} bytes of flash.\n{_NOT_CYCLES}")
    return 0


def _table_4(args: argparse.Namespace) -> int:
    from mayo.analysis.papers import arm_paper
    from mayo.armv7m import studies

    rows = arm_paper.table_4(args.samples)
    if args.json:
        _print_measured("table4", {"samples": args.samples, "rows": rows})
    else:
        print(arm_paper.with_gains(rows))
        print(f"\nBuilt by {studies.compiler()}.")
        print(f"{_NOT_CYCLES}\nThe paper's signing includes restarts, and ours does not.")
    return 0


def _counts(args: argparse.Namespace) -> int:
    from mayo.armv7m import studies

    kernels, operations = studies.kernel_instructions(), studies.operation_counts(args.params)
    if args.json:
        results = {"kernel_instructions": kernels, "operations": list(map(asdict, operations))}
        _print_measured("counts", {"set": args.params.name, **results})
        return 0
    print_table(["kernel", "emulated instructions"], list(kernels.items()))
    print(f"\nOperations on whole vectors, for n = {args.params.n} and m = {args.params.m}\n")
    rows = [
        (row.algorithm, row.operation, row.quoted_formula, row.quoted_value, row.counted)
        for row in operations
    ]
    print_table(["algorithm", "operation", "paper's formula", "its value", "counted"], rows, left=3)
    return 0


def _trace(args: argparse.Namespace) -> int:
    from mayo.armv7m import studies

    found = studies.compare_traces(_firmware(args), secrets=args.secrets)
    if args.json:
        _print_measured("trace", {**_options(args), "secrets": args.secrets, **asdict(found)})
    else:
        print(f"{_title(args)}; {args.secrets} secrets, {found.restarts} restarts each\n")
        verdicts = {True: "identical", False: "DIFFERENT"}
        rows = [
            ("basic blocks", found.blocks, verdicts[found.same_blocks]),
            ("data addresses", found.accesses, verdicts[found.same_addresses]),
        ]
        print_table(["sequence", "length of the first", "under all secrets"], rows)
        print("\nLoads from the AES table count as one address, since the AES keys are public.")
    return 0 if found.same_blocks and found.same_addresses else 1


def _restarts(args: argparse.Namespace) -> int:
    from mayo.armv7m import studies

    found = studies.failure_rate(_firmware(args), signatures=args.signatures)
    if args.json:
        _print_measured("restarts", {**_options(args), **asdict(found), "rate": found.rate})
    else:
        print(f"{_title(args)}: {found.failures:,} of {found.systems:,} linear systems failed")
        print(f"measured rate: {found.rate:.3g}")
        print(f"modelled rate, for random matrices: {found.modelled_rate:.3g}")
    return 0
