"""How much of a trace's variance one element of the vinegar explains."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import NamedTuple, Unpack

import numpy as np

from mayo._support.formats import Document
from mayo._support.inputs import whole_number
from mayo._support.tables import Table, Tabular
from mayo._support.welch import FALSE_ALARMS
from mayo.physical.experiment import Experiment, Options
from mayo.physical.targets import Target, instrument
from mayo.physical.tracing import batches
from mayo.reference.signing import derive_salt, derive_vinegar, message_digest

_ELEMENTS = 16  # of the field
_DIGITS = 6  # after the point; what is left of a signal beyond them is the sums' rounding


class _Peak(NamedTuple):
    """The sample of a phase that has the largest ratio, and its two variances."""

    sample: int
    signal: float
    noise: float


@dataclass(frozen=True, eq=False)
class SignalToNoise(Tabular):
    """For each sample of the total, how much of its variance one element explains.

    Attributes:
        label: The target and the element.
        traces: Their number.
        chance_ratio: The ratio that chance passes, at any sample, about once in 100,000 estimates.
            A smaller ratio shows neither that there is a signal nor that there is none.
        phases: The phase of each sample.
        signal: The variance between the means for the element's values, in bits squared.
        noise: The variance among the traces that have the same value.
    """

    label: str
    traces: int
    chance_ratio: float
    phases: np.ndarray = field(repr=False)
    signal: np.ndarray = field(repr=False)
    noise: np.ndarray = field(repr=False)

    @property
    def ratio(self) -> np.ndarray:
        """Each sample's signal over its noise."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.signal > 0, self.signal / self.noise, 0)

    @property
    def peak(self) -> float:
        """The largest ratio."""
        return float(self.ratio.max())

    def _peaks(self) -> dict[str, _Peak]:
        ratio, peaks = self.ratio, {}
        for phase in dict.fromkeys(self.phases.tolist()):
            sample = int(np.where(self.phases == phase, ratio, -1).argmax())
            signal, noise = float(self.signal[sample]), float(self.noise[sample])
            peaks[phase] = _Peak(sample, round(signal, 2), round(noise, 2))
        return peaks

    def to_dict(self) -> Document:
        """Return the signal and the noise at each phase's peak."""
        return {
            "target": self.label,
            "method": "simulated",
            "traces": self.traces,
            "chance_ratio": float(f"{self.chance_ratio:.3g}"),
            "peaks": {phase: peak._asdict() for phase, peak in self._peaks().items()},
        }

    def tables(self) -> list[Table]:
        caption = (
            f"Peaks in {self.traces:,} simulated traces of {self.label}. Chance alone can give a "
            f"ratio of up to {self.chance_ratio:.3g}, so a smaller one is inconclusive."
        )
        ratio = self.ratio
        rows = [
            (phase, *peak, f"{ratio[peak.sample]:.2f}") for phase, peak in self._peaks().items()
        ]
        columns = "phase", "sample", "signal, bits squared", "noise, bits squared", "ratio"
        return [Table(caption, columns, rows)]


def chance_ratio(traces: int, classes: int, samples: int) -> float:
    """Return the ratio that none of so many samples passes by chance, by Bonferroni's bound.

    The ratio is (classes - 1)(F - 1) / traces, for the F of an analysis of variance. Its quantile
    comes from the normal one by Paulson's formula, which errs upwards with few traces.
    """
    z = -NormalDist().inv_cdf(FALSE_ALARMS / samples)
    a, b = 2 / (9 * (classes - 1)), 2 / (9 * (traces - classes))
    # The cube root u of F solves ((1 - b) u - (1 - a))^2 = z^2 (b u^2 + a).
    square, cross, constant = (1 - b) ** 2 - z**2 * b, (1 - a) * (1 - b), (1 - a) ** 2 - z**2 * a
    u = (cross + math.sqrt(cross**2 - square * constant)) / square
    return (classes - 1) * (u**3 - 1) / traces


def snr(
    target: Target,
    *,
    traces: int = 2_000,
    vector: int = 0,
    element: int = 0,
    progress: bool = False,
    **options: Unpack[Options],
) -> SignalToNoise:
    """Estimate the signal-to-noise ratio of one element of one vinegar vector, under one key.

    The estimate is free of the bias that a finite number of traces gives, and so may be below zero.
    The ``options`` are those of ``acquire``.
    """
    p = instrument(target).params
    vector = whole_number(vector, "the vector", least=0, most=p.k - 1)
    element = whole_number(element, "the element", least=0, most=p.v - 1)
    experiment = Experiment(target, traces, least=2 * _ELEMENTS, operation="sign", **options)
    key, randomizer = experiment.first.secret_key, experiment.first.randomizer

    def element_for(message: np.ndarray) -> int:
        digest = message_digest(p, message.tobytes())
        salt = derive_salt(p, key, digest, randomizer)
        V, _ = derive_vinegar(p, key, digest, salt, 0)
        return int(V[vector, element])

    # A class is the traces in which the element has one value.
    n, samples = experiment.number, len(experiment.phases)
    counts, sums, squares = np.zeros(_ELEMENTS), np.zeros((_ELEMENTS, samples)), np.zeros(samples)
    for batch in batches(experiment, progress):
        membership = np.eye(_ELEMENTS)[[element_for(message) for message in batch.messages]]
        total = batch.total.astype(np.float64)
        counts += membership.sum(axis=0)
        sums += membership.T @ total
        squares += (total**2).sum(axis=0)

    # One-way analysis of variance.
    seen = counts > 0
    classes = int(seen.sum())
    explained = (sums[seen] ** 2 / counts[seen, None]).sum(axis=0)
    noise = np.maximum(squares - explained, 0) / (n - classes)
    signal = (explained - sums.sum(axis=0) ** 2 / n - (classes - 1) * noise) / n
    return SignalToNoise(
        label=f"{experiment.target.label}, for element {element} of vinegar vector {vector}",
        traces=n,
        chance_ratio=chance_ratio(n, classes, samples),
        phases=experiment.phases,
        signal=signal.round(_DIGITS),
        noise=noise,
    )
