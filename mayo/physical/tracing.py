"""Simulated power traces: the bits that change in each cycle or instruction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mayo.errors import InvalidValue
from mayo.physical.experiment import Experiment
from mayo.physical.targets import Target
from mayo.physical.targets.base import MESSAGE_BYTES

_MOST_BYTES = 4 << 30


@dataclass(frozen=True, eq=False, repr=False)
class Traces:
    """Arrays with a row for each trace. ``rows`` is (trace, name, sample), for the ``names``.

    A sample is one ``unit``, and ``phases`` names its phase in a run with no restart. A run with
    ``restarts`` is cut off at that length. Every randomizer is zero, and ``outputs`` are signatures
    or public keys.
    """

    label: str
    unit: str
    names: tuple[str, ...]
    phases: np.ndarray
    rows: np.ndarray
    secret_keys: np.ndarray
    messages: np.ndarray
    outputs: np.ndarray
    restarts: np.ndarray

    @property
    def total(self) -> np.ndarray:
        """The whole target's traces, as (trace, sample)."""
        return self.rows[:, 0]

    @property
    def blocks(self) -> dict[str, np.ndarray]:
        """Each block's traces, as (trace, sample)."""
        return {name: self.rows[:, i] for i, name in enumerate(self.names) if i}

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<{len(self):,} simulated traces of {len(self.phases):,} samples, of {self.label}>"


def _as_rows(values: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(values), np.uint8).reshape(len(values), -1)


def batches(experiment: Experiment, progress: bool) -> Iterator[Traces]:
    bench, first = experiment.bench, experiment.first
    varied = {"sign": ("message", MESSAGE_BYTES), "keygen": ("secret_key", len(first.secret_key))}
    field, length = varied[first.operation]

    def work(size: int, rng: np.random.Generator) -> Traces:
        requests = [experiment.request(rng, **{field: rng.bytes(length)}) for _ in range(size)]
        counts, outputs, restarts = bench.measure(requests, len(experiment.phases))
        return Traces(
            bench.label,
            bench.unit,
            ("total", *bench.blocks),
            experiment.phases,
            experiment.rows(counts, rng),
            _as_rows([x.secret_key for x in requests]),
            _as_rows([x.message if field == "message" else b"" for x in requests]),
            _as_rows(outputs),
            np.array(restarts),
        )

    return experiment.batches(work, progress)


def acquire(
    target: Target,
    number: int,
    *,
    operation: str = "sign",
    secret_key: bytes | None = None,
    noise: float = 0,
    masks: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Iterator[Traces]:
    """Yield traces of a core or of firmware in batches, so that memory does not grow.

    "sign" signs random messages with one key, and "keygen" takes random seeds. ``noise`` is the
    standard deviation of Gaussian noise, in bits. ``masks=False`` turns a masked core's randomness
    off.
    """
    options: dict[str, Any] = {"noise": noise, "masks": masks, "seed": seed, "jobs": jobs}
    experiment = Experiment(target, number, operation=operation, secret_key=secret_key, **options)
    return batches(experiment, progress)


def traces(target: Target, number: int, **options: Any) -> Traces:
    """Return what ``acquire`` yields as one ``Traces``, of at most 4 GiB."""
    progress = options.pop("progress", False)
    experiment = Experiment(target, number, **options)
    size = 4 * experiment.number * (len(experiment.bench.blocks) + 1) * len(experiment.phases)
    if size > _MOST_BYTES:
        raise InvalidValue(
            f"these traces take {size / 2**30:,.1f} GiB, and the limit is 4: "
            "acquire yields any number in batches, and save_traces writes them to a file"
        )
    parts = list(batches(experiment, progress))
    arrays = "rows", "secret_keys", "messages", "outputs", "restarts"
    joined: Any = {name: np.concatenate([getattr(x, name) for x in parts]) for name in arrays}
    return replace(parts[0], **joined)
