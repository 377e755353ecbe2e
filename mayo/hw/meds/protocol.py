"""The packets that the MEDS core takes and gives. docs/meds-hardware.md describes them."""

from enum import IntEnum
from typing import NamedTuple

from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.meds.params import Params

STAGES = ("expand", "pi", "systemize", "hash")
PHASE_BITS = 4  # the `phase` port has a Phase below, and above it a busy bit for each stage


class Command(IntEnum):
    SIGN = 2
    VERIFY = 3


class Status(IntEnum):
    OK = 0
    INVALID_SIGNATURE = 1
    BAD_COMMAND = 3
    SHORT_PACKET = 4
    LONG_PACKET = 5
    BAD_KEY = 6


class Phase(IntEnum):
    LOAD = 0
    EXPAND = 1
    UNPACK = 2
    TREE = 3
    ROUNDS = 4
    MESSAGE = 5
    CHALLENGE = 6
    RESPONSES = 7
    OUTPUT = 8


class Response(NamedTuple):
    status: Status
    restarts: int
    signature: bytes


def field_lengths(p: Params, command: Command) -> tuple[int, int]:
    """The two fields between a request's header and its message."""
    if command is Command.SIGN:
        return p.secret_key_bytes, p.seed_bytes
    return p.public_key_bytes, p.signature_bytes


def field_beats(p: Params, command: Command) -> int:
    return sum(map(beats, field_lengths(p, command)))


def request(
    p: Params, index: int, command: Command, key: bytes, second: bytes, message: bytes
) -> bytes:
    """Frame a request for a build's set number ``index``, with the randomness or a signature."""
    key_padding, padding = (bytes(-x % BEAT_BYTES) for x in field_lengths(p, command))
    header = bytes([command, index]) + len(message).to_bytes(6, "little")
    return b"".join([header, key, key_padding, second, padding, message])


def response(packet: bytes) -> Response:
    return Response(Status(packet[0]), int.from_bytes(packet[2:4], "little"), packet[BEAT_BYTES:])
