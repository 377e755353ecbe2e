"""The fixed-against-random t-test."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mayo._support.tables import Table, Tabular
from mayo._support.welch import FALSE_ALARMS, Moments, threshold, welch
from mayo.physical.experiment import Experiment
from mayo.physical.targets import Target


@dataclass(frozen=True, eq=False)
class Leakage(Tabular):
    """A t-test of simulated traces. ``t`` has a row for each of ``names``: the total, each block.

    ``phases`` names each sample's phase. ``second_order`` tests the same traces' variances.
    """

    label: str
    traces: int
    order: int
    threshold: float
    names: tuple[str, ...] = field(repr=False)
    phases: np.ndarray = field(repr=False)
    t: np.ndarray = field(repr=False)
    second_order: "Leakage | None" = field(default=None, repr=False)

    @property
    def max_t(self) -> float:
        """The largest |t| of any sample, in the total or in any block."""
        return float(np.abs(self.t).max())

    @property
    def leaks(self) -> bool:
        """Whether ``max_t`` passes the threshold."""
        return self.max_t > self.threshold

    def _peaks(self) -> dict[str, dict[str, Any]]:
        sizes = np.abs(self.t)
        return {
            name: {"max_t": float(row[at]), "sample": at, "phase": str(self.phases[at])}
            for name, row, at in zip(self.names, sizes, sizes.argmax(axis=1).tolist(), strict=True)
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict and each block's peak. JSON has no infinity, so that is None."""
        peaks = self._peaks()
        for peak in peaks.values():
            peak["max_t"] = round(peak["max_t"], 2) if np.isfinite(peak["max_t"]) else None
        facts = {"target": self.label, "method": "simulated", "traces": self.traces}
        facts |= {"samples": len(self.phases), "order": self.order, "leaks": self.leaks}
        facts |= {"threshold": round(self.threshold, 2), "peaks": peaks}
        return facts | ({"second_order": self.second_order.to_dict()} if self.second_order else {})

    def tables(self) -> list[Table]:
        caption = (
            f"{self.traces:,} simulated traces of {self.label}, at order {self.order}: "
            f"{'it leaks' if self.leaks else 'no leak found'}. Its largest |t| is {self.max_t:.1f}"
            f", and chance passes {self.threshold:.1f} once in {1 / FALSE_ALARMS:,.0f} tests."
        )
        rows = [
            (name, x["phase"] if x["max_t"] else "", x["sample"], f"{x['max_t']:.1f}")
            for name, x in self._peaks().items()
        ]
        return [Table(caption, ("block", "phase", "sample", "largest |t|"), rows, left=2)]


def leakage(
    target: Target,
    *,
    traces: int = 10_000,
    operation: str = "sign",
    secret_key: bytes | None = None,
    noise: float = 0,
    masks: bool = True,
    control: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
) -> Leakage:
    """Test whether a core's or firmware's traces tell ``secret_key`` from random keys.

    Every run is given the fixed key's public values; docs/physical.md says how. A ``control`` has
    the fixed key in both groups, and must find nothing. The other options are those of ``acquire``.
    """
    options: dict[str, Any] = {"noise": noise, "masks": masks, "seed": seed, "jobs": jobs}
    options |= {"operation": operation, "secret_key": secret_key}
    experiment = Experiment(target, traces, least=8, comparable=True, **options)
    bench, fixed, samples = experiment.bench, experiment.first, len(experiment.phases)
    counts = bench.measure([fixed], samples, fixed).counts[0]
    origin = np.vstack([counts.sum(axis=0), counts]).astype(np.float64)

    def work(size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        groups = rng.permutation(size) % 2
        keys = [rng.bytes(len(fixed.secret_key)) for _ in groups]
        requests = [
            experiment.request(rng, secret_key=key if group and not control else fixed.secret_key)
            for group, key in zip(groups, keys, strict=True)
        ]
        return groups, experiment.rows(bench.measure(requests, samples, fixed).counts, rng)

    moments = a, b = Moments(origin), Moments(origin)
    for groups, rows in experiment.batches(work, progress):
        for group, trace in zip(groups, rows, strict=True):
            moments[group].add(trace)

    remarks = [operation, *["randomness off"] * (not masks), *["fixed against fixed"] * control]
    remarks += [f"noise {experiment.noise:g}"] * bool(noise)
    label, limit = f"{bench.label} ({', '.join(remarks)})", threshold(origin.size, b.count)
    names = ("total", *bench.blocks)
    first = Leakage(label, a.count + b.count, 1, limit, names, experiment.phases, welch(a, b, 1))
    return replace(first, second_order=replace(first, order=2, t=welch(a, b, 2)))
