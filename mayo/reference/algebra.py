"""The field F, and operations on stacks of matrices over it."""

from functools import reduce
from itertools import product
from typing import TypeAlias

import numpy as np
from galois import FieldArray
from numpy.typing import NDArray

from mayo._support.finite_fields import finite_field

GF16 = finite_field(2**4)
"""F = GF(2)[x] / (x^4 + x + 1). That is the Conway polynomial, so this is ``galois.GF(16)``."""

_POWERS_OF_X = (0b0001, 0b0010, 0b0100, 0b1000, 0b0011, 0b0110, 0b1100)  # x^4 = x + 1

Array: TypeAlias = FieldArray
"""An array over GF16."""


def matmul(*factors: Array) -> Array:
    """Return A @ B @ ..., for vectors, matrices and stacks of matrices as in NumPy.

    Use it in the place of ``@``, which galois runs on OpenMP: that takes seconds to compile, and
    kills a forked child of a process that has used it.
    """
    return reduce(_product, factors)


def _product(A: Array, B: Array) -> Array:
    """Multiply A = sum of A_i x^i by B = sum of B_j x^j, where A_i and B_j are matrices of bits."""
    terms = (
        ((A_i @ B_j).astype(np.int32) & 1) * _POWERS_OF_X[i + j]
        for (i, A_i), (j, B_j) in product(enumerate(_bits(A)), enumerate(_bits(B)))
    )
    return GF16(reduce(np.bitwise_xor, terms), dtype=np.uint8)


def _bits(A: Array) -> list[NDArray[np.float32]]:
    """Return A_0 to A_3. NumPy multiplies floats fastest, and their sums are exact up to 2^24."""
    elements = np.asarray(A)
    return [(elements >> i & 1).astype(np.float32) for i in range(4)]


def transpose(M: Array) -> Array:
    """Transpose each matrix of a stack."""
    return M.swapaxes(-1, -2)


def upper(M: Array) -> Array:
    """Return Upper(M) for each matrix: the upper triangular one with the same quadratic form."""
    return GF16(np.triu(M)) + GF16(np.triu(transpose(M), 1))
