"""Simulated traces, t-tests and faults."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from mayo import physical
from mayo.analysis.plots.style import COLOURS, Figure, figure, grouped_bars, legend_below, stacked
from mayo.physical.verdicts import OUTCOMES

__all__ = ["outcomes", "signal_to_noise", "t_tests", "trace"]

_LETTER = 0.006  # of a trace's length: a phase is named only where its name has room


def _mark_phases(ax: Any, phases: np.ndarray) -> None:
    start = 0
    for number, (name, samples) in enumerate(groupby(phases.tolist())):
        stop = start + len(list(samples))
        ax.axvspan(start, stop, color="#f0f0f0" if number % 2 else "none", linewidth=0, zorder=0)
        if stop - start > _LETTER * len(name) * len(phases):
            above = ax.get_xaxis_transform()
            ax.text((start + stop) / 2, 0.98, name, transform=above, size=7, ha="center", va="top")
        start = stop
    ax.set_xlim(0, len(phases))
    ax.margins(y=0.15)
    ax.grid(visible=False)


def trace(traces: physical.Traces, blocks: Sequence[str] = ()) -> Figure:
    """The first trace, in total and for some blocks."""
    canvas, (ax,) = figure(title=f"A simulated trace of {traces.label}", height=3.4)
    ax.plot(traces.total[0], linewidth=0.8, color="black", label="total")
    for name in blocks:
        ax.plot(traces.blocks[name][0], linewidth=0.8, label=name)
    ax.set(xlabel=traces.unit, ylabel="bits that change")
    _mark_phases(ax, traces.phases)
    return legend_below(canvas, 5)


def t_tests(results: Sequence[physical.Leakage]) -> Figure:
    """Each sample's largest |t|, among the total and the blocks. An infinite one is cut off."""
    canvas, axes = stacked(len(results), height=0.5 + 1.75 * len(results))
    for ax, x in zip(axes, results, strict=True):
        sizes = np.abs(x.t).max(axis=0)
        top = 1.3 * max(x.threshold, sizes[np.isfinite(sizes)].max())
        ax.plot(np.minimum(sizes, top), linewidth=0.7, label="largest |t|, simulated")
        ax.axhline(x.threshold, color=COLOURS[5], linestyle="--", linewidth=1, label="threshold")
        _mark_phases(ax, x.phases)
        ax.set(ylabel="|t|", ylim=(0, top))
        ax.set_title(f"Order {x.order}, {x.traces:,} traces of {x.label}", size=9)
    axes[-1].set_xlabel("sample")
    return legend_below(canvas)


def signal_to_noise(
    results: Mapping[str, Mapping[str, Any]],
    phases: Sequence[str] = ("P1", "emulsify y"),
    *,
    title: str = "",
) -> Figure:
    """The peak in each of some phases, given each design's ``SignalToNoise.to_dict()`` by name."""
    canvas, axes = figure(len(phases), title=title, sharey=True, height=1.3 + 0.33 * len(results))
    for ax, phase in zip(axes, phases, strict=True):
        peaks = [x["peaks"][phase] for x in results.values()]
        ratios = {"": [x["signal"] / x["noise"] if x["noise"] else np.nan for x in peaks]}
        unit = f"signal over noise in {phase}, simulated"
        grouped_bars(ax, list(results), ratios, unit=unit, number=".2f")
    return canvas


def outcomes(campaigns: Sequence[physical.Campaign]) -> Figure:
    """The share of each outcome."""
    canvas, (ax,) = figure(height=2.2 + 0.7 * len(campaigns))
    series = {
        f"{len(x.injections):,} faults in {x.label}": [
            100 * number / len(x.injections) for number in x.counts.values()
        ]
        for x in campaigns
    }
    grouped_bars(ax, OUTCOMES, series, unit="per cent of the faults, simulated", number=".1f")
    return legend_below(canvas, 2)
