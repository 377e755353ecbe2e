"""The look that all plots share. Our figures are solid, and quoted ones hollow or hatched."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

from mayo._support.extras import require
from mayo._support.files import Output, PathLike, write_files
from mayo._support.inputs import one_of

require("notebooks", "matplotlib")

from matplotlib import rc_context  # noqa: E402
from matplotlib.figure import Figure as _Figure  # noqa: E402
from matplotlib.lines import Line2D  # noqa: E402
from matplotlib.ticker import FuncFormatter  # noqa: E402

from mayo.analysis.plots.labels import Labels, Place  # noqa: E402

# Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555")
MARKERS = "os^DvPX*"
QUOTED_BAR: dict[str, Any] = {"facecolor": "white", "edgecolor": "black", "hatch": "////"}
QUOTED_MARKER: dict[str, Any] = {"facecolors": "none", "edgecolors": "black"}
_FORMATS = ("pdf", "svg", "eps", "png")
_TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}  # publishers refuse Type 3


class Figure(_Figure):
    """A figure that shows itself in Jupyter, with no need of pyplot and its global state."""

    _labels: tuple[Labels, ...] = ()

    def label(self, ax: Any, texts: Iterable[tuple[Place, str]], others: Sequence[Place]) -> None:
        """Label points of an axes, clear of them and of the ``others``."""
        self._labels += (Labels(ax, texts, others),)

    def draw(self, renderer: Any) -> None:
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
) -> tuple[Figure, list[Any]]:
    """Return a figure and its axes, side by side."""
    return _grid(1, columns, title, (width, height), options)


def stacked(
    rows: int, *, title: str = "", width: float = 9.5, height: float, **options: Any
) -> tuple[Figure, list[Any]]:
    """Return a figure and its axes, one above the other."""
    return _grid(rows, 1, title, (width, height), options)


def _grid(
    rows: int, columns: int, title: str, size: tuple[float, float], options: Any
) -> tuple[Figure, list[Any]]:
    canvas = Figure(figsize=size, layout="constrained")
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


def thousands(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:,.0f}"))


def legend_below(canvas: Figure, columns: int = 4, key: Sequence[str] = ()) -> Figure:
    """Give the figure one legend for all axes, with each label once, and then ``key``'s lines."""
    entries: dict[str, Any] = {}
    for ax in canvas.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    look: dict[str, Any] = {"loc": "outside lower center", "frameon": False, "fontsize": 9}
    entries |= dict.fromkeys(key, Line2D([], [], linestyle=""))
    if key:
        columns = max(
            1, min(columns + 1, int(15.5 * canvas.get_figwidth()) // (max(map(len, entries)) + 7))
        )
        canvas.set_figheight(canvas.get_figheight() + 0.19 * len(key) / columns)
    canvas.legend(handles=list(entries.values()), labels=list(entries), ncols=columns, **look)
    return canvas


def grouped_bars(
    ax: Any,
    categories: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    unit: str,
    number: str = ",.0f",
) -> None:
    """Draw labelled horizontal bars. A series whose name ends in "quoted" is hatched."""
    height, hatches = 0.8 / len(series), iter(["////", "....", "xxxx"])
    colours = cycle(COLOURS)
    for i, (name, values) in enumerate(series.items()):
        quoted = name.endswith("quoted")
        look = QUOTED_BAR | {"hatch": next(hatches)} if quoted else {"color": next(colours)}
        places = [c + (i + 0.5) * height - 0.4 for c in range(len(categories))]
        bars = ax.barh(places, values, height, label=name, linewidth=0.6, **look)
        ax.bar_label(bars, [format(x, number) if x else "" for x in values], padding=2, fontsize=8)
    ax.set_yticks(range(len(categories)), categories)
    ax.set_ylim(len(categories) - 0.5, -0.5)
    ax.set_xlabel(unit)
    ax.margins(x=0.22)
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="y", visible=False)
    if number.endswith("0f"):
        thousands(ax.xaxis)
