"""Where the time of an operation goes."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from mayo import PrivateKey, PublicKey
from mayo.bench.race import INPUTS, MESSAGE_BYTES, checked_seconds, median_microseconds
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.backends.cpu.backend import NumbaBackend

OUTSIDE = "Python and the call"


@dataclass(frozen=True)
class Profile:
    """One operation from compact key bytes, in median microseconds."""

    set: str
    operation: str
    stages: dict[str, float]
    """The stages that the operation has, which are timed inside the kernel that users run."""
    microseconds: float
    """The sum of the stages."""
    aes_floor: float
    """The keystream of P1 and P2 alone, in a loop: no faster product can get below this."""
    instructions: dict[str, int] = field(default_factory=dict)
    """The AES and multiplying instructions that a stage needs, if every register is full."""
    floors: dict[str, float] = field(default_factory=dict)
    """Their time, at the rate measured in a loop of nothing else."""


def profile(params: Params, *, seconds: float = 1.0) -> list[Profile]:
    """Profile "keygen", "sign" and "verify" on the numba back end, for ``seconds`` in all."""
    seconds = checked_seconds(seconds)
    keys = PrivateKey.generate_batch(params, INPUTS, threads=1)

    from mayo.backends.cpu.backend import NumbaBackend
    from mayo.backends.cpu.probes import aes_alone
    from mayo.bench import floors

    backend = NumbaBackend(params)  # not the shared one, so that no other thread runs its clock
    message = os.urandom(MESSAGE_BYTES)
    seeds, signatures = [key.to_bytes() for key in keys], [key.sign(message) for key in keys]
    publics = [key.public_key().to_bytes() for key in keys]

    def secret(i: int) -> PrivateKey:
        return PrivateKey.from_bytes(params, seeds[i], backend=backend)

    def public(i: int) -> PublicKey:
        return PublicKey.from_bytes(params, publics[i], backend=backend)

    def keystreams(times: int, i: int) -> None:
        backend.run(aes_alone, publics[i], times)

    operations: dict[str, Callable[[int], object]] = {
        "keygen": lambda i: secret(i).public_key(),
        "sign": lambda i: secret(i).sign(message),
        "verify": lambda i: public(i).verify(signatures[i], message),
    }
    heat = {times: partial(keystreams, times) for times in (0, 1)}
    medians = median_microseconds([heat], seconds / 8)
    floor = medians[1] - medians[0]  # which leaves out the call
    counts, each = floors.instructions(params), floors.instruction_microseconds(seconds / 8)
    results = []
    for name, operation in operations.items():
        stages = _stages(backend, operation, seconds / 4)
        numbers = {stage: int(sum(count)) for stage, count in counts[name].items()}
        least = {
            stage: count.aes * each.aes + count.multiply * each.multiply
            for stage, count in counts[name].items()
        }
        total = sum(stages.values())
        results.append(Profile(params.name, name, stages, total, floor, numbers, least))
    return results


def _stages(
    backend: "NumbaBackend", operation: Callable[[int], object], seconds: float
) -> dict[str, float]:
    import numpy as np

    from mayo.backends.cpu.stages import NAMES
    from mayo.backends.cpu.workspace import CLOCK_SLOTS

    operation(0)
    (workspace,) = backend.idle
    clock = workspace.view(workspace.fields.clock, 8 * CLOCK_SLOTS, np.int64)
    laps: list[np.ndarray] = []
    starts, ends = [], []
    deadline = time.monotonic() + seconds
    while len(laps) < 4 * INPUTS or time.monotonic() < deadline:
        clock[:] = 0
        clock[0] = 1
        starts.append(time.perf_counter_ns())
        operation(len(laps) % INPUTS)
        ends.append(time.perf_counter_ns())
        laps.append(clock.copy())
    clock[0] = 0
    # The first slot ends each call as the time of its last lap, which gives the ticks' length.
    ticks, half = np.array(laps), len(laps) // 2
    spans = [times[half : 2 * half] - times[:half] for times in (np.array(ends), ticks[:, 0])]
    stages = ticks * np.median(spans[0] / spans[1]) / 1000
    outside = (np.array(ends) - starts) / 1000 - stages[:, 1:].sum(axis=1)
    medians = {name: float(np.median(stages[:, slot])) for slot, name in NAMES.items()}
    present = {name: median for name, median in medians.items() if median}
    return present | {OUTSIDE: float(np.median(outside))}
