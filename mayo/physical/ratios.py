"""How much of a trace's variance one element of the vinegar explains."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mayo._support.inputs import whole_number
from mayo._support.tables import Table, Tabular
from mayo.physical.experiment import Experiment
from mayo.physical.targets import Target, bench_for
from mayo.physical.tracing import Traces, batches
from mayo.reference.signing import derive_salt, derive_vinegar, message_digest

_ELEMENTS = 16


@dataclass(frozen=True, eq=False)
class SignalToNoise(Tabular):
    """The variance between an element's values and that within them, for each sample's total."""

    label: str
    traces: int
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

    def _peaks(self) -> dict[str, dict[str, Any]]:
        ratio, peaks = self.ratio, {}
        for phase in dict.fromkeys(self.phases.tolist()):
            at = int(np.where(self.phases == phase, ratio, -1).argmax())
            variances = {x: round(float(getattr(self, x)[at]), 2) for x in ("signal", "noise")}
            peaks[phase] = {"sample": at} | variances
        return peaks

    def to_dict(self) -> dict[str, Any]:
        """Return the signal and the noise at each phase's peak."""
        facts = {"target": self.label, "method": "simulated", "traces": self.traces}
        return facts | {"peaks": self._peaks()}

    def tables(self) -> list[Table]:
        rows = [
            (name, x["sample"], x["signal"], x["noise"], f"{self.ratio[x['sample']]:.2f}")
            for name, x in self._peaks().items()
        ]
        columns = "phase", "sample", "signal, bits squared", "noise, bits squared", "ratio"
        return [Table(f"Peaks in {self.traces:,} simulated traces of {self.label}", columns, rows)]


def snr(
    target: Target,
    *,
    traces: int = 2_000,
    vector: int = 0,
    element: int = 0,
    progress: bool = False,
    **options: Any,
) -> SignalToNoise:
    """Estimate the signal-to-noise ratio of one element of one vinegar vector, under one key.

    The estimate is free of the bias that a finite number of traces gives, and so may be below zero.
    The ``options`` are those of ``acquire``.
    """
    p = bench_for(target).params
    vector = whole_number(vector, "the vector", least=0, most=p.k - 1)
    element = whole_number(element, "the element", least=0, most=p.v - 1)
    experiment = Experiment(target, traces, least=2 * _ELEMENTS, operation="sign", **options)
    _, key, _, randomizer, _ = experiment.first

    def values(batch: Traces) -> list[int]:
        digests = [message_digest(p, x.tobytes()) for x in batch.messages]
        salted = [(x, derive_salt(p, key, x, randomizer)) for x in digests]
        return [int(derive_vinegar(p, key, *x, 0)[0][vector, element]) for x in salted]

    counts, sums = np.zeros(_ELEMENTS), np.zeros((_ELEMENTS, len(experiment.phases)))
    squares = np.zeros(len(experiment.phases))
    for batch in batches(experiment, progress):
        members, total = np.eye(_ELEMENTS)[values(batch)], batch.total.astype(np.float64)
        counts += members.sum(axis=0)
        sums += members.T @ total
        squares += (total**2).sum(axis=0)

    # One-way analysis of variance.
    n, seen = experiment.number, counts > 0
    explained, classes = (sums[seen] ** 2 / counts[seen, None]).sum(axis=0), seen.sum()
    noise = np.maximum(squares - explained, 0) / (n - classes)
    signal = (explained - sums.sum(axis=0) ** 2 / n - (classes - 1) * noise) / n
    label = f"{experiment.bench.label}, for element {element} of vinegar vector {vector}"
    return SignalToNoise(label, n, experiment.phases, signal.round(6), noise)
