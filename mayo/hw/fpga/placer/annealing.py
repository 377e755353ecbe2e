"""From a coarse layout to a legal one, which annealing then improves."""

import numpy as np

from mayo._support.notices import progress_bar
from mayo.errors import InvalidValue
from mayo.hw.fpga.placer import moves, wires
from mayo.hw.fpga.placer.fabric import LUTS
from mayo.hw.fpga.placer.packed import Packed
from mayo.hw.fpga.placer.timing import Timing

_TEMPERATURES = np.geomspace(3, 0.3, 200)  # in tiles of wire
_TAKEN = 0.25  # the share of moves that their radius is steered for
_TRACKS = 34  # of a tile in one direction, beyond which a wire costs more


def legalise(packed: Packed, sites: np.ndarray) -> np.ndarray:
    """Move each macro to a free place nearby, the most awkward first. Return the grid."""
    macros, grid = packed.macros, np.full((*sites.shape, 2 * LUTS), moves.FREE, np.int32)
    outwards = np.argwhere(np.ones(np.multiply(sites.shape, 2))) - sites.shape
    outwards = outwards[np.argsort(np.sum(outwards**2, 1), kind="stable")]
    for i in np.lexsort((macros["first"] - macros["last"], -macros["step"])):
        if not moves.settle(macros[i], packed.parts, sites, grid, outwards):
            raise InvalidValue("the design leaves too little of the device free to be placed")
    return grid


def anneal(
    packed: Packed, sites: np.ndarray, grid: np.ndarray, random: np.random.Generator, progress: bool
) -> None:
    """Shorten the wires, most of all those on slow paths and in crowded places."""
    macros, timing = packed.macros, Timing(packed)
    # A clock that is 1% faster is worth so many per cent more wire. A large design can spare less.
    haste = min(0.5, 5000 / len(macros))
    shares, prices = np.zeros(len(timing.links)), np.ones((2, *sites.shape))
    period, radius = 30.0, 4.0
    with progress_bar(progress, total=len(_TEMPERATURES), unit="sweep", label="placing") as bar:
        for sweep, temperature in enumerate(_TEMPERATURES, 1):
            # Prices and shares follow slowly, or each sweep would undo the one before.
            links = wires.trees(packed.pins, packed.starts, macros)
            tracks = wires.demand(links, macros, sites.shape)
            crowded = (tracks / (_TRACKS * (1 + 0.12 * temperature))) ** 2
            prices += 0.1 * (crowded.clip(1, 4) - prices)
            x, y = ((macros[axis][links["a"]] + macros[axis][links["b"]]) // 2 for axis in "xy")
            links["across"], links["down"] = prices[:, x, y]

            period, latest = timing.analyse(macros, softness=0.02 * max(period, 1))
            shares += max(0.05, 1 / sweep) * (latest - shares)
            urgent = timing.links.copy()
            urgent["urgency"] = shares * haste * tracks.sum() / max(period, 1)
            urgent = urgent[(urgent["urgency"] > 0.5) & (urgent["a"] != urgent["b"])]

            links = np.concatenate([links, urgent])
            taken = moves.sweep(
                macros, packed.parts, sites, grid, links, temperature, radius, random
            )
            radius = min(max(2.0, radius * (1 + taken - _TAKEN)), 20.0)
            bar.update()
