"""Two attacks that recover the oil space of a toy key, written to be read.

The oil space is that of the vectors (O x, x). P vanishes on it, and so do the polar forms
P'(x, y) = x^T (P + P^T) y between any two of its vectors. One oil vector therefore gives m linear
equations for every other, which is why both attacks spend their work on finding the first.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from mayo.analysis.security.systems import require_public_key
from mayo.errors import InvalidValue
from mayo.reference import GF16, expand_pk
from mayo.reference.algebra import Array, matmul, transpose
from mayo.scheme import PublicKey

__all__ = ["Recovery", "kipnis_shamir", "reconciliation"]

q = 16
MOST_GUESSED = 6  # unknowns in an exhaustive search
MOST_EXCESS = 3  # n - 2o, for Kipnis and Shamir
_AT_ONCE = 4096  # vectors that one step of an exhaustive search tries
_MOST_SEARCHED_ROWS = 4  # of a kernel
_PATIENCE = 20  # times the expected number of tries, after which Kipnis-Shamir gives up


class Recovery(NamedTuple):
    """O, with the tries that the first oil vector took, and the mean that the formula gives."""

    O: Array
    tries: int
    expected_tries: float


def _zeros(P: Array, start: Array, directions: Array) -> Iterator[tuple[int, Array]]:
    """Yield each zero of P in start + span(directions), with its place in the search."""
    shifts = 4 * np.arange(len(directions))  # a number's hex digits weigh the directions
    for first in range(0, q ** len(directions), _AT_ONCE):
        numbers = np.arange(first, min(first + _AT_ONCE, q ** len(directions)))
        X = start[None]
        if len(directions):
            X = X + matmul(GF16(numbers[:, None] >> shifts & 15), directions)
        for form in P:  # each keeps about one in q
            if len(X):
                zero = (matmul(X, form) * X).sum(axis=1) == 0
                numbers, X = numbers[zero], X[zero]
        yield from zip((numbers + 1).tolist(), X, strict=True)


def _columns(P: Array, v: int, j: int, known: list[Array]) -> Iterator[tuple[int, Array]]:
    """Yield the candidates for (O e_j, e_j): zeros x of P with P'(y, x) = 0 for each known y."""
    identity = GF16.Identity(P.shape[1])
    start, directions = identity[v + j].copy(), identity[:v]
    if known:
        A = GF16(np.concatenate([matmul(y, P + transpose(P)) for y in known]))
        # The last coordinate of a solution scales e_j, and so must be 1.
        solutions = A[:, [v + j, *range(v)]].null_space()
        if not len(solutions) or solutions[0, 0] == 0:
            return
        start[:v], directions = solutions[0, 1:], solutions[1:, 1:]
        directions = np.concatenate([directions, GF16.Zeros((len(directions), len(start) - v))], 1)
    yield from _zeros(P, start, directions)


def _complete(P: Array, v: int, columns: list[Array], hint: list[Array]) -> Array | None:
    """Return O from its first columns and an oil vector, or None if they are not oil after all."""
    if len(columns) == P.shape[1] - v:
        return np.stack(columns, axis=1)[:v]
    for _, x in _columns(P, v, len(columns), columns + hint):
        if (O := _complete(P, v, [*columns, x], hint)) is not None:
            return O
    return None


def _require_toy(name: str, size: int, most: int) -> None:
    if size > most:
        raise InvalidValue(f"this is for toy sets, with {name} at most {most}, not {size}")


def reconciliation(key: PublicKey) -> Recovery:
    """Fix the oil part of a vector, and try every vinegar part until P vanishes.

    A try is one vector. The estimate solves the same m equations in v unknowns with XL instead.
    """
    require_public_key(key)
    v = key.params.v
    _require_toy("n - o", v, MOST_GUESSED)
    P = expand_pk(key.params, key.to_bytes()).P
    for tries, x in _columns(P, v, 0, []):
        if (O := _complete(P, v, [x], [])) is not None:
            return Recovery(O, tries, (q**v + 1) / 2)
    raise InvalidValue("this key has no oil space: it was not made by key generation")


def kipnis_shamir(key: PublicKey, *, seed: int = 0) -> Recovery:
    """Look for an oil vector in the kernels of random combinations of the polar forms.

    A combination maps the o dimensions of oil into v dimensions, and so sends some oil vector to
    zero about once in q^(n - 2o + 1) tries. The estimate counts q^(n - 2o) eigenvector problems,
    each of which covers q combinations.
    """
    require_public_key(key)
    p, random = key.params, np.random.default_rng(seed)
    excess = max(0, p.n - 2 * p.o)
    _require_toy("n - 2o", excess, MOST_EXCESS)
    _require_toy("n - o - m", p.v - p.m, MOST_GUESSED - 2)
    P = expand_pk(p, key.to_bytes()).P
    polar = (P + transpose(P)).reshape(p.m, -1)
    expected = q ** (excess + 1) * (1 - 1 / q) if p.v >= p.o else 1
    for tries in count(1):
        kernel = matmul(GF16.Random(p.m, seed=random), polar).reshape(p.n, p.n).null_space()
        # Up to a factor, a vector of the kernel is one row plus a combination of the later ones.
        for i in range(max(0, len(kernel) - _MOST_SEARCHED_ROWS), len(kernel)):
            for _, x in _zeros(P, kernel[i], kernel[i + 1 :]):
                if (O := _complete(P, p.v, [], [x])) is not None:
                    return Recovery(O, tries, expected)
        if tries > _PATIENCE * min(expected, q**p.m):
            break
    raise InvalidValue(f"none of {tries:,} combinations gave an oil vector: m may be too small")
