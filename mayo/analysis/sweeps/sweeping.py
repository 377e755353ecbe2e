"""A sweep over parameter sets and the accelerators' options."""

import sys
from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import product
from math import prod
from typing import Any, NamedTuple

from mayo._support.files import PathLike
from mayo._support.inputs import one_of
from mayo.analysis.sweeps import flows
from mayo.analysis.sweeps.points import IN_EVERY_FILE, METHODS, SweepPoint
from mayo.analysis.sweeps.result import Sweep
from mayo.errors import InvalidValue
from mayo.hw.asic import Liberty
from mayo.hw.host import bind, core_class
from mayo.hw.host.accelerator import MESSAGE_BYTES
from mayo.hw.host.catalogue import OPTIONS, merged
from mayo.hw.sim.simulation import SIMULATORS
from mayo.jobs.executors import Workers
from mayo.jobs.grids import MOST_POINTS, Outcome, Work, axis_values, run_grid
from mayo.registry import AnyParams, named

_ANOTHER_CIRCUIT = (
    "its worker built another circuit than this program does: one that is altered here "
    "needs executor=ThreadPoolExecutor()"
)


class _Task(NamedTuple):
    params: AnyParams
    options: dict[str, Any]
    method: str
    simulator: str | None
    flow: dict[str, Any]

    def __repr__(self) -> str:
        """Journals know their grid by this, and those of version 1 have no ``flow``."""
        fields = [f"{k}={x!r}" for k, x in self._asdict().items() if k != "flow" or x]
        return f"_Task({', '.join(fields)})"


def _measure(task: _Task) -> dict[str, Any]:
    """Return a point's figures, and the digest of the ``circuit`` if one was built for them."""
    view = bind(task.params, **task.options, simulator=task.simulator)
    figures: dict[str, Any] = {**view.resources, "restarts": 0}
    if task.method == "simulated":
        runs = view.exercise(message=bytes(MESSAGE_BYTES))
        cycles = {x: run.cycles for x, run in runs.items()}
        figures["restarts"] = runs.get("sign", runs[view.operations[0]]).restarts
    else:
        cycles = {x: view.predict(x, message_bytes=MESSAGE_BYTES).cycles for x in view.operations}
    if task.method in flows.FLOWS:
        figures |= flows.FLOWS[task.method](view.core, **task.flow)
    if task.method != "modelled":
        figures["circuit"] = view.design.digest
    return figures | {f"{x}_cycles": count for x, count in cycles.items()}


def _is_of_our_circuit(task: _Task, figures: dict[str, Any]) -> bool:
    """The sources do not say, since a program can substitute a part of the circuit."""
    if "circuit" not in figures:
        return True
    return figures["circuit"] == bind(task.params, **task.options).design.digest


_WORK = Work(_measure, "point", still_holds=_is_of_our_circuit)


def _point(task: _Task, outcome: Outcome, *, check_circuit: bool) -> SweepPoint:
    if check_circuit and outcome.result and not _is_of_our_circuit(task, outcome.result):
        outcome = Outcome(error=_ANOTHER_CIRCUIT)
    figures = {name: x for name, x in (outcome.result or {}).items() if name != "circuit"}
    return SweepPoint(task.params.name, **task.options, **figures, error=outcome.error)


def _axes(sets: list[AnyParams], options: dict[str, Any]) -> dict[str, list[Any]]:
    """Refuse a value that no set admits. One that only some sets refuse is a failed point."""
    cores = dict.fromkeys(map(core_class, sets))
    known = [name for name in OPTIONS if any(name in core.OPTIONS for core in cores)]
    axes = {}
    for name, given in options.items():
        if name not in known:
            schemes = " or ".join(core.scheme for core in cores)
            raise InvalidValue(f"{schemes} has no option {name!r}: choose from {', '.join(known)}")
        option = merged({x.scheme: x.OPTIONS[name] for x in cores if name in x.OPTIONS})
        axes[name] = [x if x is None else option.check(x) for x in axis_values(name, given)]
    return axes


def _filled_in(p: AnyParams, options: dict[str, Any]) -> dict[str, Any]:
    # An option that does not apply goes, so that one grid can cross every transposer with tau.
    declared = core_class(p).OPTIONS
    given = {k: x for k, x in options.items() if x is not None and declared[k].applies(options)}
    try:
        filled = bind(p, **given).options
    except InvalidValue:
        return given  # its point fails with that error
    # A grid that leaves the family's options alone gives files without their columns.
    first = {name: x for name, x in filled.items() if name in IN_EVERY_FILE}
    return first if first and bind(p, **first).options == filled else filled


def _tasks(sets: Any, options: dict[str, Any], *how: Any) -> list[_Task]:
    chosen = [named(p) if isinstance(p, str) else p for p in axis_values("sets", sets)]
    axes = _axes(chosen, options)
    grids = [(p, {x: axes[x] for x in core_class(p).OPTIONS if x in axes}) for p in chosen]
    if (points := sum(prod(map(len, grid.values())) for _, grid in grids)) > MOST_POINTS:
        raise InvalidValue(f"the grid has {points:,} points, and the limit is {MOST_POINTS:,}")
    tasks = (
        _Task(p, _filled_in(p, dict(zip(grid, values, strict=True))), *how)
        for p, grid in grids
        for values in product(*grid.values())
    )
    return list({repr(task): task for task in tasks}.values())


def sweep(
    sets: str | AnyParams | Iterable[str | AnyParams],
    *,
    method: str = "modelled",
    simulator: str | None = None,
    device: str | None = None,
    liberty: Liberty = None,
    journal: PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Sweep:
    """Evaluate every combination of the sets and of their accelerators' options.

    Each option is a value or an iterable of them, as in ``sweep("mayo1-r2", alus=range(1, 11))``.
    Where MAYO and MEDS sets are mixed, each takes the options that its own core has.
    ``method`` is "modelled", "simulated" (and checked against the reference), "synthesised" for
    7-series, "routed" for the ECP5 ``device``, or "asic" for the files ``liberty``.
    A point that fails holds its error, and the others go on.

    The points run on ``jobs`` local processes, one a core by default; or on ``executor``; or on
    the Dask cluster at the address ``scheduler``. The same call resumes an interrupted one, from
    the file ``journal`` or else from the cache.
    """
    one_of(method, METHODS, "method")
    if simulator is not None and (method != "simulated" or simulator not in SIMULATORS):
        raise InvalidValue(
            f"simulator is {' or '.join(SIMULATORS)}, for the method simulated: "
            f"not {simulator!r} for {method}"
        )
    workers = Workers(jobs, executor, scheduler)
    tasks = _tasks(sets, options, method, simulator, flows.choices(method, device, liberty))
    # Building each circuit here too takes time, and none can have been altered without Amaranth.
    may_be_altered = "amaranth" in sys.modules
    outcomes = list(run_grid(_WORK, tasks, workers=workers, journal=journal, progress=progress))
    points = (_point(*x, check_circuit=may_be_altered) for x in zip(tasks, outcomes, strict=True))
    return Sweep(method, tuple(points))
