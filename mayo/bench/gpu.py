"""The GPU paper's Table 2: a core of the CPU, the paper's method, and a block an operation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from mayo import PrivateKey
from mayo.backends.cuda.availability import the_gpu
from mayo.backends.cuda.plan import Operation, plan_for
from mayo.bench.race import (
    MESSAGE_BYTES,
    checked_items,
    checked_seconds,
    median_microseconds,
    random_rows,
)
from mayo.errors import MayoError
from mayo.params.params import Params, require_params

_CPU_ITEMS = 1024
"""One core gains nothing from a longer batch."""


@dataclass(frozen=True)
class GpuTiming:
    """One back end. A round is a key generation, a signature and a verification, with a new key.

    Times are medians for ``mayo.arrays``, with Python and all transfers included.
    """

    set: str
    backend: str
    device: str
    items: int
    rate: float
    """Rounds a second."""
    gain_over_cpu: float
    operation_rates: dict[str, float]
    batch_milliseconds: float
    """The paper's latency: the time of a whole batch of rounds."""
    single_milliseconds: float
    device_bytes: int
    """Input, output and workspace, for the operation that needs most. Counted, not sampled."""
    shared_bytes: int


def gpu_timings(params: Params, *, items: int = 32768, seconds: float = 1.0) -> list[GpuTiming]:
    """Time "numba" on one thread, "cuda-baseline" and "cuda", and check their bytes."""
    require_params(params)
    items, seconds = checked_items(params, items), checked_seconds(seconds)
    gpu = the_gpu()
    results: list[GpuTiming] = []
    for backend in ("numba", "cuda-baseline", "cuda"):
        on_cpu = backend == "numba"
        count = min(items, _CPU_ITEMS) if on_cpu else items
        times = _microseconds(params, backend, count, seconds)
        rate = count / sum(times.values()) * 1e6
        device_bytes, shared_bytes = (0, 0) if on_cpu else _memory(params, backend)
        timing = GpuTiming(
            set=params.name,
            backend=backend,
            device="one core" if on_cpu else gpu.name,
            items=count,
            rate=rate,
            gain_over_cpu=1.0 if on_cpu else rate / results[0].rate,
            operation_rates={name: count / time * 1e6 for name, time in times.items()},
            batch_milliseconds=sum(times.values()) / 1000,
            single_milliseconds=sum(_microseconds(params, backend, 1, seconds / 4).values()) / 1000,
            device_bytes=device_bytes,
            shared_bytes=shared_bytes,
        )
        results.append(timing)
    return results


def _microseconds(params: Params, backend: str, items: int, seconds: float) -> dict[str, float]:
    from mayo import arrays

    rows = partial(random_rows, items)
    seeds, messages = rows(params.secret_key_bytes), rows(MESSAGE_BYTES)
    on: dict[str, Any] = {"backend": backend, "threads": 1}
    publics = arrays.public_keys(params, seeds, **on)
    signatures = arrays.sign(params, seeds, messages, deterministic=True, **on)
    forged = messages.copy()
    forged[0, 0] ^= 1
    verdicts = arrays.verify(params, publics, signatures, forged, **on).tolist()
    sample = range(0, items, 1 + items // 256)
    on_cpu = {i: PrivateKey.from_bytes(params, bytes(seeds[i])) for i in sample}
    if verdicts != [False] + [True] * (items - 1) or any(
        key.public_key().to_bytes() != bytes(publics[i])
        or key.sign(bytes(messages[i]), deterministic=True) != bytes(signatures[i])
        for i, key in on_cpu.items()
    ):
        raise MayoError(f"{backend} gives wrong results for {params.name}, so it was not timed")
    heat: dict[str, Callable[[int], object]] = {
        "keygen": lambda _: arrays.public_keys(params, rows(params.secret_key_bytes), **on),
        "sign": lambda _: arrays.sign(params, seeds, messages, **on),
        "verify": lambda _: arrays.verify(params, publics, signatures, messages, **on),
    }
    return median_microseconds([heat], seconds, burst=1)


def _memory(p: Params, backend: str) -> tuple[int, int]:
    from mayo.backends.cuda.batches import MESSAGE_RECORD_WORDS

    message = 8 * MESSAGE_RECORD_WORDS + MESSAGE_BYTES
    inputs = {
        Operation.KEYGEN: p.secret_key_bytes,
        Operation.SIGN: p.secret_key_bytes + p.salt_bytes + message,
        Operation.VERIFY: p.public_key_bytes + p.signature_bytes + message,
    }
    plans = {x: plan_for(p, x, the_gpu().tuning, baseline=backend != "cuda") for x in inputs}
    device_bytes = max(inputs[x] + plan.item_bytes for x, plan in plans.items())
    return device_bytes, max(plan.shared_bytes for plan in plans.values())
