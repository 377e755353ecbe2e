"""Attributes that forbid a synthesiser to undo a protected core's shares and second copies.

Left alone, it would merge two copies that always agree, and may move a gadget's registers across
its gates. Yosys reads ``keep_hierarchy`` and ``keep``. Vivado reads them too, and heeds
``dont_touch`` in placing and routing as well (UG901).
"""

import re

from mayo.hw.verilog.syntax import MODULE, NAME

_KEPT_MODULE = '(* keep_hierarchy = "yes", dont_touch = "yes" *)\n'
_KEPT_REGISTER = '  (* keep = "true", dont_touch = "true" *)\n'

_GUARDED_CORE = re.compile(r"(?m)^module (\w+)__twin_guard ")
# Each of these has one share or one copy alone, so its own submodules may be flattened.
_UNIFORM = re.compile(r"__(keystream|P3|share\d|controller|twin|guard|twin_guard)__")
# Those that stop a glitch from bringing two shares together: in the gadgets, and around the vaults.
_BARRIER = r"(?:own|crossed|B|gated|kept|swapped|square|o__|fed)[01](?:_\d+)?|disagreed"


def is_protected(verilog: str) -> bool:
    """Return whether some Verilog holds a core with a guard, and so with parts to keep apart."""
    return bool(_GUARDED_CORE.search(verilog))


def _with_kept_registers(body: str) -> str:
    """Mark each register that stops glitches, and the block of which Yosys makes its cells."""
    registers = set(re.findall(rf"(?m)^    ({_BARRIER}) <= ", body))

    def marked(found: re.Match[str]) -> str:
        return _KEPT_REGISTER + found[0] if found[1] in registers else found[0]

    body = re.sub(rf"(?m)^  reg (?:\[\d+:0\] )?({NAME});", marked, body)
    return re.sub(rf"(?m)^  always @\(posedge clk\)\n    ({NAME}) <= ", marked, body)


def with_keep_attributes(verilog: str) -> str:
    """Return Verilog with the attributes on each protected core in it, and otherwise as it is."""
    cores = tuple(f"{core}__" for core in _GUARDED_CORE.findall(verilog))

    def marked(module: re.Match[str]) -> str:
        name = module["name"]
        if not f"{name}__".startswith(cores) or _UNIFORM.search(name):
            return module[0]
        return _KEPT_MODULE + module["head"] + _with_kept_registers(module["body"])

    return MODULE.sub(marked, verilog)
