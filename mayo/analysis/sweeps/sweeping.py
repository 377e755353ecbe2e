"""A sweep over parameter sets and the accelerators' options."""

import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo.analysis.sweeps.flows import Flow
from mayo.analysis.sweeps.points import IN_EVERY_FILE, SweepPoint
from mayo.analysis.sweeps.result import Sweep
from mayo.errors import InvalidValue
from mayo.hw import asic
from mayo.hw.host import bind, core_class
from mayo.hw.host.catalogue import OPTIONS, merged
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.jobs.executors import Workers
from mayo.jobs.grids import MOST_POINTS, Outcome, Work, axis_values, run_grid
from mayo.registry import AnyParams, named

Sets: TypeAlias = str | AnyParams | Iterable[str | AnyParams]

_ANOTHER_CIRCUIT = (
    "its worker built another circuit than this program does: one that is altered here "
    "needs executor=ThreadPoolExecutor()"
)


class _Task(NamedTuple):
    """One point that is yet to be measured."""

    params: AnyParams
    options: dict[str, Any]
    flow: Flow


def _measure(task: _Task) -> Document:
    """Return a point's figures, and the digest of the ``circuit`` if one was built for them."""
    view = bind(task.params, **task.options, simulator=task.flow.simulator)
    figures: Document = {**view.core.blueprint.resources(), "restarts": 0}
    if task.flow.method == "simulated":
        for operation, run in view.exercise(message=bytes(MESSAGE_BYTES)).items():
            figures[f"{operation}_cycles"] = run.cycles
            if operation == "sign":
                figures["restarts"] = run.restarts
    else:
        for operation in view.operations:
            prediction = view.predict(operation, message_bytes=MESSAGE_BYTES)
            figures[f"{operation}_cycles"] = prediction.cycles
    figures |= task.flow.tool_figures(view.core)
    if task.flow.method != "modelled":
        figures["circuit"] = view.core.design.digest
    return figures


def _is_of_our_circuit(task: _Task, figures: Document) -> bool:
    """Return whether figures are of the circuit that this program would build for their task.

    Equal sources do not prove that, since a program can substitute a part of the circuit.
    """
    if "circuit" not in figures:
        return True
    return figures["circuit"] == bind(task.params, **task.options).core.design.digest


_WORK = Work(_measure, "point", still_holds=_is_of_our_circuit)


def _point(task: _Task, outcome: Outcome[Document], *, check_circuit: bool) -> SweepPoint:
    if outcome.result is None:
        return SweepPoint(task.params.name, **task.options, error=outcome.error)
    if check_circuit and not _is_of_our_circuit(task, outcome.result):
        return SweepPoint(task.params.name, **task.options, error=_ANOTHER_CIRCUIT)
    figures = {name: value for name, value in outcome.result.items() if name != "circuit"}
    return SweepPoint(task.params.name, **task.options, **figures)


def _axes(sets: list[AnyParams], options: Mapping[str, object]) -> dict[str, list[object]]:
    """Return each option's values, or refuse one that suits no set.

    A value that only some of the sets refuse stays, and gives points that fail.
    """
    cores = dict.fromkeys(map(core_class, sets))
    known = [name for name in OPTIONS if any(name in core.OPTIONS for core in cores)]
    axes: dict[str, list[object]] = {}
    for name, given in options.items():
        if name not in known:
            schemes = " or ".join(core.scheme for core in cores)
            raise InvalidValue(f"{schemes} has no option {name!r}: choose from {', '.join(known)}")
        option = merged({core.scheme: core.OPTIONS[name] for core in cores if name in core.OPTIONS})
        values: list[object] = axis_values(name, given)
        axes[name] = [None if value is None else option.check(value) for value in values]
    return axes


def _filled_in(p: AnyParams, options: dict[str, object]) -> dict[str, object]:
    """Return a combination of options with the defaults filled in, so equal cores compare equal."""
    # An option that does not apply goes, so that one grid can cross every transposer with tau.
    declared = core_class(p).OPTIONS
    given = {
        name: value
        for name, value in options.items()
        if value is not None and declared[name].applies(options)
    }
    try:
        filled = bind(p, **given).core.options
    except InvalidValue:
        return given  # its point fails with that error
    # If the options of every file's columns describe the core, its file needs no further columns.
    basic = {name: value for name, value in filled.items() if name in IN_EVERY_FILE}
    return basic if basic and bind(p, **basic).core.options == filled else filled


def _tasks(sets: Sets, options: Mapping[str, object], flow: Flow) -> list[_Task]:
    """Return a task for each distinct core of the grid. A set takes the axes that its core has."""
    listed: list[str | AnyParams] = axis_values("sets", sets)
    chosen = [named(p) if isinstance(p, str) else p for p in listed]
    axes = _axes(chosen, options)
    grids = [
        (p, {name: axes[name] for name in core_class(p).OPTIONS if name in axes}) for p in chosen
    ]
    points = sum(prod(map(len, grid.values())) for _, grid in grids)
    if points > MOST_POINTS:
        raise InvalidValue(f"the grid has {points:,} points, and the limit is {MOST_POINTS:,}")
    distinct = {}
    for p, grid in grids:
        for values in product(*grid.values()):
            filled = _filled_in(p, dict(zip(grid, values, strict=True)))
            distinct[p.name, *filled.items()] = _Task(p, filled, flow)
    return list(distinct.values())


def sweep(
    sets: Sets,
    *,
    method: str = "modelled",
    simulator: str | None = None,
    device: str | None = None,
    liberty: asic.Liberty = None,
    exclude_cells: asic.Patterns = (),
    journal: PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: object,
) -> Sweep:
    """Evaluate every combination of the sets and of their accelerators' options.

    Each option is a value or an iterable of them, as in ``sweep("mayo1-r3", alus=range(1, 11))``.
    Where MAYO and MEDS sets are mixed, each takes the options that its own core has.
    ``method`` is "modelled", "simulated" (and checked against the reference), "synthesised" for
    7-series, "routed" for the ECP5 ``device``, or "asic" for the files ``liberty``, less the
    cells that match ``exclude_cells``. A point that fails holds its error, and the others go on.

    The points run on ``jobs`` local processes, one a core by default; or on ``executor``; or on
    the Dask cluster at the address ``scheduler``. The same call resumes an interrupted one, from
    the file ``journal`` or else from the cache.
    """
    workers = Workers(jobs, executor, scheduler)
    tasks = _tasks(sets, options, Flow.checked(method, simulator, device, liberty, exclude_cells))
    # Building each circuit here too takes time, and none can have been altered without Amaranth.
    may_be_altered = "amaranth" in sys.modules
    outcomes = list(run_grid(_WORK, tasks, workers=workers, journal=journal, progress=progress))
    points = (
        _point(task, outcome, check_circuit=may_be_altered)
        for task, outcome in zip(tasks, outcomes, strict=True)
    )
    return Sweep(method, tuple(points))
