"""Buffers for the loads that ABC does not see: those in other blocks, and the pins of SRAMs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mayo.hw.asic.cells import BUFFER, Arc, Gate, Library
from mayo.hw.asic.netlist import Load, Netlist, PlacedGate

_LEAST_GAIN = 2  # for which buffers are worth their area, in the library's usual slews
_COUNTS = (1, 2, 4, 8)  # of buffers side by side


class _Drive(NamedTuple):
    """A cell's delay as a straight line over its load."""

    ns: float
    ns_per_pF: float

    @classmethod
    def of(cls, arc: Arc, slew: float) -> "_Drive":
        """Return the line through the ends of the table of the weaker edge."""
        lines = []
        for table in arc.delays:
            light, heavy = table.loads[0], table.loads[-1]
            first, last = float(table.at(slew, light)), float(table.at(slew, heavy))
            lines.append(cls(first, (last - first) / (heavy - light)))
        return max(lines, key=lambda line: line.ns_per_pF)

    def delay(self, load: float) -> float:
        return self.ns + self.ns_per_pF * load


class _Option(NamedTuple):
    """So many buffers side by side, and the delay through the driver and them."""

    delay: float
    copies: int
    buffer: Gate


def _drivers(netlist: Netlist) -> Iterator[tuple[int, str, str]]:
    """Yield each net that a cell drives, with that cell's block and name."""
    for gate in netlist.gates:
        yield gate.output, gate.block, gate.cell.name
    for register in netlist.registers:
        if register.cell:
            yield from ((net, register.block, register.cell.name) for net in register.pins["q"])


def add_buffers(netlist: Netlist, library: Library) -> None:
    """Put buffers between a driver and its pins, wherever that is clearly faster."""
    slew, buffers = library.slew_ns, library.gates_for(BUFFER)
    drives = {gate.name: _Drive.of(gate.arcs[0], slew) for gate in library.gates}
    for cell in (library.flip_flop, *library.srams):
        drives[cell.name] = _Drive.of(cell.launch, slew)
    sinks: defaultdict[int, list[Load]] = defaultdict(list)
    for sink in netlist.loads():
        sinks[sink.net].append(sink)

    def options(drive: _Drive, load: float, pins: int) -> Iterator[_Option]:
        for buffer in buffers:
            for copies in _COUNTS:
                if copies <= pins:
                    before = drive.delay(copies * buffer.inputs[0].capacitance)
                    yield _Option(before + drives[buffer.name].delay(load / copies), copies, buffer)

    least_gain = _LEAST_GAIN * slew
    for net, block, name in list(_drivers(netlist)):
        drive, load = drives[name], sum(sink.pin.capacitance for sink in sinks[net])
        if not load or drive.ns_per_pF * load < least_gain:
            continue
        best = min(options(drive, load, len(sinks[net])), key=lambda option: option.delay)
        if best.delay + least_gain >= drive.delay(load):
            continue
        for copy in range(best.copies):
            buffered = netlist.net_count
            netlist.net_count += 1
            netlist.gates.append(PlacedGate(block, best.buffer, [net], buffered))
            for sink in sinks[net][copy :: best.copies]:
                sink.nets[sink.place] = buffered
