"""A sweep's Pareto plot."""

from collections.abc import Sequence
from itertools import count, cycle, groupby
from typing import Any, NamedTuple

from mayo.analysis.papers import published
from mayo.analysis.plots import style

Place = tuple[float, float]  # area, and cycles or time

_PAPER_COLUMNS = {"luts": "LUT", "ffs": "FF", "brams": "BRAM36"}
_AREA_METHODS = {
    "synthesised": "synthesised by Yosys, no routing",
    "routed": "routed by nextpnr for an {}",
    "asic": "synthesised by Yosys for {}, no wires",
}
_AES_MARKERS = {None: "o", "pipelined": "o", "iterative": "^", "tables": "s"}


class Axes(NamedTuple):
    method: str
    operation: str
    unit: str
    area: str
    area_name: str


class Point(NamedTuple):
    """``label`` names what tells it from the rest of its front."""

    place: Place
    aes: str | None
    label: str = ""


class Series(NamedTuple):
    name: str
    front: Sequence[Point]
    dominated: Sequence[Point]


def _draw_paper(ax: Any, sets: list[str], operation: str, area: str) -> list[tuple[Place, str]]:
    labels = []
    for row in published.table("hardware", "table3").where(resource=_PAPER_COLUMNS[area]):
        if row["set"] in sets:
            design = {"set": row["set"], "aes": row["aes"]}
            cycles = published.table("hardware", "table5_cycles").row(**design)[operation]
            label = "the hardware paper's Table 3, quoted (Vivado, routed)"
            ax.scatter(row["total"], cycles, marker="D", label=label, **style.QUOTED_MARKER)
            labels.append(((row["total"], cycles), f"{row['set']}, {row['aes']}"))
    return labels


def _draw_points(ax: Any, name: str, points: Sequence[Point], **look: Any) -> None:
    for aes in dict.fromkeys(x.aes for x in points):
        xs, ys = zip(*(x.place for x in points if x.aes == aes), strict=True)
        label = name + f", {aes} AES" * bool(aes)
        ax.plot(xs, ys, _AES_MARKERS[aes], label=label, **look)


def pareto(series: Sequence[Series], axes: Axes, fabric: str) -> style.Figure:
    """Draw an operation's length against area. Points off their set's front are small and pale."""
    method, operation, unit, area, area_name = axes
    title = f"The Pareto front of {operation} {unit} against {area_name}"
    canvas, (ax,) = style.figure(title=title, height=5)
    numbers, labels, key = count(1), [], []
    for (name, front, dominated), colour in zip(series, cycle(style.COLOURS), strict=False):
        name = name.replace("$", r"\$")
        steps = zip(*(x.place for x in front), strict=True)
        ax.plot(*steps, drawstyle="steps-post", linewidth=1, color=colour, gid="front")
        _draw_points(ax, f"{name}, front", front, color=colour)
        _draw_points(ax, f"{name}, dominated", dominated, color=colour, markersize=4, alpha=0.4)
        for place, tied in groupby(front, lambda x: x.place):  # one number for a tie
            labels.append((place, str(number := next(numbers))))
            parts = name * bool(series[1:]), next(tied).label
            key.append(f"{number}  {', '.join(filter(None, parts))}")
    if area in _PAPER_COLUMNS and method == "synthesised":
        labels += _draw_paper(ax, [x.name for x in series], operation, area)

    how = "counted" if area in ("multipliers", "memory_bits") else _AREA_METHODS[method]
    cycles = "simulated" if method == "simulated" else "modelled"
    fabric = fabric.replace("$", r"\$")
    ax.set_xlabel(f"{area_name} (ours: {how.format(fabric)})")
    ax.set_ylabel(f"{operation} {unit} (ours: {cycles}{' cycles' * (unit != 'cycles')})")
    if ax.dataLim.ymax > 4 * ax.dataLim.ymin:
        _logarithmic(ax)
    ax.margins(x=0.08, y=0.12)
    style.thousands(ax.xaxis)
    style.thousands(ax.yaxis)
    canvas.label(ax, labels, [point.place for x in series for point in x.dominated])
    return style.legend_below(canvas, 3, key if len(key) > 1 else ())


def _logarithmic(ax: Any) -> None:
    from matplotlib.ticker import LogLocator, NullLocator

    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
    ax.yaxis.set_minor_locator(NullLocator())
