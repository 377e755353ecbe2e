"""Our routed cores beside published designs, in time against area."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mayo._support.tables import Table
from mayo.analysis.papers import published
from mayo.analysis.plots import style

__all__ = ["standard_cells", "time_against_area"]

_TITLES = {"sign": "Signing", "verify": "Verification"}


class _Design(NamedTuple):
    name: str
    luts: int
    microseconds: Mapping[str, float]
    flow: str


def _quoted() -> Iterator[_Design]:
    def design(name: str, row: Mapping[str, Any], device: str) -> _Design:
        times = {x: 1000 * row[x] for x in _TITLES if x in row}
        return _Design(name, row["LUT"], times, f"quoted: Vivado, {device}, six-input LUTs")

    for row in published.table("hardware", "table5_fpga").where(set="mayo1-r1", device="Artix-7"):
        yield design(f"the paper, mayo1-r1, {row['aes']} AES, Table 5", row, row["device"])
    for row in published.table("hardware", "table5_uov").where(aes="pipelined"):
        yield design("UOV, level 1, pipelined AES", row, "Artix-7")
    for row in published.table("hardware", "table5_hamayo").rows:
        yield design("HaMAYO, older parameters", row, row["device"])


def _ours(name: str, x: Mapping[str, Any]) -> _Design:
    times = {operation: y["microseconds"] for operation, y in x["operations"].items()}
    flow = f"routed: nextpnr, ECP5 {x['device']}-{x['grade']}, four-input LUTs"
    return _Design(f"{name}, {x['set']}", x["luts"], times, flow)


def time_against_area(routes: Mapping[str, Mapping[str, Any]]) -> style.Figure:
    """``routes`` has what ``mayo hw route`` gives as JSON, by a name for each core."""
    canvas, axes = style.figure(2, height=5.4, sharex=True, sharey=True)
    designs = [*(_ours(*x) for x in routes.items()), *_quoted()]
    for ax, (operation, title) in zip(axes, _TITLES.items(), strict=True):
        labels = []
        for number, (name, luts, times, flow) in enumerate(designs, 1):
            if operation in times:
                look = {"color": style.COLOURS[0]} if number <= len(routes) else style.QUOTED_MARKER
                place = luts, times[operation]
                ax.scatter(*place, label=f"{number}  {name} ({flow})", zorder=3, **look)
                labels.append((place, str(number)))
        canvas.label(ax, labels, ())
        ax.set(xscale="log", yscale="log", xlabel="LUTs of each design's own fabric", title=title)
        ax.set_xticks([10_000, 20_000, 50_000, 100_000])
        ax.minorticks_off()
        ax.margins(0.1)
        style.thousands(ax.xaxis)
        style.thousands(ax.yaxis)
    axes[0].set_ylabel("microseconds")
    points = {x.get_label(): x for ax in axes for x in ax.collections}
    in_order = sorted(points.values(), key=lambda x: int(x.get_label().split()[0]))
    canvas.legend(handles=in_order, loc="outside lower center", frameon=False, fontsize=8.5)
    return canvas


def standard_cells(syntheses: Mapping[str, Mapping[str, Any]]) -> Table:
    """``syntheses`` has the JSON of ``mayo hw synth --target asic --energy``, by name."""
    rows = [
        (
            f"{name}, {x['set']}",
            x["library"],
            x["gate_equivalents"],
            f"{x['area_um2'] / 1e6:.2f}",
            f"{x['sram_um2'] / x['area_um2']:.0%}",
            f"{x['period_ns']:.2f}",
            round(x["energy"]["cycles"]["sign"] * x["period_ns"] / 1000),
            f"{sum(x['energy']['nanojoules']['sign'].values()) / 1000:.1f}",
        )
        for name, x in syntheses.items()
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
