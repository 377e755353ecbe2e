"""What ABC is given: a library of plain gates, and a netlist whose registers are gates too."""

from collections.abc import Iterable
from pathlib import Path

from mayo._support.cache import cached
from mayo.hw import tools
from mayo.hw.asic.cells import (
    EDGES,
    NO_PIN,
    Clocked,
    Gate,
    Library,
    Lookup,
    Pin,
    constant_arc,
)
from mayo.hw.asic.netlist import Netlist, PlacedGate

_HEAD = """library (gates) {
delay_model : table_lookup; time_unit : "1ns"; capacitive_load_unit (1, pf);
"""
_TEMPLATE = """lu_table_template (t{0}) {{
variable_1 : input_net_transition; variable_2 : total_output_net_capacitance; {1}
}}"""
_CONSTANTS = """cell (zero) { area : 0; pin (y) { direction : output; function : "0"; } }
cell (one) { area : 0; pin (y) { direction : output; function : "1"; } }
"""
# ABC has no negative delays, so every path gets this much more, which is taken off again.
_HEADROOM_NS = 1.0
_TOKEN = "module token (input a, b, output y); assign y = a & b; endmodule\n"
_START = "read_verilog token.v; techmap; abc -liberty given.lib -script given.abc"


def _function(truth: int, count: int) -> str:
    terms = [
        "*".join("!" * (~row >> i & 1) + f"a{i}" for i in range(count))
        for row in range(1 << count)
        if truth >> row & 1
    ]
    return "+".join(f"({x})" for x in terms)


def _listed(numbers: Iterable[float]) -> str:
    return '"' + ", ".join(f"{x:.6g}" for x in numbers) + '"'


def _with_three_loads(table: Lookup) -> Lookup:
    """ABC takes a slope between the first load and the last but one."""
    if len(table.loads) > 2:
        return table
    loads, *values = ((a, (a + b) / 2, b) for a, b in (table.loads, *table.values))
    return Lookup(table.slews, loads, tuple(values))


def library_text(gates: Iterable[Gate]) -> str:
    """Gate number n is the cell ``gn``, with inputs ``a0``, ``a1``, ... and the output ``y``."""
    lines = [_CONSTANTS]
    templates: dict[str, int] = {}
    for number, gate in enumerate(gates):
        lines.append(f"cell (g{number}) {{ area : {gate.area};")
        for i, pin in enumerate(gate.inputs):
            lines.append(f"pin (a{i}) {{ direction : input; capacitance : {pin.capacitance}; }}")
        function = _function(gate.truth, len(gate.inputs))
        lines.append(f'pin (y) {{ direction : output; function : "{function}";')
        for i, arc in enumerate(gate.arcs):
            lines.append(f'timing () {{ related_pin : "a{i}"; timing_sense : {arc.sense};')
            for edge, x in zip(EDGES, map(_with_three_loads, arc.tables), strict=True):
                axes = f"index_1 ({_listed(x.slews)}); index_2 ({_listed(x.loads)});"
                values = ", ".join(map(_listed, x.values))
                template = templates.setdefault(axes, len(templates))
                lines.append(f"{edge} (t{template}) {{ {axes} values ({values}); }}")
            lines.append("}")
        lines.append("} }")
    head = [_HEAD, *(_TEMPLATE.format(n, axes) for axes, n in templates.items())]
    return "\n".join([*head, *lines, "}\n"])


def blif(
    library: Library,
    gates: Iterable[PlacedGate],
    inputs: list[str],
    outputs: list[str],
    more: Iterable[str] = (),
) -> str:
    """Net number n is called ``nn``."""
    numbers = {gate.name: n for n, gate in enumerate(library.gates)}
    lines = [".model core", f".inputs {' '.join(inputs)}", f".outputs {' '.join(outputs)}"]
    for gate in gates:
        pins = " ".join(f"a{i}=n{net}" for i, net in enumerate(gate.inputs))
        lines.append(f".gate g{numbers[gate.cell.name]} {pins} y=n{gate.output}")
    return "\n".join([*lines, *more, ".end\n"])


def run(yosys: tools.Tool, library: str, circuit: str, commands: str) -> Path:
    """Return the folder with ``log.txt``, and with what the commands wrote.

    Yosys starts its ABC for a token circuit, wherever that ABC may be.
    """
    script = f"write_blif token.blif; read_lib -w given.lib; read_blif given.blif; {commands}; "
    files = {"token.v": _TOKEN, "given.lib": library, "given.blif": circuit}
    files["given.abc"] = script + "read_blif token.blif; strash; amap\n"

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        (folder / "log.txt").write_text(yosys.run(["-p", _START], folder))
        for name in files:
            (folder / name).unlink()

    return cached("abc", (yosys, files), make)


def period(netlist: Netlist, library: Library, yosys: tools.Tool) -> float:
    """Return the longest path between registers. The ports are not timed.

    A register's output is a gate with its delay from the clock, and its input one with its setup
    time.
    """
    stand_ins: dict[Clocked | Pin | None, int] = {}
    gates, lines = list(library.gates), []
    ends: list[str] = []

    def add(kind: Clocked | Pin | None, source: str, net: str) -> None:
        if kind not in stand_ins:
            stand_ins[kind], pin = len(gates), kind if isinstance(kind, Pin) else NO_PIN
            arc = kind.launch if isinstance(kind, Clocked) else constant_arc(0.0)
            arc = constant_arc(pin.setup + _HEADROOM_NS) if isinstance(kind, Pin) else arc
            gates.append(Gate("", 1.0, 0, (), 0b10, (pin,), (arc,)))
        lines.append(f".gate g{stand_ins[kind]} a0={source} y={net}")

    for register in netlist.registers:
        for net in register.pins["q"]:
            add(register.cell, "clock", f"n{net}")
        for nets, i, pin in register.loads():
            ends.append(f"end{len(ends)}")
            add(pin, f"n{nets[i]}", ends[-1])
    inputs = ["clock", *(f"n{net}" for net in netlist.sources)]
    circuit = blif(library, netlist.gates, inputs, ends, lines)
    # WebAssembly's ABC prints nothing, but -d writes the name, three counts, the area and the ps.
    folder = run(yosys, library_text(gates), circuit, "topo; stime -p -d")
    return round(int((folder / "stats.txt").read_text().split()[5]) / 1000 - _HEADROOM_NS, 3)
