"""A request as the host sends it, and a run of such requests in one simulation."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mayo._support.inputs import as_bytes, exact_bytes
from mayo.errors import InvalidValue, MayoError, SigningFailed
from mayo.hw.host.protocol import Command, Response, Status, frame, response
from mayo.hw.host.results import FaultDetected, Run
from mayo.hw.sim.simulation import Session

if TYPE_CHECKING:
    from mayo.hw.host.accelerator import BaseAccelerator

MAX_MESSAGE_BYTES = 64 << 20  # of a simulated one: hashing it takes 20 million cycles


def checked_message(message: bytes) -> bytes:
    message = as_bytes(message, "message")
    if len(message) > MAX_MESSAGE_BYTES:
        raise InvalidValue(
            f"a simulated message has at most {MAX_MESSAGE_BYTES >> 20} MiB: "
            "`mayo hw latency` (predict) gives the cycles for a longer one"
        )
    return message


def encode(
    command: Command,
    index: int,
    lengths: Mapping[str, int],
    values: Sequence[bytes],
    message: bytes,
) -> bytes:
    """Check the fields and frame them. The core itself judges a signature's length."""
    fields = [
        as_bytes(x, name) if name == "signature" else exact_bytes(x, lengths[name], name)
        for name, x in zip(lengths, values, strict=True)
    ]
    return frame(command, index, fields, lengths.values(), checked_message(message))


def _raise_for(status: Status, command: Command, index: int) -> None:
    """A signature of the wrong length makes a packet short or long, and is simply invalid."""
    invalid = Status.INVALID_SIGNATURE, Status.SHORT_PACKET, Status.LONG_PACKET
    if status is Status.OK or (command is Command.VERIFY and status in invalid):
        return
    if status is Status.SIGNING_FAILED:
        raise SigningFailed
    if status is Status.FAULT_DETECTED:
        raise FaultDetected("the core detected a fault, and withheld its result")
    if status is Status.EMPTY_SLOT:
        raise InvalidValue(f"key slot {index} is empty")
    if status is Status.BAD_KEY:
        raise InvalidValue(
            f"the {'secret' if command is Command.SIGN else 'public'} key is malformed: "
            "it has an entry of q or more, or padding bits that are set"
        )
    raise MayoError(f"the core refused a well-formed request: {status.name}")


class BaseDevice:
    """A core in a running simulation. A scheme adds a method for each command."""

    def __init__(self, core: "BaseAccelerator", session: Session) -> None:
        self._core, self._session = core, session

    def exchange(self, packet: bytes) -> Response:
        """Send any bytes as one packet, and return the core's answer, whatever its status."""
        packet, config = as_bytes(packet, "the packet"), self._core._config
        limit = max(
            self._core._cycle_limit(p, operation, len(packet))
            for p in config.sets
            for operation in config.operations
        )
        return response(self._session.exchange(packet, expected=0, limit=limit).packet)

    def _run(self, p: Any, packet: bytes) -> Any:
        """Send a request that the core's ``packets`` made, and return its ``Run``."""
        core, command = self._core, Command(packet[0])
        name, message_bytes = command.name.lower(), int.from_bytes(packet[2:8], "little")
        exchange = self._session.exchange(
            packet,
            expected=sum(core._model(p, name, message_bytes=message_bytes, restarts=0).values()),
            limit=core._cycle_limit(p, name, len(packet)),
        )
        status, _, restarts, payload = response(exchange.packet)
        _raise_for(status, command, packet[1])
        output = status is Status.OK if command is Command.VERIFY else payload
        operation, cycles = name.removesuffix("_with_slot"), sum(exchange.phases.values())
        run = Run(operation, output, cycles, {}, restarts, exchange.recovery)
        return core._profiled(run, exchange.phases)
