"""What the host spends on each item of a batch, found by leaving the kernels out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mayo import PrivateKey, PublicKey, sign_many, verify_many
from mayo.bench.race import (
    MESSAGE_BYTES,
    checked_items,
    checked_seconds,
    median_microseconds,
    random_rows,
)
from mayo.params.params import Params, require_params

if TYPE_CHECKING:
    from mayo.backends.interface import MayoBackend


@dataclass(frozen=True)
class Overhead:
    """Median microseconds an item, on one thread, with a key for each item and no kernel run."""

    set: str
    backend: str
    form: str
    """Either "arrays" for ``mayo.arrays``, or "objects" for the key classes' batch methods."""
    items: int
    microseconds: dict[str, float]
    most_rounds: float
    """The rounds a second that would be left if the kernels took no time."""


def overheads(params: Params, *, items: int = 32768, seconds: float = 1.0) -> list[Overhead]:
    """Time both forms of batch for "numba" and "cuda", by turns. It needs no GPU."""
    require_params(params)
    items, seconds = checked_items(params, items), checked_seconds(seconds)

    from mayo.bench.idle import idle_backends

    heat = {
        (backend.name, form, operation): call
        for backend in idle_backends(params)
        for form, calls in _calls(backend, items).items()
        for operation, call in calls.items()
    }
    by_row: dict[tuple[str, str], dict[str, float]] = {}
    for (backend, form, operation), time in median_microseconds([heat], seconds, burst=1).items():
        by_row.setdefault((backend, form), {})[operation] = time / items
    return [
        Overhead(params.name, backend, form, items, times, 1e6 / sum(times.values()))
        for (backend, form), times in by_row.items()
    ]


def _calls(backend: "MayoBackend", items: int) -> dict[str, dict[str, Callable[[int], object]]]:
    """Return the call of each form of batch and each operation, on random inputs."""
    from mayo import arrays

    p = backend.params
    seeds = random_rows(items, p.secret_key_bytes)
    publics = random_rows(items, p.public_key_bytes)
    signatures = random_rows(items, p.signature_bytes)
    messages = random_rows(items, MESSAGE_BYTES)
    secret_keys = [PrivateKey.from_bytes(p, seed, backend=backend) for seed in seeds]
    public_keys = [PublicKey.from_bytes(p, public, backend=backend) for public in publics]
    signature_list, message_list = list(map(bytes, signatures)), list(map(bytes, messages))
    return {
        "arrays": {
            "keygen": lambda _: arrays.public_keys(p, seeds, backend=backend, threads=1),
            "sign": lambda _: arrays.sign(p, seeds, messages, backend=backend, threads=1),
            "verify": lambda _: arrays.verify(
                p, publics, signatures, messages, backend=backend, threads=1
            ),
        },
        "objects": {
            "keygen": lambda _: PrivateKey.generate_batch(p, items, backend=backend, threads=1),
            "sign": lambda _: sign_many(secret_keys, message_list, threads=1),
            "verify": lambda _: verify_many(public_keys, signature_list, message_list, threads=1),
        },
    }
