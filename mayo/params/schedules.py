"""Z, the table of the emulsifiers' exponents: the standard one, and the search for round 3's.

What the search returns for seed 0 is part of the key format. It must never change.
"""

import random
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from operator import sub

from mayo._support.inputs import brief, integer
from mayo.errors import InvalidParameters
from mayo.params import official
from mayo.params.found import FOUND_SCHEDULES
from mayo.params.official import Table
from mayo.params.shape import REVISIONS, Shape

# A table has C(2k, k) square submatrices: 40 million at this k, and four times more at the next.
MAX_SEARCHED_K = 14


@lru_cache(maxsize=64)
def standard_schedule(k: int) -> Table:
    """Return Z, counting up through i = 0 .. k-1 and, inside that, j = k-1 down to i."""
    pairs = [(i, j) for i in range(k) for j in reversed(range(i, k))]
    exponent = {pair: l for l, pair in enumerate(pairs)}
    return tuple(tuple(exponent[min(i, j), max(i, j)] for j in range(k)) for i in range(k))


def round_3_schedule(k: int) -> Table:
    """Return the official table for k, or else the one that the search finds from seed 0."""
    if k > MAX_SEARCHED_K:
        raise InvalidParameters(
            f"round 3 has default schedules up to k = {MAX_SEARCHED_K}: for k = {k} pass schedule="
        )
    return official.SCHEDULES.get(k) or FOUND_SCHEDULES.get(k) or _search(k, 0)


def default_schedule(shape: Shape) -> Table:
    """Return the schedule that a set gets when none is given."""
    standard = REVISIONS[shape.revision].standard_schedule
    return standard_schedule(shape.k) if standard else round_3_schedule(shape.k)


def checked_schedule(k: int, given: Iterable[Iterable[int]]) -> Table:
    """Return a caller's table, if it gives each unordered pair an exponent of its own."""
    rows = (islice(row, k + 1) for row in islice(given, k + 1))  # one too many is enough to refuse
    Z = tuple(tuple(integer(e, "an exponent") for e in row) for row in rows)
    if len(Z) != k or any(len(row) != k for row in Z):
        raise InvalidParameters(f"the schedule must be a k x k table, with k = {k}")
    pairs = [(i, j) for i in range(k) for j in range(i, k)]
    for i, j in pairs:
        if Z[i][j] != Z[j][i]:
            raise InvalidParameters(
                f"the schedule must be symmetric, but [{i}][{j}] is {brief(Z[i][j])} "
                f"and [{j}][{i}] is {brief(Z[j][i])}"
            )
    if missing := set(range(len(pairs))) - {Z[i][j] for i, j in pairs}:
        raise InvalidParameters(
            f"the schedule must be a labelling of the pairs i <= j with each of 0 to "
            f"{len(pairs) - 1}, but it lacks {min(missing)}"
        )
    return Z


def find_schedule(k: int, *, seed: int = 0) -> Table:
    """Search for a table in which no square submatrix of (z^Z[i,j]) has determinant zero.

    The same seed always gives the same table. k may be at most 14.
    """
    k = integer(k, "k")
    if not 1 <= k <= MAX_SEARCHED_K:
        raise InvalidParameters(
            f"the schedule search serves k = 1 to {MAX_SEARCHED_K}, not {brief(k)}"
        )
    return _search(k, integer(seed, "seed"))


def _collisions(Z: list[list[int]]) -> int:
    """Count repeats in the difference of two rows. Each is a singular 2 x 2 submatrix."""
    return sum(len(Z) - len(set(map(sub, a, b))) for i, a in enumerate(Z) for b in Z[:i])


@lru_cache(maxsize=64)
def _search(k: int, seed: int) -> Table:
    """Swap exponents until no 2 x 2 minor is zero, and start again unless no larger one is."""
    from mayo.params.minors import first_singular  # loads NumPy

    # random() is the one method whose sequence Python promises to keep.
    draw = random.Random(seed).random
    pairs = [(i, j) for i in range(k) for j in range(i, k)]
    Z = [list(row) for row in standard_schedule(k)]

    def any_pair() -> tuple[int, int]:
        return pairs[int(draw() * len(pairs))]

    def swap(first: tuple[int, int], second: tuple[int, int]) -> None:
        (a, b), (c, d) = first, second
        Z[a][b], Z[c][d] = Z[c][d], Z[a][b]
        Z[b][a], Z[d][c] = Z[a][b], Z[c][d]

    while True:
        for pair in pairs:
            swap(pair, any_pair())
        collisions = _collisions(Z)
        # Descend, sideways moves included, and shuffle again if that leads nowhere.
        for _ in range(4 * len(pairs) ** 2):
            if collisions == 0:
                break
            move = any_pair(), any_pair()
            swap(*move)
            if (after := _collisions(Z)) <= collisions:
                collisions = after
            else:
                swap(*move)
        table = tuple(map(tuple, Z))
        if collisions == 0 and first_singular(table) is None:
            return table
