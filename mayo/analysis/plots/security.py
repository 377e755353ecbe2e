"""Sizes, attack costs and the Pareto front."""

from collections.abc import Sequence
from itertools import cycle
from math import inf, nan
from typing import Any

from mayo.analysis.plots.style import (
    COLOURS,
    MARKERS,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    thousands,
)
from mayo.analysis.security.attacks import DEFAULT_MODEL, GATES, LEVEL_BITS
from mayo.analysis.security.estimates import estimate
from mayo.analysis.security.search_result import SearchResult
from mayo.params import Params

__all__ = ["attack_costs", "by_year", "pareto_front", "sizes"]

_FAR_ABOVE = 70  # bits


def sizes(sets: Sequence[Params]) -> Figure:
    """The bytes of each set's public key and signature."""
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
    """Each set's attacks against its level. Those far above it are left out."""
    estimates = [estimate(p, model=model, gates=gates) for p in sets]
    attacks = list(dict.fromkeys(name for x in estimates for name in x.bits))
    canvas, (ax,) = figure(height=1.8 + 0.34 * len(sets))
    for attack, marker, colour in zip(attacks, "os^DvPX*<>h", cycle(COLOURS), strict=False):
        margins = [x.bits.get(attack, inf) - x.required_bits for x in estimates]
        points = [(margin, i) for i, margin in enumerate(margins) if margin < _FAR_ABOVE]
        name = "claw (a lower bound, not a break)" if attack == "claw" else attack.replace("_", "-")
        if points:
            look = {"marker": marker, "color": colour, "edgecolor": "white", "linewidth": 0.4}
            ax.scatter(*zip(*points, strict=True), s=48, label=name, zorder=3, **look)
    ax.axvline(0, color="black", label="the NIST level")
    remarks = {"meets": "", "below": ", below", "unsettled": ", unsettled"}
    labels = [f"{x.params.name} ({x.margin:+.1f}{remarks[x.standing]})" for x in estimates]
    ax.set_yticks(range(len(sets)), labels)
    ax.set(xlabel=f"bits above the set's level, modelled at {gates:g} gates", ylabel="set (margin)")
    ax.set_ylim(len(sets) - 0.5, -0.5)
    return legend_below(canvas)


def by_year(sets: Sequence[Params], *, since: int = 2021) -> Figure:
    """The cheapest attack on each set, among those whose source had appeared by each year."""
    levels, last = sorted({p.level for p in sets}), int(DEFAULT_MODEL)
    canvas, axes = figure(len(levels), height=4.2)
    for ax, level in zip(axes, levels, strict=True):
        years = range(since, last + 1)
        for p, marker in zip((p for p in sets if p.level == level), cycle(MARKERS), strict=False):
            costs = estimate(p).by_year
            bits = [min((x for y, x in costs.items() if y <= year), default=nan) for year in years]
            ax.plot(years, bits, marker=marker, markersize=4, label=p.name)
        ax.axhline(LEVEL_BITS[level], color="black", linewidth=1, linestyle="--")
        ax.set(title=f"level {level} (dashed: {LEVEL_BITS[level]} bits)", xticks=years)
        ax.legend(
            fontsize=8, frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.08)
        )
    axes[0].set_ylabel("log2 of gates, modelled")
    return canvas


def pareto_front(result: SearchResult) -> Figure:
    """Two views of the three costs, with the named sets of the level. The front is numbered."""
    title = f"Sets of level {result.settings['level']}, {result.settings['revision']}"
    canvas, axes = figure(2, title=title + ": none was found" * (not result.front), height=4.8)
    cycles = f"cycles to {result.settings['operation']}, modelled"
    passing = [x.candidate for x in result.named if not x.fails]
    failing = [x.candidate for x in result.named if x.fails]
    further = [x.candidate for x in result.further]
    groups: list[tuple[str, Sequence[Any], dict[str, Any]]] = [
        ("meets the constraints", result.feasible, {"color": "#cccccc", "s": 6}),
        ("on the front", result.front, {"color": COLOURS[0], "s": 34}),
        ("round 3's Table 2.2", further, {"edgecolors": COLOURS[2], "facecolors": "none", "s": 70}),
        ("named set", passing, {"color": COLOURS[1], "marker": "s"}),
        ("named set that fails a constraint", failing, {"color": COLOURS[5], "marker": "x"}),
    ]
    named = [*passing, *failing]
    front = sorted(result.front, key=lambda x: x.costs)
    shown = [*front, *named]
    for ax, (key, label) in zip(
        axes, [("signature_bytes", "signature, bytes"), ("cycles", cycles)], strict=True
    ):
        for name, points, look in groups:
            xs, ys = [x.public_key_bytes for x in points], [getattr(x, key) for x in points]
            ax.scatter(xs, ys, label=name if points else None, **look)
        ax.set(xlabel="public key, bytes", ylabel=label)
        ax.set_xlim(0, 1.2 * max(x.public_key_bytes for x in shown))
        ax.set_ylim(
            0.8 * min(getattr(x, key) for x in shown), 1.15 * max(getattr(x, key) for x in shown)
        )
        texts: dict[tuple[int, int], list[str]] = {}
        for text, x in [*enumerate(front, 1), *((x.name, x) for x in named)]:
            texts.setdefault((x.public_key_bytes, getattr(x, key)), []).append(str(text))
        others = [(x.public_key_bytes, getattr(x, key)) for x in further]
        canvas.label(ax, [(place, ", ".join(x)) for place, x in texts.items()], others)
        thousands(ax.xaxis)
        thousands(ax.yaxis)
    lines = [f"{number}  (n, m, o, k) = {x.n, x.m, x.o, x.k}" for number, x in enumerate(front, 1)]
    return legend_below(canvas, key=lines)
