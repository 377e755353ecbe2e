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
_MORE_TRACKS = 0.12  # the share that is allowed for each degree, while the wires are still long
_DEAREST = 4  # the price of a wire in the most crowded tiles
_PRICE_RATE, _LEAST_SHARE_RATE = 0.1, 0.05  # how far prices and shares follow in one sweep
_SOFTNESS = 0.02  # of the timing analysis, as a share of the period
_LEAST_URGENCY = 0.5  # in tiles of wire for a ns, below which a link is left out
_FIRST_PERIOD_NS = 30.0
_FIRST_RADIUS, _LEAST_RADIUS, _MOST_RADIUS = 4.0, 2.0, 20.0  # of a move, in tiles
# A clock that is 1% faster is worth so many per cent more wire. A large design can spare less.
_MOST_HASTE, _HASTE_TIMES_MACROS = 0.5, 5000


def legalise(packed: Packed, sites: np.ndarray) -> np.ndarray:
    """Move each macro to a free place nearby, aligned and large ones first. Return the grid."""
    macros, grid = packed.macros, np.full((*sites.shape, 2 * LUTS), moves.FREE, np.int32)
    # Every offset between two tiles, the nearest first.
    outwards = np.argwhere(np.ones(np.multiply(sites.shape, 2))) - sites.shape
    outwards = outwards[np.argsort(np.sum(outwards**2, 1), kind="stable")]
    sizes = macros["last"] - macros["first"]
    for number in np.lexsort((-sizes, -macros["step"])):
        if not moves.settle(macros[number], packed.parts, sites, grid, outwards):
            raise InvalidValue("the design leaves too little of the device free to be placed")
    return grid


def anneal(
    packed: Packed, sites: np.ndarray, grid: np.ndarray, random: np.random.Generator, progress: bool
) -> None:
    """Shorten the wires, most of all those on slow paths and in crowded places."""
    macros, timing = packed.macros, Timing(packed)
    haste = min(_MOST_HASTE, _HASTE_TIMES_MACROS / len(macros))
    shares, prices = np.zeros(len(timing.links)), np.ones((2, *sites.shape))
    period, radius = _FIRST_PERIOD_NS, _FIRST_RADIUS
    with progress_bar(progress, total=len(_TEMPERATURES), unit="sweep", label="placing") as bar:
        for sweep, temperature in enumerate(_TEMPERATURES, 1):
            # Prices and shares follow slowly, or each sweep would undo the one before.
            links = wires.trees(packed.pins, packed.starts, macros)
            tracks = wires.demand(links, macros, sites.shape)
            crowded = (tracks / (_TRACKS * (1 + _MORE_TRACKS * temperature))) ** 2
            prices += _PRICE_RATE * (crowded.clip(1, _DEAREST) - prices)
            a, b = macros[links["a"]], macros[links["b"]]
            middle_x, middle_y = (a["x"] + b["x"]) // 2, (a["y"] + b["y"]) // 2
            links["across"], links["down"] = prices[:, middle_x, middle_y]

            period, latest = timing.analyse(macros, softness=_SOFTNESS * max(period, 1))
            shares += max(_LEAST_SHARE_RATE, 1 / sweep) * (latest - shares)
            urgent = timing.links.copy()
            urgent["urgency"] = shares * haste * tracks.sum() / max(period, 1)
            urgent = urgent[(urgent["urgency"] > _LEAST_URGENCY) & (urgent["a"] != urgent["b"])]

            links = np.concatenate([links, urgent])
            taken = moves.sweep(
                macros, packed.parts, sites, grid, links, temperature, radius, random
            )
            radius = min(max(_LEAST_RADIUS, radius * (1 + taken - _TAKEN)), _MOST_RADIUS)
            bar.update()
