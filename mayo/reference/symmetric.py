"""SHAKE256 and AES-128, from PyCryptodome."""

from collections.abc import Iterable

from Crypto.Cipher import AES
from Crypto.Hash import SHAKE256


def shake256(data: bytes, length: int) -> bytes:
    """Return ``length`` bytes of SHAKE256."""
    return SHAKE256.new(data).read(length)


def shake256_of_pieces(pieces: Iterable[bytes], length: int) -> bytes:
    """Return ``length`` bytes of SHAKE256 of the pieces, one after another."""
    sponge = SHAKE256.new()
    for piece in pieces:
        sponge.update(piece)
    return sponge.read(length)


def aes128_keystream(key: bytes, length: int, iv: bytes = bytes(AES.block_size)) -> bytes:
    """Encrypt the blocks iv xor 0, iv xor 1, ...: plain counter mode when iv is zero."""
    start = int.from_bytes(iv, "big")
    blocks = -(-length // AES.block_size)
    counters = b"".join((start ^ j).to_bytes(AES.block_size, "big") for j in range(blocks))
    return AES.new(key, AES.MODE_ECB).encrypt(counters)[:length]
