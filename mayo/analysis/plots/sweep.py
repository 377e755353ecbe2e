"""A sweep's Pareto plot."""

from collections.abc import Sequence
from itertools import count, cycle, groupby
from typing import NamedTuple

from mayo.analysis.papers import published
from mayo.analysis.plots import style

Place = tuple[float, float]  # area, and cycles or time

_PAPER_COLUMNS = {"luts": "LUT", "ffs": "FF", "brams": "BRAM36"}
_AREA_METHODS = {
    "synthesised": "synthesised by Yosys, no routing",
    "routed": "routed by nextpnr for an {}",
    "asic": "synthesised by Yosys for {}, no wires",
}
_WIDEST_LINEAR_RANGE = 4  # the longest design over the shortest
_AES_MARKERS = {None: "o", "pipelined": "o", "iterative": "^", "tables": "s", "tower": "D"}


class Axes(NamedTuple):
    """What the plot's two axes show."""

    method: str  # the sweep's
    operation: str
    unit: str  # of the operation's length: cycles or microseconds
    area: str  # the field of a point
    area_name: str


class Point(NamedTuple):
    """A design. ``label`` names the options in which it differs from the rest of its front."""

    place: Place
    aes: str | None
    label: str = ""


class Series(NamedTuple):
    """The designs for one parameter set."""

    name: str
    front: Sequence[Point]
    dominated: Sequence[Point]


def _draw_paper(
    ax: style.Axes, sets: list[str], operation: str, area: str
) -> list[tuple[Place, str]]:
    """Mark the hardware paper's designs for these sets, and return their labels."""
    labels = []
    for row in published.table("hardware", "table3").where(resource=_PAPER_COLUMNS[area]):
        if row["set"] in sets:
            design = {"set": row["set"], "aes": row["aes"]}
            cycles = published.table("hardware", "table5_cycles").row(**design)[operation]
            label = "the hardware paper's Table 3, quoted (Vivado, routed)"
            ax.scatter(row["total"], cycles, marker="D", label=label, **style.QUOTED_MARKER)
            labels.append(((row["total"], cycles), f"{row['set']}, {row['aes']}"))
    return labels


def _draw_points(ax: style.Axes, name: str, points: Sequence[Point], look: style.Look) -> None:
    """Draw points with a marker for each kind of AES."""
    for aes in dict.fromkeys(point.aes for point in points):
        areas, lengths = zip(*(point.place for point in points if point.aes == aes), strict=True)
        label = f"{name}, {aes} AES" if aes else name
        ax.plot(areas, lengths, _AES_MARKERS[aes], label=label, **look)


def pareto(series: Sequence[Series], axes: Axes, fabric: str) -> style.Figure:
    """Draw an operation's length against area. Points off their set's front are small and pale."""
    method, operation, unit, area, area_name = axes
    title = f"The Pareto front of {operation} {unit} against {area_name}"
    canvas, (ax,) = style.figure(title=title, height=5)
    numbers, labels, key = count(1), [], []
    for (name, front, dominated), colour in zip(series, cycle(style.COLOURS), strict=False):
        name = name.replace("$", r"\$")
        steps = zip(*(point.place for point in front), strict=True)
        ax.plot(*steps, drawstyle="steps-post", linewidth=1, color=colour, gid="front")
        _draw_points(ax, f"{name}, front", front, {"color": colour})
        pale = {"color": colour, "markersize": 4, "alpha": 0.4}
        _draw_points(ax, f"{name}, dominated", dominated, pale)
        for place, tied in groupby(front, lambda point: point.place):  # one number for a tie
            number, options = next(numbers), next(tied).label
            labels.append((place, str(number)))
            parts = (name, options) if len(series) > 1 else (options,)
            key.append(f"{number}  {', '.join(filter(None, parts))}")
    if area in _PAPER_COLUMNS and method == "synthesised":
        labels += _draw_paper(ax, [one_set.name for one_set in series], operation, area)

    how = "counted" if area in ("multipliers", "memory_bits") else _AREA_METHODS[method]
    cycles = "simulated" if method == "simulated" else "modelled"
    if unit != "cycles":
        cycles += " cycles"
    fabric = fabric.replace("$", r"\$")
    ax.set_xlabel(f"{area_name} (ours: {how.format(fabric)})")
    ax.set_ylabel(f"{operation} {unit} (ours: {cycles})")
    if ax.dataLim.ymax > _WIDEST_LINEAR_RANGE * ax.dataLim.ymin:
        _logarithmic(ax)
    ax.margins(x=0.08, y=0.12)
    style.thousands(ax.xaxis)
    style.thousands(ax.yaxis)
    canvas.label(ax, labels, [point.place for one_set in series for point in one_set.dominated])
    return style.legend_below(canvas, 3, key if len(key) > 1 else ())


def _logarithmic(ax: style.Axes) -> None:
    from matplotlib.ticker import LogLocator, NullLocator

    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
    ax.yaxis.set_minor_locator(NullLocator())
