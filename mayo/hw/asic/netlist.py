"""A mapped circuit, read from Yosys's flat BLIF. Nets are numbers: 0 and 1 are the constants."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from mayo.hw.asic.cells import Cell, Clocked, Gate, Library, Pin, Sram
from mayo.hw.tools import ToolFailed
from mayo.hw.verilog.blocks import block_of

FLIP_FLOP_MODULE = "flip_flop"  # Yosys's name for the library's flip-flop


class Load(NamedTuple):
    """An input of a cell. Its net is ``nets[place]``, where another can be put."""

    nets: list[int]
    place: int
    pin: Pin

    @property
    def net(self) -> int:
        return self.nets[self.place]


class PlacedGate(NamedTuple):
    block: str
    cell: Gate
    inputs: list[int]
    output: int


class Register(NamedTuple):
    """A flip-flop or an SRAM. An SRAM for which the library has no macro has no ``cell``.

    ``pins`` has the nets of the data in (d) and out (q). An SRAM also has the addresses to write
    and read (wa, ra), and their enables (we, re).
    """

    block: str
    cell: Clocked | None
    pins: dict[str, list[int]]
    depth: int

    @property
    def is_sram(self) -> bool:
        return "ra" in self.pins

    def loads(self) -> Iterator[Load]:
        if self.cell:
            for name, pin in self.cell.inputs.items():
                nets = self.pins[name]
                yield from (Load(nets, place, pin) for place in range(len(nets)))


@dataclass
class Netlist:
    """``sources`` are the nets that no cell drives. ``ports`` lists each one's nets from bit 0."""

    net_count: int = 0
    gates: list[PlacedGate] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    ports: dict[str, list[int]] = field(default_factory=dict)
    sources: list[int] = field(default_factory=list)

    @property
    def srams(self) -> list[Register]:
        return [register for register in self.registers if register.is_sram]

    def cells(self) -> list[Cell]:
        """Return the library's cell for each instance that has one."""
        cells: list[Cell] = [gate.cell for gate in self.gates]
        return cells + [register.cell for register in self.registers if register.cell]

    def loads(self) -> Iterator[Load]:
        for gate in self.gates:
            yield from (Load(gate.inputs, place, pin) for place, pin in enumerate(gate.cell.inputs))
        for register in self.registers:
            yield from register.loads()

    def capacitances(self) -> np.ndarray:
        """Return the load of the pins on each net."""
        total = [0.0] * self.net_count
        for load in self.loads():
            total[load.net] += load.pin.capacitance
        return np.array(total)

    def levels(self) -> list[list[PlacedGate]]:
        """Return the gates in groups, each of which reads only what earlier groups drive."""
        readers = readers_by_net(self.gates)
        driven = {gate.output for gate in self.gates}
        waiting = {gate.output: sum(net in driven for net in gate.inputs) for gate in self.gates}
        levels, ready = [], [gate for gate in self.gates if not waiting[gate.output]]
        while ready:
            levels.append(ready)
            ready = []
            for gate in levels[-1]:
                for reader in readers[gate.output]:
                    waiting[reader.output] -= 1
                    if not waiting[reader.output]:
                        ready.append(reader)
        if any(waiting.values()):
            raise ToolFailed("the mapped circuit has a loop of gates")
        return levels


def readers_by_net(gates: Iterable[PlacedGate]) -> defaultdict[int, list[PlacedGate]]:
    """Return the gates that read each net, once for each input at which they do."""
    readers = defaultdict(list)
    for gate in gates:
        for net in gate.inputs:
            readers[net].append(gate)
    return readers


def _buses(bits: list[tuple[str, int]]) -> dict[str, list[int]]:
    """Gather bits into buses, which BLIF lists from bit 0."""
    buses: dict[str, list[int]] = {}
    for name, net in bits:
        buses.setdefault(name.partition("[")[0], []).append(net)
    return buses


def read(
    blif: str,
    library: Library,
    srams: Mapping[str, tuple[int, Sram | None]],
    blocks: Mapping[str, str],
) -> Netlist:
    """``srams`` has the depth and the macro of each module, and ``blocks`` the names to report."""
    lines = [line.split() for line in blif.splitlines() if line.startswith(".")]
    aliases = {words[2]: words[1] for words in lines if words[0] == ".conn"}
    numbers = defaultdict(count(2).__next__, {"$false": 0, "$undef": 0, "$true": 1})
    netlist, ports = Netlist(), []

    def number(net: str) -> int:
        while net in aliases:
            net = aliases[net]
        return numbers[net]

    for (keyword, *words), next_line in pairwise(lines):
        if keyword in (".inputs", ".outputs"):
            ports += [(name, number(name)) for name in words]
        if keyword != ".subckt":
            continue
        module, block = words[0], block_of(next_line[1], blocks)  # that line is its .cname
        connections = (word.split("=", 1) for word in words[1:])
        pins = [(pin, number(net)) for pin, net in connections if pin != "clk"]
        if module == FLIP_FLOP_MODULE:
            netlist.registers.append(Register(block, library.flip_flop, _buses(pins), 1))
        elif module in srams:
            depth, macro = srams[module]
            netlist.registers.append(Register(block, macro, _buses(pins), depth))
        elif module[1:].isdigit():
            *inputs, output = (net for _, net in sorted(pins))
            netlist.gates.append(PlacedGate(block, library.gates[int(module[1:])], inputs, output))
        else:
            raise ToolFailed(f"Yosys left the cell {module} unmapped")
    driven = {gate.output for gate in netlist.gates}
    driven.update(net for register in netlist.registers for net in register.pins["q"])
    netlist.net_count, netlist.ports = max(numbers.values()) + 1, _buses(ports)
    netlist.sources = [net for net in range(netlist.net_count) if net not in driven]
    return netlist
