"""The coarse layout, by Lu and others' ePlace: nets pull, and macros repel like charges.

``at`` holds the charges' x in its first row and their y in its second, in tiles from the rim.
"""

import numpy as np
from numba import njit

from mayo.hw.fpga.placer import wires
from mayo.hw.fpga.placer.fabric import LUTS, RIM, Site
from mayo.hw.fpga.placer.packed import Packed

# A LUT takes more than its own room, so that its tile keeps inputs free. Where more than _TRACKS
# of a tile's 84 are asked for in one direction, it grows further, while the device has room.
_LEAST_BULK, _MOST_BULK = 1.15, 3.0
_TRACKS = 28
_GROWTH = 0.05  # the power of the tracks' excess by which a bulk grows at a time
_FULLEST = 0.96  # the share of the device that all the bulk may take
_SETTLED_OVERLAP = 0.4  # above it, the wires are not yet as long as they will be
_IDLE_LUTS = 4  # the room of one idle charge
_LONE_FLIP_FLOP = 0.3  # in LUTs of room
_REPULSION = 1e-5, 0.3  # at first and at last
_STRIDE = 1.5, 0.3  # in tiles
_STEPS_BY_ROOT, _FEWEST_STEPS, _MOST_STEPS = 15, 300, 3000  # by the root of the macros' number
_STEPS_A_SURVEY = 10  # of the overlap and the wires
_MOMENTUM_RATE, _ENERGY_RATE = 0.1, 0.01


@njit
def _pull(at: np.ndarray, pins: np.ndarray, starts: np.ndarray, blur: float) -> np.ndarray:
    """Return the gradient of the nets' lengths, each the log-sum-exp of its box's sides."""
    gradient = np.zeros_like(at)
    for axis in range(2):
        up = np.exp((at[axis] - at[axis].mean()) / blur)
        down = 1 / up
        for net in range(len(starts) - 1):
            ups = downs = 0.0
            for i in range(starts[net], starts[net + 1]):
                ups += up[pins[i].macro]
                downs += down[pins[i].macro]
            # A tree through many pins is longer than their box.
            weight = max(1, 0.2 + 0.41 * np.sqrt(starts[net + 1] - starts[net]))
            ups, downs = weight / ups, weight / downs
            for i in range(starts[net], starts[net + 1]):
                own = pins[i].macro
                gradient[axis, own] += up[own] * ups - down[own] * downs
    return gradient


@njit
def _charges(at: np.ndarray, areas: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return the density of charge, with each charge shared among the four tiles about it."""
    density = np.zeros((width, height))
    for i, area in enumerate(areas):
        x, y = int(at[0, i]), int(at[1, i])
        right, below = at[0, i] - x, at[1, i] - y
        density[x, y] += area * (1 - right) * (1 - below)
        density[x + 1, y] += area * right * (1 - below)
        density[x, y + 1] += area * (1 - right) * below
        density[x + 1, y + 1] += area * right * below
    return density


@njit
def _slope(at: np.ndarray, potential: np.ndarray) -> np.ndarray:
    """Return the potential's gradient at each charge."""
    gradient = np.empty_like(at)
    for i in range(at.shape[1]):
        x, y = int(at[0, i]), int(at[1, i])
        right, below = at[0, i] - x, at[1, i] - y
        a, b = potential[x, y], potential[x + 1, y]
        c, d = potential[x, y + 1], potential[x + 1, y + 1]
        gradient[0, i] = (b - a) * (1 - below) + (d - c) * below
        gradient[1, i] = (c - a) * (1 - right) + (d - b) * right
    return gradient


def _potential(density: np.ndarray) -> np.ndarray:
    """Solve Poisson's equation, with walls that reflect."""
    mirrored = np.pad(density, [(0, n) for n in density.shape], "symmetric")
    u, v = np.fft.fftfreq(len(mirrored))[:, None], np.fft.rfftfreq(mirrored.shape[1])
    stiffness = (2 * np.pi) ** 2 * (u**2 + v**2)
    stiffness[0, 0] = np.inf
    return np.fft.irfft2(np.fft.rfft2(mirrored) / stiffness)[: len(density), : density.shape[1]]


@njit
def _match(at: np.ndarray, places: np.ndarray) -> None:
    """Reorder ``places`` so that the first ones are nearer to the blocks that are ``at`` them."""
    for i in range(at.shape[1]):
        for j in range(i + 1, len(places)):
            gain = 0.0
            for axis in range(2):
                p, q = places[i, axis], places[j, axis]
                gain += (at[axis, i] - p) ** 2 - (at[axis, i] - q) ** 2
                if j < at.shape[1]:
                    gain += (at[axis, j] - q) ** 2 - (at[axis, j] - p) ** 2
            if gain > 0:
                for axis in range(2):
                    places[i, axis], places[j, axis] = places[j, axis], places[i, axis]


def _swollen(packed: Packed, luts: np.ndarray, least: float, sites: np.ndarray) -> np.ndarray:
    """Return each macro's next bulk, which is larger where the wires are dense."""
    macros = packed.macros
    links = wires.trees(packed.pins, packed.starts, macros)
    tracks = wires.demand(links, macros, sites.shape).max(0)[macros["x"], macros["y"]]
    growth = np.clip(macros["bulk"] * (tracks / _TRACKS) ** _GROWTH, least, _MOST_BULK) - least
    spare = _FULLEST * LUTS * np.sum(sites == Site.LOGIC) - least * luts.sum()
    return least + growth * np.clip(spare / max(np.sum(luts * growth), 1), 0, 1)


class _Descent:
    """Adam's method of gradient descent, with one scale for both coordinates of a charge."""

    def __init__(self, at: np.ndarray) -> None:
        self._momentum, self._energy = np.zeros_like(at), np.zeros(at.shape[1])
        self._steps = 0

    def move(self, gradient: np.ndarray, stride: float) -> np.ndarray:
        """Return how far each charge should go uphill."""
        self._steps += 1
        self._momentum += _MOMENTUM_RATE * (gradient - self._momentum)
        self._energy += _ENERGY_RATE * (np.mean(gradient**2, 0) - self._energy)
        unbiased = self._energy / (1 - (1 - _ENERGY_RATE) ** self._steps)
        return np.asarray(stride * self._momentum / np.sqrt(unbiased + 1e-20))


def _schedule(macros: int) -> list[tuple[float, float]]:
    """Return each step's repulsion and stride."""
    steps = int(np.clip(_STEPS_BY_ROOT * np.sqrt(macros), _FEWEST_STEPS, _MOST_STEPS))
    return list(zip(np.geomspace(*_REPULSION, steps), np.linspace(*_STRIDE, steps), strict=True))


def _blur(overlap: float) -> float:
    """Return how softly a net's box is measured, in tiles: sharper as the macros separate."""
    return max(0.5, 10 ** (1.6 * overlap - 0.45))


def spread(packed: Packed, sites: np.ndarray, random: np.random.Generator) -> None:
    """Give each macro a tile and a bulk. Block RAMs and multipliers do not overlap; logic may."""
    macros, count = packed.macros, len(packed.macros)
    luts = np.add.reduceat(packed.parts["slot"] < LUTS, macros["first"])
    luts = np.where(macros["site"] == Site.LOGIC, np.maximum(luts, _LONE_FLIP_FLOP), 0.0)
    room = LUTS * np.sum(sites == Site.LOGIC)
    width, height = np.subtract(sites.shape, 2 * RIM)
    macros["bulk"] = least = min(_LEAST_BULK, _FULLEST * room / max(luts.sum(), 1))
    rightmost = width - 1 - np.maximum.reduceat(packed.parts["dx"], macros["first"])
    pins = np.bincount(packed.pins["macro"], minlength=count)
    hard_blocks = [  # the macros of each kind, and the places for them
        (np.flatnonzero(macros["site"] == site), np.argwhere(sites == site) - float(RIM))
        for site in (Site.RAM, Site.MULTIPLIER)
    ]

    # The macros start in the middle. Idle charges fill what they leave, or they would spread to it.
    corner = np.array([[width], [height]]) - 1.001  # just inside, so that a tile lies beyond it
    idle = int(room - least * luts.sum()) // _IDLE_LUTS
    at = np.hstack([random.normal(corner / 2, 1, (2, count)), random.random((2, idle)) * corner])
    descent, schedule, overlap = _Descent(at), _schedule(count), 1.0
    for step, (repulsion, stride) in enumerate(schedule, 1):
        own = luts * macros["bulk"]
        areas = np.append(own, np.full(idle, (room - own.sum()) / idle))
        gradient = repulsion * areas * _slope(at, _potential(_charges(at, areas, width, height)))
        gradient[:, :count] += _pull(at[:, :count], packed.pins, packed.starts, _blur(overlap))
        for members, places in hard_blocks:  # each is drawn to a site of its own
            _match(at[:, members], places)
            offsets = at[:, members] - places[: len(members)].T
            gradient[:, members] += repulsion * pins[members] * offsets
        at = np.clip(at - descent.move(gradient, stride), 0, corner)

        if step % _STEPS_A_SURVEY == 0 or step == len(schedule):
            excess = _charges(at, own, width, height) - room / (width * height)
            overlap = excess.clip(0).sum() / max(own.sum(), 1)
            macros["x"] = np.minimum(np.rint(at[0, :count]), rightmost) + RIM
            macros["y"] = np.rint(at[1, :count]) + RIM
            if overlap < _SETTLED_OVERLAP:
                macros["bulk"] = _swollen(packed, luts, least, sites)
    for members, places in hard_blocks:
        macros["x"][members], macros["y"][members] = places[: len(members)].T + RIM
