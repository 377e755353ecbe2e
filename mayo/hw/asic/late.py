"""Mapping again the logic that SRAMs feed.

An SRAM's word comes late in the cycle. Mapping a block knows nothing of that, and so makes what
follows it small where it has to be fast.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from mayo.hw import tools
from mayo.hw.asic import abc
from mayo.hw.asic.cells import BUFFER, Gate, Library
from mayo.hw.asic.netlist import Netlist, PlacedGate, readers_by_net
from mayo.hw.verilog.blocks import OTHER_BLOCK

_FOR_LEAST_DEPTH = (
    "strash; if -g -K 6; strash; if -g -K 6; strash; dch; map -G 250; "
    "topo; buffer -p -N 10; upsize; dnsize"
)


def _cone(netlist: Netlist) -> list[PlacedGate]:
    """Return the gates that depend on a macro's word within the cycle."""
    readers = readers_by_net(netlist.gates)
    nets = [net for sram in netlist.srams if sram.cell for net in sram.pins["q"]]
    cone = {}
    for net in nets:  # which grows as the search goes on
        for gate in readers[net]:
            if gate.output not in cone:
                cone[gate.output] = gate
                nets.append(gate.output)
    return list(cone.values())


def _gates_backwards(blif: str, library: Library) -> Iterator[tuple[Gate, list[str], str]]:
    """Yield each gate of ABC's netlist with its inputs and its output, readers before drivers.

    A plain connection or a constant becomes a buffer.
    """
    buffer = library.gates_for(BUFFER)[0]
    for line in reversed(blif.replace("\\\n", "").splitlines()):
        match line.split():
            case [".barbuf", source, copy]:
                yield buffer, [source], copy
            case [".gate", "zero" | "one" as constant, pin]:
                yield buffer, [constant], pin.partition("=")[2]
            case [".gate", cell, *pins]:
                *inputs, output = (pin.partition("=")[2] for pin in sorted(pins))
                yield library.gates[int(cell[1:])], inputs, output


def speed_up(netlist: Netlist, library: Library, yosys: tools.Tool) -> None:
    """Replace the gates behind the macros. A new gate counts for a block that it feeds."""
    cone = _cone(netlist)
    if not cone:
        return
    blocks = {gate.output: gate.block for gate in cone}
    netlist.gates = [gate for gate in netlist.gates if gate.output not in blocks]
    used = {net for gate in netlist.gates for net in gate.inputs}
    used.update(*netlist.ports.values())
    for register in netlist.registers:
        used.update(*register.pins.values())
    inputs = sorted({net for gate in cone for net in gate.inputs} - blocks.keys())
    outputs = sorted(used & blocks.keys())
    circuit = abc.blif(library, cone, inputs, outputs)
    result = abc.transformed(yosys, library, circuit, _FOR_LEAST_DEPTH)

    unused_numbers = count(netlist.net_count)
    known = {"zero": 0, "one": 1} | {f"n{net}": net for net in inputs + outputs}
    numbers = defaultdict(unused_numbers.__next__, known)
    for cell, input_names, output_name in _gates_backwards(result, library):
        nets, output = [numbers[name] for name in input_names], numbers[output_name]
        block = blocks.get(output, OTHER_BLOCK)
        for net in nets:
            blocks.setdefault(net, block)
        netlist.gates.append(PlacedGate(block, cell, nets, output))
    netlist.net_count = next(unused_numbers)
