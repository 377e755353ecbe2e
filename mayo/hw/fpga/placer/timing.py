"""How much each connection matters to the clock. Delays are in ns, near those of speed grade 8."""

from collections import Counter
from collections.abc import Iterator
from graphlib import TopologicalSorter
from math import log2
from typing import NamedTuple

import numpy as np
from numba import njit

from mayo.hw.fpga.placer.packed import DEDICATED, Cell, Packed, ports
from mayo.hw.fpga.placer.wires import LINK, span, wire_delay

_LAUNCH = {"TRELLIS_FF": 0.4, "DP16KD": 4.2}  # from the clock to the output
_CONTROL_SETUP = 0.3  # of a flip-flop's reset, and of a LUT RAM's write enable
_BLOCK_RAM_SETUP = 0.2
_MULTIPLIER = 3.1
_LUT = 0.2
_INTO_CARRY = 0.35
_CARRY = 0.03  # along a chain, for each LUT
_WIRE = 0.35  # what any routed wire takes, besides its length
_DOUBLED_FANOUT = 0.04
_START, _END = -1, -2  # the clock's two edges, in the place of a net

# From one node to another, by a wire and then through a cell. `fixed` is all but the wire's length.
ARC = np.dtype([("tail", np.int32), ("head", np.int32), ("fixed", np.float64)])


class _Arc(NamedTuple):
    """A record of ``ARC`` without its head, and the two pins of its wire."""

    tail: int
    fixed: float
    source: tuple[int, int]
    sink: tuple[int, int]


def _setup(cell: Cell, port: str) -> float:
    if port in ("LSR", "WRE"):
        return _CONTROL_SETUP
    return _BLOCK_RAM_SETUP if cell["type"] == "DP16KD" else 0.0


def _through(cell: Cell, port: str) -> Iterator[tuple[int, float]]:
    """Yield the nets that an input leads to, each with its delay."""
    outputs = ports(cell, "output")
    if cell["type"] == "MULT18X18D":
        yield from ((net, _MULTIPLIER) for net in outputs.values())
    elif cell["type"] != "TRELLIS_COMB" or port.startswith("W"):
        yield _END, _setup(cell, port)
    else:
        for output, net in outputs.items():
            if output == "FCO":
                yield net, _CARRY if port == "FCI" else _INTO_CARRY
            elif port in ("M", "F1", "FXA", "FXB"):  # those of the wide multiplexer
                if output == "OFX":
                    yield net, _LUT
            elif output == "F" or "FXA" not in ports(cell, "input"):
                yield net, _LUT


def _arcs_by_head(packed: Packed) -> dict[int, list[_Arc]]:
    """Return the arcs that end at each net."""
    cells, drivers, seats = packed.cells, packed.drivers, packed.seats
    inputs = {name: ports(cell, "input") for name, cell in cells.items()}
    fanout = Counter(net for of_cell in inputs.values() for net in of_cell.values())
    into: dict[int, list[_Arc]] = {_END: [], _START: []}
    for net, name in drivers.items():
        # Logic gets such an arc too, for a path from a port or a constant.
        launch = _LAUNCH.get(cells[name]["type"], 0)
        into[net] = [_Arc(_START, launch, seats[name].pin, seats[name].pin)]
    for name, cell in cells.items():
        for port, net in inputs[name].items():
            if net not in drivers:
                continue
            sink = seats[name].pin
            if DEDICATED.fullmatch(port):
                source, wire = sink, 0.0
            else:
                source, wire = seats[drivers[net]].pin, _WIRE + _DOUBLED_FANOUT * log2(fanout[net])
            for head, delay in _through(cell, port):
                into[head].append(_Arc(net, wire + delay, source, sink))
    return into


class Timing:
    """A node is a net. ``arcs`` are in the order of their heads, and ``links`` are their wires."""

    def __init__(self, packed: Packed) -> None:
        into = _arcs_by_head(packed)
        tails = {head: [arc.tail for arc in arcs] for head, arcs in into.items()}
        node = {net: number for number, net in enumerate(TopologicalSorter(tails).static_order())}
        self._nodes, self._start, self._end = len(node), node[_START], node[_END]
        arcs = [(head, arc) for head in node for arc in into[head]]
        self.arcs = np.array([(node[arc.tail], node[head], arc.fixed) for head, arc in arcs], ARC)
        self.links = np.array([(*arc.source, *arc.sink, 0, 0, 0) for _, arc in arcs], LINK)

    def analyse(self, macros: np.ndarray, softness: float) -> tuple[float, np.ndarray]:
        """Return the longest path, and the share of the paths that take each arc.

        A path counts e times less than one that is ``softness`` longer.
        """
        return _analyse(
            self.arcs, self.links, macros, self._nodes, self._start, self._end, softness
        )


@njit
def _analyse(
    arcs: np.ndarray,
    links: np.ndarray,
    macros: np.ndarray,
    nodes: int,
    start: int,
    end: int,
    softness: float,
) -> tuple[float, np.ndarray]:
    """Go forwards for each node's longest path and its soft maximum, then back for the shares."""
    longest, soft = np.zeros(nodes), np.full(nodes, -np.inf)
    soft[start] = 0
    reach = np.empty(len(arcs))
    for i, arc in enumerate(arcs):
        dx, dy = span(links[i], macros)
        delay = arc.fixed + wire_delay(dx + dy)
        longest[arc.head] = max(longest[arc.head], longest[arc.tail] + delay)
        reach[i] = soft[arc.tail] + delay / softness
        soft[arc.head] = np.logaddexp(soft[arc.head], reach[i])
    through, shares = np.zeros(nodes), np.zeros(len(arcs))
    through[end] = 1
    for i in range(len(arcs) - 1, -1, -1):
        arc = arcs[i]
        shares[i] = through[arc.head] * np.exp(reach[i] - soft[arc.head])
        through[arc.tail] += shares[i]
    return longest[end], shares
