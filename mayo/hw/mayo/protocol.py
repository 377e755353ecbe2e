"""The fields of the MAYO core's requests. docs/hardware.md describes them."""

from mayo._support.inputs import Rng, draw, exact_bytes
from mayo.hw.host.protocol import Operands
from mayo.hw.lib.commands import Command
from mayo.hw.lib.timing import beats
from mayo.params import Params

ENTROPY_BYTES = 16  # that seed a masked core's generator of masks
_SECRET_FIELDS = ("seed", "secret key")
_WITHOUT_SECRETS = (Command.VERIFY, Command.ZEROISE)


def fields(p: Params, command: Command, *, masked: bool = False) -> dict[str, int]:
    """Return the name and length of each field between a request's header and its message.

    A masked core takes entropy first, and a secret as two shares.
    """
    plain = {
        Command.KEYGEN: {"seed": p.secret_key_bytes},
        Command.SIGN: {"secret key": p.secret_key_bytes, "randomizer": p.salt_bytes},
        Command.VERIFY: {"signature": p.signature_bytes, "public key": p.public_key_bytes},
        Command.LOAD_KEY: {"secret key": p.secret_key_bytes},
        Command.GENERATE_KEY: {"seed": p.secret_key_bytes},
        Command.SIGN_WITH_SLOT: {"randomizer": p.salt_bytes},
        Command.ZEROISE: {},
    }[command]
    if not masked or command in _WITHOUT_SECRETS:
        return plain
    lengths = {"entropy": ENTROPY_BYTES}
    for name, length in plain.items():
        if name in _SECRET_FIELDS:
            lengths["first key share"] = lengths["second key share"] = length
        else:
            lengths[name] = length
    return lengths


def field_beats(p: Params, command: Command, *, masked: bool = False) -> int:
    """Return the beats that a request's fields take, with their padding."""
    return sum(map(beats, fields(p, command, masked=masked).values()))


def values(p: Params, command: Command, operands: Operands) -> list[bytes]:
    """Return the bytes of each field of a plain core's request."""
    by_name = {
        "seed": operands.secret_key,
        "secret key": operands.secret_key,
        "randomizer": operands.randomizer,
        "signature": operands.signature,
        "public key": operands.public_key,
    }
    return [by_name[name] for name in fields(p, command)]


def masked_values(p: Params, command: Command, operands: Operands, rng: Rng | None) -> list[bytes]:
    """Return the bytes of each field of a masked core's request. ``rng`` gives what is random."""
    plain = values(p, command, operands)
    if command in _WITHOUT_SECRETS:
        return plain
    masked = [draw(rng, ENTROPY_BYTES)]
    for (name, length), value in zip(fields(p, command).items(), plain, strict=True):
        if name in _SECRET_FIELDS:
            secret, mask = exact_bytes(value, length, name), draw(rng, length)
            masked += [bytes(a ^ b for a, b in zip(secret, mask, strict=True)), mask]
        else:
            masked.append(value)
    return masked
