"""The packets that the core takes and gives. docs/hardware.md describes them."""

from enum import IntEnum
from typing import NamedTuple

from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.params import Params

LENGTH_BITS = 48


class Command(IntEnum):
    KEYGEN = 1
    SIGN = 2
    VERIFY = 3


class Status(IntEnum):
    OK = 0
    INVALID_SIGNATURE = 1
    SIGNING_FAILED = 2
    BAD_COMMAND = 3
    SHORT_PACKET = 4
    LONG_PACKET = 5


class Response(NamedTuple):
    status: Status
    command: int
    restarts: int
    payload: bytes


def field_lengths(p: Params, command: Command) -> tuple[int, ...]:
    """The fields between a request's header and its message."""
    return {
        Command.KEYGEN: (p.secret_key_bytes,),
        Command.SIGN: (p.secret_key_bytes, p.salt_bytes),
        Command.VERIFY: (p.signature_bytes, p.public_key_bytes),
    }[command]


def fixed_bytes(p: Params, command: Command) -> int:
    """The length of those fields, each padded to whole beats."""
    return BEAT_BYTES * sum(map(beats, field_lengths(p, command)))


def request(p: Params, command: Command, *fields: bytes, message: bytes = b"") -> bytes:
    """Frame a request. A field of the wrong length gives a packet that the core refuses."""
    header = bytes([command, 0]) + len(message).to_bytes(LENGTH_BITS // 8, "little")
    lengths = field_lengths(p, command)
    padded = [x + bytes(-length % BEAT_BYTES) for x, length in zip(fields, lengths, strict=True)]
    return b"".join([header, *padded, message])


def response(packet: bytes) -> Response:
    return Response(Status(packet[0]), packet[1], packet[2], packet[BEAT_BYTES:])
