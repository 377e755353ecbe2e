"""Running ABC, and what it is given: a library of plain gates, and netlists of them.

Gate number n of a ``Library`` is the cell ``gn``, with inputs ``a0``, ``a1``, ... and the output
``y``. Net number n is called ``nn``. So no name from a user's file reaches a tool.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mayo._support.cache import cached
from mayo.hw import tools
from mayo.hw.asic.cells import Gate, Library
from mayo.hw.asic.lookup import Lookup
from mayo.hw.asic.netlist import PlacedGate

_HEAD = """library (gates) {
delay_model : table_lookup; time_unit : "1ns"; capacitive_load_unit (1, pf);
"""
_TEMPLATE = """lu_table_template (t{0}) {{
variable_1 : input_net_transition; variable_2 : total_output_net_capacitance; {1}
}}"""
_CONSTANTS = """cell (zero) { area : 0; pin (y) { direction : output; function : "0"; } }
cell (one) { area : 0; pin (y) { direction : output; function : "1"; } }
"""
_TABLE_KINDS = ("cell_rise", "cell_fall", "rise_transition", "fall_transition")
_TOKEN = "module token (input a, b, output y); assign y = a & b; endmodule\n"
_START = "read_verilog token.v; techmap; abc -liberty given.lib -script given.abc"


def _sum_of_products(gate: Gate) -> str:
    inputs = range(len(gate.inputs))
    products = [
        "*".join(f"a{index}" if state >> index & 1 else f"!a{index}" for index in inputs)
        for state in range(1 << len(inputs))
        if gate.truth >> state & 1
    ]
    return "+".join(f"({product})" for product in products)


def _listed(numbers: Iterable[float]) -> str:
    return '"' + ", ".join(f"{number:.6g}" for number in numbers) + '"'


def _with_three_loads(table: Lookup) -> Lookup:
    """Add a load between a table's only two: ABC takes a slope up to the last but one."""
    if len(table.loads) > 2:
        return table
    rows = (table.loads, *table.values)
    loads, *values = ((first, (first + last) / 2, last) for first, last in rows)
    return Lookup(table.slews, loads, tuple(values))


def _cell_lines(number: int, gate: Gate, templates: dict[str, int]) -> Iterator[str]:
    """Yield a gate's Liberty text, and number the axes that it uses in ``templates``."""
    yield f"cell (g{number}) {{ area : {gate.area};"
    for index, pin in enumerate(gate.inputs):
        yield f"pin (a{index}) {{ direction : input; capacitance : {pin.capacitance}; }}"
    yield f'pin (y) {{ direction : output; function : "{_sum_of_products(gate)}";'
    for index, arc in enumerate(gate.arcs):
        yield f'timing () {{ related_pin : "a{index}"; timing_sense : {arc.sense};'
        tables = map(_with_three_loads, arc.delays + arc.slews)
        for kind, table in zip(_TABLE_KINDS, tables, strict=True):
            axes = f"index_1 ({_listed(table.slews)}); index_2 ({_listed(table.loads)});"
            template = templates.setdefault(axes, len(templates))
            values = ", ".join(map(_listed, table.values))
            yield f"{kind} (t{template}) {{ {axes} values ({values}); }}"
        yield "}"
    yield "} }"


def library_text(library: Library) -> str:
    """Return a Liberty file of a library's gates."""
    templates: dict[str, int] = {}
    cells = [_CONSTANTS]
    for number, gate in enumerate(library.gates):
        cells += _cell_lines(number, gate, templates)
    head = [_HEAD, *(_TEMPLATE.format(number, axes) for axes, number in templates.items())]
    return "\n".join([*head, *cells, "}\n"])


def blif(
    library: Library, gates: Iterable[PlacedGate], inputs: Iterable[int], outputs: Iterable[int]
) -> str:
    """Return a netlist of some gates, with these nets as its ports."""
    numbers = {gate.name: number for number, gate in enumerate(library.gates)}
    lines = [
        ".model core",
        ".inputs " + " ".join(f"n{net}" for net in inputs),
        ".outputs " + " ".join(f"n{net}" for net in outputs),
    ]
    for gate in gates:
        pins = " ".join(f"a{index}=n{net}" for index, net in enumerate(gate.inputs))
        lines.append(f".gate g{numbers[gate.cell.name]} {pins} y=n{gate.output}")
    return "\n".join([*lines, ".end\n"])


def transformed(yosys: tools.Tool, library: Library, circuit: str, commands: str) -> str:
    """Return the BLIF of a circuit after ABC's commands.

    Only Yosys knows where its ABC is, and starts it only for a circuit of its own. So it gets a
    token circuit, which ABC puts aside for ours and returns at the end.
    """
    script = (
        "write_blif token.blif; read_lib -w given.lib; read_blif given.blif; "
        f"{commands}; write_blif result.blif; read_blif token.blif; strash; amap\n"
    )
    files = {
        "token.v": _TOKEN,
        "given.lib": library_text(library),
        "given.blif": circuit,
        "given.abc": script,
    }

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        yosys.run(["-p", _START], folder)
        for name in files:
            (folder / name).unlink()

    return (cached("abc", (yosys, files), make) / "result.blif").read_text()
