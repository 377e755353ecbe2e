"""A key pair and a signature by the reference, against which a core's results are checked."""

import hashlib

from mayo._support.inputs import exact_bytes
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.protocol import Operands
from mayo.hw.host.side_ports import ENTROPY_WORD_BYTES
from mayo.hw.lib.commands import Command
from mayo.registry import AnyParams, scheme_of


def example(
    p: AnyParams, message: bytes, *, seed: bytes | None = None, randomizer: bytes | None = None
) -> Operands:
    """Return a key pair and its signature of a message.

    The keys' seed is 00 01 02 ... and the randomizer is zero, unless they are given.
    """
    scheme = scheme_of(p)
    length = scheme.backend(p, "reference").random_bytes
    key_seed = bytes(range(length)) if seed is None else exact_bytes(seed, length, "seed")
    salt = bytes(length) if randomizer is None else exact_bytes(randomizer, length, "randomizer")
    key = scheme.keys.PrivateKey.generate(p, rng=lambda _: key_seed, backend="reference")
    signature = key.sign(message, rng=lambda _: salt)
    return Operands(key.to_bytes(), key.public_key().to_bytes(), salt, signature)


def example_masks(length: int) -> bytes:
    """Return bytes that look random and are the same every time, as no example has a secret."""
    return hashlib.shake_256(b"masks of an example").digest(length)


def example_entropy(blueprint: Blueprint[P]) -> bytes:
    """Return fixed words for the port ``entropy``, as many as seed the core."""
    return example_masks(ENTROPY_WORD_BYTES * blueprint.entropy_words)


def example_request(
    blueprint: Blueprint[P], p: P, command: Command, operands: Operands, message: bytes
) -> bytes:
    """Return a command's packet for an example, which is the same every time.

    A key slot is the last, and a masked core's masks are ``example_masks``.
    """
    last_slot = blueprint.key_slots - 1
    return blueprint.request(p, command, operands, message, slot=last_slot, rng=example_masks)
