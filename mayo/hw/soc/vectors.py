"""Requests for the exported testbench, with the responses that the reference says are due."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple

from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.examples import example, example_entropy, example_masks, example_request
from mayo.hw.host.protocol import RESULTS, Header, Response
from mayo.hw.host.side_ports import entropy_inputs, key_inputs
from mayo.hw.lib.commands import Command, Status
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.soc.registers import WORD_BYTES

_MESSAGE = b"The testbench signs these 35 bytes."


class Case(NamedTuple):
    """A request, the response that is due, and what the side ports do before the request."""

    request: bytes
    response: bytes
    inputs: Sequence[
        Mapping[str, int]
    ] = ()  # new values of side ports, for one cycle after another
    side_load: Mapping[str, int] | None = None  # then a key that the side port offers


class _Examples(Generic[P]):
    """The cases of one set, all with the same key. Those with a slot use the last."""

    def __init__(self, blueprint: Blueprint[P], p: P) -> None:
        self._blueprint, self._p, self._operands = blueprint, p, example(p, _MESSAGE)

    def expect(
        self, command: Command, status: Status = Status.OK, message: bytes = _MESSAGE
    ) -> list[Case]:
        """Return the case in which a command gets this status, or none if the core lacks it."""
        blueprint, operands = self._blueprint, self._operands
        if command not in blueprint.commands:
            return []
        digest_bytes = blueprint.fields(self._p, command).get("digest", 0)
        operands = operands._replace(digest=hashlib.shake_256(message).digest(digest_bytes))
        if status is Status.WRONG_KEY:
            operands = operands._replace(public_key=operands.public_key[::-1])
        request = example_request(blueprint, self._p, command, operands, message)
        response = _header(status, command)
        if status is Status.OK:
            seal = blueprint.seal_of(command)
            results = {"public key": operands.public_key, "signature": operands.signature}
            payload = results[RESULTS[command.ordinary]] if command.ordinary in RESULTS else b""
            response = response[: BEAT_BYTES - len(seal)] + seal + payload
        return [Case(request, response)]

    def operations(self) -> list[Case]:
        """Return the cases that use no key slot."""
        found = [
            *self.expect(Command.KEYGEN),
            *self.expect(Command.SIGN),
            *self.expect(Command.VERIFY),
            *self.expect(Command.VERIFY, Status.INVALID_SIGNATURE, _MESSAGE + b"!"),
            *self.expect(Command.SIGN_DIGEST),
            *self.expect(Command.VERIFY_DIGEST),
        ]
        if pinned := pinning_inputs(self._blueprint, self._p):
            found[0] = found[0]._replace(inputs=[pinned])
            found += self.expect(Command.VERIFY, Status.WRONG_KEY)
        return found

    def slots(self) -> list[Case]:
        """Return the cases that fill, use and empty a slot. They leave this set's key in it."""
        blueprint, found = self._blueprint, []
        if "side_key" in blueprint.side_ports:
            slot, key = blueprint.key_slots - 1, self._operands.secret_key
            offer = key_inputs(blueprint, self._p, slot, key, lock=False, rng=example_masks)
            (signing,) = self.expect(Command.SIGN_WITH_SLOT)
            found.append(signing._replace(side_load=offer))
        return [
            *found,
            *self.expect(Command.GENERATE_KEY),
            *self.expect(Command.ZEROISE),
            *self.expect(Command.SIGN_WITH_SLOT, Status.EMPTY_SLOT),
            *self.expect(Command.LOAD_KEY),
            *self.expect(Command.SIGN_DIGEST_WITH_SLOT),
        ]


def _header(status: Status, command: int) -> bytes:
    return Response(status, command, restarts=0, payload=b"").to_bytes()


def cases(blueprint: Blueprint[P]) -> list[Case]:
    """Return a case for every command of every set, and for each kind of refusal.

    Their order matters: a slot keeps its key, and a lock lasts to the end.
    """
    by_set = [_Examples(blueprint, p) for p in blueprint.sets]
    found = []
    for place, examples in enumerate(by_set):
        found += examples.operations() + examples.slots()
        if len(by_set) > 1:
            another = by_set[place - 1]
            found += another.expect(Command.SIGN_WITH_SLOT, Status.WRONG_SET)
            found += another.expect(Command.LOCK, Status.WRONG_SET)
    found += by_set[-1].expect(Command.LOCK)
    found += by_set[0].expect(Command.ZEROISE, Status.LOCKED_SLOT)
    found += by_set[-1].expect(Command.SIGN_WITH_SLOT)

    first = found[0]
    header = Header.of(first.request)
    refusals = [Case(bytes(BEAT_BYTES), _header(Status.BAD_COMMAND, 0))]
    if blueprint.entropy_words:  # the first case has a secret, as every masked core's has
        refusals.append(Case(first.request, _header(Status.UNSEEDED, header.command)))
        seeding = entropy_inputs(example_entropy(blueprint))
        found[0] = first._replace(inputs=[*seeding, *first.inputs])
    if len(by_set) > 1:
        unknown_set = header._replace(number=len(by_set)).to_bytes() + first.request[BEAT_BYTES:]
        found.insert(1, Case(unknown_set, _header(Status.BAD_COMMAND, header.command)))
    return refusals + found


def pinning_inputs(blueprint: Blueprint[P], p: P) -> dict[str, int]:
    """Return the value of the port ``key_hash`` that pins the example's key, if the core has it."""
    if "key_hash" not in blueprint.side_ports:
        return {}
    request = example_request(blueprint, p, Command.VERIFY, example(p, b""), b"")
    return blueprint.side_inputs(p, request)


def hex_words(content: bytes) -> list[str]:
    """Return little-endian words of 32 bits, as ``$readmemh`` takes them."""
    starts = range(0, len(content), WORD_BYTES)
    values = [int.from_bytes(content[start : start + WORD_BYTES], "little") for start in starts]
    return [f"{value:08x}" for value in values]


def words(all_cases: Sequence[Case]) -> list[str]:
    """Return the words of vectors.hex: each case's two lengths and packets, then their count."""
    lines = []
    for request, response, *_ in all_cases:
        lines += [f"{len(request):08x}", f"{len(response):08x}"]
        lines += hex_words(request) + hex_words(response)
    return [*lines, f"{len(all_cases):08x}"]
