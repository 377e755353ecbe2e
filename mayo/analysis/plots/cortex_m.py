"""Bitslicing, and what the Cortex-M firmware costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from mayo.analysis.plots.style import Figure, figure, grouped_bars, legend_below
from mayo.armv7m import algorithms, studies

__all__ = ["against_the_paper", "bitslicing", "cost_by_m"]


def bitslicing(elements: Sequence[int]) -> Figure:
    """Up to 32 elements in four registers, packed and bitsliced. A cell names its element."""
    count = len(elements)
    packed = [[8 * w + bit // 4 for bit in range(32)] for w in range(4)]
    sliced = [[8 * (bit % 4) + bit // 4 for bit in range(32)]] * 4
    words = [sum(x << 4 * j for j, x in enumerate(elements[8 * w : 8 * w + 8])) for w in range(4)]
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
    """``studies.cost_by_m``: the instructions to sign and verify, as m grows."""
    first, last = (costs[x].set for x in (min(costs), max(costs)))
    canvas, (ax,) = figure(title=f"From {first} to {last}", width=7.5)
    ax.plot(list(costs), [x.sign_instructions / 1e6 for x in costs.values()], "o-", label="sign")
    ax.plot(
        list(costs), [x.verify_instructions / 1e6 for x in costs.values()], "s-", label="verify"
    )
    for edge in range(32, max(costs), 32):
        if edge >= min(costs):
            ax.axvline(edge, color="black", linestyle=":", label="m = 32 j")
    ax.set(xlabel="m, equations", ylabel="million instructions, emulated", ylim=(0, None))
    return legend_below(canvas)


def against_the_paper(costs: Mapping[str, studies.Cost], quoted: Mapping[str, Any]) -> Figure:
    """Firmware of ours by name, beside a row of the paper's cycles, which may be empty."""
    sets = ", ".join(dict.fromkeys(x.set for x in costs.values()))
    canvas, (ax,) = figure(title=f"{sets}: instructions are not cycles", width=8, height=3.4)
    series = {
        f"{name}: emulated instructions": [x.sign_instructions / 1e6, x.verify_instructions / 1e6]
        for name, x in costs.items()
    }
    if quoted:
        name = f"the paper, {quoted.get('set', 'its set')}: cycles on a board, quoted"
        series[name] = [quoted[x] / 1e6 for x in ("sign", "verify")]
    grouped_bars(ax, ["sign", "verify"], series, unit="millions", number=".1f")
    return legend_below(canvas, 1)
