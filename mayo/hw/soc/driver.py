"""The C header and driver of a core: constants, and a function for each of its commands."""

import hashlib
import re
from typing import Any, NamedTuple

from mayo.hw.host import BoundCore
from mayo.hw.host.protocol import WITH_MESSAGE, WITH_SLOT, Command, Status
from mayo.hw.soc.registers import REGISTERS

_RESULTS = {
    Command.KEYGEN: "public key",
    Command.GENERATE_KEY: "public key",
    Command.SIGN: "signature",
    Command.SIGN_WITH_SLOT: "signature",
}


class _Function(NamedTuple):
    prototype: str
    body: str
    sizes: dict[str, int]


def identity(view: BoundCore) -> int:
    """Return the ID register. Cores that take the same requests have the same."""
    requests = [(p.name, x.value) for p in view.sets for x in view.commands]
    facts = repr((requests, view.options.get("key_slots", 0)))
    facts += " in shares" * (view.options.get("protection") == "masked")
    return int.from_bytes(hashlib.sha256(facts.encode()).digest()[:4], "big")


def symbol(view: BoundCore, name: str, p: Any, what: str) -> str:
    """Return a C name. It has the set's in it if the core has several."""
    return re.sub(r"\W", "_", f"{name} {p.name} {what}" if view.sets[1:] else f"{name} {what}")


def _function(view: BoundCore, name: str, p: Any, command: Command) -> _Function:
    fields, result = view.fields(p, command), _RESULTS.get(command)
    lengths = dict(fields)
    if result:
        lengths[result] = p.signature_bytes if result == "signature" else p.public_key_bytes
    variable = {x: x.replace(" ", "_") for x in lengths}
    size = {x: symbol(view, name, p, f"{x} bytes").upper() for x in lengths}

    parameters = [f"const {name}_device *device"]
    parameters += ["uint8_t slot"] * (command in WITH_SLOT)
    parameters += [f"uint8_t {variable[result]}[{size[result]}]"] if result else []
    keys_first = sorted(fields, key=lambda x: "key" not in x)  # the same for every scheme
    parameters += [f"const uint8_t {variable[x]}[{size[x]}]" for x in keys_first]
    parameters += ["const uint8_t *message, size_t message_bytes"] * (command in WITH_MESSAGE)

    pieces = [f"{{{variable[x]}, {size[x]}}}" for x in fields]
    pieces.append("{message, message_bytes}" if command in WITH_MESSAGE else "{NULL, 0}")
    index = "slot" if command in WITH_SLOT else view.sets.index(p)
    output = f"{variable[result]}, {size[result]}" if result else "NULL, 0"
    title = symbol(view, name, p, command.name.lower())
    listed = "".join(f"        {x},\n" for x in pieces)
    return _Function(
        f"int {title}(\n    " + ",\n    ".join(parameters) + ")",
        f"const piece pieces[] = {{\n{listed}    }};\n"
        f"    return exchange(device, {command.value}, {index}, pieces, {len(fields)}, {output});",
        {size[x]: length for x, length in lengths.items()},
    )


def _functions(view: BoundCore, name: str) -> list[_Function]:
    return [_function(view, name, p, x) for p in view.sets for x in view.commands]


def register_header(view: BoundCore, name: str) -> str:
    prefix = name.upper()
    lines = [f"#ifndef {prefix}_REGISTERS_H", f"#define {prefix}_REGISTERS_H", ""]
    lines.append(f"#define {prefix}_EXPECTED_ID 0x{identity(view):08X}u")
    for register in REGISTERS:
        stem = f"{prefix}_{register.name.upper()}"
        lines += ["", f"/* {register.meaning} ({register.access}) */"]
        lines.append(f"#define {stem} 0x{register.offset:02X}u")
        for low, field in register.places():
            mask, macro = (1 << field.width) - 1 << low, f"{stem}_{field.name.upper()}"
            lines.append(f"#define {macro} 0x{mask:X}u /* {field.meaning} */")
            lines += [f"#define {macro}_SHIFT {low}"] * (field.width > 1)
    return "\n".join([*lines, "", "#endif", ""])


def declarations(view: BoundCore, name: str) -> str:
    functions, prefix = _functions(view, name), name.upper()
    constants = {f"{prefix}_{x.name}": x.value for x in Status}
    constants |= {macro: size for x in functions for macro, size in x.sizes.items()}
    constants[f"{prefix}_KEY_SLOTS"] = view.options.get("key_slots", 0)
    lines = "".join(f"#define {macro} {value}\n" for macro, value in constants.items())
    return lines + "".join(f"\n{x.prototype};\n" for x in functions)


def definitions(view: BoundCore, name: str) -> str:
    return "\n".join(f"{x.prototype}\n{{\n    {x.body}\n}}\n" for x in _functions(view, name))
