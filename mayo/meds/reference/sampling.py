"""Everything that is read from SHAKE256: seeds, matrices and the challenge."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from Crypto.Hash import SHAKE256

from mayo.meds.params import Params
from mayo.meds.reference.algebra import Array, field, is_invertible

_READ_BYTES = 1024  # of the stream at a time; any even number gives the same elements


def xof(data: bytes, *lengths: int) -> tuple[bytes, ...]:
    """XOF: cut SHAKE256(data) into consecutive pieces of these lengths."""
    stream = SHAKE256.new(data)
    return tuple(stream.read(length) for length in lengths)


def le32(value: int) -> bytes:
    """Return an integer as four bytes, the least significant first."""
    return value.to_bytes(4, "little")


def field_elements(p: Params, seed: bytes) -> Iterator[int]:
    """Yield the low bits of each 16-bit word of the stream, unless they make q or more."""
    stream = SHAKE256.new(seed)
    while True:
        candidates = np.frombuffer(stream.read(_READ_BYTES), "<u2") % 2**p.element_bits
        yield from candidates[candidates < p.q].tolist()


def _next_matrix(p: Params, elements: Iterator[int], rows: int, columns: int) -> Array:
    """Fill a matrix, row by row, with the next elements of a stream."""
    return field(p)(np.fromiter(islice(elements, rows * columns), int)).reshape(rows, columns)


def expand_syst_mat(p: Params, seed: bytes) -> Array:
    """ExpandSystMat: return the k x mn matrix (I | R)."""
    R = _next_matrix(p, field_elements(p, seed), p.k, p.m * p.n - p.k)
    return np.hstack([field(p).Identity(p.k), R])


def expand_inv_mat(p: Params, seed: bytes) -> Array:
    """ExpandInvMat: return the first invertible n x n matrix in the seed's one stream."""
    elements = field_elements(p, seed)
    while True:
        M = _next_matrix(p, elements, p.n, p.n)
        if is_invertible(M):
            return M


def parse_hash(p: Params, d: bytes) -> list[int]:
    """ParseHash: return t challenges below s, exactly w of which are not 0."""
    stream = SHAKE256.new(d)

    def read(bits: int) -> int:
        return int.from_bytes(stream.read(-(-bits // 8)), "little") % 2**bits

    h = [0] * p.t
    while h.count(0) > p.t - p.w:
        i = read(p.tree_height)
        while i < p.t and h[i] == 0:  # a rejected value keeps its position
            value = read((p.s - 1).bit_length())
            h[i] = value if value < p.s else 0
    return h
