"""The parts of the exported testbench that depend on the core."""

from collections.abc import Mapping, Sequence

from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.soc import registers
from mayo.hw.soc.driver import identity
from mayo.hw.soc.vectors import Case, words

_CYCLES_PER_WORD = 20  # ample for the few accesses to the registers that move one word


def parts(
    blueprint: Blueprint[P], cases: Sequence[Case], name: str, *, master: bool
) -> dict[str, str]:
    """Return the text for each gap of ``files/testbench.sv``, for the core's module ``name``."""
    constants = _constants(blueprint, cases)
    declarations = [f"  localparam {constant} = {value};" for constant, value in constants.items()]
    if master:
        declarations.append(f"`define {name.upper()}_HAS_MASTER")
    if "side_key" in blueprint.side_ports:
        declarations.append(f"`define {name.upper()}_HAS_SIDE_PORT")
    for port, (direction, bits, _) in blueprint.side_ports.items():
        if direction == "in":
            declarations.append(f"  reg [{bits - 1}:0] {port} = 0;")
        else:
            declarations.append(f"  wire [{bits - 1}:0] {port};")
    return {
        "constants": "\n".join(declarations),
        "side_pins": "".join(f" .{port}({port})," for port in blueprint.side_ports),
        "preparations": "".join(_preparation(blueprint, *pair) for pair in enumerate(cases)),
    }


def _constants(blueprint: Blueprint[P], cases: Sequence[Case]) -> dict[str, int | str]:
    length = len(words(cases))
    constants: dict[str, int | str] = {"CASES": len(cases), "WORDS": length}
    constants["HEADER_BYTES"] = BEAT_BYTES
    for register in registers.REGISTERS:
        constants[f"[7:0] {register.name.upper()}"] = register.offset
    for low, field in registers.STATUS.places():
        constants[f"STATUS_{field.name.upper()}"] = field.mask(low)
        constants[f"STATUS_{field.name.upper()}_SHIFT"] = low
    longest_case = blueprint.longest_cycle_limit(max(len(case.request) for case in cases))
    constants["CYCLE_LIMIT"] = f"64'd{_CYCLES_PER_WORD * length + len(cases) * longest_case}"
    constants["EXPECTED_ID"] = f"32'h{identity(blueprint):08X}"
    constants["HAS_SEAL"] = int(blueprint.seal is not None)
    return constants


def _preparation(blueprint: Blueprint[P], number: int, case: Case) -> str:
    """Return the item of a ``case`` statement that drives the side ports before a request."""

    def assignments(inputs: Mapping[str, int]) -> list[str]:
        ports = blueprint.side_ports
        return [f"{port} = {ports[port].bits}'h{value:x};" for port, value in inputs.items()]

    statements = [" ".join([*assignments(inputs), "@(negedge clk);"]) for inputs in case.inputs]
    if case.side_load:
        statements += [*assignments(case.side_load), "offer_side_key;"]
    if not statements:
        return ""
    body = "".join(f"        {statement}\n" for statement in statements)
    return f"      {number}: begin\n{body}      end\n"
