"""The packets that every core takes and gives. docs/hardware.md describes them."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from mayo._support.inputs import as_bytes
from mayo.errors import InvalidValue
from mayo.hw.lib.timing import BEAT_BYTES

LENGTH_BITS = 48


class Command(IntEnum):
    KEYGEN = 1
    SIGN = 2
    VERIFY = 3
    LOAD_KEY = 4
    GENERATE_KEY = 5
    SIGN_WITH_SLOT = 6
    ZEROISE = 7


WITH_MESSAGE = (Command.SIGN, Command.VERIFY, Command.SIGN_WITH_SLOT)
WITH_SLOT = (Command.LOAD_KEY, Command.GENERATE_KEY, Command.SIGN_WITH_SLOT, Command.ZEROISE)


class Status(IntEnum):
    """The first byte of a core's response."""

    OK = 0
    INVALID_SIGNATURE = 1
    SIGNING_FAILED = 2
    BAD_COMMAND = 3
    SHORT_PACKET = 4
    LONG_PACKET = 5
    BAD_KEY = 6
    EMPTY_SLOT = 7
    FAULT_DETECTED = 8


class Response(NamedTuple):
    """A core's answer. ``payload`` is the public key or the signature, if there is one."""

    status: Status
    command: int
    restarts: int
    payload: bytes


def frame(
    command: Command, index: int, fields: Sequence[bytes], lengths: Iterable[int], message: bytes
) -> bytes:
    """Return a request for a core's set, or key slot, number ``index``.

    Each field is padded as if it had its due length, so the core refuses one that has not.
    """
    header = bytes([command, index]) + len(message).to_bytes(LENGTH_BITS // 8, "little")
    padded = [x + bytes(-length % BEAT_BYTES) for x, length in zip(fields, lengths, strict=True)]
    return b"".join([header, *padded, message])


def response(packet: bytes) -> Response:
    """Decode the packet that a core sent."""
    packet = as_bytes(packet, "the response")
    if len(packet) < BEAT_BYTES or packet[0] > max(Status):
        raise InvalidValue(f"a response starts with 8 bytes of status, not with {packet[:8]!r}")
    restarts = int.from_bytes(packet[2:4], "little")
    return Response(Status(packet[0]), packet[1], restarts, packet[BEAT_BYTES:])
