"""Work spread over threads, with its results in order."""

from __future__ import annotations

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from mayo._support.inputs import whole_number

if TYPE_CHECKING:  # imported late, since they load logging, which a single signature never needs
    from concurrent.futures import Future
    from queue import SimpleQueue

T = TypeVar("T")
_Queue: TypeAlias = "SimpleQueue[tuple[Future[T], Sequence[object]] | None]"
_stack_size_lock = threading.Lock()


def thread_count(threads: int | None) -> int:
    """Check a ``threads`` option. None is one thread for each core that we may use."""
    if threads is not None:
        return whole_number(threads, "threads", least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _serve(queue: _Queue[T], work: Callable[..., T]) -> None:
    """Do the queue's tasks until it gives None."""
    for future, task in iter(queue.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(*task))
            except BaseException as error:
                future.set_exception(error)


def run_in_order(
    work: Callable[..., Iterable[T]], tasks: Iterable[Sequence[object]], threads: int
) -> Generator[T, None, None]:
    """Yield the items of ``work(*task)`` for each task.

    Tasks are drawn in the calling thread, only a few ahead of the results. The threads end with
    the batch, so a fork never inherits them. They are not a ThreadPoolExecutor's, because that
    refuses all work once the main thread has ended.
    """
    from concurrent.futures import Future
    from queue import SimpleQueue

    rest = iter(tasks)
    first = list(itertools.islice(rest, min(threads, 2)))
    worth_threads = len(first) == 2  # there are several threads, and several tasks
    queue: _Queue[Iterable[T]] = SimpleQueue()
    pending: deque[Future[Iterable[T]]] = deque()
    workers: list[threading.Thread] = []
    try:
        for task in itertools.chain(first, rest):
            if worth_threads and len(workers) < threads:
                with suppress(RuntimeError):  # Python starts none while it runs its exit handlers
                    worker = threading.Thread(target=_serve, args=(queue, work), daemon=True)
                    worker.start()
                    workers.append(worker)
            if not workers:
                yield from work(*task)
                continue
            pending.append(Future())
            queue.put((pending[-1], task))
            if len(pending) > 2 * threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        for _ in range(len(workers) + 1):  # one more, in case Ctrl-C came as one was starting
            queue.put(None)
        for worker in workers:
            worker.join()


def run_all(work: Callable[..., None], tasks: Iterable[Sequence[object]], threads: int) -> None:
    """Call ``work(*task)`` for each task, on threads as ``run_in_order`` has them."""

    def without_results(*task: object) -> tuple[()]:
        work(*task)
        return ()

    list(run_in_order(without_results, tasks, threads))


def in_own_thread(
    work: Callable[[], T], *, stack_bytes: int = 0, stop: Callable[[], object] = lambda: None
) -> T:
    """Return ``work()`` from a new thread. If the wait is interrupted, ``stop`` must end it.

    Unlike an executor it serves after the main thread has ended: in the calling thread, if Python
    will start no other.
    """
    from concurrent.futures import Future

    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="mayo")
    try:
        return outcome.result() if _started(thread, stack_bytes) else work()
    except BaseException:
        stop()
        raise
    finally:
        if thread.is_alive():
            thread.join()


def _started(thread: threading.Thread, stack_bytes: int) -> bool:
    """Start a thread with a stack of this size, and return whether Python allowed it."""
    with _stack_size_lock:
        previous = threading.stack_size(stack_bytes)
        try:
            thread.start()
        except RuntimeError:
            return False
        finally:
            threading.stack_size(previous)
    return True
