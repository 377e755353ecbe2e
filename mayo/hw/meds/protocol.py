"""The fields of the MEDS core's requests, and its phases. docs/meds-hardware.md describes them."""

from enum import IntEnum

from mayo.hw.lib.commands import Command
from mayo.hw.lib.timing import beats
from mayo.meds.params import Params

STAGES = ("expand", "pi", "systemize", "hash")
PHASE_BITS = 4  # the `phase` port has a Phase below, and above it a busy bit for each stage


class Phase(IntEnum):
    """The parts of an operation whose cycles are reported apart."""

    LOAD = 0
    EXPAND = 1
    UNPACK = 2
    TREE = 3
    ROUNDS = 4
    MESSAGE = 5
    CHALLENGE = 6
    RESPONSES = 7
    OUTPUT = 8


def fields(p: Params, command: Command) -> dict[str, int]:
    """Return the name and length of each field between a request's header and its message."""
    return {
        Command.SIGN: {"secret key": p.secret_key_bytes, "randomness": p.seed_bytes},
        Command.VERIFY: {"public key": p.public_key_bytes, "signature": p.signature_bytes},
    }[command]


def field_beats(p: Params, command: Command) -> int:
    """Return the beats that a request's fields take, with their padding."""
    return sum(map(beats, fields(p, command).values()))
