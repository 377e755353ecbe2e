"""A core's Verilog, restated so that a simulator can see and disturb its state, and runs fast."""

import re
from collections import Counter

from mayo.hw.verilog.syntax import MENTION, NAME, bare

PORT = "$port"  # in the name of a wire that shows a memory's port

_VISIBLE = "/*verilator public_flat_rd*/"
# While this is set, a clock edge changes no register. The simulator uses it to let logic settle.
_HOLD = "package instrument; logic instrument_hold /*verilator public_flat_rw*/; endpackage\n"
# The target of a clocked assignment, other than a RAM's word or a number of Yosys's own.
_REGISTER = re.compile(rf"(?m)^( +)(?!_\d+_ )({NAME}) <= ")
_LOGIC = re.compile(r"(?ms)^  always @\* begin `MAYO_WAKE\n(.*?)^  end\n")
_TAKING_A_VARIABLE = re.compile(rf"(?m)^  always @\(posedge clk\)\n(    (?:{NAME}) <= ({NAME});\n)")


def _suffixed(name: str, suffix: str = "$0") -> str:
    """Return an escaped Verilog name that is ``name`` and a suffix."""
    return f"\\{bare(name)}{suffix} "


def _with_logic_at_the_edge(module: str) -> str:
    """Move the logic of a register's next value into the register's own block.

    Verilator then works it out once in a cycle, and does not keep it. On its own it would do so
    again for each change of an input.
    """
    mentions = Counter(MENTION.findall(module))
    taken = {found[2] for found in _TAKING_A_VARIABLE.finditer(module)}
    moved = {}

    def set_aside(block: re.Match[str]) -> str:
        targets = set(MENTION.findall(" ".join(re.findall(r"(?m)^ +(.*?) = ", block[1]))))
        if len(targets) != 1 or not targets <= taken:
            return block[0]
        (target,) = targets
        if mentions[target] - MENTION.findall(block[1]).count(target) != 2:  # declared, and taken
            return block[0]
        moved[target] = block[1]
        return ""

    def joined(found: re.Match[str]) -> str:
        return f"  always @(posedge clk) begin\n{moved.get(found[2], '')}{found[1]}  end\n"

    return _TAKING_A_VARIABLE.sub(joined, _LOGIC.sub(set_aside, module))


def _rams(module: str) -> dict[str, str]:
    """Return each RAM's range of bits, as it is declared. A ROM holds nothing to watch."""
    memories = re.findall(rf"(?m)^  reg (\[\d+:0\] )?({NAME}) \[\d+:0\];", module)
    return {
        name: bits for bits, name in memories if re.search(rf"{re.escape(name)}\[.*\] <= ", module)
    }


def _port_wires(module: str, rams: dict[str, str]) -> str:
    """Return a visible wire for each address of the RAMs, and for data that is in no register."""
    wires: list[str] = []
    for ram, data_bits in rams.items():
        word = rf"{re.escape(ram)}\[(.*?)\]"
        writes = re.findall(rf"(?m)^ +{word} <= (.*);$", module)
        reads = re.findall(rf"(?m)^ +(?:({NAME}) <=|assign .*? =) {word};$", module)
        ports = writes + [(address, "" if held else f"{ram}[{address}]") for held, address in reads]
        for address, data in ports:
            for bits, value in ("[31:0] ", address), (data_bits, data):
                if value:
                    name = _suffixed(ram, f"{PORT}{len(wires)}")
                    wires.append(f"  wire {bits}{name} {_VISIBLE} = {value};\n")
    return "".join(wires)


def _visible(module: str) -> str:
    """Make a module's registers and RAMs visible, and give each port of a RAM its wires.

    Verilator may keep a module's output in its parent, and show only a copy. So each register gets
    a new name, which is no port's, and its old name becomes a wire.
    """
    rams, registers = _rams(module), {found[2] for found in _REGISTER.finditer(module)}
    port_wires = _port_wires(module, rams)

    def declaration(found: re.Match[str]) -> str:
        bits, name, depth, value = found.groups(default="")
        if name in rams:
            return f"  reg {bits}{name}{depth} {_VISIBLE};"
        if name not in registers:
            return found[0]
        new_name = _suffixed(name)
        return f"  reg {bits}{new_name} {_VISIBLE}{value}; wire {bits}{name} = {new_name};"

    def initialised(found: re.Match[str]) -> str:
        return _suffixed(found[1]) if found[1] in registers else found[1]

    declared = rf"(?m)^  reg (\[\d+:0\] )?({NAME})( \[\d+:0\])?( = .*)?;$"
    module = re.sub(declared, declaration, module)
    module = re.sub(rf"(?m)(?<=^  initial )({NAME})(?= = )", initialised, module)
    module = _REGISTER.sub(lambda found: f"{found[1]}{_suffixed(found[2])} <= ", module)
    module = module.replace("@(posedge clk)", "@(posedge clk) if (!instrument::instrument_hold)")
    return module.removesuffix("endmodule") + port_wires + "endmodule"


def instrumented(verilog: str) -> str:
    """Return the Verilog with all state visible to the simulator, and with a way to hold it.

    Every register starts with the value that a reset would give it, so the reset is tied off.
    """

    def restated(module: re.Match[str]) -> str:
        return _visible(_with_logic_at_the_edge(module[0]))

    verilog = verilog.replace(".rst(rst)", ".rst(1'b0)", 1)  # the top module comes first
    return _HOLD + re.sub(r"(?ms)^module .*?^endmodule$", restated, verilog)
