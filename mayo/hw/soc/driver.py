"""The C header and driver of a core: constants, and functions for each of its commands."""

import hashlib
import re
from itertools import product
from typing import Generic, NamedTuple

from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.protocol import RESULTS, result_bytes
from mayo.hw.lib.commands import WITH_MESSAGE, WITH_SLOT, Command, Status
from mayo.hw.soc.registers import REGISTERS, WORD_BYTES

_MEANINGS = {
    Status.OK: "done, or the signature is valid",
    Status.INVALID_SIGNATURE: "the signature does not verify",
    Status.SIGNING_FAILED: "every attempt at signing failed",
    Status.BAD_COMMAND: "a command, set or key slot that this core lacks",
    Status.SHORT_PACKET: "the request is shorter than its header says",
    Status.LONG_PACKET: "the request is longer than its header says",
    Status.BAD_KEY: "the key is malformed",
    Status.EMPTY_SLOT: "the key slot holds no key",
    Status.FAULT_DETECTED: "a protected core detected a fault: discard any output",
    Status.WRONG_KEY: "the public key is not the pinned one",
    Status.LOCKED_SLOT: "the key slot is locked until the next reset",
    Status.UNSEEDED: "a masked core still waits for its random source: try again",
    Status.WRONG_SET: "the key slot holds a key of another set",
}


class _Function(NamedTuple):
    """A C function that returns an int."""

    name: str
    parameters: list[str]
    statements: list[str]

    @property
    def prototype(self) -> str:
        return f"int {self.name}(\n    " + ",\n    ".join(self.parameters) + ")"

    @property
    def definition(self) -> str:
        body = "".join(f"    {statement}\n" for statement in self.statements)
        return f"{self.prototype}\n{{\n{body}}}\n"


def _variable(field: str) -> str:
    return field.replace(" ", "_")


def identity(blueprint: Blueprint[P]) -> int:
    """Return the value of the ID register. Cores that take the same requests have the same."""
    # The others follow from these, and leaving them out keeps the value that older drivers expect.
    commands = [command for command in blueprint.commands if command <= Command.ZEROISE]
    requests = [(p.name, command.value) for p in blueprint.sets for command in commands]
    facts = repr((requests, blueprint.key_slots))
    if blueprint.masked:
        facts += " in shares"
    if blueprint.seal:  # a driver that does not check the seal must not pass
        facts += " with a seal"
    return int.from_bytes(hashlib.sha256(facts.encode()).digest()[:WORD_BYTES], "big")


class Driver(Generic[P]):
    """The generated parts of a core's driver. Each of its C names begins with ``name``."""

    def __init__(self, blueprint: Blueprint[P], name: str) -> None:
        self._blueprint, self._name, self._prefix = blueprint, name, name.upper()
        self._functions = [
            function
            for p, command in product(blueprint.sets, blueprint.commands)
            for function in self._command(p, command)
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
        seal = int.from_bytes(self._blueprint.seal or b"", "little")
        lines.append(f"#define {prefix}_SEAL 0x{seal:08X}u /* follows a valid signature's OK */")
        protected = int(self._blueprint.protection != "none")
        lines.append(f"#define {prefix}_PROTECTED {protected} /* whether it detects faults */")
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
        constants: dict[str, int | str] = {
            f"{self._prefix}_{status.name}": f"{status.value} /* {_MEANINGS[status]} */"
            for status in Status
        }
        for p, command in product(self._blueprint.sets, self._blueprint.commands):
            for field, length in self._lengths(p, command).items():
                constants[self._size(p, field)] = length
        constants[f"{self._prefix}_KEY_SLOTS"] = self._blueprint.key_slots
        macros = "".join(f"#define {macro} {value}\n" for macro, value in constants.items())
        return macros + "".join(f"\n{function.prototype};\n" for function in self._functions)

    def definitions(self) -> str:
        """Return the functions for the driver's source file."""
        return "\n".join(function.definition for function in self._functions)

    def _lengths(self, p: P, command: Command) -> dict[str, int]:
        """Return the bytes of each of a command's fields, and then of any result."""
        lengths = dict(self._blueprint.fields(p, command))
        if result := RESULTS.get(command.ordinary):
            lengths[result] = result_bytes(p, command)
        return lengths

    def _size(self, p: P, field: str) -> str:
        """Return the macro that has a field's length."""
        return self.symbol(p, f"{field} bytes").upper()

    def _array(self, p: P, field: str) -> str:
        """Return the declaration of a field as a parameter."""
        return f"uint8_t {_variable(field)}[{self._size(p, field)}]"

    def _command(self, p: P, command: Command) -> list[_Function]:
        """Return a command's function and, if it has a message, its init and its final."""
        fields, result = self._blueprint.fields(p, command), RESULTS.get(command.ordinary)
        title, has_message = self.symbol(p, command.operation), command in WITH_MESSAGE

        target, number = [f"const {self._name}_device *device"], str(self._blueprint.sets.index(p))
        if command in WITH_SLOT:
            target.append("uint8_t slot")
            number = f"SLOT_OF_SET((uint32_t)slot, {number}u)"
        keys_first = sorted(fields, key=lambda field: "key" not in field)  # alike in every scheme
        inputs = [f"const {self._array(p, field)}" for field in keys_first]
        outputs = [self._array(p, result)] if result else []

        length = "message_bytes" if has_message else "0"
        opening = [f"begin(request, device, {command.value}, {number}, {length});"]
        for field in fields:
            opening.append(f"put_field(request, {_variable(field)}, {self._size(p, field)});")
        output = f"{_variable(result)}, {self._size(p, result)}" if result else "NULL, 0"
        seal = f"{self._prefix}_SEAL" if command.ordinary is Command.VERIFY else "0"
        closing = f"return finish(request, {command.value}, {seal}, {output});"

        parameters, local = [*target, *outputs, *inputs], f"{self._name}_request request[1];"
        if not has_message:
            return [_Function(title, parameters, [local, *opening, closing])]
        parameters.append("const uint8_t *message, size_t message_bytes")
        update = f"{self._name}_update(request, message, message_bytes);"
        request = f"{self._name}_request *request"
        return [
            _Function(title, parameters, [local, *opening, update, closing]),
            _Function(
                f"{title}_init",
                [request, *target, *inputs, "size_t message_bytes"],
                [*opening, "return request->failure;"],
            ),
            _Function(f"{title}_final", [request, *outputs], [closing]),
        ]
