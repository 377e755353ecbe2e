"""The MAYO core beside the hardware paper's design."""

from collections.abc import Mapping, Sequence
from typing import Any

from mayo import hw
from mayo._support.tables import Table
from mayo.analysis.papers import hardware_paper, published
from mayo.analysis.plots.style import (
    COLOURS,
    MARKERS,
    QUOTED_BAR,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    thousands,
)
from mayo.hw.mayo.config import OPERATIONS
from mayo.hw.mayo.isa import Phase
from mayo.params import Params

__all__ = [
    "ablation_area",
    "ablation_cycles",
    "ablation_memory",
    "against_the_paper",
    "area",
    "area_time",
    "formula_check",
    "phases",
    "sampling",
    "tau",
    "throughput",
]

Results = Sequence[Mapping[str, Any]]  # what `mayo hw sim` or `mayo hw synth` gives as JSON
_RESOURCES = {"luts": "LUT", "ffs": "FF", "brams": "BRAM36"}
_TOOLS = "Ours is Yosys's estimate without routing; the paper's is Vivado's, routed."


def ablation_cycles(result: hw.Ablation) -> Figure:
    """The paper's Fig. 6, from our circuits. Only its final design's cycles are in its text."""
    aes = result.steps[0].options["aes"]
    quoted = published.table("hardware", "table5_cycles").where(set=result.set, aes=aes)
    names = [x.name for x in result.steps] + ["the paper, all four"] * len(quoted)
    canvas, axes = figure(3, title=f"{result.set}, {aes} AES", sharey=True)
    for ax, operation in zip(axes, OPERATIONS, strict=True):
        cycles = [x.cycles(operation) for x in result.steps] + [0] * len(quoted)
        for row in quoted:
            bar = ax.barh(len(result.steps), row[operation], label="quoted", **QUOTED_BAR)
            ax.bar_label(bar, fmt="{:,.0f}", padding=2, fontsize=8)
        grouped_bars(ax, names, {f"ours, {result.method}": cycles}, unit=f"cycles, {operation}")
    return legend_below(canvas)


def ablation_memory(result: hw.Ablation) -> Figure:
    """The memory that each operation uses, step by step."""
    canvas, (ax,) = figure(title=f"{result.set}: memory that each operation uses", height=4.4)
    series = {x: [step.memory_bits(x) / 8192 for step in result.steps] for x in OPERATIONS}
    grouped_bars(ax, [x.name for x in result.steps], series, unit="KiB, counted", number=".1f")
    return legend_below(canvas)


def ablation_area(syntheses: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Each step's area, given what ``mayo hw synth`` gives as JSON by the step's name."""
    title = f"{_sets(list(syntheses.values()))}, synthesised by Yosys for 7-series"
    canvas, axes = figure(3, title=title, sharey=True, height=3.2)
    for ax, (key, unit) in zip(axes, _RESOURCES.items(), strict=True):
        series = {"": [x[key] for x in syntheses.values()]}
        grouped_bars(
            ax, list(syntheses), series, unit=unit, number="g" if key == "brams" else ",.0f"
        )
    return canvas


def phases(designs: Mapping[str, Mapping[str, int]], *, title: str = "") -> Figure:
    """Compare designs, each given as its cycles by phase."""
    names = [x.label for x in Phase if any(x.label in cycles for cycles in designs.values())]
    canvas, (ax,) = figure(title=title, height=1.4 + 0.19 * len(names) * len(designs))
    series = {
        f"{design}: {sum(cycles.values()):,} in all": [cycles.get(x, 0) for x in names]
        for design, cycles in designs.items()
    }
    grouped_bars(ax, names, series, unit="cycles")
    return legend_below(canvas, 2)


def _sets(results: Results) -> str:
    return ", ".join(dict.fromkeys(x["set"] for x in results))


def _simulated(result: Mapping[str, Any], operation: str) -> int:
    return result["operations"][operation]["cycles"]


def formula_check(results: Results) -> Figure:
    """Simulated cycles against those of the latency formulas."""
    canvas, (ax,) = figure(title=_sets(results), width=6, height=4.2)
    errors = []
    for operation, marker in zip(OPERATIONS, MARKERS, strict=False):
        simulated, modelled = [_simulated(x, operation) for x in results], []
        for x in results:
            core = hw.Accelerator(Params.named(x["set"]), **x["options"])
            restarts = x["operations"][operation]["restarts"]
            length = x["message_bytes"]
            modelled.append(core.predict(operation, message_bytes=length, restarts=restarts))
        errors += [abs(a - b) for a, b in zip(simulated, modelled, strict=True)]
        ax.scatter(simulated, modelled, marker=marker, label=operation, zorder=3)
    ax.set(xscale="log", yscale="log", xlabel="cycles, simulated", ylabel="cycles, by formula")
    ax.plot(ax.get_xlim(), ax.get_xlim(), color="grey", linewidth=0.8, label="equality")
    ax.set_title(f"{len(errors)} runs; the largest difference is {max(errors)} cycles")
    return legend_below(canvas)


def against_the_paper(results: Results) -> Figure:
    """Table 5. The results must be for sets that the paper built."""
    canvas, axes = figure(3, sharey=True, height=1.3 + 0.5 * len(results))
    names = [f"{x['set']}, {x['options']['aes']}" for x in results]
    paper = [hardware_paper.cycles(Params.named(x["set"]), x["options"]["aes"]) for x in results]
    for ax, operation in zip(axes, OPERATIONS, strict=True):
        series = {
            "ours, simulated": [_simulated(x, operation) for x in results],
            "the hardware paper, quoted": [x[operation] for x in paper],
        }
        grouped_bars(ax, names, series, unit=f"cycles, {operation}")
        ax.locator_params(axis="x", nbins=3)
    return legend_below(canvas)


def sampling(results: Results) -> Table:
    """Table 2, beside the cycles that our key generation spends on each matrix."""
    rows = []
    for x in results:
        p, aes = Params.named(x["set"]), x["options"]["aes"]
        for row in published.table("hardware", "table2").where(set=p.name):
            formula = hardware_paper.sampling_cycles(p, row["matrix"], aes)
            ours = x["operations"]["keygen"]["phases"][row["matrix"]]
            rows.append((p.name, aes, row["matrix"], row[aes], formula, ours))
    columns = "set", "AES", "matrix", "the paper, quoted", "its formula", "ours, simulated"
    return Table("Cycles to generate a matrix", columns, rows, ["18,786 is a misprint of 18,876."])


def tau(p: Params, values: Sequence[int]) -> Figure:
    """Cycles against the transposer's width, beside the paper's Eq. 19."""
    canvas, (alone, whole) = figure(2, title=p.name, height=3.6)
    signing = [hw.Accelerator(p, tau=x).predict("sign") for x in values]
    by_eq_19 = [hardware_paper.transpose_cycles(p.m, p.k * p.o + 1, x) for x in values]
    alone.plot(values, [x.phases["transpose"] for x in signing], "o-", label="ours, modelled")
    alone.plot(values, by_eq_19, "ks:", markerfacecolor="none", label="Eq. 19, quoted")
    whole.plot(values, signing, "o-")
    without = hw.Accelerator(p).predict("sign")
    whole.axhline(without, color=COLOURS[5], linestyle="--", label="no transposer, modelled")
    for ax, name in [(alone, "cycles to transpose"), (whole, "cycles to sign")]:
        ax.set(xscale="log", xlabel="tau, shift registers", ylabel=name, ylim=(0, None))
        ax.set_xticks(values, values)
        ax.minorticks_off()
        thousands(ax.yaxis)
    return legend_below(canvas)


def area(syntheses: Results) -> Figure:
    """Table 3, for sets that the paper built."""
    canvas, axes = figure(3, title=f"{_sets(syntheses)}. {_TOOLS}", sharey=True, height=6.2)
    blocks = list(dict.fromkeys(block for x in syntheses for block in x["blocks"]))
    table = published.table("hardware", "table3")
    for ax, (key, unit) in zip(axes, _RESOURCES.items(), strict=True):
        series = {}
        for x in syntheses:
            aes, counts = x["options"]["aes"], [x["blocks"].get(b, {}).get(key, 0) for b in blocks]
            total = table.row(set=x["set"], aes=aes, resource=unit)["total"]
            series[f"{aes} AES, synthesised"] = [*counts, x[key], 0]
            series[f"{aes} AES, quoted"] = [0] * len(blocks) + [0, total]
        names = [*blocks, "total", "the paper, Table 3"]
        grouped_bars(ax, names, series, unit=unit, number="g" if key == "brams" else ",.0f")
    return legend_below(canvas)


def throughput(results: Results, megahertz: float) -> Table:
    """Table 4 at one clock. Our core also wipes its memories between operations."""
    rows = []
    for x in results:
        aes = x["options"]["aes"]
        paper = hardware_paper.cycles(Params.named(x["set"]), aes)
        for operation, run in x["operations"].items():
            ours = hardware_paper.throughput(run["cycles"] + run["recovery_cycles"], megahertz)
            theirs = hardware_paper.throughput(paper[operation], megahertz)
            rows.append((x["set"], aes, operation, ours, theirs, f"{ours / theirs:.2f}"))
    columns = "set", "AES", "operation", "ours a second, simulated", "the paper's, quoted", "ratio"
    title = f"Operations a second, from cycles and assuming {megahertz:g} MHz for both"
    return Table(title, columns, rows)


def area_time(syntheses: Results, megahertz: float) -> Figure:
    """Fig. 7, for level 1."""
    products = {}
    for x in syntheses:
        core = hw.Accelerator(Params.named(x["set"]), **x["options"])
        ms = {name: core.predict(name) / megahertz / 1000 for name in OPERATIONS}
        name = f"ours, {x['options']['aes']}, {megahertz:g} MHz assumed"
        products[name] = ms | {"LUT": x["luts"], "DSP": x["dsps"], "BRAM36": x["brams"]}
    ours = len(products)
    for row in published.table("hardware", "table5_fpga").where(set="mayo1-r1", device="Artix-7"):
        products[f"the paper, {row['aes']}, {row['MHz']} MHz"] = row
    for row in published.table("hardware", "table5_uov").rows:
        products[f"UOV, {row['aes']}, {row['MHz']} MHz"] = row
    for row in published.table("hardware", "table5_hamayo").rows:
        products[f"HaMAYO, {row['MHz']} MHz"] = row

    title = f"Ours for {_sets(syntheses)}; the paper's for mayo1-r1, by its Table 5. {_TOOLS}"
    canvas, axes = figure(3, title=title, sharey=True, sharex=True, height=3.6)
    for ax, operation in zip(axes, OPERATIONS, strict=True):
        for place, row in enumerate(products.values()):
            if operation in row:
                value = hardware_paper.area_time(
                    row["LUT"], row["DSP"], row["BRAM36"], row[operation]
                )
                look = {"label": "synthesised and modelled", "color": COLOURS[0]}
                if place >= ours:
                    look = {"label": "quoted", "color": "black", "markerfacecolor": "none"}
                ax.plot(value, place, "o", **look)
                ax.annotate(
                    f"{value:,.0f}", (value, place), (0, 5), "data", "offset points", size=8
                )
        ax.set(xscale="log", xlabel=f"LUT equivalents x ms, {operation}")
        ax.margins(x=0.25)
        ax.set_yticks(range(len(products)), products)
        ax.set_ylim(len(products) - 0.5, -0.8)
    return legend_below(canvas)
