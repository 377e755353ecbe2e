"""Timing by turns, so that whatever else the machine does falls on all entrants alike."""

import os
import statistics
import time
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from mayo._support.inputs import whole_number
from mayo.errors import InvalidValue
from mayo.registry import AnyParams

if TYPE_CHECKING:
    from mayo.keys.columns import ByteRows

K = TypeVar("K", bound=Hashable)

INPUTS = 16
"""How many different inputs an entrant goes through, so that no predictor can learn one."""

MESSAGE_BYTES = 32

# Every sample, key and signature is held until the end, so these bound the memory.
_MAX_SECONDS = 600
_MAX_ITEMS = 2_000_000
_MAX_BATCH_BYTES = 2**31

PAUSE_SECONDS = 0.002
"""Long enough for a CPU's vector units to sleep, and for other work to take its caches."""
WARM_UP_SECONDS = 0.002
"""Long enough for them to wake again."""


def checked_seconds(seconds: float) -> float:
    """Return how long to measure, or refuse a time past the limit."""
    if not 0 < seconds <= _MAX_SECONDS:
        raise InvalidValue(
            f"seconds must be a positive number up to {_MAX_SECONDS} (the limit), not {seconds}"
        )
    return seconds


def checked_items(p: AnyParams, items: int) -> int:
    """Return the size of a batch, or refuse one that would take too much memory."""
    item_bytes = p.secret_key_bytes + p.public_key_bytes + p.signature_bytes
    most = min(_MAX_ITEMS, _MAX_BATCH_BYTES // item_bytes)
    return whole_number(items, f"the items of a {p.name} batch", least=1, most=most)


def random_rows(items: int, length: int) -> "ByteRows":
    import numpy as np

    return np.frombuffer(os.urandom(items * length), np.uint8).reshape(items, length)


def median_microseconds(
    heats: Sequence[Mapping[K, Callable[[int], object]]],
    seconds: float,
    burst: int = INPUTS,
    cpu_time: bool = False,
    warm_up: float = 0,
) -> dict[K, float]:
    """Return each entrant's median time for a call, whose argument is the number of an input.

    The entrants of a heat alternate call by call. The heats alternate in bursts, for ``seconds``
    in all, which leaves each its working set in the caches as a loop would have it. Before
    each burst, its heat runs untimed for ``warm_up`` seconds.
    """
    samples: dict[K, list[int]] = {name: [] for heat in heats for name in heat}
    for heat in heats:
        for function in heat.values():
            function(0)  # compiles, and allocates
    clock = time.thread_time_ns if cpu_time else time.perf_counter_ns
    deadline, rounds = time.monotonic() + seconds, 0
    while rounds < 3 or time.monotonic() < deadline:
        for heat in heats:
            _run_untimed(heat.values(), warm_up, burst)
            entrants = [(function, samples[name]) for name, function in heat.items()]
            for i in range(burst):
                for function, times in entrants:
                    start = clock()
                    function(i)
                    times.append(clock() - start)
        rounds += 1
    return {name: statistics.median(times) / 1000 for name, times in samples.items()}


def _run_untimed(
    functions: Collection[Callable[[int], object]], seconds: float, inputs: int
) -> None:
    deadline, calls = time.monotonic() + seconds, 0
    while time.monotonic() < deadline:
        for function in functions:
            function(calls % inputs)
        calls += 1


def lone_microseconds(
    entrants: Mapping[K, Callable[[int], object]], seconds: float, inputs: int
) -> dict[K, float]:
    """Return each entrant's median time for one call after a pause, as a rare request meets."""
    samples: dict[K, list[int]] = {name: [] for name in entrants}
    deadline, rounds = time.monotonic() + seconds, 0
    while rounds < 3 or time.monotonic() < deadline:
        for name, function in entrants.items():
            time.sleep(PAUSE_SECONDS)
            start = time.perf_counter_ns()
            function(rounds % inputs)
            samples[name].append(time.perf_counter_ns() - start)
        rounds += 1
    return {name: statistics.median(times) / 1000 for name, times in samples.items()}
