"""Static timing of a mapped circuit, by its cells' tables: each net's slew, and the period.

There are no wires, and the clock reaches every cell at once. The inputs change at its rising edge,
and the outputs are not timed.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mayo.hw.asic.cells import FALL, RISE, Arc, Clocked, Figure, Library, Sram
from mayo.hw.asic.netlist import Netlist, PlacedGate

NEEDED_FIGURES = (Figure.SETUP, Figure.CAPACITANCE, Figure.CAPACITANCE_UNIT)

# The edges of an input that can cause a rise of the output, and those that can cause a fall.
_CAUSES = {
    "positive_unate": ([RISE], [FALL]),
    "negative_unate": ([FALL], [RISE]),
    "non_unate": ([RISE, FALL], [RISE, FALL]),
}
# The share of a period that is left for a path from the clock's rising and falling edge.
_SHARES = np.array([1.0, 0.5])


class Timing(NamedTuple):
    period_ns: float
    slews: np.ndarray  # of each net, as the mean of its slowest rise and its slowest fall


class Bank(NamedTuple):
    """All the instances of one flip-flop or macro, with their nets by the name of the pin."""

    cell: Clocked
    instances: int
    nets: dict[str, np.ndarray]


def register_banks(netlist: Netlist) -> list[Bank]:
    by_name = defaultdict(list)
    cells = {}
    for register in netlist.registers:
        if register.cell:
            by_name[register.cell.name].append(register.pins)
            cells[register.cell.name] = register.cell
    return [
        Bank(cells[name], len(all_pins), _joined(all_pins)) for name, all_pins in by_name.items()
    ]


def _joined(all_pins: list[dict[str, list[int]]]) -> dict[str, np.ndarray]:
    return {pin: np.array([pins[pin] for pins in all_pins]).ravel() for pin in all_pins[0]}


def same_cells(gates: Iterable[PlacedGate]) -> Iterable[list[PlacedGate]]:
    """Group gates by their cell, so that each table is looked up once for all of them."""
    by_name = defaultdict(list)
    for gate in gates:
        by_name[gate.cell.name].append(gate)
    return by_name.values()


class _Edges:
    """When the latest edge reaches each net, and how slow the slowest is."""

    def __init__(self, netlist: Netlist, clock_slew: float) -> None:
        self._loads, self._clock_slew = netlist.capacitances(), clock_slew
        # By the edge of the clock that starts the path, the edge on the net, and the net.
        self.arrivals = np.full((2, 2, netlist.net_count), -np.inf)
        self.slews = np.zeros((2, netlist.net_count))
        left_out = [net for sram in netlist.srams if not sram.cell for net in sram.pins["q"]]
        self.arrivals[RISE][:, netlist.sources + left_out] = 0.0
        self.slews[:, netlist.sources + left_out] = clock_slew

    def launch(self, cell: Clocked, outputs: np.ndarray) -> None:
        clock_edge = FALL if isinstance(cell, Sram) and cell.reads_late else RISE
        for edge in (RISE, FALL):
            point = self._clock_slew, self._loads[outputs]
            self.arrivals[clock_edge, edge, outputs] = cell.launch.delays[edge].at(*point)
            self.slews[edge, outputs] = cell.launch.slews[edge].at(*point)

    def propagate(self, arc: Arc, inputs: np.ndarray, outputs: np.ndarray) -> None:
        for edge in (RISE, FALL):
            for cause in _CAUSES[arc.sense][edge]:
                point = self.slews[cause, inputs], self._loads[outputs]
                arrivals = self.arrivals[:, cause, inputs] + arc.delays[edge].at(*point)
                slews = arc.slews[edge].at(*point)
                earlier_arrivals = self.arrivals[:, edge, outputs]
                self.arrivals[:, edge, outputs] = np.maximum(earlier_arrivals, arrivals)
                self.slews[edge, outputs] = np.maximum(self.slews[edge, outputs], slews)

    def period_needed_by(self, bank: Bank) -> float:
        period = bank.cell.min_period
        for name, pin in bank.cell.inputs.items():
            nets = bank.nets[name]
            for edge in (RISE, FALL):
                setups = pin.setups[edge].at(self.slews[edge, nets], self._clock_slew)
                paths = (self.arrivals[:, edge, nets] + setups).max(axis=1)
                period = max(period, float((paths / _SHARES).max()))
        return period


def analyse(netlist: Netlist, library: Library) -> Timing:
    edges, banks = _Edges(netlist, library.slew_ns), register_banks(netlist)
    for bank in banks:
        edges.launch(bank.cell, bank.nets["q"])
    for level in netlist.levels():
        for gates in same_cells(level):
            inputs = np.array([gate.inputs for gate in gates])
            outputs = np.array([gate.output for gate in gates])
            for arc, nets in zip(gates[0].cell.arcs, inputs.T, strict=True):
                edges.propagate(arc, nets, outputs)
    period = max(map(edges.period_needed_by, banks), default=0.0)
    return Timing(round(period, 3), edges.slews.mean(axis=0))
