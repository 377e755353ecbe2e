"""Running every task of a grid, so that neither a failure nor an interruption loses the rest."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing
from itertools import islice
from queue import SimpleQueue
from typing import Generic, NamedTuple, TypeVar, cast, overload

from mayo._support.files import PathLike
from mayo._support.notices import notice, progress_bar
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.jobs.executors import InThisThread, Workers
from mayo.jobs.journal import CachedJournal, Journal
from mayo.jobs.sources import source_digest

MOST_POINTS = 1_000_000
_MOST_IN_FLIGHT = 4096  # tasks that an executor holds at once

Task = TypeVar("Task")
Result = TypeVar("Result")
Value = TypeVar("Value")


@overload
def axis_values(name: str, given: Iterable[Value]) -> list[Value]: ...
@overload
def axis_values(name: str, given: Iterable[Value] | Value) -> list[Value]: ...
def axis_values(name: str, given: Iterable[Value] | Value) -> list[Value]:
    """Return the values of an axis, given as one value or as an iterable, which may be endless."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [given]
    values = list(islice(given, MOST_POINTS + 1))
    if not values:
        raise InvalidValue(f"the list of {name} is empty")
    if len(values) > MOST_POINTS:
        raise InvalidValue(f"the list of {name} is longer than the limit of {MOST_POINTS:,}")
    return values


class Work(NamedTuple, Generic[Task, Result]):
    """What is done for each task of a grid.

    Attributes:
        function: Maps a task to its result, which JSON must be able to hold.
        unit: What the progress bar counts.
        short: Whether a task takes under a second, so that a lone one is not worth a process.
        still_holds: Judges a task's result from a journal, where more than the sources decide it.
        secret: Whether a result can give away a key. The journal is then written as key files are.
    """

    function: Callable[[Task], Result]
    unit: str
    short: bool = False
    still_holds: Callable[[Task, Result], bool] | None = None
    secret: bool = False


class Outcome(NamedTuple, Generic[Result]):
    """A task's result, or else the text of its error."""

    result: Result | None = None
    error: str | None = None


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _attempt(work: Work[Task, Result], sources: str, task: Task) -> Outcome[Result]:
    """Run a task in a worker. An error travels as text, as not every exception can be pickled."""
    if source_digest() != sources:
        return Outcome(error="the worker has other sources of mayo-toolkit than its caller")
    try:
        return Outcome(work.function(task))
    except Exception as error:
        return Outcome(error=describe(error))


def _outcome(future: Future[Outcome[Result]]) -> Outcome[Result]:
    """Return what became of a task, or raise a failure for which the task is not to blame."""
    if future.cancelled():
        raise BrokenExecutor("it cancelled a task")
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
        raise error
    return Outcome(error=describe(error))


def _as_completed(
    executor: Executor, work: Work[Task, Result], tasks: dict[int, Task]
) -> Generator[tuple[int, Outcome[Result]], None, None]:
    """Yield each task's index and outcome as it ends. Closing this cancels those that wait."""
    waiting, sources = iter(tasks.items()), source_digest()
    running: dict[Future[Outcome[Result]], int] = {}
    finished: SimpleQueue[Future[Outcome[Result]]] = SimpleQueue()
    try:
        while True:
            for index, task in islice(waiting, _MOST_IN_FLIGHT - len(running)):
                future = executor.submit(_attempt, work, sources, task)
                running[future] = index
                future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            yield running.pop(future), _outcome(future)
    except BrokenExecutor as error:
        raise BackendUnavailable(f"the executor stopped ({error}); run again to resume") from error
    finally:
        for future in running:
            future.cancel()


def _grid_digest(tasks: Iterable[object]) -> str:
    """Return a digest of the tasks' ``repr``, taken one by one: a search's can total a gigabyte."""
    digest = hashlib.sha256()
    for task in tasks:
        digest.update(f"{task!r}\n".encode())
    return digest.hexdigest()


def _open_journal(path: PathLike | None, tasks: Iterable[object], *, secret: bool) -> Journal:
    grid, sources = _grid_digest(tasks), source_digest()
    if path is None:
        return CachedJournal(grid=grid, sources=sources, secret=secret)
    return Journal(path, grid=grid, sources=sources, secret=secret)


def _resumed(
    log: Journal, work: Work[Task, Result], tasks: Sequence[Task]
) -> dict[int, Outcome[Result]]:
    """Take out of a journal the results that still hold, by the index of their task."""
    outcomes = {}
    for index, task in enumerate(tasks):
        if index in log.results:
            result = cast(Result, log.results.pop(index))
            if work.still_holds is None or work.still_holds(task, result):
                outcomes[index] = Outcome(result)
    if outcomes:
        notice(f"resuming from {log.path}, with {len(outcomes):,} of {len(tasks):,} finished")
    return outcomes


def run_grid(
    work: Work[Task, Result],
    tasks: Sequence[Task],
    *,
    workers: Workers,
    journal: PathLike | None,
    progress: bool,
    sizes: Sequence[int] | None = None,
) -> Generator[Outcome[Result], None, None]:
    """Yield each task's outcome, in order. A task's ``repr`` must show all that it is given.

    With no ``journal`` named, one is kept in the cache until every task has succeeded.
    ``sizes`` weigh the tasks on the progress bar.
    """
    sizes = sizes or [1] * len(tasks)
    log = _open_journal(journal, tasks, secret=work.secret)
    ready = _resumed(log, work, tasks)
    left = {index: task for index, task in enumerate(tasks) if index not in ready}
    lone_short_task = work.short and len(left) == 1 and not workers.given
    all_succeeded = True
    with (
        InThisThread() if lone_short_task or not left else workers.started() as executor,
        progress_bar(progress, total=sum(sizes[index] for index in left), unit=work.unit) as bar,
        closing(_as_completed(executor, work, left)) as completed,
    ):
        for next_index in range(len(tasks)):
            while next_index not in ready:
                index, outcome = next(completed)
                ready[index] = outcome
                if outcome.error is None:
                    log.add_result(index, outcome.result)
                else:
                    log.add_error(index, outcome.error)
                    all_succeeded = False
                bar.update(sizes[index])
            yield ready.pop(next_index)
    if all_succeeded:
        log.finish()
