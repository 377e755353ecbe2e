"""Sizes, attack costs and the Pareto front."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import inf, nan

from mayo.analysis.plots.style import (
    COLOURS,
    HIGHLIGHT,
    MARKERS,
    Axes,
    Figure,
    Look,
    figure,
    grouped_bars,
    legend_below,
    logarithmic,
    thousands,
)
from mayo.analysis.security.attacks import DEFAULT_MODEL, GATES, LEVEL_BITS
from mayo.analysis.security.candidates import Candidate
from mayo.analysis.security.estimates import estimate
from mayo.analysis.security.search_result import SearchResult
from mayo.params import Params

__all__ = ["attack_costs", "by_year", "pareto_front", "sizes"]

_FAR_ABOVE = 70  # bits above the level, from which an attack is left out
_ATTACK_MARKERS = "os^DvPX*<>h"
_REMARKS = {"meets": "", "below": ", below", "unsettled": ", unsettled"}


def sizes(sets: Sequence[Params]) -> Figure:
    """Draw the bytes of each set's public key and signature."""
    canvas, (keys, signatures) = figure(2, sharey=True, height=1.2 + 0.26 * len(sets))
    names = [p.name for p in sets]
    grouped_bars(keys, names, {"": [p.public_key_bytes for p in sets]}, unit="public key, bytes")
    grouped_bars(
        signatures, names, {"": [p.signature_bytes for p in sets]}, unit="signature, bytes"
    )
    return canvas


def attack_costs(
    sets: Sequence[Params], *, model: str = DEFAULT_MODEL, gates: float = GATES
) -> Figure:
    """Draw each set's attacks against its level. Those far above it are left out."""
    estimates = [estimate(p, model=model, gates=gates) for p in sets]
    attacks = list(dict.fromkeys(name for found in estimates for name in found.bits))
    canvas, (ax,) = figure(height=1.8 + 0.34 * len(sets))
    for attack, marker, colour in zip(attacks, _ATTACK_MARKERS, cycle(COLOURS), strict=False):
        margins = [found.bits.get(attack, inf) - found.required_bits for found in estimates]
        points = [(margin, row) for row, margin in enumerate(margins) if margin < _FAR_ABOVE]
        name = "claw (a lower bound, not a break)" if attack == "claw" else attack.replace("_", "-")
        if points:
            look: Look = {"marker": marker, "color": colour, "edgecolor": "white", "linewidth": 0.4}
            margins_shown, rows = zip(*points, strict=True)
            ax.scatter(margins_shown, rows, s=48, label=name, zorder=3, **look)
    ax.axvline(0, color="black", label="the NIST level")
    labels = [
        f"{found.params.name} ({found.margin:+.1f}{_REMARKS[found.standing]})"
        for found in estimates
    ]
    ax.set_yticks(range(len(sets)), labels)
    ax.set(xlabel=f"bits above the set's level, modelled at {gates:g} gates", ylabel="set (margin)")
    ax.set_ylim(len(sets) - 0.5, -0.5)
    return legend_below(canvas)


def _cheapest_by(year: int, costs: Mapping[int, float]) -> float:
    return min((bits for published, bits in costs.items() if published <= year), default=nan)


def by_year(sets: Sequence[Params], *, since: int = 2021) -> Figure:
    """Draw the cheapest attack on each set among those that were published by each year."""
    levels, last = sorted({p.level for p in sets}), int(DEFAULT_MODEL)
    canvas, axes = figure(len(levels), height=4.2)
    for ax, level in zip(axes, levels, strict=True):
        years = range(since, last + 1)
        for p, marker in zip((p for p in sets if p.level == level), cycle(MARKERS), strict=False):
            costs = estimate(p).by_year
            bits = [_cheapest_by(year, costs) for year in years]
            ax.plot(years, bits, marker=marker, markersize=4, label=p.name)
        ax.axhline(LEVEL_BITS[level], color="black", linewidth=1, linestyle="--")
        ax.set(title=f"level {level} (dashed: {LEVEL_BITS[level]} bits)", xticks=years)
        ax.legend(
            fontsize=8, frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.08)
        )
    axes[0].set_ylabel("log2 of gates, modelled")
    return canvas


def _draw_candidates(
    canvas: Figure, ax: Axes, result: SearchResult, front: Sequence[Candidate], cost: str
) -> None:
    """Draw a search's sets, with the public key against ``cost``, and label the notable ones."""

    def place(candidate: Candidate) -> tuple[int, int]:
        return candidate.public_key_bytes, getattr(candidate, cost)

    passing = [named.candidate for named in result.named if not named.fails]
    failing = [named.candidate for named in result.named if named.fails]
    further = [named.candidate for named in result.further]
    groups: list[tuple[str, Sequence[Candidate], Look]] = [
        ("meets the constraints", result.feasible, {"color": "#cccccc", "s": 6}),
        ("on the front", result.front, {"color": COLOURS[0], "s": 34}),
        ("round 3's Table 2.2", further, {"edgecolors": COLOURS[2], "facecolors": "none", "s": 70}),
        ("named set", passing, {"color": COLOURS[1], "marker": "s"}),
        ("named set that fails a constraint", failing, {"color": HIGHLIGHT, "marker": "x"}),
    ]
    for name, candidates, look in groups:
        if candidates:
            ax.scatter(*zip(*map(place, candidates), strict=True), label=name, **look)

    texts: dict[tuple[int, int], list[str]] = {}
    for number, candidate in enumerate(front, 1):
        texts.setdefault(place(candidate), []).append(str(number))
    for candidate in (*passing, *failing):
        texts.setdefault(place(candidate), []).append(candidate.name)
    labels = [(where, ", ".join(names)) for where, names in texts.items()]
    canvas.label(ax, labels, [place(candidate) for candidate in further])
    key_sizes, costs = zip(*texts, strict=True)
    ax.set_xscale("log")  # most sets have small keys, and would crowd a linear axis
    ax.set_xlim(0.6 * min(key_sizes), 1.5 * max(key_sizes))
    logarithmic(ax.xaxis)
    ax.set_ylim(0.8 * min(costs), 1.15 * max(costs))


def pareto_front(result: SearchResult) -> Figure:
    """Draw two views of a search's three costs, with the level's named sets and numbered front."""
    title = f"Sets of level {result.settings['level']}, {result.settings['revision']}"
    if not result.front:
        title += ": none was found"
    canvas, axes = figure(2, title=title, height=5.6)
    front = sorted(result.front, key=lambda candidate: candidate.costs)
    units = {
        "signature_bytes": "signature, bytes",
        "cycles": f"cycles to {result.settings['operation']}, modelled",
    }
    for ax, (cost, unit) in zip(axes, units.items(), strict=True):
        _draw_candidates(canvas, ax, result, front, cost)
        ax.set(xlabel="public key, bytes", ylabel=unit)
        thousands(ax.xaxis)
        thousands(ax.yaxis)
    key = [
        f"{number}  (n, m, o, k) = {candidate.n, candidate.m, candidate.o, candidate.k}"
        for number, candidate in enumerate(front, 1)
    ]
    return legend_below(canvas, key=key)
