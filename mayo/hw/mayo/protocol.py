"""The fields of the MAYO core's requests. docs/hardware.md describes them."""

import hashlib

from mayo._support.inputs import Rng, as_bytes, draw, exact_bytes
from mayo.hw.host.blueprint import SidePort
from mayo.hw.host.protocol import Operands
from mayo.hw.lib.commands import WITH_DIGEST, Command
from mayo.hw.lib.timing import beats
from mayo.hw.mayo.config import Config
from mayo.params import Params

ENTROPY_BYTES = 16  # of a request, which a masked core stirs into the key of its masks
# From a true source, before a masked core takes a secret: twice the bits of that key.
ENTROPY_PORT_BITS, ENTROPY_PORT_WORDS = 32, 8
KEY_HASH_BYTES = 32
KEY_HASH_WORDS = beats(KEY_HASH_BYTES)
SEAL = bytes.fromhex("c35aa53c")  # ends the header with which a hardened verifier accepts
_SECRET_FIELDS = ("seed", "secret key")
WITHOUT_SECRETS = (Command.VERIFY, Command.VERIFY_DIGEST, Command.ZEROISE, Command.LOCK)


def key_hash(public_key: bytes) -> bytes:
    """Return the hash that ties a core with a pinned key to this public key."""
    return hashlib.shake_256(as_bytes(public_key, "public key")).digest(KEY_HASH_BYTES)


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
        Command.LOCK: {},
    }[command.ordinary]
    if command in WITH_DIGEST:
        plain["digest"] = p.digest_bytes
    if not masked or command in WITHOUT_SECRETS:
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
        "digest": operands.digest,
    }
    return [by_name[name] for name in fields(p, command)]


def shares(secret: bytes, rng: Rng | None) -> list[bytes]:
    """Return two random strings whose XOR is the secret."""
    mask = draw(rng, len(secret))
    return [bytes(a ^ b for a, b in zip(secret, mask, strict=True)), mask]


def side_ports(config: Config) -> dict[str, SidePort]:
    """Return the ports of a true source, a pinned key and the side port, if the core has them."""
    ports = {}
    if config.masked and not config.masks_off:
        ports["entropy"] = SidePort("in", ENTROPY_PORT_BITS, "a word from a true random source")
        ports["entropy_valid"] = SidePort("in", 1, "take that word, unless it equals the last")
    if config.pinned_key:
        meaning = "SHAKE256 of the only public key that verifies, its first byte in bits 7:0"
        ports["key_hash"] = SidePort("in", 8 * KEY_HASH_BYTES, meaning)
    if config.side_port:
        key_bits = 8 * max(p.secret_key_bytes for p in config.sets) * config.shares
        slot_bits = max(1, (config.key_slots - 1).bit_length())
        key = "the secret key's two shares" if config.masked else "the secret key"
        ports |= {
            "side_key": SidePort("in", key_bits, f"{key}, the first byte in bits 7:0"),
            "side_slot": SidePort("in", slot_bits, "the slot that takes it"),
            "side_lock": SidePort("in", 1, "lock that slot until the next reset"),
            "side_valid": SidePort("in", 1, "hold it, and those three, until side_ready"),
            "side_ready": SidePort("out", 1, "high for the cycle in which the key is taken"),
            "side_refused": SidePort("out", 1, "with side_ready: the slot is locked, or missing"),
        }
        if len(config.sets) > 1:
            set_bits = (len(config.sets) - 1).bit_length()
            ports["side_set"] = SidePort("in", set_bits, "the number of the key's set")
    return ports


def masked_values(p: Params, command: Command, operands: Operands, rng: Rng | None) -> list[bytes]:
    """Return the bytes of each field of a masked core's request. ``rng`` gives what is random."""
    plain = values(p, command, operands)
    if command in WITHOUT_SECRETS:
        return plain
    masked = [draw(rng, ENTROPY_BYTES)]
    for (name, length), value in zip(fields(p, command).items(), plain, strict=True):
        if name in _SECRET_FIELDS:
            masked += shares(exact_bytes(value, length, name), rng)
        else:
            masked.append(value)
    return masked
