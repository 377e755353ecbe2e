"""A mapped circuit, read from Yosys's flat BLIF. Nets are numbers: 0 and 1 are the constants."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple

from mayo.hw.asic.cells import Clocked, Gate, Library, Pin
from mayo.hw.tools import ToolFailed

Load = tuple[list[int], int, Pin]  # a list of nets, the place of one in it, and the pin it drives


class PlacedGate(NamedTuple):
    block: str
    cell: Gate
    inputs: list[int]
    output: int


class Register(NamedTuple):
    """A flip-flop, with ``d`` and ``q``, or an SRAM, which also has ``we wa re ra``.

    An SRAM that the library lacks has no ``cell``.
    """

    block: str
    cell: Clocked | None
    pins: dict[str, list[int]]
    depth: int

    def loads(self) -> Iterator[Load]:
        for name, nets in self.pins.items():
            if self.cell and name not in ("q", "clk"):
                pin = self.cell.data if name == "d" else self.cell.address
                yield from ((nets, i, pin) for i in range(len(nets)))


@dataclass
class Netlist:
    """``sources`` are the nets that no cell drives. ``ports`` lists each one's nets from bit 0."""

    nets: int = 0
    gates: list[PlacedGate] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    ports: dict[str, list[int]] = field(default_factory=dict)
    sources: list[int] = field(default_factory=list)

    def loads(self) -> Iterator[Load]:
        for gate in self.gates:
            yield from ((gate.inputs, i, pin) for i, pin in enumerate(gate.cell.inputs))
        for register in self.registers:
            yield from register.loads()


def _buses(bits: list[tuple[str, int]]) -> dict[str, list[int]]:
    """BLIF lists the bits of a bus in order."""
    buses: dict[str, list[int]] = {}
    for name, net in bits:
        buses.setdefault(name.partition("[")[0], []).append(net)
    return buses


def read(
    blif: str,
    library: Library,
    srams: Mapping[str, tuple[int, Clocked | None]],
    blocks: Mapping[str, str],
) -> Netlist:
    """``srams`` has the depth and the macro of each module, and ``blocks`` the names to report."""
    lines = [line.split() for line in blif.splitlines() if line.startswith(".")]
    aliases = {x[2]: x[1] for x in lines if x[0] == ".conn"}
    numbers = defaultdict(count(2).__next__, {"$false": 0, "$undef": 0, "$true": 1})
    netlist, ports = Netlist(), []

    def net(name: str) -> int:
        while name in aliases:
            name = aliases[name]
        return numbers[name]

    for (keyword, *words), (_, *after) in pairwise(lines):
        if keyword in (".inputs", ".outputs"):
            ports += [(name, net(name)) for name in words]
        if keyword != ".subckt":
            continue
        kind, pins = words[0], [(x, net(y)) for x, y in (word.split("=", 1) for word in words[1:])]
        path = (x.partition("$")[0] for x in reversed(after[0].split(".")[:-1]))
        block = next((blocks[x] for x in path if x in blocks), "control")
        if kind == "$_DFF_P_":
            wires = {name.lower(): [x] for name, x in pins if name != "C"}
            netlist.registers.append(Register(block, library.flip_flop, wires, 1))
        elif kind in srams:
            netlist.registers.append(Register(block, srams[kind][1], _buses(pins), srams[kind][0]))
        elif kind[1:].isdigit():
            *inputs, output = (x for _, x in sorted(pins))
            netlist.gates.append(PlacedGate(block, library.gates[int(kind[1:])], inputs, output))
        else:
            raise ToolFailed(f"Yosys left the cell {kind} unmapped")
    driven = {x.output for x in netlist.gates} | {x for y in netlist.registers for x in y.pins["q"]}
    netlist.nets, netlist.ports = max(numbers.values()) + 1, _buses(ports)
    netlist.sources = [x for x in range(netlist.nets) if x not in driven]
    return netlist
