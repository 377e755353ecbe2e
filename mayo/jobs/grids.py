"""Running every task of a grid, so that neither a failure nor an interruption loses the rest."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from mayo._support.files import PathLike
from mayo._support.notices import notice, progress_bar
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.jobs.executors import Workers
from mayo.jobs.journal import CachedJournal, Journal

MOST_POINTS = 1_000_000
_IN_FLIGHT = 4096

_PACKAGE = Path(__file__).parents[1]
_SOURCE_SUFFIXES = {".py", ".cpp", ".v", ".ys"}
# What decides no result. All else counts, so that no file is missed when it is added or moved.
_BYSTANDERS = {"armv7m", "bench", "cli", "cuda", "kat", "keyfiles", "papers", "plots"}


def axis_values(name: str, given: Any) -> list[Any]:
    """Return an axis that is given as one value or as an iterable, which may be endless."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    values = list(islice(given, MOST_POINTS + 1)) if several else [given]
    if not values:
        raise InvalidValue(f"the list of {name} is empty")
    if len(values) > MOST_POINTS:
        raise InvalidValue(f"the list of {name} is longer than the limit of {MOST_POINTS:,}")
    return values


@cache
def source_digest(package: Path = _PACKAGE) -> str:
    """Digest the code on which a task's result may depend, alike on every platform."""
    digest = hashlib.sha256()
    for parts in sorted(path.relative_to(package).parts for path in package.rglob("[!.]*")):
        path = package.joinpath(*parts)
        if path.suffix in _SOURCE_SUFFIXES and _BYSTANDERS.isdisjoint(parts):
            digest.update(repr((parts, path.read_bytes().replace(b"\r\n", b"\n"))).encode())
    return digest.hexdigest()


def _grid_digest(tasks: Sequence[Any]) -> str:
    """Digest the ``repr`` of the list, a task at a time: a search's can run to a gigabyte."""
    digest = hashlib.sha256(b"[")
    for index, task in enumerate(tasks):
        digest.update(f"{', ' if index else ''}{task!r}".encode())
    digest.update(b"]")
    return digest.hexdigest()


class Work(NamedTuple):
    """``function`` maps a task to something that JSON can hold.

    A ``short`` task takes under a second. ``still_holds(task, result)`` judges a result from
    a journal, where more than the sources decides it.
    """

    function: Callable[[Any], Any]
    unit: str
    short: bool = False
    still_holds: Callable[[Any, Any], bool] | None = None


class Outcome(NamedTuple):
    result: Any = None
    error: str | None = None


class _InPlace(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _attempt(work: Work, sources: str, task: Any) -> Outcome:
    """Runs in the worker. An error travels as text, since not every exception can be pickled."""
    if source_digest() != sources:
        return Outcome(error="the worker has other sources of mayo-toolkit than its caller")
    try:
        return Outcome(work.function(task))
    except Exception as error:
        return Outcome(error=describe(error))


def _outcome(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        raise BrokenExecutor("it cancelled a task")
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
        raise error  # the task is not to blame
    return Outcome(error=describe(error))


def _completed(
    executor: Executor, work: Work, tasks: dict[int, Any]
) -> Generator[tuple[int, Outcome], None, None]:
    waiting, sources = iter(tasks.items()), source_digest()
    running: dict[Future[Outcome], int] = {}
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        while True:
            for index, task in islice(waiting, _IN_FLIGHT - len(running)):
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


def run_grid(
    work: Work,
    tasks: Sequence[Any],
    *,
    workers: Workers,
    journal: PathLike | None,
    progress: bool,
    sizes: Sequence[int] | None = None,
) -> Generator[Outcome, None, None]:
    """Yield each task's outcome, in order. The ``repr`` of the tasks identifies the grid.

    With no ``journal`` named, one is kept in the cache until every task has succeeded.
    ``sizes`` weigh the tasks on the progress bar.
    """
    sizes = sizes or [1] * len(tasks)
    digests = {"grid": _grid_digest(tasks), "sources": source_digest()}
    log = CachedJournal(**digests) if journal is None else Journal(journal, **digests)
    ready, left, all_succeeded = {}, {}, True
    for index, task in enumerate(tasks):
        kept = log.results.pop(index, None)
        if kept is not None and (not work.still_holds or work.still_holds(task, kept)):
            ready[index] = Outcome(kept)
        else:
            left[index] = task
    if ready:
        notice(f"resuming from {log.path}, with {len(ready):,} of {len(tasks):,} finished")
    # Starting a process would take longer than the one short task.
    here = not left or (work.short and len(left) == 1 and not workers.given)
    with (
        _InPlace() if here else workers.started() as executor,
        progress_bar(progress, total=sum(sizes[x] for x in left), unit=work.unit) as bar,
        closing(_completed(executor, work, left)) as completed,
    ):
        for turn in range(len(tasks)):
            while turn not in ready:
                index, outcome = next(completed)
                ready[index] = outcome
                if outcome.error is None:
                    log.add(index, result=outcome.result)
                else:
                    log.add(index, error=outcome.error)
                    all_succeeded = False
                bar.update(sizes[index])
            yield ready.pop(turn)
    if all_succeeded:
        log.finish()
