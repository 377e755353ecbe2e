"""What every study of leakage shares: its first request, its batches, and noise."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from mayo._support.inputs import brief, exact_bytes, one_of, whole_number
from mayo._support.notices import progress_bar
from mayo.errors import InvalidValue
from mayo.physical.targets import Target, bench_for
from mayo.physical.targets.base import MESSAGE_BYTES, Request
from mayo.reference import expand_sk, trace_sign

T = TypeVar("T")

OPERATIONS = ("sign", "keygen")
MOST_TRACES = 10**9
_BATCH, _BATCH_VALUES = 250, 1 << 23


def first_request(
    target: Target, operation: str, secret_key: bytes | None, masks: bool = True
) -> Request:
    """Return a request that needs no restart. The key is 00 01 02 ... unless one is given."""
    p, operation = target.params, one_of(operation, OPERATIONS, "the operation")
    key = bytes(range(p.secret_key_bytes)) if secret_key is None else secret_key
    key, zeros = exact_bytes(key, p.secret_key_bytes, "secret key"), bytes(p.salt_bytes)
    esk, messages = expand_sk(p, key), (x.to_bytes(MESSAGE_BYTES, "little") for x in count())
    message = next(x for x in messages if len(trace_sign(p, esk, x, zeros).attempts) == 1)
    return Request(operation, key, message, zeros, 0 if masks else None)


def _deviation(noise: Any) -> float:
    if isinstance(noise, bool) or not isinstance(noise, Real) or not 0 <= float(noise) < math.inf:
        raise InvalidValue(f"noise is a standard deviation of 0 or more, not {brief(noise)}")
    return float(noise)


class Experiment:
    """``number`` traces of a target.

    Each batch has a generator of its own, so a ``seed`` gives the same traces for any ``jobs``.
    """

    def __init__(
        self,
        target: Target,
        number: int,
        *,
        least: int = 1,
        operation: str = "sign",
        secret_key: bytes | None = None,
        noise: float = 0,
        masks: bool = True,
        seed: int = 0,
        jobs: int | None = None,
        comparable: bool = False,
    ) -> None:
        self.bench = bench_for(target)
        self.number = whole_number(number, "the number of traces", least=least, most=MOST_TRACES)
        self.noise, self.seed = _deviation(noise), whole_number(seed, "the seed", least=0)
        cores = os.cpu_count() or 1
        self._jobs = cores if jobs is None else whole_number(jobs, "jobs", least=1)
        self.first = first_request(target, operation, secret_key, masks)
        self.phases = self.bench.phases(self.first, comparable=comparable)
        values = len(self.phases) * len(self.bench.blocks)
        self._batch = 2 * max(1, min(_BATCH, _BATCH_VALUES // values) // 2)

    def request(self, rng: np.random.Generator, **fields: bytes) -> Request:
        """Return the first request with these fields, and with fresh masks if it has any."""
        masks = None if self.first.masks is None else int(rng.integers(1 << 63))
        return self.first._replace(masks=masks, **fields)  # type: ignore[arg-type]

    def rows(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Put the total before the blocks. Each row is measured on its own, with its own noise."""
        rows = np.empty((len(counts), counts.shape[1] + 1, counts.shape[2]), np.float32)
        rows[:, 1:] = counts
        rows[:, 0] = rows[:, 1:].sum(axis=1)
        if self.noise:
            rows += self.noise * rng.standard_normal(rows.shape, np.float32)
        return rows

    def batches(self, work: Callable[[int, np.random.Generator], T], progress: bool) -> Iterator[T]:
        """Yield ``work(size, rng)`` for each batch in order, with few of them in memory."""
        pending: deque[tuple[int, Future[T]]] = deque()
        with (
            ThreadPoolExecutor(self._jobs) as pool,
            progress_bar(progress, total=self.number, unit="trace") as bar,
        ):

            def oldest() -> T:
                size, future = pending.popleft()
                result = future.result()
                bar.update(size)
                return result

            for start in range(0, self.number, self._batch):
                size = min(self._batch, self.number - start)
                rng = np.random.default_rng([self.seed, start])
                pending.append((size, pool.submit(work, size, rng)))
                if len(pending) == self._jobs:
                    yield oldest()
            while pending:
                yield oldest()
