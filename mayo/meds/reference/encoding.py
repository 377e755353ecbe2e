"""Matrices as bytes. Decoding is strict: each matrix has exactly one encoding."""

import numpy as np

from mayo._support.inputs import exact_bytes
from mayo.errors import InvalidValue
from mayo.meds.params import Params
from mayo.meds.reference.algebra import Array, field


def compress(p: Params, M: Array) -> bytes:
    """Compress: the entries row by row, least significant bit first, padded with zeros."""
    bits = np.array(M, dtype=int).reshape(-1, 1) >> np.arange(p.element_bits) & 1
    return np.packbits(bits, bitorder="little").tobytes()


def decompress(p: Params, data: bytes, rows: int, columns: int) -> Array:
    """Decompress, raising InvalidValue for an entry of q or more, or for padding that is set."""
    used = rows * columns * p.element_bits
    data = exact_bytes(data, -(-used // 8), "packed matrix")
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    entries = bits[:used].reshape(rows, columns, -1) @ 2 ** np.arange(p.element_bits)
    if bits[used:].any():
        raise InvalidValue("a packed matrix has padding bits that are not zero")
    if (entries >= p.q).any():
        raise InvalidValue(f"a packed matrix has an entry that is not below q = {p.q}")
    return field(p)(entries)


def decompress_squares(p: Params, data: bytes) -> list[Array]:
    """Decompress consecutive n x n matrices."""
    return [decompress(p, piece, p.n, p.n) for piece in cut(data, p.matrix_bytes)]


def compress_g(p: Params, G: Array) -> bytes:
    """CompressG: the entries of a public code that key generation does not fix."""
    return compress(p, np.concatenate([G[1, -p.n :], G[2:, p.k :].ravel()]))


def decompress_g(p: Params, data: bytes) -> Array:
    """DecompressG. As matrices, row 0 is I, and row 1 is the shift U but for its last row."""
    entries = decompress(p, data, 1, p.public_code_entries)[0]
    G = np.eye(p.k, p.m * p.n, dtype=int)
    G[0] = np.eye(p.n).ravel()
    G[1] = np.eye(p.n, k=1).ravel()
    G[1, -p.n :] = entries[: p.n]
    G[2:, p.k :] = entries[p.n :].reshape(p.k - 2, -1)
    return field(p)(G)


def cut(data: bytes, length: int) -> list[bytes]:
    """Return the consecutive pieces of this length."""
    return [data[start : start + length] for start in range(0, len(data), length)]
