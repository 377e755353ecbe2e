"""The family of cores beside published designs, in time against area."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.analysis.papers import designs, published
from mayo.analysis.papers.designs import Design
from mayo.analysis.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mayo.analysis.plots.labels import Place

__all__ = ["standard_cells", "time_against_area"]

_TITLES = {"sign": "Signing", "verify": "Verification"}
_AREA = "area: LUTs + 100 DSPs + 300 BRAM36s"
_AREA_TICKS = (5_000, 10_000, 20_000, 50_000, 100_000)
_POINTS_A_LINE = 16
_ROW_INCHES = 4.2


class _Comparison(NamedTuple):
    """A row of the picture. ``legend`` says how our figures were obtained."""

    ours: Sequence[Design]
    quoted: Sequence[Design]
    title: str
    unit: str
    legend: str
    marker: str


def _routed(routes: Mapping[str, Document]) -> _Comparison:
    ours = [designs.routed(name, route) for name, route in routes.items()]
    quoted = [*designs.the_paper_s(), *designs.related_work()]
    legend = "routed for the ECP5, four-input LUTs"
    return _Comparison(ours, quoted, "each on its own FPGA", "microseconds", legend, "o")


def _synthesised(syntheses: Mapping[str, Document]) -> _Comparison:
    ours = [designs.synthesised(name, synthesis) for name, synthesis in syntheses.items()]
    quoted = [design._replace(microseconds={}) for design in designs.the_paper_s()]
    legend = "synthesised for 7-series, with predicted cycles"
    return _Comparison(ours, quoted, "all on 7-series", "cycles", legend, "s")


def _draw(
    canvas: style.Figure, ax: "Axes", row: _Comparison, operation: str, sets: list[str | None]
) -> None:
    """Draw one operation. A line joins the front of each of our ``sets``, which has a colour."""

    def places(members: Sequence[Design]) -> dict[str, "Place"]:
        able = [design for design in members if operation in design.lengths]
        return {design.name: (design.area, design.lengths[operation]) for design in able}

    on_lines: list[Place] = []  # which the labels avoid
    for name, colour in zip(sets, style.COLOURS, strict=False):
        members = [design for design in row.ours if design.set == name]
        if points := places(members).values():
            label = f"{name}, {row.legend}"
            ax.plot(*zip(*points, strict=True), row.marker, color=colour, label=label)
            front = places(designs.front(members, operation)).values()
            ax.plot(*zip(*front, strict=True), color=colour, linewidth=1)
            for start, stop in pairwise(front):
                on_lines += map(tuple, np.geomspace(start, stop, _POINTS_A_LINE))
    quoted = places(row.quoted)
    label = "quoted: routed for 7-series, six-input LUTs; the paper's are mayo1-r1"
    ax.scatter(*zip(*quoted.values(), strict=True), label=label, **style.QUOTED_MARKER)

    named = [*places(row.ours).items(), *quoted.items()]
    canvas.label(ax, [(place, name.replace(", ", ",\n")) for name, place in named], on_lines)
    ax.set(xscale="log", yscale="log", xlabel=_AREA, title=f"{_TITLES[operation]}, {row.title}")
    ax.set_xticks(_AREA_TICKS)
    ax.minorticks_off()
    ax.margins(0.2)
    style.thousands(ax.xaxis)
    style.thousands(ax.yaxis)


def time_against_area(
    routes: Mapping[str, Document], syntheses: Mapping[str, Document] | None = None
) -> style.Figure:
    """Draw our cores and those of the hardware paper's Table 5, in that paper's measure of area.

    ``routes`` has the JSON of ``mayo hw route`` by a core's name. ``syntheses`` has that of
    ``mayo hw synth``, and adds a second row, of cycles. The paper's own designs are for mayo1-r1.
    """
    rows = [_routed(routes), _synthesised(syntheses)] if syntheses else [_routed(routes)]
    sets = list(dict.fromkeys(design.set for row in rows for design in row.ours))
    height = _ROW_INCHES * len(rows)
    canvas, axes = style.grid(len(rows), len(_TITLES), height=height, sharex=True, sharey="row")
    for row, signing, verification in zip(rows, axes[::2], axes[1::2], strict=True):
        _draw(canvas, signing, row, "sign", sets)
        _draw(canvas, verification, row, "verify", sets)
        signing.set_ylabel(row.unit)
    for ax in axes:
        ax.tick_params(labelbottom=True)
    return style.legend_below(canvas, 2)


def standard_cells(syntheses: Mapping[str, Document]) -> Table:
    """Return a table of chips, given the JSON of ``mayo hw synth --energy`` by a core's name."""
    rows = [
        (
            f"{name}, {chip['set']}",
            chip["library"],
            chip["gate_equivalents"],
            f"{chip['area_um2'] / 1e6:.2f}",
            f"{chip['sram_um2'] / chip['area_um2']:.0%}",
            f"{chip['period_ns']:.2f}",
            round(chip["energy"]["cycles"]["sign"] * chip["period_ns"] / 1000),
            f"{sum(chip['energy']['nanojoules']['sign'].values()) / 1000:.1f}",
        )
        for name, chip in syntheses.items()
    ]
    columns = (
        "core",
        "library",
        "gate equivalents",
        "area, mm²",
        "SRAM",
        "period, ns",
        "signing, µs",
        "signing, µJ",
    )
    shares = published.table("hardware", "text").row(quantity="per cent of the ASIC that is SRAM")
    note = "SRAM is {} to {}% of the paper's 28 nm design, quoted.".format(*shares["value"])
    title = "Synthesised, with energy modelled; without wires or a clock tree"
    return Table(title, columns, rows, [note], left=2)
