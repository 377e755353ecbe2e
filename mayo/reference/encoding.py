"""Vectors and sequences of matrices, to and from bytes."""

import numpy as np

from mayo.params import Params
from mayo.reference.algebra import GF16, Array


def encode_vec(x: Array) -> bytes:
    """Pack the last axis two elements a byte, low nibble first, padding an odd length with 0."""
    nibbles = np.asarray(x, dtype=np.uint8)
    if nibbles.shape[-1] % 2:
        nibbles = np.concatenate([nibbles, np.zeros_like(nibbles[..., :1])], axis=-1)
    return (nibbles[..., 0::2] | nibbles[..., 1::2] << 4).tobytes()


def decode_vec(data: bytes, length: int) -> Array:
    """Return the first ``length`` elements in ``data``, so a padding nibble is ignored."""
    packed = np.frombuffer(data, dtype=np.uint8)
    return GF16(np.stack([packed & 15, packed >> 4], axis=-1).reshape(-1)[:length])


def decode_vecs(data: bytes, length: int) -> Array:
    """Return, as rows, vectors that each start on a byte boundary."""
    return decode_vec(data, 2 * len(data)).reshape(-1, length + length % 2)[:, :length]


def encode_m_vectors(p: Params, u: Array) -> bytes:
    """Encode the rows of u, which has shape (count, m)."""
    if p.encoding == "nibble":
        return encode_vec(u)
    planes = np.stack([np.asarray(u) >> b & 1 for b in range(4)], axis=1)  # (count, 4, m)
    return np.packbits(planes, axis=-1, bitorder="little").tobytes()


def decode_m_vectors(p: Params, data: bytes) -> Array:
    """Return the m-vectors in ``data``, with shape (count, m)."""
    if p.encoding == "nibble":
        return decode_vecs(data, p.m)
    planes = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, 4, p.m)
    return GF16(sum(planes[:, b] << b for b in range(4)))


def _positions(rows: int, columns: int, triangular: bool) -> tuple[np.ndarray, ...]:
    """Return the rows and the columns of the entries that are encoded, in row-major order."""
    everywhere = np.ones((rows, columns))
    return np.nonzero(np.triu(everywhere) if triangular else everywhere)


def encode_matrices(p: Params, A: Array, *, triangular: bool) -> bytes:
    """EncodeMatrices, Algorithm 3, for A of shape (m, rows, columns)."""
    i, j = _positions(A.shape[1], A.shape[2], triangular)
    return encode_m_vectors(p, A[:, i, j].T)


def decode_matrices(p: Params, data: bytes, rows: int, columns: int, *, triangular: bool) -> Array:
    """Return the m matrices that EncodeMatrices wrote, with shape (m, rows, columns)."""
    i, j = _positions(rows, columns, triangular)
    A = GF16.Zeros((p.m, rows, columns))
    A[:, i, j] = decode_m_vectors(p, data).T
    return A
