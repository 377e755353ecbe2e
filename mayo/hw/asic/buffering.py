"""Buffers for the loads that ABC does not see: those in other blocks, and the pins of SRAMs."""

from collections import defaultdict
from typing import NamedTuple

from mayo.hw.asic.cells import Arc, Library
from mayo.hw.asic.netlist import Netlist, PlacedGate

_LEAST_GAIN_NS = 0.1
_COUNTS = (1, 2, 4, 8)  # of buffers side by side


class _Drive(NamedTuple):
    ns: float
    ns_per_pF: float

    @classmethod
    def of(cls, arc: Arc) -> "_Drive":
        """The slower edge, as a line through its table's ends."""
        lines = []
        for table in arc.tables[:2]:
            light, heavy = table.loads[0], table.loads[-1]
            first, last = float(table.at(light)), float(table.at(heavy))
            lines.append(cls(first, (last - first) / (heavy - light)))
        return max(lines, key=lambda x: x.ns_per_pF)

    def delay(self, load: float) -> float:
        return self.ns + self.ns_per_pF * load


def add_buffers(netlist: Netlist, library: Library) -> None:
    """Put buffers between a driver and its pins, wherever that is clearly faster."""
    drives = {x.name: _Drive.of(x.arcs[0]) for x in library.gates}
    drives |= {x.name: _Drive.of(x.launch) for x in (library.flip_flop, *library.srams)}
    drivers = [(x.output, x.block, drives[x.cell.name]) for x in netlist.gates]
    for block, cell, pins, _ in netlist.registers:
        drivers += [(net, block, drives[cell.name]) for net in pins["q"]] if cell else []
    sinks = defaultdict(list)
    for nets, i, pin in netlist.loads():
        sinks[nets[i]].append((nets, i, pin.capacitance))

    for net, block, drive in drivers:
        load = sum(x for *_, x in sinks[net])
        if drive.ns_per_pF * load < _LEAST_GAIN_NS:
            continue
        options = [
            (drive.delay(n * x.inputs[0].capacitance) + drives[x.name].delay(load / n), n, x)
            for x in library.buffers
            for n in _COUNTS
            if n <= len(sinks[net])
        ]
        delay, count, buffer = min(options, key=lambda x: x[0])
        if delay + _LEAST_GAIN_NS < drive.delay(load):
            for part in range(count):
                netlist.gates.append(PlacedGate(block, buffer, [net], netlist.nets))
                for nets, i, _ in sinks[net][part::count]:
                    nets[i] = netlist.nets
                netlist.nets += 1
