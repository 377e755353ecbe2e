"""Where the tasks of a grid run: local processes, the caller's executor, or a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from mayo._support.extras import require
from mayo._support.notices import notice
from mayo.errors import BackendUnavailable, InvalidValue, MayoError

P = ParamSpec("P")
T = TypeVar("T")

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 10  # after which a process ends itself, so that a killed run leaves none behind


class ProcessDied(MayoError):
    """A local process ended in the middle of its task."""


class InThisThread(Executor):
    """Runs each task as it is submitted, where starting a process would take longer."""

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class _LocalProcesses(Executor):
    """Local processes, of which one can die without failing the tasks of the others.

    A death breaks a whole pool, so each process is a pool of its own, which one thread feeds.
    loky's processes, unlike multiprocessing's, neither fork this one nor import ``__main__``, so
    they suit notebooks and scripts that have no main guard.
    """

    def __init__(self, jobs: int | None) -> None:
        import loky

        self._new_pool = lambda: loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS)
        self._threads = ThreadPoolExecutor(jobs or loky.cpu_count())
        self._pools: dict[int, loky.ProcessPoolExecutor] = {}  # by the thread that feeds each
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(self._run, fn, *args, **kwargs)

    def _run(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        thread = threading.get_ident()
        try:
            with self._lock:
                if self._closed:
                    raise RuntimeError("the run has ended")
                if thread not in self._pools:
                    self._pools[thread] = self._new_pool()
                future = self._pools[thread].submit(fn, *args, **kwargs)
            return future.result()
        except BrokenExecutor:
            with self._lock:
                self._pools.pop(thread, None)
            raise ProcessDied("its process crashed or was killed, perhaps for memory") from None

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With ``cancel_futures``, end the running tasks too, and the tools that they started."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._closed = True
            pools = list(self._pools.values())
        for pool in pools:
            pool.shutdown(wait, kill_workers=cancel_futures)


@contextmanager
def _local(jobs: int | None) -> Iterator[Executor]:
    processes = _LocalProcesses(jobs)
    try:
        yield processes
    except BaseException:
        processes.shutdown(cancel_futures=True)
        raise
    processes.shutdown()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = require("cluster", "distributed")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BackendUnavailable(f"no Dask scheduler answers at {address!r}: {error}") from error
    with client:
        if not client.nthreads():
            notice(f"the scheduler at {address} has no workers yet; waiting for one")
        yield client.get_executor(pure=False)


@dataclass(frozen=True)
class Workers:
    """Where a grid runs: on ``jobs`` local processes, an ``executor`` or a Dask ``scheduler``.

    At most one of them is given. With none, there is a local process for each core.
    """

    jobs: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if len(self.given) > 1:
            raise InvalidValue(f"give only one of {' and '.join(self.given)}")
        if self.jobs is not None and (type(self.jobs) is not int or self.jobs < 1):
            raise InvalidValue(f"jobs must be an integer of at least 1, not {self.jobs!r}")
        if self.executor is not None and not isinstance(self.executor, Executor):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not "
                f"{type(self.executor).__name__}; a Dask client has get_executor()"
            )
        if self.scheduler is not None and not (isinstance(self.scheduler, str) and self.scheduler):
            raise InvalidValue(f"scheduler must be like 'tcp://HOST:8786', not {self.scheduler!r}")

    @property
    def given(self) -> list[str]:
        """The names of the arguments that the caller gave."""
        return [name for name, value in vars(self).items() if value is not None]

    @contextmanager
    def started(self) -> Iterator[Executor]:
        """Start the workers, and stop them afterwards. A caller's executor is left running."""
        if self.executor is not None:
            yield self.executor
            return
        with _cluster(self.scheduler) if self.scheduler else _local(self.jobs) as executor:
            yield executor
