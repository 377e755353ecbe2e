"""The look that all plots share. Our figures are solid, and quoted ones hollow or hatched."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any, TypeAlias

from mayo._support.extras import require
from mayo._support.files import Output, PathLike, write_files
from mayo._support.inputs import one_of

require("notebooks", "matplotlib")

from matplotlib import rc_context  # noqa: E402
from matplotlib.artist import Artist  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.axis import Axis  # noqa: E402
from matplotlib.backend_bases import RendererBase  # noqa: E402
from matplotlib.figure import Figure as _Figure  # noqa: E402
from matplotlib.lines import Line2D  # noqa: E402
from matplotlib.ticker import FuncFormatter, LogLocator  # noqa: E402

from mayo.analysis.plots.labels import Labels, Place  # noqa: E402

Look: TypeAlias = dict[str, Any]
"""Keywords of a matplotlib call, such as a colour and a marker."""

# Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555")
HIGHLIGHT = COLOURS[5]  # for a threshold, a cut or the chosen point
MARKERS = "os^DvPX*"
QUOTED_BAR: Look = {"facecolor": "white", "edgecolor": "black", "hatch": "////"}
QUOTED_MARKER: Look = {"facecolors": "none", "edgecolors": "black"}
_LEGEND_LETTERS_AN_INCH = 15.5
_LEGEND_HANDLE_LETTERS = 7  # the room that an entry's marker and padding take
_LEGEND_LINE_INCHES = 0.19
_GROUP_HEIGHT = 0.8  # of a category's bars together, where categories are 1 apart
_FORMATS = ("pdf", "svg", "eps", "png")
_TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}  # publishers refuse Type 3


class Figure(_Figure):
    """A figure that shows itself in Jupyter, with no need of pyplot and its global state."""

    _labels: tuple[Labels, ...] = ()

    def label(self, ax: Axes, texts: Iterable[tuple[Place, str]], others: Sequence[Place]) -> None:
        """Label points of an axes, clear of them and of the ``others``."""
        self._labels += (Labels(ax, texts, others),)

    def draw(self, renderer: RendererBase) -> None:
        if self._labels and (engine := self.get_layout_engine()):
            engine.execute(self)
        for labels in self._labels:
            labels.arrange()
        super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(_TRUE_TYPE):
            super().savefig(*arguments, **options)

    def save(
        self,
        path: PathLike,
        *,
        size: tuple[float, float] | None = None,
        title: str | None = None,
        force: bool = False,
    ) -> None:
        """Write a PDF, SVG, EPS or PNG for a paper, and leave this figure as it is.

        ``size`` is in inches, and the text keeps its own. ``title=""`` leaves the title out.
        """
        kind = one_of(Path(path).suffix[1:].lower(), _FORMATS, "the ending of the file's name")
        copy, image = deepcopy(self), BytesIO()
        if size is not None:
            copy.set_size_inches(*size)
        if title is not None:
            copy.suptitle(title, fontsize=11).set_in_layout(bool(title))
        copy.savefig(image, format=kind, dpi=300)
        write_files(Output(path, [image.getvalue()]), force=force)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=96, metadata={"Software": None})
        return image.getvalue()


def figure(
    columns: int = 1, *, title: str = "", width: float = 9.5, height: float = 3.8, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, side by side."""
    return grid(1, columns, title=title, width=width, height=height, **options)


def stacked(
    rows: int, *, title: str = "", width: float = 9.5, height: float, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, one above the other."""
    return grid(rows, 1, title=title, width=width, height=height, **options)


def grid(
    rows: int, columns: int, *, title: str = "", width: float = 9.5, height: float, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, row by row."""
    canvas = Figure(figsize=(width, height), layout="constrained")
    axes = list(canvas.subplots(rows, columns, squeeze=False, **options).flat)
    if title:
        canvas.suptitle(title, fontsize=11, wrap=True)
    for ax in axes:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#e6e6e6")
        ax.set_axisbelow(True)
        ax.tick_params(labelsize=9)
        ax.title.set_fontsize(10)
    return canvas, axes


def thousands(axis: Axis) -> None:
    """Write an axis's ticks as whole numbers with their thousands grouped."""
    axis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:,.0f}"))


def logarithmic(axis: Axis) -> None:
    """Give an axis that has a logarithmic scale its ticks at 1, 2 and 5 times each power of ten."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.minorticks_off()


def legend_below(canvas: Figure, columns: int = 4, key: Sequence[str] = ()) -> Figure:
    """Give the figure one legend for all axes, with each label once, and then ``key``'s lines."""
    entries: dict[str, Artist] = {}
    for ax in canvas.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    look: Look = {"loc": "outside lower center", "frameon": False, "fontsize": 9}
    entries |= dict.fromkeys(key, Line2D([], [], linestyle=""))
    if key:
        room = int(_LEGEND_LETTERS_AN_INCH * canvas.get_figwidth())
        widest = max(map(len, entries)) + _LEGEND_HANDLE_LETTERS
        columns = max(1, min(columns + 1, room // widest))
        canvas.set_figheight(canvas.get_figheight() + _LEGEND_LINE_INCHES * len(key) / columns)
    canvas.legend(handles=list(entries.values()), labels=list(entries), ncols=columns, **look)
    return canvas


def grouped_bars(
    ax: Axes,
    categories: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    unit: str,
    number: str = ",.0f",
) -> None:
    """Draw labelled horizontal bars. A series whose name ends in "quoted" is hatched."""
    height = _GROUP_HEIGHT / len(series)
    colours, hatches = cycle(COLOURS), cycle(["////", "....", "xxxx"])
    for index, (name, values) in enumerate(series.items()):
        quoted = name.endswith("quoted")
        look: Look = QUOTED_BAR | {"hatch": next(hatches)} if quoted else {"color": next(colours)}
        offset = (index + 0.5) * height - _GROUP_HEIGHT / 2
        places = [category + offset for category in range(len(categories))]
        bars = ax.barh(places, values, height, label=name, linewidth=0.6, **look)
        texts = [format(value, number) if value else "" for value in values]
        ax.bar_label(bars, texts, padding=2, fontsize=8)
    ax.set_yticks(range(len(categories)), categories)
    ax.set_ylim(len(categories) - 0.5, -0.5)
    ax.set_xlabel(unit)
    ax.margins(x=0.22)
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="y", visible=False)
    if number.endswith("0f"):
        thousands(ax.xaxis)
