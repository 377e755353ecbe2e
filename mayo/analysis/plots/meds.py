"""MEDS: its codes, its accelerator's pipeline, and MAYO beside it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mayo import bench, meds
from mayo.analysis.papers.meds_paper import Study
from mayo.analysis.papers.published import Row
from mayo.analysis.plots.style import (
    COLOURS,
    MARKERS,
    Figure,
    Look,
    figure,
    grouped_bars,
    legend_below,
    stacked,
)
from mayo.hw.host import bind
from mayo.params import Params

__all__ = ["beside_mayo", "codes", "joint_blocks", "speed", "stages"]


def codes(p: meds.Params, matrices: Mapping[str, ArrayLike]) -> Figure:
    """Draw generator matrices one above the other, given each by its title."""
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
    """Draw each stage's cycles against its width, from ``meds_paper.stages``: Table 7."""
    canvas, (ax,) = figure(title=study.caption, width=8, height=4.6)
    widths = [row["width"] for row in study.rows]
    names = [name for name in study.columns[1:] if not name.startswith("paper")]
    for name, colour, marker in zip(names, COLOURS, MARKERS, strict=False):
        look: Look = {"color": colour, "marker": marker}
        ax.plot(widths, [row[name] for row in study.rows], label=f"{name}, modelled", **look)
        quoted = [row[f"paper {name}"] for row in study.rows]
        if all(quoted):
            ax.plot(widths, quoted, ":", markerfacecolor="none", label=f"{name}, quoted", **look)
    ax.set(xlabel="the stage's width", ylabel="cycles for a round", yscale="log")
    return legend_below(canvas)


def speed(study: Study, quoted: Sequence[Row]) -> Figure:
    """Draw ``meds_paper.speed_against_resources``, with rows of Table 9 for the same set."""
    canvas, (ax,) = figure(title=study.caption, width=7, height=4.2)
    dsps, cycles = [row["DSP"] for row in study.rows], [row["sign"] for row in study.rows]
    ax.plot(dsps, cycles, "o-", label="ours, balanced by formula, modelled")
    for row in quoted:
        label = f"the MEDS paper, {row.get('set', 'its set')}, quoted"
        ax.plot(row["DSP"], 1000 * row["sign"], "ks", markerfacecolor="none", label=label)
    ax.set(xlabel="DSPs", ylabel="cycles to sign", xscale="log", yscale="log")
    return legend_below(canvas)


def joint_blocks(rows: Sequence[Row]) -> Figure:
    """Draw each block's joint LUTs over its largest specific build's, from a study's rows."""
    # A block that is only a table has no LUTs to divide by.
    with_logic = [row for row in rows if row["build"] != "joint" and row["LUT"]]
    blocks = list(dict.fromkeys(row["block"] for row in with_logic))

    def growth(block: str, column: str) -> float:
        *specific, joint = (row[column] or 0 for row in rows if row["block"] == block)
        return joint / max(specific) if max(specific) else 0

    series = {
        "ours, by Yosys, synthesised": [growth(block, "LUT") for block in blocks],
        "by Vivado, quoted": [growth(block, "paper LUT") for block in blocks],
    }
    canvas, (ax,) = figure(
        title="All six official MEDS sets", width=7.5, height=1.5 + 0.45 * len(blocks)
    )
    unit = "LUTs for both primes and all sizes, over those of the largest specific build"
    grouped_bars(ax, blocks, series, unit=unit, number=".2f")
    ax.axvline(1, color="black", linewidth=0.8)
    return legend_below(canvas)


def beside_mayo(sets: Sequence[Params | meds.Params]) -> Figure:
    """Draw each set's sizes, its time on this CPU, and its cycles on its scheme's default core."""
    timings = bench.timings(sets, seconds=0.3)
    panels: dict[str, Sequence[float]] = {
        "public key, bytes": [p.public_key_bytes for p in sets],
        "signature, bytes": [p.signature_bytes for p in sets],
        "signing, µs, measured": [timing.microseconds["sign"] for timing in timings],
        "signing, cycles, modelled": [bind(p).predict("sign") for p in sets],
    }
    canvas, axes = figure(len(panels), sharey=True, height=1 + 0.45 * len(sets))
    for ax, (unit, values) in zip(axes, panels.items(), strict=True):
        grouped_bars(ax, [p.name for p in sets], {unit: values}, unit=unit)
        room_for_labels = 3 * (max(values) / min(values)) ** 0.6
        ax.set(xscale="log", xlim=(min(values) / 4, max(values) * room_for_labels))
    return canvas
