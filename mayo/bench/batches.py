"""What batches gain from threads, and the memory that they need."""

import os
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mayo._support.threads import thread_count
from mayo.bench.race import MESSAGE_BYTES, checked_items, checked_seconds, median_microseconds
from mayo.registry import AnyParams, scheme_of


@dataclass(frozen=True)
class BatchTiming:
    """One batch method. Rates are items a second, from the median time of a whole batch."""

    set: str
    operation: str
    items: int
    threads: int
    rate_on_one_thread: float
    rate: float
    speedup: float
    extra_bytes: int
    """The peak of Python's and NumPy's allocations in a batch, less the result that it returns."""


def batch_timings(
    params: AnyParams, *, items: int = 10_000, threads: int | None = None, seconds: float = 1.0
) -> list[BatchTiming]:
    """Time each batch method on one thread and on ``threads``, by turns, three times or more."""
    package = scheme_of(params).keys
    items, threads = checked_items(params, items), thread_count(threads)
    seconds = checked_seconds(seconds)
    messages = [os.urandom(MESSAGE_BYTES) for _ in range(items)]
    keys = package.PrivateKey.generate_batch(params, items)
    publics = [key.public_key() for key in keys]
    by_first_key, by_own_key = keys[0].sign_batch(messages), package.sign_many(keys, messages)
    methods: dict[str, Callable[..., object]] = {
        "generate_batch": partial(package.PrivateKey.generate_batch, params, items),
        "sign_batch": partial(keys[0].sign_batch, messages),
        "verify_batch": partial(publics[0].verify_batch, by_first_key, messages),
        "sign_many": partial(package.sign_many, keys, messages),
        "verify_many": partial(package.verify_many, publics, by_own_key, messages),
    }
    results = []
    for name, method in methods.items():
        heat = {count: partial(_run, method, count) for count in (1, threads)}
        microseconds = median_microseconds([heat], seconds, burst=1)
        timing = BatchTiming(
            set=params.name,
            operation=name,
            items=items,
            threads=threads,
            rate_on_one_thread=items / microseconds[1] * 1e6,
            rate=items / microseconds[threads] * 1e6,
            speedup=microseconds[1] / microseconds[threads],
            extra_bytes=extra_bytes(partial(method, threads=threads)),
        )
        results.append(timing)
    return results


def _run(method: Callable[..., object], threads: int, _: int) -> object:
    return method(threads=threads)


def extra_bytes(batch: Callable[[], object]) -> int:
    """Return the peak of the memory that a call allocates, less that of its result."""
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        result = batch()
        with_result, peak = tracemalloc.get_traced_memory()
        del result
    finally:
        if not already_tracing:
            tracemalloc.stop()
    return peak - with_result
