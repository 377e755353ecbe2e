"""Requests and responses as the host writes and reads them. docs/hardware.md describes them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mayo._support.inputs import as_bytes
from mayo.errors import InvalidValue
from mayo.hw.lib.commands import LENGTH_BITS, SLOT_BITS, Command, Status
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.registry import AnyParams

MESSAGE_BYTES = 32  # of the message that cycles are given for, unless another is named
MAX_MESSAGE_BYTES = 64 << 20  # of a simulated one: hashing it takes 20 million cycles
RESULTS = {  # what follows the header of a success, for each ordinary command that has something
    Command.KEYGEN: "public key",
    Command.GENERATE_KEY: "public key",
    Command.SIGN: "signature",
    Command.SIGN_WITH_SLOT: "signature",
}


class Operands(NamedTuple):
    """What the fields of a request are made of. Each command takes those that it needs."""

    secret_key: bytes = b""
    public_key: bytes = b""
    randomizer: bytes = b""
    signature: bytes = b""
    digest: bytes = b""


class Header(NamedTuple):
    """The first beat of a request. ``number`` names its set, and any key slot."""

    command: Command
    number: int
    message_bytes: int

    @classmethod
    def of(cls, packet: bytes) -> "Header":
        return cls(Command(packet[0]), packet[1], int.from_bytes(packet[2:BEAT_BYTES], "little"))

    @property
    def slot(self) -> int:
        """The key slot, if the command takes one."""
        return self.number % (1 << SLOT_BITS)

    def to_bytes(self) -> bytes:
        length = self.message_bytes.to_bytes(LENGTH_BITS // 8, "little")
        return bytes([self.command, self.number]) + length


class Response(NamedTuple):
    """A core's answer. ``payload`` is the public key or the signature, if there is one."""

    status: Status
    command: int
    restarts: int
    payload: bytes

    def to_bytes(self) -> bytes:
        """Return the packet in which a core sends this answer."""
        header = bytes([self.status, self.command]) + self.restarts.to_bytes(2, "little")
        return header.ljust(BEAT_BYTES, b"\0") + self.payload


def result_bytes(p: AnyParams, command: Command) -> int:
    """Return the length of the key or signature with which a core answers a command, or 0."""
    lengths = {"public key": p.public_key_bytes, "signature": p.signature_bytes}
    return lengths[RESULTS[command.ordinary]] if command.ordinary in RESULTS else 0


def checked_message(message: bytes) -> bytes:
    """Return a message as bytes, or refuse one that is too long to simulate."""
    message = as_bytes(message, "message")
    if len(message) > MAX_MESSAGE_BYTES:
        raise InvalidValue(
            f"a simulated message has at most {MAX_MESSAGE_BYTES >> 20} MiB: "
            "`mayo hw latency` (predict) gives the cycles for a longer one"
        )
    return message


def frame(
    command: Command, number: int, fields: Sequence[bytes], lengths: Iterable[int], message: bytes
) -> bytes:
    """Return a request whose second byte is ``number``.

    Each field is padded as if it had its due length, so the core refuses one that has not.
    """
    header = Header(command, number, len(message)).to_bytes()
    padded = [
        field + bytes(-length % BEAT_BYTES) for field, length in zip(fields, lengths, strict=True)
    ]
    return b"".join([header, *padded, message])


def response(packet: bytes) -> Response:
    """Decode the packet that a core sent."""
    packet = as_bytes(packet, "the response")
    if len(packet) < BEAT_BYTES or packet[0] > max(Status):
        raise InvalidValue(f"a response starts with 8 bytes of status, not with {packet[:8]!r}")
    restarts = int.from_bytes(packet[2:4], "little")
    return Response(Status(packet[0]), packet[1], restarts, packet[BEAT_BYTES:])
