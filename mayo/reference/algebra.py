"""The field F, and operations on stacks of matrices over it."""

from functools import reduce
from typing import TypeAlias

import numpy as np
from galois import FieldArray
from numpy.typing import NDArray

from mayo._support.finite_fields import finite_field
from mayo.errors import InvalidValue

GF16 = finite_field(2**4)
"""F = GF(2)[x] / (x^4 + x + 1). That is the Conway polynomial, so this is ``galois.GF(16)``."""

_MODULUS = 0b10011  # x^4 + x + 1

Array: TypeAlias = FieldArray
"""An array over GF16."""

_Elements: TypeAlias = NDArray[np.uint8]  # an element in each byte, without galois's arithmetic


def matmul(*factors: Array) -> Array:
    """Return A @ B @ ..., for vectors, matrices and stacks of matrices as in NumPy.

    Use it in the place of ``@``, which galois runs on OpenMP: that takes seconds to compile, and
    kills a forked child of a process that has used it. Nor does this use BLAS, whose threads spin
    on a busy machine.
    """
    return GF16(reduce(_product, (np.asarray(M, dtype=np.uint8) for M in factors)))


def _product(A: _Elements, B: _Elements) -> _Elements:
    """Return A @ B. A vector is a matrix of one row on the left, and of one column on the right."""
    if B.ndim == 1:
        return _product(A, B[:, None])[..., 0]
    if A.ndim == 1:
        return _product(A[None, :], B)[..., 0, :]
    if A.shape[-1] != B.shape[-2]:
        raise InvalidValue(f"cannot multiply {A.shape[-1]} columns by {B.shape[-2]} rows")
    B_T = B.swapaxes(-1, -2)
    if A.shape[-2] < B_T.shape[-2]:  # Python's loop runs over the shorter side
        return _row_products(B_T, A).swapaxes(-1, -2)
    return _row_products(A, B_T)


def _row_products(A: _Elements, B: _Elements) -> _Elements:
    """Return A @ B^T. With A = sum of A_i x^i, that is [A_0 .. A_3] @ [B, x B, x^2 B, x^3 B]^T.

    The A_i hold only bits, so each entry is the XOR of the elements that a row of bits picks.
    """
    A, multiples = np.ascontiguousarray(A), [np.ascontiguousarray(B)]
    for _ in range(3):
        multiples.append(_times_x(multiples[-1]))
    left = np.concatenate([A >> i & 1 for i in range(4)], axis=-1)
    right = np.concatenate(multiples, axis=-1)

    stack = np.broadcast_shapes(A.shape[:-2], B.shape[:-2])
    C = np.empty((*stack, A.shape[-2], B.shape[-2]), dtype=np.uint8)
    for j in range(B.shape[-2]):
        C[..., j] = np.bitwise_xor.reduce(left * right[..., j, None, :], axis=-1)
    return C


def _times_x(M: _Elements) -> _Elements:
    return (M << 1) ^ (M >> 3) * _MODULUS


_EVERY_ELEMENT = np.arange(16, dtype=np.uint8)
_PRODUCTS = _product(_EVERY_ELEMENT[:, None], _EVERY_ELEMENT[None, :])
_INVERSES = np.argmax(_PRODUCTS == 1, axis=1)


def row_reduce(M: Array, columns: int) -> Array:
    """Return the reduced echelon form of a matrix, with pivots only in its first ``columns``.

    It equals galois's method of this name, which compiles for a fifth of a second at first use.
    """
    R, rank = np.array(M, dtype=np.uint8), 0
    for column in range(columns):
        candidates = rank + np.flatnonzero(R[rank:, column])
        if candidates.size == 0:
            continue
        pivot = candidates[0]
        pivot_row = _PRODUCTS[_INVERSES[R[pivot, column]], R[pivot]]
        R[pivot] = R[rank]
        R ^= _PRODUCTS[:, pivot_row][R[:, column]]
        R[rank] = pivot_row
        rank += 1
    return GF16(R)


def transpose(M: Array) -> Array:
    """Transpose each matrix of a stack."""
    return M.swapaxes(-1, -2)


def upper(M: Array) -> Array:
    """Return Upper(M) for each matrix: the upper triangular one with the same quadratic form."""
    return GF16(np.triu(M)) + GF16(np.triu(transpose(M), 1))
