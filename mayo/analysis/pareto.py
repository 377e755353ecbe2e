"""Pareto fronts, with every cost to be made small."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from math import inf
from operator import le
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Costs: TypeAlias = tuple[float, float] | tuple[float, float, float]


def dominates(a: Sequence[float], b: Sequence[float]) -> bool:
    """Return whether the costs a are nowhere worse than the costs b, and somewhere better."""
    return all(map(le, a, b)) and a != b


class _PrefixMinima:
    """The least value that was recorded under any key up to a given one: a Fenwick tree.

    Recording and looking up each take time that is logarithmic in the number of keys.
    """

    def __init__(self, keys: Iterable[float]) -> None:
        self._ranks = {key: rank for rank, key in enumerate(sorted(set(keys)), start=1)}
        self._tree = [inf] * (len(self._ranks) + 1)

    def record(self, key: float, value: float) -> None:
        node = self._ranks[key]
        while node < len(self._tree):
            self._tree[node] = min(self._tree[node], value)
            node += node & -node

    def least_up_to(self, key: float) -> float:
        node, least = self._ranks[key], inf
        while node:
            least = min(least, self._tree[node])
            node -= node & -node
        return least


def pareto_front(items: Iterable[Item], costs: Callable[[Item], Costs]) -> list[Item]:
    """Return the items that no other dominates, in order of their costs. Ties all stay.

    An item has two or three finite costs. The time grows as n log n, however many tie.
    """
    ordered = sorted(items, key=costs)
    earlier = _PrefixMinima(costs(item)[1] for item in ordered)
    front: list[Item] = []
    # In this order an item can be dominated only by an earlier one, whose first cost is no
    # greater. That leaves the second and the third to compare.
    for shared, tied in groupby(ordered, key=costs):
        second = shared[1]
        third = shared[2] if len(shared) == 3 else 0
        if earlier.least_up_to(second) > third:
            earlier.record(second, third)
            front.extend(tied)
    return front
