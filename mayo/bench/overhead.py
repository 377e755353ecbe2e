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
        Overhead(params.name, *row, items, times, 1e6 / sum(times.values()))
        for row, times in by_row.items()
    ]


def _calls(backend: "MayoBackend", items: int) -> dict[str, dict[str, Callable[[int], object]]]:
    from mayo.rows import RowBatches

    p, batches = backend.params, RowBatches(backend, 1)
    lengths = p.secret_key_bytes, p.public_key_bytes, p.signature_bytes, MESSAGE_BYTES
    seeds, publics, signatures, messages = columns = [
        random_rows(items, length) for length in lengths
    ]
    seed_list, public_list, signature_list, message_list = (list(map(bytes, x)) for x in columns)
    secret_keys = [PrivateKey._make(backend, x, x) for x in seed_list]
    public_keys = [PublicKey._make(backend, x, x) for x in public_list]
    return {
        "arrays": {
            "keygen": lambda _: batches.public_keys(seeds),
            "sign": lambda _: batches.trace(seeds, messages, None, ()),
            "verify": lambda _: batches.verify(publics, signatures, messages),
        },
        "objects": {
            "keygen": lambda _: PrivateKey._generate_batch(backend, items, None, 1),
            "sign": lambda _: sign_many(secret_keys, message_list, threads=1),
            "verify": lambda _: verify_many(public_keys, signature_list, message_list, threads=1),
        },
    }
