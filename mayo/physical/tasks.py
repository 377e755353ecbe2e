"""The parts of a campaign, as tasks of a sweep that can be resumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from mayo._support.files import PathLike
from mayo.errors import MayoError
from mayo.jobs.executors import Workers
from mayo.jobs.grids import Work, run_grid
from mayo.physical.injections import Injector
from mayo.physical.scenarios import Scenario
from mayo.physical.targets import Target

Task = TypeVar("Task")
Record = TypeVar("Record")


@dataclass(frozen=True)
class Setup:
    """What a worker needs to make its ``Injector``. The ``repr`` keeps the key out of a journal."""

    digest: str
    target: Target = field(compare=False, repr=False)
    request: Scenario = field(compare=False, repr=False)


@lru_cache(maxsize=1)
def injector_for(setup: Setup) -> Injector:
    """Return a worker's one injector, or each task's copy of the core would be elaborated."""
    injector = Injector(setup.target, setup.request)
    if injector.digest != setup.digest:
        raise MayoError("a worker builds another circuit or firmware than its caller")
    return injector


def run_tasks(
    run: Callable[[Task], list[Record]],
    tasks: Sequence[Task],
    sizes: Sequence[int],
    workers: Workers,
    journal: PathLike | None,
    progress: bool,
) -> list[Record]:
    """Return the records of all tasks in order. ``sizes`` has the number of each one's faults."""
    work = Work(run, "fault", short=True, secret=True)
    grid = run_grid(work, tasks, workers=workers, journal=journal, progress=progress, sizes=sizes)
    try:
        outcomes = list(grid)
    finally:
        injector_for.cache_clear()  # a task may have run here, and the key need not stay in memory
    records: list[Record] = []
    for outcome in outcomes:
        if outcome.result is None:
            raise MayoError(
                f"a part of the campaign failed ({outcome.error}); run it again to resume"
            )
        records += outcome.result
    return records
