"""Copies of a register whose many loads lie far apart, each with the loads near it.

That moves the long wires from after the register to before it, so it is done only where the paths
before have the time. A copy has its original's inputs and a part of its loads. Nothing is merged,
so no cell or net comes to hold two shares of a masked value.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import deepcopy
from itertools import count
from typing import NamedTuple

import numpy as np

from mayo.hw.fpga.placer.packed import Cell, Cells, Packed, ports
from mayo.hw.fpga.placer.timing import Timing
from mayo.hw.fpga.placer.wires import wire_delay

_FEWEST_LOADS, _MOST_LOADS = 12, 64  # of a copy, if they lie far apart, and in any case
_WIDEST = 24  # the tiles that a copy's loads may span
_SLOW = 0.6  # the share of the period below which a register's paths are left alone
_LEAST_GAIN_NS = 0.5
_MOST_FLIP_FLOPS = 0.75  # the share of the device's that may be in use, for any to be added
_NEW_NETS = 1 << 20  # how far above the cells' nets the new ones begin, since others have names too

Load = tuple[str, str]  # a cell and its input


class Copy(NamedTuple):
    """A new flip-flop, and the tile in the middle of its loads."""

    name: str
    x: int
    y: int


def _clusters(tiles: np.ndarray, members: np.ndarray) -> Iterator[np.ndarray]:
    """Halve some of the ``tiles`` across their longer side, until each part is small."""
    sides = np.ptp(tiles[members], axis=0)
    is_wide = sides.max() > _WIDEST and len(members) >= 2 * _FEWEST_LOADS
    if len(members) <= _MOST_LOADS and not is_wide:
        yield members
        return
    in_order = members[np.argsort(tiles[members, sides.argmax()], kind="stable")]
    for half in np.array_split(in_order, 2):
        yield from _clusters(tiles, half)


def _input_wire(packed: Packed, load: Load) -> Hashable:
    """Name the device's wire at a load. The loads on one wire cannot read different copies."""
    name, port = load
    macro, dx, slot = packed.seats[name]
    if port in ("LSR", "WRE"):  # a tile has one reset, and one write enable for its LUT RAM
        return port, macro, dx
    if port == "CE":  # a slice has one enable for its two flip-flops
        return port, macro, dx, slot // 2
    return load


def _rejoin(cells: Cells, packed: Packed, loads: list[Load]) -> None:
    """Make the loads that share a wire read one copy, though they fell into different clusters."""
    nets: dict[Hashable, list[int]] = {}
    for name, port in loads:
        connections = cells[name]["connections"]
        connections[port] = nets.setdefault(_input_wire(packed, (name, port)), connections[port])


def _copy(original: Cell, output: int) -> Cell:
    """Return a flip-flop like another. It takes its data by M, since DI is only for its own LUT."""
    cell = deepcopy(original)
    cell["connections"]["Q"] = [output]
    if "DI" in ports(cell, "input"):
        cell["connections"]["M"] = cell["connections"].pop("DI")
        cell["port_directions"]["M"] = cell["port_directions"].pop("DI")
        cell["parameters"]["SD"] = "0 "  # a text, as the space tells nextpnr
    return cell


def make(cells: Cells, packed: Packed, room: int) -> list[Copy]:
    """Add copies to the cells, given their coarse places. The device has ``room`` flip-flops."""
    timing = Timing(packed)
    longest = timing.longest_through(timing.expected_wires(packed.macros))
    slow = _SLOW * longest.max(initial=0)
    before: defaultdict[str, float] = defaultdict(float)  # the longest path into each cell
    after = {}  # and that from each register
    for (name, port), path in zip(timing.entries, longest.tolist(), strict=True):
        if port:
            before[name] = max(before[name], path)
        else:
            after[name] = path
    loads = defaultdict(list)
    for name, cell in packed.cells.items():
        for port, net in ports(cell, "input").items():
            loads[net].append((name, port))
    origins = packed.macros[["x", "y"]].tolist()

    def tile(name: str) -> tuple[int, int]:
        x, y = origins[packed.seats[name].macro]
        return x + packed.seats[name].dx, y

    registers = [name for name, cell in packed.cells.items() if cell["type"] == "TRELLIS_FF"]
    spare = _MOST_FLIP_FLOPS * room - len(registers)
    used = (net for cell in cells.values() for nets in cell["connections"].values() for net in nets)
    unused_nets, copies = count(max(used, default=0) + _NEW_NETS), list[Copy]()
    for name in sorted(registers, key=lambda name: -after.get(name, 0)):
        if after.get(name, 0) <= slow or len(copies) >= spare:
            break
        readers = loads[ports(cells[name], "output")["Q"]]
        # A register that reads itself keeps that load.
        own = [load for load in readers if load[0] != name]
        if len(own) < 2 * _FEWEST_LOADS:
            continue
        tiles = np.array([tile(load) for load, _ in own])
        clusters = list(_clusters(tiles, np.arange(len(own))))
        middles = np.array([np.median(tiles[cluster], axis=0) for cluster in clusters], int)
        distances = np.abs(middles - tile(name)).sum(1)
        for number, cluster in enumerate(clusters):
            lengthened = before[name] + wire_delay(int(distances[number]))
            if number == distances.argmin() or lengthened + _LEAST_GAIN_NS > after[name]:
                continue
            copies.append(Copy(f"{name}$copy{number}", *middles[number].tolist()))
            net = next(unused_nets)
            cells[copies[-1].name] = _copy(cells[name], net)
            for load, port in (own[member] for member in cluster):
                cells[load]["connections"][port] = [net]
        _rejoin(cells, packed, readers)
    return copies
