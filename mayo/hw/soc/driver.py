"""The C header and driver of a core: constants, and a function for each of its commands."""

import hashlib
import re
from typing import Generic, NamedTuple

from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.lib.commands import WITH_MESSAGE, WITH_SLOT, Command, Status
from mayo.hw.soc.registers import REGISTERS, WORD_BYTES

_RESULTS = {
    Command.KEYGEN: "public key",
    Command.GENERATE_KEY: "public key",
    Command.SIGN: "signature",
    Command.SIGN_WITH_SLOT: "signature",
}


class _Function(NamedTuple):
    prototype: str
    body: str
    sizes: dict[str, int]  # the macros that the two use, with their values


def identity(blueprint: Blueprint[P]) -> int:
    """Return the value of the ID register. Cores that take the same requests have the same."""
    requests = [(p.name, command.value) for p in blueprint.sets for command in blueprint.commands]
    facts = repr((requests, blueprint.key_slots))
    if blueprint.masked:
        facts += " in shares"
    return int.from_bytes(hashlib.sha256(facts.encode()).digest()[:WORD_BYTES], "big")


class Driver(Generic[P]):
    """The generated parts of a core's driver. Each of its C names begins with ``name``."""

    def __init__(self, blueprint: Blueprint[P], name: str) -> None:
        self._blueprint, self._name, self._prefix = blueprint, name, name.upper()
        self._functions = [
            self._function(p, command) for p in blueprint.sets for command in blueprint.commands
        ]

    def symbol(self, p: P, what: str) -> str:
        """Return the C name of a function or a size. It names the set if the core has several."""
        words = f"{p.name} {what}" if len(self._blueprint.sets) > 1 else what
        return re.sub(r"\W", "_", f"{self._name} {words}")

    def register_header(self) -> str:
        """Return the header with the offset of each register and the mask of each field."""
        prefix = self._prefix
        lines = [f"#ifndef {prefix}_REGISTERS_H", f"#define {prefix}_REGISTERS_H", ""]
        lines.append(f"#define {prefix}_EXPECTED_ID 0x{identity(self._blueprint):08X}u")
        for register in REGISTERS:
            stem = f"{prefix}_{register.name.upper()}"
            lines += ["", f"/* {register.meaning} ({register.access}) */"]
            lines.append(f"#define {stem} 0x{register.offset:02X}u")
            for low, field in register.places():
                macro = f"{stem}_{field.name.upper()}"
                lines.append(f"#define {macro} 0x{field.mask(low):X}u /* {field.meaning} */")
                if field.width > 1:
                    lines.append(f"#define {macro}_SHIFT {low}")
        return "\n".join([*lines, "", "#endif", ""])

    def declarations(self) -> str:
        """Return the statuses, sizes and prototypes for the driver's header."""
        constants = {f"{self._prefix}_{status.name}": status.value for status in Status}
        for function in self._functions:
            constants |= function.sizes
        constants[f"{self._prefix}_KEY_SLOTS"] = self._blueprint.key_slots
        macros = "".join(f"#define {macro} {value}\n" for macro, value in constants.items())
        return macros + "".join(f"\n{function.prototype};\n" for function in self._functions)

    def definitions(self) -> str:
        """Return the functions for the driver's source file."""
        return "\n".join(
            f"{function.prototype}\n{{\n    {function.body}\n}}\n" for function in self._functions
        )

    def _function(self, p: P, command: Command) -> _Function:
        fields, result = self._blueprint.fields(p, command), _RESULTS.get(command)
        lengths = dict(fields)
        if result:
            lengths[result] = p.signature_bytes if result == "signature" else p.public_key_bytes
        variable = {field: field.replace(" ", "_") for field in lengths}
        size = {field: self.symbol(p, f"{field} bytes").upper() for field in lengths}

        # The arguments of the C function `exchange`, and the parameters that they come from.
        parameters = [f"const {self._name}_device *device"]
        number, output, message = str(self._blueprint.sets.index(p)), "NULL, 0", "NULL, 0"
        if command in WITH_SLOT:
            parameters.append("uint8_t slot")
            number = "slot"
        if result:
            parameters.append(f"uint8_t {variable[result]}[{size[result]}]")
            output = f"{variable[result]}, {size[result]}"
        keys_first = sorted(fields, key=lambda field: "key" not in field)  # alike in every scheme
        parameters += [f"const uint8_t {variable[field]}[{size[field]}]" for field in keys_first]
        if command in WITH_MESSAGE:
            parameters.append("const uint8_t *message, size_t message_bytes")
            message = "message, message_bytes"

        pieces = [*(f"{variable[field]}, {size[field]}" for field in fields), message]
        listed = "".join(f"        {{{piece}}},\n" for piece in pieces)
        call = f"exchange(device, {command.value}, {number}, pieces, {len(fields)}, {output})"
        title = self.symbol(p, command.operation)
        return _Function(
            prototype=f"int {title}(\n    " + ",\n    ".join(parameters) + ")",
            body=f"const piece pieces[] = {{\n{listed}    }};\n    return {call};",
            sizes={size[field]: length for field, length in lengths.items()},
        )
