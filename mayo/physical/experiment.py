"""What every study of leakage shares: its first request, its batches, and noise."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from itertools import count
from numbers import Real
from typing import TypedDict, TypeVar

import numpy as np

from mayo._support.inputs import boolean, brief, exact_bytes, one_of, whole_number
from mayo._support.notices import progress_bar
from mayo.errors import InvalidValue
from mayo.params import Params
from mayo.physical.targets import Target, instrument
from mayo.physical.targets.base import FROM_SLOT, MESSAGE_BYTES, Request
from mayo.reference import expand_sk, trace_sign

T = TypeVar("T")

OPERATIONS = ("sign", "keygen")
MOST_TRACES = 10**9
# A batch has at most so many traces, and so many counts in all of them.
_BATCH_TRACES, _BATCH_COUNTS = 250, 1 << 23


class Options(TypedDict, total=False):
    """The keywords that every study of leakage takes. ``acquire`` describes them."""

    secret_key: bytes | None
    noise: float
    masks: bool
    seed: int
    jobs: int | None


def first_request(
    p: Params, operation: str, secret_key: bytes | None, *, slot: bool = False
) -> Request:
    """Return a request that needs no restart. The key is 00 01 02 ... unless one is given."""
    operation = one_of(operation, OPERATIONS, "the operation")
    if boolean(slot, "slot"):
        if operation != "sign":
            raise InvalidValue(f"a slot is tested in signing, not in {operation}")
        operation = FROM_SLOT
    if secret_key is None:
        secret_key = bytes(range(p.secret_key_bytes))
    secret_key = exact_bytes(secret_key, p.secret_key_bytes, "secret key")
    esk, randomizer = expand_sk(p, secret_key), bytes(p.salt_bytes)

    def needs_no_restart(message: bytes) -> bool:
        return len(trace_sign(p, esk, message, randomizer).attempts) == 1

    messages = (number.to_bytes(MESSAGE_BYTES, "little") for number in count())
    return Request(operation, secret_key, next(filter(needs_no_restart, messages)), randomizer)


def _deviation(noise: object) -> float:
    if isinstance(noise, bool) or not isinstance(noise, Real) or not 0 <= float(noise) < math.inf:
        raise InvalidValue(f"noise is a standard deviation of 0 or more, not {brief(noise)}")
    return float(noise)


class Experiment:
    """A plan to take ``number`` traces of a target, and at least ``least``.

    Each batch has a generator of its own, so a ``seed`` gives the same traces for any ``jobs``.
    If ``comparable``, the traces end where two keys can no longer be given equal public values.

    Attributes:
        target: The target, instrumented.
        first: The request of which all others are variations.
        phases: The phase of each sample of a trace.
        names: The rows of a trace: the total, and then each block.
    """

    def __init__(
        self,
        target: Target,
        number: int,
        *,
        least: int = 1,
        comparable: bool = False,
        operation: str = "sign",
        slot: bool = False,
        secret_key: bytes | None = None,
        noise: float = 0,
        masks: bool = True,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.target = instrument(target)
        self.number = whole_number(number, "the number of traces", least=least, most=MOST_TRACES)
        self.noise = _deviation(noise)
        self._seed = whole_number(seed, "the seed", least=0)
        self._jobs = (os.cpu_count() or 1) if jobs is None else whole_number(jobs, "jobs", least=1)
        self.first = first_request(self.target.params, operation, secret_key, slot=slot)
        if not boolean(masks, "masks") or self.target.masks_off:
            self.first = self.first._replace(masks=None)
        self.phases = self.target.phases(self.first, comparable=comparable)
        if not len(self.phases):
            raise InvalidValue(f"{self.target.label} has no {self.target.unit} that can be tested")
        self.names = ("total", *self.target.blocks)

    @property
    def protected(self) -> bool:
        """Whether the target is masked, and its randomness is on."""
        return self.target.masked and self.first.masks is not None

    def unprotected(self, number: int) -> "Experiment":
        """Return this experiment with the randomness off, and with another number of traces."""
        other = copy(self)
        other.number, other.first = number, self.first._replace(masks=None)
        return other

    def with_fresh_masks(self, request: Request, rng: np.random.Generator) -> Request:
        """Return a request with new masks, unless the randomness is off."""
        if request.masks is None:
            return request
        return request._replace(masks=int(rng.integers(1 << 63)))

    def rows(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return traces as (trace, name, sample), given the counts of their blocks.

        Each row is measured on its own, so the total does not get the noise of every block.
        """
        rows = np.empty((len(counts), len(self.names), counts.shape[2]), np.float32)
        rows[:, 1:] = counts
        rows[:, 0] = rows[:, 1:].sum(axis=1)
        if self.noise:
            with np.errstate(over="ignore", invalid="ignore"):  # the callers report an overflow
                rows += self.noise * rng.standard_normal(rows.shape, np.float32)
        return rows

    @property
    def _batch_size(self) -> int:
        """An even number of traces, so that a t-test can fill its two groups equally."""
        fitting = _BATCH_COUNTS // (len(self.phases) * len(self.target.blocks))
        return 2 * max(1, min(_BATCH_TRACES, fitting) // 2)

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

            for start in range(0, self.number, self._batch_size):
                size = min(self._batch_size, self.number - start)
                rng = np.random.default_rng([self._seed, start])
                pending.append((size, pool.submit(work, size, rng)))
                if len(pending) == self._jobs:
                    yield oldest()
            while pending:
                yield oldest()
