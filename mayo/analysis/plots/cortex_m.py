"""Bitslicing, and what the Cortex-M firmware costs."""

from collections.abc import Mapping, Sequence

from mayo._support.formats import Document
from mayo.analysis.papers import published
from mayo.analysis.plots.style import Figure, figure, grouped_bars, legend_below
from mayo.armv7m import algorithms, studies
from mayo.keys.implementation import OPERATIONS

__all__ = ["against_the_page", "against_the_paper", "bitslicing", "cost_by_m"]


def bitslicing(elements: Sequence[int]) -> Figure:
    """Up to 32 elements in four registers, packed and bitsliced. A cell names its element."""
    count = len(elements)
    packed = [[8 * w + bit // 4 for bit in range(32)] for w in range(4)]
    sliced = [[8 * (bit % 4) + bit // 4 for bit in range(32)]] * 4
    words = [0] * 4
    for index, element in enumerate(elements):
        words[index // 8] |= element << 4 * (index % 8)
    canvas, _ = figure(height=3.9)
    canvas.clear()
    for ax, title, owners, registers in zip(
        canvas.subplots(2),
        (
            "Packed: a register holds 8 whole elements",
            "Bitsliced: register b holds bit b of all 32",
        ),
        (packed, sliced),
        (words, algorithms.bitslice(elements)[0]),
        strict=True,
    ):
        bits = [[register >> bit & 1 for bit in range(32)] for register in registers]
        ax.imshow(bits, cmap="Blues", vmin=0, vmax=1.3)
        for r, row in enumerate(owners):
            for bit, owner in enumerate(row):
                label, colour = owner if owner < count else "", "white" if bits[r][bit] else "black"
                ax.text(bit, r, label, ha="center", va="center", size=7, color=colour)
        ax.set(
            xlabel="bit (dark is 1; the number is its element's)",
            ylabel="register",
            yticks=range(4),
        )
        ax.set_title(title, size=10)
    return canvas


def cost_by_m(costs: Mapping[int, studies.Cost]) -> Figure:
    """Plot the result of ``studies.cost_by_m``: the instructions to sign and verify, as m grows."""
    first, last = costs[min(costs)].set, costs[max(costs)].set
    canvas, (ax,) = figure(title=f"From {first} to {last}", width=7.5)
    signing = [cost.sign_instructions / 1e6 for cost in costs.values()]
    verifying = [cost.verify_instructions / 1e6 for cost in costs.values()]
    ax.plot(list(costs), signing, "o-", label="sign")
    ax.plot(list(costs), verifying, "s-", label="verify")
    for edge in range(16, max(costs), 16):
        if edge >= min(costs):
            ax.axvline(edge, color="black", linestyle=":", label="m = 16 j")
    ax.set(xlabel="m, equations", ylabel="million instructions, emulated", ylim=(0, None))
    return legend_below(canvas)


def against_the_paper(costs: Mapping[str, studies.Cost], quoted: Document) -> Figure:
    """Plot the instructions of several builds beside a row of the ARM paper's Table 4, if any."""
    sets = ", ".join(dict.fromkeys(cost.set for cost in costs.values()))
    canvas, (ax,) = figure(title=f"{sets}: instructions are not cycles", width=8, height=3.4)
    series = {
        f"{name}: emulated instructions": [
            cost.sign_instructions / 1e6,
            cost.verify_instructions / 1e6,
        ]
        for name, cost in costs.items()
    }
    if quoted:
        name = f"the paper, {quoted.get('set', 'its set')}: cycles on a board, quoted"
        series[name] = [quoted["sign"] / 1e6, quoted["verify"] / 1e6]
    grouped_bars(ax, ["sign", "verify"], series, unit="millions", number=".1f")
    return legend_below(canvas, 1)


def against_the_page(sets: Mapping[str, Document]) -> Figure:
    """Plot our modelled cycles beside the Cortex-M4 table of the MAYO team's parameters page.

    ``sets`` is ``studies.record()["sets"]``, or has that form.
    """
    names = {row["name"]: row["set"] for row in published.table("parameters", "sizes").rows}
    labels, ours, theirs = [], [], []
    for row in published.table("parameters", "cycles").where(CPU="Cortex-M4"):
        name = names[row["name"]]
        for operation in OPERATIONS:
            labels.append(f"{name}, {operation}")
            ours.append(sets[name][operation]["cycles"] / 1e6)
            theirs.append(row[operation] / 1e6)
    canvas, (ax,) = figure(title="Cortex-M4, from compact keys", width=8, height=5.2)
    series = {
        "ours: modelled, and no board has run it": ours,
        "the parameters page: on a board, quoted": theirs,
    }
    grouped_bars(ax, labels, series, unit="million cycles", number=".1f")
    return legend_below(canvas, 1)
