"""A fixed-against-random timing test, after "Dude, is my code constant time?" (dudect)."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from mayo._support.inputs import whole_number
from mayo.bench.race import MESSAGE_BYTES
from mayo.errors import InvalidValue
from mayo.params.params import Params, require_params

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

THRESHOLD = 4.5
"""The |t| above which the times of the two kinds of input count as different."""
_KEPT_FRACTIONS = (0.5, 0.75, 0.9, 0.99)  # interruptions make a long tail that would hide a leak
_BLOCK = 500  # samples that are timed together
_MAX_SAMPLES = 100_000_000  # all are held, at about 30 bytes each

Times: TypeAlias = "NDArray[np.float64]"
Flags: TypeAlias = "NDArray[np.bool_]"
Trial: TypeAlias = Callable[[bytes], bool]
"""Runs on one secret input, and returns False after a restart, whose time is no secret."""


@dataclass(frozen=True)
class Leakage:
    """Welch's t between the times for one fixed secret and for random ones."""

    set: str
    target: str
    control: bool
    """True for the deliberately leaky elimination, which shows that the test can see a leak."""
    samples: int
    t: float
    """The largest in magnitude, over several cuts of the slowest samples."""
    leaks: bool
    """Whether |t| is above 4.5."""

    @property
    def passed(self) -> bool:
        """Whether the test found a leak in the control, or none in our code."""
        return self.leaks == self.control


def leakage(params: Params, *, samples: int = 50_000) -> list[Leakage]:
    """Test key generation, signing, our elimination and a leaky one, on the numba back end."""
    samples = whole_number(samples, "samples", least=100, most=_MAX_SAMPLES)
    require_params(params)
    results = []
    for target, (trial, length) in _targets(params).items():
        times, fixed = _measure(trial, length, samples)
        t = largest_t(times, fixed)
        control = target == "leaky elimination"
        results.append(Leakage(params.name, target, control, len(times), t, abs(t) > THRESHOLD))
    return results


def _targets(p: Params) -> dict[str, tuple[Trial, int]]:
    """Return each target's trial, with the length of its secret input."""
    from mayo.backends.cpu import entries, probes
    from mayo.backends.cpu.backend import NumbaBackend

    backend = NumbaBackend(p)
    pairs = backend.layout.sizes["unknown_pairs"]
    public_key, signature = bytearray(p.public_key_bytes), bytearray(p.signature_bytes)
    job, message = entries.pack_job(entries.COMPACT, MESSAGE_BYTES), bytes(MESSAGE_BYTES)
    randomizer = bytes(p.salt_bytes)

    def keygen(seed: bytes) -> bool:
        backend.run(entries.generate_keys, seed, public_key)
        return True

    def sign(seed: bytes) -> bool:
        restarts = backend.run(entries.sign, job, seed, message, randomizer, signature)
        return restarts == 0

    def solver(leaky: int) -> tuple[Trial, int]:
        def solve(system: bytes) -> bool:
            return bool(backend.run(probes.solve_alone, system, bytearray(pairs), leaky))

        return solve, (pairs + 1) * p.m

    return {
        "key generation": (keygen, p.secret_key_bytes),
        "signing": (sign, p.secret_key_bytes),
        "elimination": solver(leaky=0),
        "leaky elimination": solver(leaky=1),
    }


def _measure(trial: Trial, length: int, samples: int) -> tuple[Times, Flags]:
    """Return the times of the trials that did not restart, and which had the fixed input."""
    import numpy as np

    rng, clock = np.random.default_rng(), time.perf_counter_ns
    fixed_input = rng.bytes(length)
    while not trial(fixed_input):  # it must be one that needs no restart
        fixed_input = rng.bytes(length)
    all_times, all_fixed = [], []
    for start in range(0, samples, _BLOCK):
        # Both kinds of input are made beforehand and alike, so that only their values differ.
        fixed = rng.integers(0, 2, min(_BLOCK, samples - start), dtype=np.bool_)
        inputs = rng.integers(0, 256, (len(fixed), length), dtype=np.uint8)
        inputs[fixed] = np.frombuffer(fixed_input, np.uint8)
        times, kept = [], []
        for secret in [row.tobytes() for row in inputs]:
            before = clock()
            no_restart = trial(secret)
            times.append(clock() - before)
            kept.append(no_restart)
        # A block's median goes, since the machine's speed drifts by more than a leak would show.
        all_times.append(np.array(times)[kept] - np.median(times))
        all_fixed.append(fixed[kept])
    return np.concatenate(all_times), np.concatenate(all_fixed)


def largest_t(times: Times, fixed: Flags) -> float:
    """Return the t of the largest magnitude, over several cuts of the slowest samples."""
    import numpy as np

    from mayo._support.welch import welch_t

    cuts = [times <= np.quantile(times, fraction) for fraction in _KEPT_FRACTIONS]
    values = [welch_t(times[cut & fixed], times[cut & ~fixed]) for cut in cuts]
    # A cut that leaves almost none of one kind has no t. A wider one shows the difference.
    defined = [t for t in values if not math.isnan(t)]
    if not defined:
        raise InvalidValue("too few samples of one kind are left for a t-test: take more samples")
    return max(defined, key=abs)
