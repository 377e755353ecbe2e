"""Nets as trees of two-ended links, and the tracks that those ask of each tile."""

from typing import Protocol

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

# A net of more pins reaches everywhere, whatever the placement.
MOST_PINS = 400
_DETOUR = 2  # the tiles by which the router can step aside


class Link(Protocol):
    """A record of ``LINK``, as compiled code sees it: a wire between two tiles."""

    a: int  # one end's macro
    a_dx: int  # how far that end's tile lies to the right of the macro's first
    b: int
    b_dx: int
    across: float  # the cost of each tile of its width
    down: float  # that of each tile of its height
    urgency: float  # that of each ns of its delay


LINK = np.dtype(
    [(name, np.int32) for name in ("a", "a_dx", "b", "b_dx")]
    + [(name, np.float32) for name in ("across", "down", "urgency")]
)


@njit(inline="always")
def wire_delay(tiles: int) -> float:
    """A fit to routed wires, in ns. The first few tiles are on the short, slow tracks."""
    return 0.04 * tiles + 0.06 * min(tiles, 4) + 0.1 * min(tiles, 1)


@njit(inline="always")
def span(link: Link, macros: np.ndarray) -> tuple[int, int]:
    """Return a link's width and height, in tiles."""
    a, b = macros[link.a], macros[link.b]
    return abs(a.x + link.a_dx - b.x - link.b_dx), abs(a.y - b.y)


@njit
def trees(pins: np.ndarray, starts: np.ndarray, macros: np.ndarray) -> np.ndarray:
    """Return the links of each net's shortest spanning tree, by Prim's algorithm."""
    links, count = np.zeros(len(pins), LINK), 0
    # The pins that are not yet in the tree, each with its gap to the nearest that is.
    x, y, pin, gap, nearest = np.empty((5, MOST_PINS), np.int32)
    for net in range(len(starts) - 1):
        left = starts[net + 1] - starts[net]
        if left > MOST_PINS:
            continue
        for i in range(left):
            pin[i], gap[i] = starts[net] + i, 1 << 20
            macro = macros[pins[pin[i]].macro]
            x[i], y[i] = macro.x + pins[pin[i]].dx, macro.y
        best = 0
        while left > 1:
            left -= 1
            here_x, here_y, here = x[best], y[best], pin[best]
            x[best], y[best], pin[best] = x[left], y[left], pin[left]
            gap[best], nearest[best] = gap[left], nearest[left]
            for i in range(left):
                distance = abs(x[i] - here_x) + abs(y[i] - here_y)
                nearest[i] = here if distance < gap[i] else nearest[i]
                gap[i] = min(gap[i], distance)
            best = int(np.argmin(gap[:left]))
            link, a, b = links[count], pins[pin[best]], pins[nearest[best]]
            link.a, link.a_dx, link.b, link.b_dx = a.macro, a.dx, b.macro, b.dx
            link.across = link.down = 1
            count += 1
    return links[:count]


@njit
def _corners(links: np.ndarray, macros: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return marks at the corners of each link's box, whose running sums are its demand."""
    corners = np.zeros((2, width + 1, height + 1))
    for link in links:
        a, b = macros[link.a], macros[link.b]
        x, y = min(a.x + link.a_dx, b.x + link.b_dx), min(a.y, b.y)
        dx, dy = span(link, macros)
        for direction, length in enumerate((dx, dy)):
            share = length / ((dx + 1) * (dy + 1))
            corners[direction, x, y] += share
            corners[direction, x + dx + 1, y] -= share
            corners[direction, x, y + dy + 1] -= share
            corners[direction, x + dx + 1, y + dy + 1] += share
    return corners


def demand(links: np.ndarray, macros: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the tracks across and down each [x, y], if every link spreads evenly over its box.

    The router can step aside, so each is the mean of the tiles about it.
    """
    tracks = _corners(links, macros, *shape).cumsum(1).cumsum(2)[:, :-1, :-1]
    padded = np.pad(tracks, [(0, 0), (_DETOUR, _DETOUR), (_DETOUR, _DETOUR)], "symmetric")
    side = 2 * _DETOUR + 1
    return sliding_window_view(padded, (side, side), (1, 2)).mean((3, 4)).clip(0)
