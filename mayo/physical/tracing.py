"""Simulated power traces: the bits that change in each cycle or instruction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from mayo.errors import InvalidValue
from mayo.physical.experiment import Experiment, Options
from mayo.physical.targets import Target
from mayo.physical.targets.base import MESSAGE_BYTES, Request

_MOST_GIB = 4
_SAMPLE_BYTES = 4
_MOST_NOISE = 1e37  # a 32-bit float holds 34 such standard deviations


@dataclass(frozen=True, eq=False, repr=False)
class Traces:
    """Traces with their inputs and outputs. Every randomizer is zero.

    Attributes:
        label: The target.
        unit: What one sample is: a "cycle" or an "instruction".
        names: The rows of each trace: "total", and then each block.
        phases: The phase of each sample, in a run with no restart.
        rows: The bits that change, plus noise, as (trace, name, sample).
        secret_keys: The bytes of each trace's key.
        messages: The bytes of each trace's message, of which key generation has none.
        outputs: The bytes of each trace's signature or public key.
        restarts: How often each run restarted. Its trace is cut off at the usual length.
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
        return {name: self.rows[:, row] for row, name in enumerate(self.names[1:], start=1)}

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<{len(self):,} simulated traces of {len(self.phases):,} samples, of {self.label}>"


def _as_rows(values: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(values), np.uint8).reshape(len(values), -1)


def _random_request(first: Request, rng: np.random.Generator) -> Request:
    """Return a request to sign a random message, or to make a key from a random seed."""
    if first.operation == "sign":
        return first._replace(message=rng.bytes(MESSAGE_BYTES))
    return first._replace(secret_key=rng.bytes(len(first.secret_key)), message=b"")


def batches(experiment: Experiment, progress: bool) -> Iterator[Traces]:
    """Yield an experiment's traces of random inputs, a batch at a time."""
    if experiment.noise > _MOST_NOISE:
        raise InvalidValue(f"noise must be at most {_MOST_NOISE:g}, or the samples would overflow")
    target = experiment.target

    def work(size: int, rng: np.random.Generator) -> Traces:
        requests = [
            experiment.with_fresh_masks(_random_request(experiment.first, rng), rng)
            for _ in range(size)
        ]
        measured = target.measure(requests, len(experiment.phases))
        return Traces(
            label=target.label,
            unit=target.unit,
            names=experiment.names,
            phases=experiment.phases,
            rows=experiment.rows(measured.counts, rng),
            secret_keys=_as_rows([request.secret_key for request in requests]),
            messages=_as_rows([request.message for request in requests]),
            outputs=_as_rows(measured.outputs),
            restarts=np.array(measured.restarts),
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
    """Yield ``number`` traces of a core or of firmware in batches, so that memory does not grow.

    Args:
        operation: "sign" signs random messages with one key, and "keygen" takes random seeds.
        secret_key: The key that signs. By default it is 00 01 02 ...
        noise: The standard deviation of Gaussian noise, in bits.
        masks: False turns a masked core's randomness off.
        seed: It decides the inputs, the masks and the noise.
        jobs: How many simulators run at once. By default there is one for each CPU core.
        progress: Whether to show a progress bar.
    """
    options = Options(secret_key=secret_key, noise=noise, masks=masks, seed=seed, jobs=jobs)
    return batches(Experiment(target, number, operation=operation, **options), progress)


def traces(
    target: Target,
    number: int,
    *,
    operation: str = "sign",
    progress: bool = False,
    **options: Unpack[Options],
) -> Traces:
    """Return what ``acquire`` yields as one ``Traces``, of at most 4 GiB."""
    experiment = Experiment(target, number, operation=operation, **options)
    samples = experiment.number * len(experiment.names) * len(experiment.phases)
    if (gib := samples * _SAMPLE_BYTES / 2**30) > _MOST_GIB:
        raise InvalidValue(
            f"these traces take {gib:,.1f} GiB, and the limit is {_MOST_GIB}: "
            "acquire yields any number in batches, and save_traces writes them to a file"
        )
    parts = list(batches(experiment, progress))
    return replace(
        parts[0],
        rows=np.concatenate([part.rows for part in parts]),
        secret_keys=np.concatenate([part.secret_keys for part in parts]),
        messages=np.concatenate([part.messages for part in parts]),
        outputs=np.concatenate([part.outputs for part in parts]),
        restarts=np.concatenate([part.restarts for part in parts]),
    )
