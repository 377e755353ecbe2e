"""What a random source and a key manager put on a core's side ports."""

import os

from mayo._support.inputs import Rng, as_bytes, boolean, exact_bytes
from mayo.errors import InvalidValue
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.protocol import Operands
from mayo.hw.lib.commands import Command

ENTROPY_PORTS = ("entropy", "entropy_valid")
ENTROPY_WORD_BYTES = 4


def fresh_entropy(words: int) -> bytes:
    """Return so many words from the system's generator, all different and none of them zero."""
    drawn: list[bytes] = []
    while len(drawn) < words:
        word = os.urandom(ENTROPY_WORD_BYTES)
        if any(word) and word not in drawn:
            drawn.append(word)
    return b"".join(drawn)


def entropy_inputs(entropy: bytes) -> list[dict[str, int]]:
    """Return the ports' values in each cycle that gives a word of ``entropy``, and in the next."""
    entropy = as_bytes(entropy, "entropy")
    if len(entropy) % ENTROPY_WORD_BYTES:
        raise InvalidValue(
            f"entropy comes in words of {ENTROPY_WORD_BYTES} bytes, not in {len(entropy)} bytes"
        )
    cycles = []
    for start in range(0, len(entropy), ENTROPY_WORD_BYTES):
        word = int.from_bytes(entropy[start : start + ENTROPY_WORD_BYTES], "little")
        cycles.append({"entropy": word, "entropy_valid": 1})
    return [*cycles, dict.fromkeys(ENTROPY_PORTS, 0)]


def key_inputs(
    blueprint: Blueprint[P], p: P, slot: int, secret_key: bytes, *, lock: bool, rng: Rng | None
) -> dict[str, int]:
    """Return the side port's inputs, but for ``side_valid``, that offer a secret key to a slot.

    A masked core gets the key in shares, which ``rng`` draws.
    """
    ports = blueprint.side_ports
    if "side_key" not in ports:
        raise InvalidValue("this core has no side port: build it with side_port")
    operands = Operands(secret_key=exact_bytes(secret_key, p.secret_key_bytes, "secret key"))
    names = blueprint.fields(p, Command.LOAD_KEY)
    values = blueprint.field_values(p, Command.LOAD_KEY, operands, rng)
    shares = [value for name, value in zip(names, values, strict=True) if name != "entropy"]
    share_bytes = ports["side_key"].bits // 8 // len(shares)  # of the longest key of any set
    key = b"".join(share.ljust(share_bytes, b"\0") for share in shares)
    inputs = {
        "side_key": int.from_bytes(key, "little"),
        "side_slot": blueprint.checked_slot(slot),
        "side_lock": int(boolean(lock, "lock")),
    }
    if "side_set" in ports:
        inputs["side_set"] = blueprint.sets.index(p)
    return inputs
