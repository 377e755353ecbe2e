"""The coarse layout, by Lu and others' ePlace: nets pull, and macros repel like charges."""

import numpy as np
from numba import njit

from mayo.hw.fpga.placer import wires
from mayo.hw.fpga.placer.fabric import LUTS, RIM, Site
from mayo.hw.fpga.placer.packed import Packed

# A LUT takes more than its own room, so that its tile keeps inputs free. Where more than _TRACKS
# of a tile's 84 are asked for in one direction, it grows further, while the device has room.
_LEAST_BULK, _MOST_BULK, _TRACKS, _FULLEST = 1.15, 3.0, 28, 0.96
_LONE_FLIP_FLOP = 0.3  # in LUTs of room
_REPULSION = 1e-5, 0.3  # at first and at last
_STRIDE = 1.5, 0.3  # in tiles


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
    """Return each macro's next bulk."""
    macros = packed.macros
    links = wires.trees(packed.pins, packed.starts, macros)
    tracks = wires.demand(links, macros, sites.shape).max(0)[macros["x"], macros["y"]]
    growth = np.clip(macros["bulk"] * (tracks / _TRACKS) ** 0.05, least, _MOST_BULK) - least
    spare = _FULLEST * LUTS * np.sum(sites == Site.LOGIC) - least * luts.sum()
    return least + growth * np.clip(spare / max(np.sum(luts * growth), 1), 0, 1)


def spread(packed: Packed, sites: np.ndarray, random: np.random.Generator) -> None:
    """Give each macro a tile and a bulk. Block RAMs and multipliers do not overlap; logic may."""
    macros, count = packed.macros, len(packed.macros)
    luts = np.add.reduceat(packed.parts["slot"] < LUTS, macros["first"])
    luts = np.maximum(luts, _LONE_FLIP_FLOP) * (macros["site"] == Site.LOGIC)
    room, (width, height) = LUTS * np.sum(sites == Site.LOGIC), np.subtract(sites.shape, 2 * RIM)
    macros["bulk"] = least = min(_LEAST_BULK, _FULLEST * room / max(luts.sum(), 1))
    rightmost = width - 1 - np.maximum.reduceat(packed.parts["dx"], macros["first"])
    pins = np.bincount(packed.pins["macro"], minlength=count)
    blocks = [
        (np.flatnonzero(macros["site"] == site), np.argwhere(sites == site) - float(RIM))
        for site in (Site.RAM, Site.MULTIPLIER)
    ]

    # The macros start in the middle. Idle charges fill what they leave, or they would spread to it.
    corner, idle = np.array([[width], [height]]) - 1.001, int(room - least * luts.sum()) // 4
    at = np.hstack([random.normal(corner / 2, 1, (2, count)), random.random((2, idle)) * corner])
    momentum, energy, overlap = np.zeros_like(at), np.zeros(count + idle), 1.0
    steps = int(np.clip(15 * np.sqrt(count), 300, 3000))
    schedule = zip(np.geomspace(*_REPULSION, steps), np.linspace(*_STRIDE, steps), strict=True)
    for step, (repulsion, stride) in enumerate(schedule, 1):
        own = luts * macros["bulk"]
        areas = np.append(own, np.full(idle, (room - own.sum()) / idle))
        gradient = repulsion * areas * _slope(at, _potential(_charges(at, areas, width, height)))
        blur = max(0.5, 10 ** (1.6 * overlap - 0.45))
        gradient[:, :count] += _pull(at[:, :count], packed.pins, packed.starts, blur)
        for members, places in blocks:  # each is drawn to a site of its own
            _match(at[:, members], places)
            astray = at[:, members] - places[: len(members)].T
            gradient[:, members] += repulsion * pins[members] * astray

        momentum += 0.1 * (gradient - momentum)  # Adam's method
        energy += 0.01 * (np.mean(gradient**2, 0) - energy)
        at = np.clip(at - stride * momentum / np.sqrt(energy / (1 - 0.99**step) + 1e-20), 0, corner)

        if step % 10 == 0 or step == steps:
            excess = _charges(at, own, width, height) - room / (width * height)
            overlap = excess.clip(0).sum() / max(own.sum(), 1)
            macros["x"] = np.minimum(np.rint(at[0, :count]), rightmost) + RIM
            macros["y"] = np.rint(at[1, :count]) + RIM
            if overlap < 0.4:  # before that, the wires are not yet as long as they will be
                macros["bulk"] = _swollen(packed, luts, least, sites)
    for members, places in blocks:
        macros["x"][members], macros["y"][members] = places[: len(members)].T + RIM
