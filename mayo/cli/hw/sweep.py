"""``mayo hw sweep``."""

import argparse
import io
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from mayo._support.extras import require
from mayo._support.files import same_file
from mayo._support.notices import warn
from mayo.analysis.sweeps.fronts import Fronts, checked_area
from mayo.analysis.sweeps.points import METHODS, options_text
from mayo.analysis.sweeps.result import Sweep
from mayo.analysis.sweeps.sweeping import sweep
from mayo.cli.common import arguments, grids, streams
from mayo.cli.hw import options
from mayo.errors import InvalidValue
from mayo.hw.fpga.routing import DEVICES
from mayo.hw.host import Option, core_class
from mayo.hw.host.catalogue import OPERATIONS, OPTIONS

T = TypeVar("T")

_IMAGES = (".png", ".svg", ".pdf")
_PLOT_DPI = 150
_SWITCH = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False}


def _list_of(convert: Callable[[str], T]) -> Callable[[str], list[T]]:
    """Return an argparse ``type`` for values between commas."""
    return lambda text: [convert(word.strip().lower()) for word in text.split(",")]


def _switch(word: str) -> bool:
    if word not in _SWITCH:
        raise argparse.ArgumentTypeError(f"{word!r} is neither yes nor no")
    return _SWITCH[word]


def _axis_syntax(option: Option) -> tuple[Callable[[str], object], str]:
    """Return the argparse ``type`` and ``metavar`` of an option's axis."""
    if option.kind is int:
        return grids.integer_range, "RANGE"
    if option.kind is bool:
        return _list_of(_switch), "yes,no"
    if option.kind is tuple:
        choices = *option.choices, "+".join(option.choices)
        return _list_of(lambda word: word.split("+")), ",".join(choices)
    return _list_of(str), ",".join(option.choices)


def register(commands: arguments.Subparsers) -> None:
    parser = commands.add_parser(
        "sweep",
        help="model, simulate, synthesise or route a grid of cores",
        description=f"Each option of the grid takes values with commas. {grids.RANGE_HELP} "
        "The status is 1 if a point failed.",
    )
    add = parser.add_argument_group("the grid (defaults as in mayo hw sim)").add_argument
    sets = _list_of(arguments.any_parameter_set)
    add("--set", dest="sets", type=sets, action="extend", metavar="NAMES", help="of MAYO or MEDS")
    for name, option in OPTIONS.items():
        read, metavar = _axis_syntax(option)
        add(option.flag, dest=name, action="extend", type=read, metavar=metavar, help=option.help)
    parser.add_argument("--method", choices=METHODS, help="default: modelled")
    options.add_simulator_option(parser)
    parser.add_argument("--device", type=str.upper, choices=DEVICES, help="for the method routed")
    options.add_liberty_option(parser)
    parser.add_argument("--load", metavar="FILE", help="show or convert a sweep's CSV or JSON")
    grids.add_running_options(parser)
    group = parser.add_argument_group("output")
    grids.add_format_options(group, "the points")
    add = group.add_argument
    add("-o", "--output", metavar="FILE", help="write them to a .csv or .json file instead")
    add("--plot", metavar="FILE", help=f"write the Pareto plot ({', '.join(_IMAGES)})")
    add("--operation", choices=OPERATIONS, default="sign", help="of the front (sign)")
    add(
        "--area",
        help="of the front: multipliers, memory_bits, or from a tool luts, ffs, brams, "
        "gate_equivalents, area_um2",
    )
    arguments.add_force_option(parser)
    parser.set_defaults(run=run)


def _format(args: argparse.Namespace) -> str | None:
    """Return "csv" or "json", by the flags or else the output's name, or None for a table."""
    if args.format or args.output is None:
        return args.format
    if (suffix := Path(args.output).suffix.lower()) not in (".csv", ".json"):
        raise InvalidValue("--output needs a name that ends in .csv or .json, or --csv or --json")
    return suffix[1:]


def _check_outputs(args: argparse.Namespace) -> None:
    """Raise now what would otherwise be raised after hours of synthesis."""
    if args.plot is not None:
        if Path(args.plot).suffix.lower() not in _IMAGES:
            raise InvalidValue(f"--plot needs a name that ends in {' or '.join(_IMAGES)}")
        if args.output and same_file(args.output, args.plot):
            raise InvalidValue(f"two outputs would go to one file, {args.plot}")
        require("notebooks", "matplotlib.figure")
    for path in (args.output, args.plot):
        streams.prepare_output(path, args.load, force=args.force)


def _run_or_load(args: argparse.Namespace) -> Sweep:
    names = *OPTIONS, "method", "simulator", "device", "liberty", "exclude_cells"
    grid = {name: getattr(args, name) for name in names if getattr(args, name)}
    if args.load is not None:
        if grid or args.sets or args.journal or args.jobs or args.scheduler:
            raise InvalidValue("--load runs nothing, so it takes only the options of the output")
        return Sweep.load(args.load)
    sets = args.sets or [arguments.any_parameter_set(arguments.DEFAULT_SET)]
    checked_area([*map(core_class, sets)], args.method or "modelled", args.operation, args.area)
    return sweep(sets, **grid, **grids.running_options(args, args.output, args.plot))


def _write_plot(fronts: Fronts, path: str, *, force: bool) -> None:
    image = io.BytesIO()
    fronts.plot().savefig(image, format=Path(path).suffix[1:].lower(), dpi=_PLOT_DPI)
    streams.write_output(path, [image.getvalue()], force=force)


def run(args: argparse.Namespace) -> int:
    format = _format(args)
    _check_outputs(args)
    result = _run_or_load(args)
    fronts = Fronts(result.method, result.points, args.operation, args.area)
    any_succeeded = len(result.failed) < len(result.points)
    if format:
        grids.write_result(result, format, args.output, force=args.force)
    elif any_succeeded:
        print(*fronts.tables(), sep="\n\n")
    for point in result.failed:
        warn(f"{point.set} with {options_text(point.options)} failed: {point.error}")
    if args.plot is not None and any_succeeded:
        _write_plot(fronts, args.plot, force=args.force)
    return 1 if result.failed else 0
