"""Our routed cores beside published designs, in time against area."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.analysis.papers import published
from mayo.analysis.papers.published import Row
from mayo.analysis.plots import style

__all__ = ["standard_cells", "time_against_area"]

_TITLES = {"sign": "Signing", "verify": "Verification"}


class _Design(NamedTuple):
    name: str
    luts: int
    microseconds: Mapping[str, float]
    flow: str


def _quoted() -> Iterator[_Design]:
    def design(name: str, row: Row, device: str) -> _Design:
        times = {operation: 1000 * row[operation] for operation in _TITLES if operation in row}
        return _Design(name, row["LUT"], times, f"quoted: Vivado, {device}, six-input LUTs")

    for row in published.table("hardware", "table5_fpga").where(set="mayo1-r1", device="Artix-7"):
        yield design(f"the paper, mayo1-r1, {row['aes']} AES, Table 5", row, row["device"])
    for row in published.table("hardware", "table5_uov").where(aes="pipelined"):
        yield design("UOV, level 1, pipelined AES", row, "Artix-7")
    for row in published.table("hardware", "table5_hamayo").rows:
        yield design("HaMAYO, older parameters", row, row["device"])


def _ours(name: str, route: Document) -> _Design:
    times = {operation: run["microseconds"] for operation, run in route["operations"].items()}
    flow = f"routed: nextpnr, ECP5 {route['device']}-{route['grade']}, four-input LUTs"
    return _Design(f"{name}, {route['set']}", route["luts"], times, flow)


def time_against_area(routes: Mapping[str, Document]) -> style.Figure:
    """Draw our cores and published ones, given the JSON of ``mayo hw route`` by a core's name."""
    canvas, axes = style.figure(2, height=5.4, sharex=True, sharey=True)
    designs = [*(_ours(name, route) for name, route in routes.items()), *_quoted()]
    markers = {}
    for ax, (operation, title) in zip(axes, _TITLES.items(), strict=True):
        labels = []
        for number, (name, luts, times, flow) in enumerate(designs, 1):
            if operation in times:
                look = style.QUOTED_MARKER if number > len(routes) else {"color": style.COLOURS[0]}
                place = luts, times[operation]
                label = f"{number}  {name} ({flow})"
                markers[number] = ax.scatter(*place, label=label, zorder=3, **look)
                labels.append((place, str(number)))
        canvas.label(ax, labels, ())
        ax.set(xscale="log", yscale="log", xlabel="LUTs of each design's own fabric", title=title)
        ax.set_xticks([10_000, 20_000, 50_000, 100_000])
        ax.minorticks_off()
        ax.margins(0.1)
        style.thousands(ax.xaxis)
        style.thousands(ax.yaxis)
    axes[0].set_ylabel("microseconds")
    in_order = [markers[number] for number in sorted(markers)]
    canvas.legend(handles=in_order, loc="outside lower center", frameon=False, fontsize=8.5)
    return canvas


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
