"""A quadratic map and its polar form, in constant and in variable time.

P has shape (m, n, n) and is upper triangular. P[:, i, j] is a column of the paper's Macaulay
matrix: the m coefficients of x_i x_j.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mayo.armv7m.algorithms.field import (
    Block,
    Counts,
    bitslice,
    multiply_accumulate,
    unbitslice,
    zeros,
)
from mayo.armv7m.algorithms.inputs import elements
from mayo.errors import InvalidValue

_PRODUCTS = [
    unbitslice(multiply_accumulate(zeros(16), bitslice(range(16)), b), 16) for b in range(16)
]


def _checked(P: ArrayLike, x: ArrayLike) -> tuple[NDArray[np.uint8], list[int]]:
    vector = elements(x, "x", None).tolist()
    matrices = elements(P, "P", None, len(vector), len(vector))
    if np.tril(matrices, -1).any():
        raise InvalidValue("P must be upper triangular, but has entries below the diagonal")
    return matrices, vector


def _add_bilinear(
    z: list[Block], P: NDArray[np.uint8], x: list[int], y: list[int], counts: Counts | None
) -> list[Block]:
    """Return z + x^T P y, grouped as in Equation 4 so that no monomial is ever formed."""
    m, n, _ = P.shape
    for i in range(n):
        acc = zeros(m)
        for j in range(i, n):
            acc = multiply_accumulate(acc, bitslice(P[:, i, j], counts=counts), y[j], counts=counts)
        z = multiply_accumulate(z, acc, x[i], counts=counts)
    return z


def eval_const(P: ArrayLike, x: ArrayLike, *, counts: Counts | None = None) -> list[int]:
    """EvalConst, Algorithm 5: return P(x), by steps that do not depend on x."""
    P, x = _checked(P, x)
    return unbitslice(_add_bilinear(zeros(len(P)), P, x, x, counts), len(P), counts=counts)


def eval_polar_const(
    P: ArrayLike, x: ArrayLike, y: ArrayLike, *, counts: Counts | None = None
) -> list[int]:
    """EvalPolarConst, Algorithm 6: return P(x + y) - P(x) - P(y), in two passes, not three."""
    P, x = _checked(P, x)
    y = elements(y, "y", len(x)).tolist()
    z = _add_bilinear(zeros(len(P)), P, y, x, counts)
    return unbitslice(_add_bilinear(z, P, x, y, counts), len(P), counts=counts)


def _look_up(a: int, b: int, counts: Counts | None) -> int:
    """Return the product a b from a table, at an address that shows both factors."""
    if counts is not None:
        counts.lookups += 1
    return _PRODUCTS[a][b]


def _weigh(acc: NDArray[np.uint8], counts: Counts | None) -> list[int]:
    """Return the sum of t acc[t]. Only t = 2 .. 15 need a multiplication."""
    m = acc.shape[1]
    z = zeros(m)
    for t in range(2, 16):
        z = multiply_accumulate(z, bitslice(acc[t], counts=counts), t, counts=counts)
    return [a ^ b for a, b in zip(unbitslice(z, m, counts=counts), acc[1].tolist(), strict=True)]


def eval_leak(P: ArrayLike, x: ArrayLike, *, counts: Counts | None = None) -> list[int]:
    """EvalLeak, Algorithm 5: return P(x). Its branches and addresses show x."""
    P, x = _checked(P, x)
    m, n, _ = P.shape
    acc = np.zeros((16, m), np.uint8)  # row t sums the coefficients of the monomials equal to t
    for i in range(n):
        if x[i] == 0:
            continue
        for j in range(i, n):
            if x[j] != 0:
                acc[_look_up(x[i], x[j], counts)] ^= P[:, i, j]
    return _weigh(acc, counts)


def eval_polar_leak(
    P: ArrayLike, x: ArrayLike, y: ArrayLike, *, counts: Counts | None = None
) -> list[int]:
    """EvalPolarLeak, Algorithm 6: return P(x + y) - P(x) - P(y) in one pass, showing x and y."""
    P, x = _checked(P, x)
    y = elements(y, "y", len(x)).tolist()
    m, n, _ = P.shape
    acc = np.zeros((16, m), np.uint8)
    for i in range(n):
        for j in range(i, n):
            t = _look_up(x[i], y[j], counts) ^ _look_up(x[j], y[i], counts)
            if t != 0:
                acc[t] ^= P[:, i, j]
    return _weigh(acc, counts)
