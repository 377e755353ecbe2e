"""A core in a running simulation, which takes one request after another."""

import os
from typing import Any, Generic

from mayo._support.inputs import as_bytes
from mayo.errors import InvalidValue, MayoError, SigningFailed
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.protocol import ENTROPY_WORD_BYTES, Header, Response, response, result_bytes
from mayo.hw.host.results import FaultDetected, Run
from mayo.hw.lib.commands import Command, Status
from mayo.hw.sim.simulation import Session

# A signature of the wrong length makes a packet short or long, and is simply invalid. So is
# one under a key other than the pinned one.
_INVALID = (Status.INVALID_SIGNATURE, Status.SHORT_PACKET, Status.LONG_PACKET, Status.WRONG_KEY)


class BaseDevice(Generic[P]):
    """A core in a running simulation. A scheme adds a method for each command."""

    def __init__(self, blueprint: Blueprint[P], session: Session) -> None:
        self._blueprint, self._session = blueprint, session

    def supply_entropy(self, entropy: bytes | None = None) -> None:
        """Give the port ``entropy`` one word in each cycle, as a true random source would.

        The default is enough to seed the core, from the system's generator. Bytes of your own make
        a simulation repeatable. The core counts a word only if it differs from the one before.
        """
        if not self._blueprint.entropy_words:
            raise InvalidValue("this core has no port for entropy: only a masked one needs it")
        if entropy is None:
            entropy = fresh_entropy(self._blueprint.entropy_words)
        entropy = as_bytes(entropy, "entropy")
        if len(entropy) % ENTROPY_WORD_BYTES:
            raise InvalidValue(
                f"entropy comes in words of {ENTROPY_WORD_BYTES} bytes, not in {len(entropy)} bytes"
            )
        session = self._session
        session.set_port("entropy_valid", 1)
        for start in range(0, len(entropy), ENTROPY_WORD_BYTES):
            word = entropy[start : start + ENTROPY_WORD_BYTES]
            session.set_port("entropy", int.from_bytes(word, "little"))
            session.tick()
        session.set_port("entropy_valid", 0)
        session.set_port("entropy", 0)

    def exchange(self, packet: bytes) -> Response:
        """Send any bytes as one packet, and return the core's answer, whatever its status."""
        packet = as_bytes(packet, "the packet")
        limit = self._blueprint.longest_cycle_limit(len(packet))
        return response(self._session.exchange(packet, expected=0, limit=limit).packet)

    def run(self, p: P, packet: bytes) -> Run[Any]:
        """Send a well-formed request for the set ``p``. Return its run, or raise its failure."""
        blueprint, header = self._blueprint, Header.of(packet)
        operation = header.command.operation
        exchange = self._session.exchange(
            packet,
            expected=blueprint.expected_cycles(p, operation, header.message_bytes),
            limit=blueprint.cycle_limit(p, operation, len(packet)),
        )
        answer = response(exchange.packet)
        _raise_failure(answer.status, header)
        verifies = header.command.ordinary is Command.VERIFY
        if answer.status is Status.OK and blueprint.protection != "none":
            if not exchange.packet.endswith(blueprint.seal_of(header.command)):
                raise FaultDetected("the core's verdict lacks its seal, so it has suffered a fault")
            if len(answer.payload) < result_bytes(p, header.command):
                raise FaultDetected("the core detected a fault, and cut its response short")
        run = Run(
            operation=operation.removesuffix("_with_slot"),
            output=answer.status is Status.OK if verifies else answer.payload,
            cycles=sum(exchange.phases.values()),
            phases={},
            restarts=answer.restarts,
            recovery_cycles=exchange.recovery,
        )
        return blueprint.with_phases(run, exchange.phases)


def fresh_entropy(words: int) -> bytes:
    """Return so many words from the system's generator, all different and none of them zero."""
    drawn: list[bytes] = []
    while len(drawn) < words:
        word = os.urandom(ENTROPY_WORD_BYTES)
        if any(word) and word not in drawn:
            drawn.append(word)
    return b"".join(drawn)


def _raise_failure(status: Status, request: Header) -> None:
    """Raise the exception that a status stands for. An invalid signature is no failure."""
    if status is Status.OK or (request.command.ordinary is Command.VERIFY and status in _INVALID):
        return
    if status is Status.SIGNING_FAILED:
        raise SigningFailed
    if status is Status.FAULT_DETECTED:
        raise FaultDetected("the core detected a fault, and withheld its result")
    if status is Status.EMPTY_SLOT:
        raise InvalidValue(f"key slot {request.slot} is empty")
    if status is Status.LOCKED_SLOT:
        raise InvalidValue(f"key slot {request.slot} is locked until the next reset")
    if status is Status.WRONG_SET:
        raise InvalidValue(f"key slot {request.slot} holds a key of another parameter set")
    if status is Status.UNSEEDED:
        raise InvalidValue(
            "the core takes no secret until its port `entropy` has seeded it: "
            "call supply_entropy() first"
        )
    if status is Status.BAD_KEY:
        kind = "secret" if request.command is Command.SIGN else "public"
        raise InvalidValue(
            f"the {kind} key is malformed: "
            "it has an entry of q or more, or padding bits that are set"
        )
    raise MayoError(f"the core refused a well-formed request: {status.name}")
