"""What the sets next to a set cost. Some attacks apply only past a threshold, and then at once."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mayo.analysis.security.attacks import LEVEL_BITS, Pricing
from mayo.params.names import name_of
from mayo.params.shape import LIMITS, Shape

# A variable is worth 4 bits to an attacker who guesses it, and a dimension of oil up to 8.
CLIFF_BITS = 10
MOST_STEPS = 5


class Neighbour(NamedTuple):
    """A set one step away from another.

    Attributes:
        change: The step, such as "n - 1".
        name: The set that it leads to.
        weakest: The cheapest attack on that set.
        bits: What that attack costs.
        loss: The bits of security that the step loses.
        cliff: Whether it loses more than ``CLIFF_BITS`` and ends below the level.
    """

    change: str
    name: str
    weakest: str
    bits: float
    loss: float
    cliff: bool


def _steps(p: Shape) -> Iterator[tuple[str, Shape]]:
    """Yield each step and the set that it leads to, if that can sign. An even m stays even."""
    dimensions = {"n": p.n, "m": p.m, "o": p.o, "k": p.k}
    for name, value in dimensions.items():
        size = 2 if name == "m" and value % 2 == 0 else 1
        for step in -size, size:
            q = Shape(**dimensions | {name: value + step}, revision=p.revision, level=p.level)
            if 1 <= value + step <= LIMITS[name] and q.k * q.o >= q.m and q.k < q.v:
                yield f"{name} {'+' if step > 0 else '-'} {size}", q


@lru_cache(maxsize=1 << 18)
def _bits(p: Shape, pricing: Pricing) -> float:
    return pricing.weakest(p)[1]


def _is_cliff(p: Shape, before: float, after: float) -> bool:
    return after < min(before - CLIFF_BITS, LEVEL_BITS[p.level])


def neighbours(p: Shape, pricing: Pricing) -> tuple[Neighbour, ...]:
    """Return the sets that are one step away, the cheapest to attack first."""
    _, here = pricing.weakest(p)
    found = []
    for change, q in _steps(p):
        weakest, bits = pricing.weakest(q)
        cliff = _is_cliff(p, here, bits)
        found.append(Neighbour(change, name_of(q), weakest, bits, here - bits, cliff))
    return tuple(sorted(found, key=lambda neighbour: neighbour.bits))


@lru_cache(maxsize=1 << 19)
def near_cliff(p: Shape, pricing: Pricing, steps: int) -> bool:
    """Return whether a walk of at most so many steps can go over a cliff."""
    if steps == 0:
        return False
    if steps == 1:
        here = _bits(p, pricing)
        return any(_is_cliff(p, here, _bits(q, pricing)) for _, q in _steps(p))
    return near_cliff(p, pricing, 1) or any(near_cliff(q, pricing, steps - 1) for _, q in _steps(p))
