"""Mapping again the logic that SRAMs feed.

An SRAM's word comes late in the cycle. Mapping a block knows nothing of that, and so makes what
follows it small where it has to be fast.
"""

from collections import defaultdict
from itertools import count

from mayo.hw import tools
from mayo.hw.asic import abc
from mayo.hw.asic.cells import Library
from mayo.hw.asic.netlist import Netlist, PlacedGate

_COMMANDS = (
    "strash; if -g -K 6; strash; if -g -K 6; strash; dch; map -G 250; "
    "topo; buffer -p -N 10; upsize; dnsize; write_blif result.blif"
)


def _cone(netlist: Netlist) -> list[PlacedGate]:
    readers = defaultdict(list)
    for gate in netlist.gates:
        for net in gate.inputs:
            readers[net].append(gate)
    nets = [net for x in netlist.registers if x.cell and x.depth > 1 for net in x.pins["q"]]
    cone = {}
    for net in nets:
        for gate in readers[net]:
            if gate.output not in cone:
                cone[gate.output] = gate
                nets.append(gate.output)
    return list(cone.values())


def speed_up(netlist: Netlist, library: Library, yosys: tools.Tool) -> None:
    """A new gate counts for the block of an output that it feeds."""
    if not (cone := _cone(netlist)):
        return
    blocks = {x.output: x.block for x in cone}
    netlist.gates = [x for x in netlist.gates if x.output not in blocks]
    used = {nets[i] for nets, i, _ in netlist.loads()}.union(*netlist.ports.values())
    used |= {net for x in netlist.registers for nets in x.pins.values() for net in nets}
    inputs = sorted({net for x in cone for net in x.inputs} - blocks.keys())
    outputs = sorted(used & blocks.keys())
    blif = abc.blif(library, cone, [f"n{x}" for x in inputs], [f"n{x}" for x in outputs])
    result = abc.run(yosys, abc.library_text(library.gates), blif, _COMMANDS) / "result.blif"

    fresh = count(netlist.nets)
    numbers = defaultdict(fresh.__next__, {f"n{x}": x for x in inputs + outputs})
    buffer = library.gates.index(library.buffers[0])
    for line in reversed(result.read_text().replace("\\\n", "").splitlines()):
        match line.split():
            case [".barbuf", source, copy]:
                line = f".gate g{buffer} a0={source} y={copy}"
            case [".gate", "zero" | "one" as constant, pin]:
                numbers[constant] = int(constant == "one")
                line = f".gate g{buffer} a0={constant} {pin}"
        if line.startswith(".gate"):
            _, kind, *pins = line.split()
            *nets, net = (numbers[x.partition("=")[2]] for x in sorted(pins))
            gate = PlacedGate(blocks.get(net, "control"), library.gates[int(kind[1:])], nets, net)
            for x in nets:
                blocks.setdefault(x, gate.block)
            netlist.gates.append(gate)
    netlist.nets = next(fresh)
