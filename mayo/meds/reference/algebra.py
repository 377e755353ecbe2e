"""Matrix codes over GF(q): the isometry pi, and the systematic form."""

from typing import TypeAlias

import numpy as np
from galois import FieldArray

from mayo._support.finite_fields import finite_field
from mayo.meds.params import Params

Array: TypeAlias = FieldArray
"""An array over ``field(p)``."""


def field(p: Params) -> type[FieldArray]:
    """Return galois's class of arrays over GF(q)."""
    return finite_field(p.q)


def is_invertible(M: Array) -> bool:
    """Return whether a square matrix has full rank."""
    return systematic_form(M) is not None


def pi(A: Array, B: Array, G: Array) -> Array:
    """Read each row of G as a matrix P, and replace it with A P B."""
    P = G.reshape(len(G), len(A), len(B))
    return (A @ P @ B).reshape(G.shape)


def systematic_form(G: Array) -> Array | None:
    """SF: return (I | R) with the row space of G, or None if G's leftmost block is singular."""
    k = len(G)
    reduced = G.row_reduce(ncols=k)
    return reduced if np.array_equal(reduced[:, :k], np.eye(k)) else None
