"""Round 3's condition on a schedule: every square submatrix of (z^Z[i,j]) is invertible."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mayo.params.official import Table
from mayo.params.polynomials import degree, reducer

_PARITY_CHECKS = 16


class Submatrix(NamedTuple):
    """The indices of a square submatrix."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]


class _Expansion(NamedTuple):
    """The sets of columns of one size. ``without[c, s]`` indexes set s less its c-th column."""

    columns: np.ndarray
    without: np.ndarray


def _expansions(k: int, largest: int) -> Iterator[_Expansion]:
    smaller: dict[tuple[int, ...], int] = {(): 0}
    for size in range(1, largest + 1):
        sets = list(combinations(range(k), size))
        without = [[smaller[s[:c] + s[c + 1 :]] for s in sets] for c in range(size)]
        yield _Expansion(np.array(sets).T, np.array(without))
        smaller = {s: index for index, s in enumerate(sets)}


def _parity_checks(f: int, highest_power: int) -> list[int]:
    """Return masks, each of which meets a multiple of f in an even number of bits.

    They are for polynomials over GF(2), one bit a coefficient. Each bit of a u mod f is a linear
    function of a's bits, and is 0 if f divides a. With a dense u, half of all other a fail each.
    """
    reduce = reducer(f)
    residue = int("1" * degree(f), 16)  # u
    checks = [0] * min(_PARITY_CHECKS, 4 * degree(f))
    for power in range(highest_power + 1):
        for bit in range(len(checks)):
            checks[bit] |= (residue >> bit & 1) << power
        residue = reduce(residue << 4)
    return checks


def _vanishing(f: int | None, highest_power: int) -> Callable[[np.ndarray], np.ndarray]:
    """Return a test of which polynomials over GF(2), one bit a coefficient, are 0 mod f."""
    if f is None:
        return lambda minors: minors == 0
    reduce, checks = reducer(f), _parity_checks(f, highest_power)

    def vanishes(minor: int) -> bool:
        for check in checks:  # these spare nearly every division
            if (minor & check).bit_count() & 1:
                return False
        return reduce(int(f"{minor:b}", 16)) == 0

    return lambda minors: np.fromiter(map(vanishes, minors), bool, len(minors))


@lru_cache(maxsize=256)
def first_singular(schedule: Table, f: int | None = None) -> Submatrix | None:
    """Return a submatrix that is singular mod f or, with no f, whatever f may be.

    Each minor is expanded along its last row into minors that are already known. Those lie
    in GF(2)[z], where a product with an entry is a shift.
    """
    k, Z = len(schedule), np.array(schedule, dtype=object)
    vanishing = _vanishing(f, highest_power=sum(map(max, schedule)))

    def extend(
        rows: tuple[int, ...], minors: np.ndarray, expansions: list[_Expansion]
    ) -> Submatrix | None:
        """Try each later row beside ``rows``, whose minors are given, and then go deeper."""
        if not expansions:
            return None
        columns, without = expansions[0]
        for row in range(rows[-1] + 1 if rows else 0, k):
            larger = np.bitwise_xor.reduce(minors[without] << Z[row][columns])
            for index in np.flatnonzero(vanishing(larger)):
                return Submatrix((*rows, row), tuple(columns[:, index].tolist()))
            if found := extend((*rows, row), larger, expansions[1:]):
                return found
        return None

    # Nearly every failure is a small submatrix, so those are looked at first.
    for largest in sorted({min(k, 2), min(k, 4), k}):
        if found := extend((), np.array([1], dtype=object), list(_expansions(k, largest))):
            return found
    return None
