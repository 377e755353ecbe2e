"""Legal positions for the macros: a first one for each, and Metropolis moves between them."""

import numpy as np
from numba import njit

from mayo.hw.fpga.placer.fabric import LUTS, Site
from mayo.hw.fpga.placer.packed import Macro
from mayo.hw.fpga.placer.wires import wire_delay

FREE = -1  # in a grid, which has the number of the part in each [x, y, slot]
_MOVES = 8  # that each macro is offered in a sweep
_MOST_MOVERS = 128  # the macros that one move may displace
_CROWDING = 4  # tiles of wire, for the square of the bulk that a tile has too much

# A link as one of its macros sees it.
_END = np.dtype(
    [("other", np.int32), ("dx", np.int32)]
    + [(name, np.float32) for name in ("across", "down", "urgency")]
)


@njit
def _lift(macro: Macro, last: int, parts: np.ndarray, grid: np.ndarray) -> None:
    """Take a macro's parts out of the grid, up to the part ``last``."""
    for i in range(macro.first, last):
        grid[macro.x + parts[i].dx, macro.y, macro.z + parts[i].slot] = FREE


@njit
def _put(macro: Macro, parts: np.ndarray, grid: np.ndarray) -> bool:
    """Enter a macro in the grid, unless a slot is taken or its flip-flops clash with others."""
    for i in range(macro.first, macro.last):
        part = parts[i]
        x, slot = macro.x + part.dx, macro.z + part.slot
        fits = grid[x, macro.y, slot] == FREE
        if part.reset:  # a flip-flop shares its tile's reset, and its slice's enable
            for beside in range(LUTS, 2 * LUTS):
                other = grid[x, macro.y, beside]
                if other != FREE and parts[other].reset:
                    fits &= parts[other].reset == part.reset
                    if beside == slot ^ 1:
                        fits &= parts[other].enable == part.enable
        if not fits:
            _lift(macro, i, parts, grid)
            return False
        grid[x, macro.y, slot] = i
    return True


@njit(inline="always")
def _is_site(sites: np.ndarray, x: int, y: int, site: int) -> bool:
    return 0 <= x < sites.shape[0] and 0 <= y < sites.shape[1] and sites[x, y] == site


@njit
def settle(
    macro: Macro, parts: np.ndarray, sites: np.ndarray, grid: np.ndarray, outwards: np.ndarray
) -> bool:
    """Put a macro in the nearest place that has room, and return whether there is one."""
    x, y, reach = macro.x, macro.y, parts["dx"][macro.first : macro.last].max()
    for dx, dy in outwards:
        macro.x, macro.y = x + dx, y + dy
        begins_well = _is_site(sites, macro.x, macro.y, macro.site)
        if begins_well and _is_site(sites, macro.x + reach, macro.y, macro.site):
            for z in range(0, LUTS, macro.step):
                macro.z = z
                if _put(macro, parts, grid):
                    return True
    return False


@njit
def _ends(links: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return ends and starts, such that macro i has ``ends[starts[i]:starts[i + 1]]``."""
    starts = np.zeros(count + 1, np.int32)
    for link in links:
        starts[link.a] += 1
        starts[link.b] += 1
    starts[:] = starts.cumsum()
    ends = np.empty(starts[-1], _END)
    for link in links:
        dx = link.a_dx - link.b_dx
        for own, other, sign in ((link.a, link.b, 1), (link.b, link.a, -1)):
            starts[own] -= 1
            end = ends[starts[own]]
            end.other, end.dx = other, sign * dx
            end.across, end.down, end.urgency = link.across, link.down, link.urgency
    return ends, starts


@njit
def _gather(
    movers: np.ndarray,
    step: tuple[int, int, int],
    macros: np.ndarray,
    parts: np.ndarray,
    sites: np.ndarray,
    grid: np.ndarray,
) -> int:
    """Add to the first of the ``movers`` all the macros that must make way for it.

    A row of ``movers`` is a macro, and 1 or -1 as it takes ``step`` forth or back. Return their
    number, or 0 if one has nowhere to go.
    """
    done, count = 0, 1
    while done < count:
        macro, sign = macros[movers[done, 0]], movers[done, 1]
        x, y, z = macro.x + sign * step[0], macro.y + sign * step[1], macro.z + sign * step[2]
        if not 0 <= z < LUTS or z & (macro.step - 1):
            return 0
        for i in range(macro.first, macro.last):
            if not _is_site(sites, x + parts[i].dx, y, macro.site):
                return 0
            there = grid[x + parts[i].dx, y, z + parts[i].slot]
            if there == FREE:
                continue
            for j in range(count):
                if movers[j, 0] == parts[there].macro:
                    break
            else:
                if count == len(movers):
                    return 0
                movers[count, 0], movers[count, 1] = parts[there].macro, -sign
                count += 1
        done += 1
    return count


@njit
def _wiring(movers: np.ndarray, macros: np.ndarray, ends: np.ndarray, starts: np.ndarray) -> float:
    """Return the cost of the movers' links."""
    cost = 0.0
    for j in range(len(movers)):
        own = movers[j, 0]
        x, y = macros[own].x, macros[own].y
        for i in range(starts[own], starts[own + 1]):
            end = ends[i]
            dx, dy = abs(x + end.dx - macros[end.other].x), abs(y - macros[end.other].y)
            cost += end.across * dx + end.down * dy + end.urgency * wire_delay(dx + dy)
    return cost


@njit
def _shift(
    movers: np.ndarray,
    step: tuple[int, int, int],
    way: int,
    macros: np.ndarray,
    parts: np.ndarray,
    load: np.ndarray,
) -> float:
    """Move the macros and their ``load``, forth or back. Return the rise in crowding."""
    rise = 0.0
    for j in range(len(movers)):
        macro, sign = macros[movers[j, 0]], way * movers[j, 1]
        dx, dy = sign * step[0], sign * step[1]
        for i in range(macro.first, macro.last):
            if parts[i].slot < LUTS:
                x, y = macro.x + parts[i].dx, macro.y
                relief = _add_bulk(load, x, y, -macro.bulk)
                rise += relief + _add_bulk(load, x + dx, y + dy, macro.bulk)
        macro.x += dx
        macro.y += dy
        macro.z += sign * step[2]
    return rise


@njit(inline="always")
def _add_bulk(load: np.ndarray, x: int, y: int, bulk: float) -> float:
    """Add bulk to a tile, and return the rise in the square of its excess."""
    before = max(load[x, y] - LUTS, 0)
    load[x, y] += bulk
    return max(load[x, y] - LUTS, 0) ** 2 - before**2


@njit
def _enter(movers: np.ndarray, macros: np.ndarray, parts: np.ndarray, grid: np.ndarray) -> bool:
    """Enter all the movers in the grid or none, and return whether they fit."""
    for j in range(len(movers)):
        if not _put(macros[movers[j, 0]], parts, grid):
            _leave(movers[:j], macros, parts, grid)
            return False
    return True


@njit
def _leave(movers: np.ndarray, macros: np.ndarray, parts: np.ndarray, grid: np.ndarray) -> None:
    for j in range(len(movers)):
        _lift(macros[movers[j, 0]], macros[movers[j, 0]].last, parts, grid)


@njit
def sweep(
    macros: np.ndarray,
    parts: np.ndarray,
    sites: np.ndarray,
    grid: np.ndarray,
    links: np.ndarray,
    temperature: float,
    radius: float,
    random: np.random.Generator,
) -> float:
    """Offer each macro some moves, and return the share that was worth taking.

    Logic moves by up to ``radius`` tiles, and a block RAM or multiplier to any of its sites.
    """
    ends, starts = _ends(links, len(macros))
    all_movers = np.empty((_MOST_MOVERS, 2), np.int64)
    rams = np.argwhere(sites == Site.RAM.value)
    multipliers = np.argwhere(sites == Site.MULTIPLIER.value)
    load = np.zeros(sites.shape)
    for part in parts:
        if part.slot < LUTS:
            macro = macros[part.macro]
            load[macro.x + part.dx, macro.y] += macro.bulk
    offered = taken = 0
    for turn in range(_MOVES * len(macros)):
        own = turn % len(macros)
        macro = macros[own]
        if macro.site == Site.LOGIC:
            dx, dy = round(random.uniform(-radius, radius)), round(random.uniform(-radius, radius))
            step = dx, dy, (int(random.random() * LUTS) & -macro.step) - macro.z
        else:
            places = rams if macro.site == Site.RAM else multipliers
            x, y = places[int(random.random() * len(places))]
            step = x - macro.x, y - macro.y, 0
        if step[0] == 0 and step[1] == 0:
            continue
        all_movers[0, 0], all_movers[0, 1] = own, 1
        count = _gather(all_movers, step, macros, parts, sites, grid)
        if not count:
            continue
        movers = all_movers[:count]
        rise = -_wiring(movers, macros, ends, starts)
        rise += _CROWDING * _shift(movers, step, 1, macros, parts, load)
        rise += _wiring(movers, macros, ends, starts)
        _shift(movers, step, -1, macros, parts, load)
        offered += 1
        if rise <= temperature * random.standard_exponential():
            taken += 1
            _leave(movers, macros, parts, grid)
            _shift(movers, step, 1, macros, parts, load)
            if not _enter(movers, macros, parts, grid):
                _shift(movers, step, -1, macros, parts, load)
                _enter(movers, macros, parts, grid)
    return taken / max(offered, 1)
