"""Requests for the exported testbench, with the responses that the reference says are due."""

import hashlib
from typing import NamedTuple

from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.examples import example, example_request
from mayo.hw.host.protocol import Response
from mayo.hw.lib.commands import Command, Status
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.soc.registers import WORD_BYTES

_MESSAGE = b"The testbench signs these 35 bytes."


class Case(NamedTuple):
    request: bytes
    response: bytes


def cases(blueprint: Blueprint[P]) -> list[Case]:
    """Return a case for every command that the core has, and for each kind of refusal."""
    p = blueprint.sets[0]
    operands = example(p, _MESSAGE)
    # The command and its message, then the status and payload. The order matters for the key slot.
    script = [
        (Command.KEYGEN, b"", Status.OK, operands.public_key),
        (Command.SIGN, _MESSAGE, Status.OK, operands.signature),
        (Command.VERIFY, _MESSAGE, Status.OK, b""),
        (Command.VERIFY, _MESSAGE + b"!", Status.INVALID_SIGNATURE, b""),
        (Command.SIGN_DIGEST, _MESSAGE, Status.OK, operands.signature),
        (Command.VERIFY_DIGEST, _MESSAGE, Status.OK, b""),
        (Command.GENERATE_KEY, b"", Status.OK, operands.public_key),
        (Command.ZEROISE, b"", Status.OK, b""),
        (Command.SIGN_WITH_SLOT, _MESSAGE, Status.EMPTY_SLOT, b""),
        (Command.LOAD_KEY, b"", Status.OK, b""),
        (Command.LOCK, b"", Status.OK, b""),
        (Command.ZEROISE, b"", Status.LOCKED_SLOT, b""),
        (Command.SIGN_WITH_SLOT, _MESSAGE, Status.OK, operands.signature),
        (Command.SIGN_DIGEST_WITH_SLOT, _MESSAGE, Status.OK, operands.signature),
    ]
    if "key_hash" in blueprint.side_ports:
        script.append((Command.VERIFY, _MESSAGE, Status.WRONG_KEY, b""))
    if "side_key" in blueprint.side_ports:  # the testbench begins by loading the slot
        script.insert(0, (Command.SIGN_WITH_SLOT, _MESSAGE, Status.OK, operands.signature))

    refusal = Response(Status.BAD_COMMAND, command=0, restarts=0, payload=b"")
    found = [Case(bytes(BEAT_BYTES), refusal.to_bytes())]
    for command, message, status, payload in script:
        if command not in blueprint.commands:
            continue
        digest_bytes = blueprint.fields(p, command).get("digest", 0)
        given = operands._replace(digest=hashlib.shake_256(message).digest(digest_bytes))
        if status is Status.WRONG_KEY:
            given = given._replace(public_key=given.public_key[::-1])
        request = example_request(blueprint, p, command, given, message)
        answer = Response(status, command, restarts=0, payload=payload).to_bytes()
        if status is Status.OK and (seal := blueprint.seal_of(command)):
            answer = answer[: -len(seal)] + seal
        found.append(Case(request, answer))
    return found


def side_inputs(blueprint: Blueprint[P]) -> dict[str, int]:
    """Return values of the side ports that pin the example's key, and offer it to the last slot."""
    p = blueprint.sets[0]
    values: dict[str, int] = {}
    if "key_hash" in blueprint.side_ports:
        request = example_request(blueprint, p, Command.VERIFY, example(p, b""), b"")
        values |= blueprint.side_inputs(p, request)
    if "side_key" in blueprint.side_ports:  # a masked core's second share is zero
        values["side_key"] = int.from_bytes(example(p, b"").secret_key, "little")
        values["side_slot"] = blueprint.key_slots - 1
    return values


def hex_words(content: bytes) -> list[str]:
    """Return little-endian words of 32 bits, as ``$readmemh`` takes them."""
    starts = range(0, len(content), WORD_BYTES)
    values = [int.from_bytes(content[start : start + WORD_BYTES], "little") for start in starts]
    return [f"{value:08x}" for value in values]


def words(all_cases: list[Case]) -> list[str]:
    """Return the words of vectors.hex: each case's two lengths and packets, then their count."""
    lines = []
    for request, response in all_cases:
        lines += [f"{len(request):08x}", f"{len(response):08x}"]
        lines += hex_words(request) + hex_words(response)
    return [*lines, f"{len(all_cases):08x}"]
