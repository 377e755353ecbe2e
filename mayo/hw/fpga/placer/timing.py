"""How much each connection matters to the clock. Delays are in ns, near those of speed grade 8."""

from collections import Counter
from collections.abc import Iterator
from graphlib import TopologicalSorter
from math import log2
from typing import Any

import numpy as np
from numba import njit

from mayo.hw.fpga.placer.packed import DEDICATED, Packed, ports
from mayo.hw.fpga.placer.wires import LINK, span, wire_delay

_LAUNCH = {"TRELLIS_FF": 0.4, "DP16KD": 4.2}
_SETUP = {"LSR": 0.3, "WRE": 0.3}
_MULTIPLIER, _LUT, _INTO_CARRY, _CARRY = 3.1, 0.2, 0.35, 0.03
_WIRE, _DOUBLED_FANOUT = 0.35, 0.04  # what a wire takes besides its length
_START, _END = -1, -2  # in the place of a net

# From one node to another, by a wire and then through a cell. `fixed` is all but the wire's length.
ARC = np.dtype([("tail", np.int32), ("head", np.int32), ("fixed", np.float64)])


def _through(cell: dict[str, Any], port: str) -> Iterator[tuple[int, float]]:
    """Yield the nets that an input leads to, each with its delay."""
    outputs = ports(cell, "output")
    if cell["type"] == "MULT18X18D":
        yield from ((net, _MULTIPLIER) for net in outputs.values())
    elif cell["type"] != "TRELLIS_COMB" or port.startswith("W"):
        yield _END, _SETUP.get(port, 0.2 * (cell["type"] == "DP16KD"))
    else:
        for output, net in outputs.items():
            if output == "FCO":
                yield net, _CARRY if port == "FCI" else _INTO_CARRY
            elif port in ("M", "F1", "FXA", "FXB"):
                yield from [(net, _LUT)] * (output == "OFX")
            elif output == "F" or "FXA" not in ports(cell, "input"):
                yield net, _LUT


class Timing:
    """A node is a net. ``arcs`` are in the order of their heads, and ``links`` are their wires."""

    def __init__(self, packed: Packed) -> None:
        cells, drivers, seats = packed.cells, packed.drivers, packed.seats
        inputs = {name: ports(cell, "input") for name, cell in cells.items()}
        fanout = Counter(net for x in inputs.values() for net in x.values())
        into: dict[int, list[Any]] = {_END: [], _START: []}
        for net, name in drivers.items():
            # Logic gets such an arc too, for a path from a port or a constant.
            launch = _LAUNCH.get(cells[name]["type"], 0)
            into[net] = [(_START, launch, *seats[name][:2] * 2)]
        for name, cell in cells.items():
            for port, net in inputs[name].items():
                if net in drivers:
                    routed = not DEDICATED.fullmatch(port)
                    wire = routed * (_WIRE + _DOUBLED_FANOUT * log2(fanout[net]))
                    ends = *seats[drivers[net] if routed else name][:2], *seats[name][:2]
                    for head, delay in _through(cell, port):
                        into[head].append((net, wire + delay, *ends))
        graph = {head: [x[0] for x in arcs] for head, arcs in into.items()}
        node = {net: i for i, net in enumerate(TopologicalSorter(graph).static_order())}
        self._nodes, self._start, self._end = len(node), node[_START], node[_END]
        self.arcs = np.array([(node[x[0]], node[y], x[1]) for y in node for x in into[y]], ARC)
        self.links = np.array([(*x[2:], 0, 0, 0) for y in node for x in into[y]], LINK)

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
