"""The fields of the MAYO core's requests. docs/hardware.md describes them."""

from collections.abc import Sequence

from mayo._support.inputs import Rng, draw, exact_bytes
from mayo.hw.host.protocol import Command
from mayo.hw.lib.timing import beats
from mayo.params import Params

ENTROPY_BYTES = 16
_SECRETS = "seed", "secret key"


def fields(p: Params, command: Command, *, masked: bool = False) -> dict[str, int]:
    """The name and length of each field between a request's header and its message."""
    plain = {
        Command.KEYGEN: {"seed": p.secret_key_bytes},
        Command.SIGN: {"secret key": p.secret_key_bytes, "randomizer": p.salt_bytes},
        Command.VERIFY: {"signature": p.signature_bytes, "public key": p.public_key_bytes},
        Command.LOAD_KEY: {"secret key": p.secret_key_bytes},
        Command.GENERATE_KEY: {"seed": p.secret_key_bytes},
        Command.SIGN_WITH_SLOT: {"randomizer": p.salt_bytes},
        Command.ZEROISE: {},
    }[command]
    if not masked or command in (Command.VERIFY, Command.ZEROISE):
        return plain
    lengths = {"entropy": ENTROPY_BYTES}
    for name, length in plain.items():
        names = ("first key share", "second key share") if name in _SECRETS else (name,)
        lengths |= dict.fromkeys(names, length)
    return lengths


def shared(p: Params, command: Command, values: Sequence[bytes], rng: Rng | None) -> list[bytes]:
    """Return a masked core's fields, given the plain core's. ``rng`` gives the masks."""
    result = [draw(rng, ENTROPY_BYTES)] if "entropy" in fields(p, command, masked=True) else []
    for (name, length), value in zip(fields(p, command).items(), values, strict=True):
        if name in _SECRETS:
            secret, mask = exact_bytes(value, length, name), draw(rng, length)
            result += [bytes(a ^ b for a, b in zip(secret, mask, strict=True)), mask]
        else:
            result.append(value)
    return result


def field_beats(p: Params, command: Command, *, masked: bool = False) -> int:
    return sum(map(beats, fields(p, command, masked=masked).values()))
