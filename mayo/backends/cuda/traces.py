"""The output of signing, from the kernels' words to arrays."""

import numpy as np

from mayo.backends.cuda.plan import ATTEMPTS, Plan
from mayo.backends.interface import Traces
from mayo.errors import SigningFailed
from mayo.keys.columns import ByteRows


def _elements(packed: ByteRows, strings: int, length: int) -> ByteRows:
    """Cut each row into strings, and give a byte to each of their first elements."""
    nibbles = np.stack([packed & 15, packed >> 4], axis=-1)
    return nibbles.reshape(len(packed), strings, -1)[..., :length]


def read_traces(p: Plan, rows: ByteRows, out: Traces) -> None:
    """Fill ``out`` from the rows that the signing kernel wrote, or raise SigningFailed."""
    restarts = rows.view("<i8")[:, p.signature_words]
    if (restarts == ATTEMPTS).any():
        raise SigningFailed
    out.signatures[:] = rows[:, : out.signatures.shape[1]]
    out.restarts[:] = restarts
    part_words = [p.signature_words + 1, p.k * p.column_words, p.unknowns * p.W, p.W]
    _, V, A, y, x = np.split(rows, 8 * np.cumsum(part_words), axis=1)
    if out.V is not None:
        out.V[:] = _elements(V, p.k, p.v)
    if out.A is not None:
        out.A[:] = _elements(A, p.unknowns, p.m).swapaxes(1, 2)
    if out.y is not None:
        out.y[:] = _elements(y, 1, p.m)[:, 0]
    if out.x is not None:
        out.x[:] = _elements(x, 1, p.unknowns)[:, 0]
