"""SHAKE256 and AES-128, from PyCryptodome."""

from collections.abc import Iterable

from Crypto.Cipher import AES
from Crypto.Hash import SHAKE256


def shake256(data: bytes, length: int) -> bytes:
    return SHAKE256.new(data).read(length)


def shake256_of_pieces(pieces: Iterable[bytes], length: int) -> bytes:
    sponge = SHAKE256.new()
    for piece in pieces:
        sponge.update(piece)
    return sponge.read(length)


def aes128_keystream(key: bytes, length: int, iv: bytes = bytes(16)) -> bytes:
    """Encrypt the blocks iv xor 0, iv xor 1, ...: plain counter mode when iv is zero."""
    start = int.from_bytes(iv, "big")
    counters = b"".join((start ^ j).to_bytes(16, "big") for j in range(-(-length // 16)))
    return AES.new(key, AES.MODE_ECB).encrypt(counters)[:length]
