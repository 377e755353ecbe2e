"""The GPU paper's Table 2: a core of the CPU, the paper's method, and a block an operation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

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
_CHECKED_ITEMS = 256
"""About this many keys and signatures of a batch are compared with the CPU's."""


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
    """The time of a round alone."""
    device_bytes: int
    """Input, output and workspace, for the operation that needs most. Counted, not sampled."""
    shared_bytes: int
    """The shared memory of a block, for the operation that needs most."""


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
    """Return the median time of a batch of each operation, once its results are checked."""
    from mayo import arrays

    public_keys = partial(arrays.public_keys, params, backend=backend, threads=1)
    sign = partial(arrays.sign, params, backend=backend, threads=1)
    verify = partial(arrays.verify, params, backend=backend, threads=1)
    seeds = random_rows(items, params.secret_key_bytes)
    messages = random_rows(items, MESSAGE_BYTES)
    publics, signatures = public_keys(seeds), sign(seeds, messages, deterministic=True)

    def agrees_with_the_cpu(i: int) -> bool:
        key = PrivateKey.from_bytes(params, seeds[i])
        expected = key.public_key().to_bytes(), key.sign(messages[i], deterministic=True)
        return (bytes(publics[i]), bytes(signatures[i])) == expected

    first_changed = messages.copy()
    first_changed[0, 0] ^= 1
    verdicts = verify(publics, signatures, first_changed)
    sample = range(0, items, 1 + items // _CHECKED_ITEMS)
    if verdicts[0] or not verdicts[1:].all() or not all(map(agrees_with_the_cpu, sample)):
        raise MayoError(f"{backend} gives wrong results for {params.name}, so it was not timed")
    heat: dict[str, Callable[[int], object]] = {
        "keygen": lambda _: public_keys(random_rows(items, params.secret_key_bytes)),
        "sign": lambda _: sign(seeds, messages),
        "verify": lambda _: verify(publics, signatures, messages),
    }
    return median_microseconds([heat], seconds, burst=1)


def _memory(p: Params, backend: str) -> tuple[int, int]:
    """Return the device memory and the shared memory of the operation that needs most."""
    from mayo.backends.cuda.batches import MESSAGE_RECORD_WORDS

    message = 8 * MESSAGE_RECORD_WORDS + MESSAGE_BYTES
    input_bytes = {
        Operation.KEYGEN: p.secret_key_bytes,
        Operation.SIGN: p.secret_key_bytes + p.salt_bytes + message,
        Operation.VERIFY: p.public_key_bytes + p.signature_bytes + message,
    }
    device_bytes = shared_bytes = 0
    for operation, length in input_bytes.items():
        plan = plan_for(p, operation, the_gpu().tuning, baseline=backend == "cuda-baseline")
        device_bytes = max(device_bytes, length + plan.item_bytes)
        shared_bytes = max(shared_bytes, plan.shared_bytes)
    return device_bytes, shared_bytes
