"""Simulated traces, t-tests and faults."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from mayo import physical
from mayo._support.formats import Document
from mayo.analysis.plots.style import (
    HIGHLIGHT,
    Axes,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    stacked,
)
from mayo.physical.verdicts import OUTCOMES

__all__ = ["outcomes", "signal_to_noise", "t_tests", "trace"]

_LETTER_WIDTH = 0.006  # as a share of the trace


def _mark_phases(ax: Axes, phases: np.ndarray) -> None:
    """Shade every other phase, and name those that have room, given each sample's phase."""
    start = 0
    for number, (name, samples) in enumerate(groupby(phases.tolist())):
        stop = start + len(list(samples))
        ax.axvspan(start, stop, color="#f0f0f0" if number % 2 else "none", linewidth=0, zorder=0)
        if stop - start > _LETTER_WIDTH * len(name) * len(phases):
            above = ax.get_xaxis_transform()
            ax.text((start + stop) / 2, 0.98, name, transform=above, size=7, ha="center", va="top")
        start = stop
    ax.set_xlim(0, len(phases))
    ax.margins(y=0.15)
    ax.grid(visible=False)


def trace(traces: physical.Traces, blocks: Sequence[str] = ()) -> Figure:
    """Draw the first trace, in total and for some blocks."""
    canvas, (ax,) = figure(title=f"A simulated trace of {traces.label}", height=3.4)
    ax.plot(traces.total[0], linewidth=0.8, color="black", label="total")
    for name in blocks:
        ax.plot(traces.blocks[name][0], linewidth=0.8, label=name)
    ax.set(xlabel=traces.unit, ylabel="bits that change")
    _mark_phases(ax, traces.phases)
    return legend_below(canvas, 5)


def t_tests(results: Sequence[physical.Leakage]) -> Figure:
    """Draw each sample's largest |t| in the total or in a block. An infinite one is cut off."""
    canvas, axes = stacked(len(results), height=0.5 + 1.75 * len(results))
    for ax, test in zip(axes, results, strict=True):
        sizes = np.abs(test.t).max(axis=0)
        top = 1.3 * sizes[np.isfinite(sizes)].max(initial=test.threshold)
        ax.plot(np.minimum(sizes, top), linewidth=0.7, label="largest |t|, simulated")
        ax.axhline(test.threshold, color=HIGHLIGHT, linestyle="--", linewidth=1, label="threshold")
        _mark_phases(ax, test.phases)
        ax.set(ylabel="|t|", ylim=(0, top))
        title = f"Order {test.order}, {test.traces:,} traces of {test.label}: {test.verdict}"
        ax.set_title(title, size=9)
    axes[-1].set_xlabel("sample")
    return legend_below(canvas)


def signal_to_noise(
    results: Mapping[str, Document],
    phases: Sequence[str] = ("P1", "emulsify y"),
    *,
    title: str = "",
) -> Figure:
    """Draw the peak in each of some phases, given ``SignalToNoise.to_dict()`` by design."""
    canvas, axes = figure(len(phases), title=title, sharey=True, height=1.3 + 0.33 * len(results))
    for ax, phase in zip(axes, phases, strict=True):
        peaks = [result["peaks"][phase] for result in results.values()]
        ratios = [peak["signal"] / peak["noise"] if peak["noise"] else np.nan for peak in peaks]
        unit = f"signal over noise in {phase}, simulated"
        grouped_bars(ax, list(results), {"": ratios}, unit=unit, number=".2f")
    return canvas


def outcomes(campaigns: Sequence[physical.Campaign]) -> Figure:
    """Draw the share of each outcome in each campaign."""
    canvas, (ax,) = figure(height=2.2 + 0.7 * len(campaigns))
    series = {}
    for campaign in campaigns:
        faults = len(campaign.injections)
        shares = [100 * count / faults for count in campaign.counts.values()]
        series[f"{faults:,} faults in {campaign.label}"] = shares
    grouped_bars(ax, OUTCOMES, series, unit="per cent of the faults, simulated", number=".1f")
    return legend_below(canvas, 2)
