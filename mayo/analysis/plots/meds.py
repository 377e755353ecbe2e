"""MEDS: its codes, its accelerator's pipeline, and MAYO beside it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mayo import bench, meds
from mayo.analysis.papers.meds_paper import Study
from mayo.analysis.plots.style import (
    COLOURS,
    MARKERS,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    stacked,
)
from mayo.hw.host import bind
from mayo.params import Params

__all__ = ["beside_mayo", "codes", "joint_blocks", "speed", "stages"]


def codes(p: meds.Params, matrices: Mapping[str, Any]) -> Figure:
    """Generator matrices, one above the other."""
    canvas, axes = stacked(
        len(matrices), title=p.name, height=0.9 + 1.25 * len(matrices), sharex=True
    )
    for ax, (title, G) in zip(axes, matrices.items(), strict=True):
        values = np.ma.masked_equal(np.array(G, dtype=int), 0)
        image = ax.imshow(values, cmap="viridis", vmin=1, vmax=p.q - 1)
        ax.set_title(title, size=10)
        ax.set_ylabel("row")
        ax.grid(visible=False)
    axes[-1].set_xlabel("column")
    canvas.colorbar(image, ax=axes, label=f"element of GF({p.q}); white is 0")
    return canvas


def stages(study: Study) -> Figure:
    """``meds_paper.stages``: the paper's Table 7."""
    canvas, (ax,) = figure(title=study.caption, width=8, height=4.6)
    widths = [row["width"] for row in study.rows]
    names = [x for x in study.columns[1:] if not x.startswith("paper")]
    for name, colour, marker in zip(names, COLOURS, MARKERS, strict=False):
        look = {"color": colour, "marker": marker}
        ax.plot(widths, [x[name] for x in study.rows], label=f"{name}, modelled", **look)
        if all(quoted := [x[f"paper {name}"] for x in study.rows]):
            ax.plot(widths, quoted, ":", markerfacecolor="none", label=f"{name}, quoted", **look)
    ax.set(xlabel="the stage's width", ylabel="cycles for a round", yscale="log")
    return legend_below(canvas)


def speed(study: Study, quoted: Sequence[Mapping[str, Any]]) -> Figure:
    """``meds_paper.speed_against_resources``, and rows of Table 9 for the same set."""
    canvas, (ax,) = figure(title=study.caption, width=7, height=4.2)
    dsps, cycles = [x["DSP"] for x in study.rows], [x["sign"] for x in study.rows]
    ax.plot(dsps, cycles, "o-", label="ours, balanced by formula, modelled")
    for x in quoted:
        label = f"the MEDS paper, {x.get('set', 'its set')}, quoted"
        ax.plot(x["DSP"], 1000 * x["sign"], "ks", markerfacecolor="none", label=label)
    ax.set(xlabel="DSPs", ylabel="cycles to sign", xscale="log", yscale="log")
    return legend_below(canvas)


def joint_blocks(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """``meds_paper.joint_blocks``: each block's joint build over its largest specific one."""
    specific_rows = [x for x in rows if x["build"] != "joint"]
    blocks = list(dict.fromkeys(x["block"] for x in specific_rows if x["LUT"]))  # not pure tables
    series: dict[str, list[float]] = {}
    for name, column in {
        "ours, by Yosys, synthesised": "LUT",
        "by Vivado, quoted": "paper LUT",
    }.items():
        for block in blocks:
            *specific, joint = (x[column] or 0 for x in rows if x["block"] == block)
            series.setdefault(name, []).append(joint / max(specific) if max(specific) else 0)
    canvas, (ax,) = figure(
        title="All six official MEDS sets", width=7.5, height=1.5 + 0.45 * len(blocks)
    )
    unit = "LUTs for both primes and all sizes, over those of the largest specific build"
    grouped_bars(ax, blocks, series, unit=unit, number=".2f")
    ax.axvline(1, color="black", linewidth=0.8)
    return legend_below(canvas)


def beside_mayo(sets: Sequence[Params | meds.Params]) -> Figure:
    """Sizes, time on this CPU, and cycles on each scheme's default core."""
    panels: dict[str, Sequence[float]] = {
        "public key, bytes": [p.public_key_bytes for p in sets],
        "signature, bytes": [p.signature_bytes for p in sets],
        "signing, µs, measured": [x.microseconds["sign"] for x in bench.timings(sets, seconds=0.3)],
        "signing, cycles, modelled": [bind(p).predict("sign") for p in sets],
    }
    canvas, axes = figure(len(panels), sharey=True, height=1 + 0.45 * len(sets))
    for ax, (unit, values) in zip(axes, panels.items(), strict=True):
        grouped_bars(ax, [p.name for p in sets], {unit: values}, unit=unit)
        ax.set(
            xscale="log",
            xlim=(min(values) / 4, max(values) * (max(values) / min(values)) ** 0.6 * 3),
        )
    return canvas
