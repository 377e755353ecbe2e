"""f(z), the modulus of the emulsifiers: its conditions, and the search for one.

What the search returns is part of the key format. It must never change.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, islice

from mayo._support.inputs import brief, integer
from mayo.errors import InvalidParameters
from mayo.params import official
from mayo.params.official import Table
from mayo.params.polynomials import divides_determinant, is_irreducible, monic

# A determinant that this many irreducible candidates divide is taken to be zero.
_MOST_DIVISORS = 16


def _normalised(m: int, tail: Sequence[int]) -> tuple[int, ...]:
    """Return a tail without trailing zeros, but padded to four terms as the official ones are."""
    length = max([min(4, m)] + [j + 1 for j, c in enumerate(tail) if c])
    return (*tail, 0, 0, 0, 0)[:length]


def _candidates(m: int) -> Iterator[tuple[int, ...]]:
    """Yield the official tail, then pseudo-random ones that slowly grow longer.

    Counting through the tails in order would be slow: for many m, whole families of short
    tails are reducible.
    """
    if m in official.F_TAILS:
        yield official.F_TAILS[m]
    for i in count():
        length = min(m, 4 + i // (4 * m))
        stream = hashlib.shake_256(f"MAYO f(z) {m} {i}".encode()).digest(length)
        if stream[0] & 15:
            yield _normalised(m, [byte & 15 for byte in stream])


@lru_cache(maxsize=256)
def find_f_tail(m: int, schedule: Table) -> tuple[int, ...]:
    """Return the first candidate that is irreducible and does not divide det Z."""
    irreducible = (tail for tail in _candidates(m) if is_irreducible(monic(m, tail)))
    for tail in islice(irreducible, _MOST_DIVISORS):
        if not divides_determinant(monic(m, tail), schedule):
            return tail
    raise InvalidParameters(
        f"f(z) must not divide det Z, but the first {_MOST_DIVISORS} irreducible candidates do: "
        "choose another schedule"
    )


def checked_f_tail(m: int, given: Iterable[int], schedule: Table) -> tuple[int, ...]:
    """Return a caller's tail, normalised, if it meets the specification's conditions."""
    coefficients = iter(given)
    tail = [integer(c, "a coefficient of f") for c in islice(coefficients, m)]
    if any(coefficients):  # zeros may follow
        raise InvalidParameters(f"f_tail must have at most m = {m} coefficients, but has more")
    for j, c in enumerate(tail):
        if not 0 <= c < 16:
            raise InvalidParameters(
                f"f_tail must hold elements of GF(16), 0 to 15, but f_tail[{j}] is {brief(c)}"
            )
    return _usable(m, _normalised(m, tail), schedule)


@lru_cache(maxsize=256)
def _usable(m: int, tail: tuple[int, ...], schedule: Table) -> tuple[int, ...]:
    """Return a tail, or raise InvalidParameters for the condition that its f breaks."""
    f, shown = monic(m, tail), f"f_tail = {brief(tail)}"
    if not is_irreducible(f):
        raise InvalidParameters(f"f(z) must be irreducible, but {shown} is reducible")
    if divides_determinant(f, schedule):
        raise InvalidParameters(f"f(z) must not divide det Z, but with {shown} it does")
    return tail
