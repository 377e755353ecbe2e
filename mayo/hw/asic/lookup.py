"""A table of delays or energies, by the slew at a cell's input and the load on its output."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Axis = tuple[float, ...]
FLAT: Axis = (0.0, 1.0)  # an axis along which a table does not change


def _position(axis: Axis, value: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the interval of an axis that is nearest to a value, and how far along it that lies."""
    points = np.array(axis)
    interval = np.clip(np.searchsorted(points, value) - 1, 0, len(points) - 2)
    start, end = points[interval], points[interval + 1]
    return interval, (value - start) / (end - start)


class Lookup(NamedTuple):
    """``values`` has a row for each slew, and in it an entry for each load.

    In a table of setup times, the clock's slew takes the place of the load.
    """

    slews: Axis
    loads: Axis
    values: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, slews: Axis, loads: Axis, values: ArrayLike) -> "Lookup":
        """Return a table whose ``values`` are repeated along any axis that they lack."""
        rows = np.broadcast_to(values, (len(slews), len(loads))).tolist()
        return cls(slews, loads, tuple(map(tuple, rows)))

    @classmethod
    def constant(cls, value: float) -> "Lookup":
        return cls.of(FLAT, FLAT, value)

    def at(self, slew: ArrayLike, load: ArrayLike) -> np.ndarray:
        """Interpolate, and beyond the table's ends extrapolate, as timing analysers do."""
        row, down = _position(self.slews, slew)
        column, across = _position(self.loads, load)
        values = np.array(self.values)
        upper = values[row, column] * (1 - across) + values[row, column + 1] * across
        lower = values[row + 1, column] * (1 - across) + values[row + 1, column + 1] * across
        return np.asarray(upper * (1 - down) + lower * down)


def _aligned(tables: Sequence[Lookup]) -> tuple[Axis, Axis, np.ndarray]:
    """Return the longest axes among some tables, and each table's values on those axes."""
    slews = max((table.slews for table in tables), key=len)
    loads = max((table.loads for table in tables), key=len)
    values = [
        table.values
        if (table.slews, table.loads) == (slews, loads)
        else table.at(np.array(slews)[:, None], loads)
        for table in tables
    ]
    return slews, loads, np.array(values)


def largest(tables: Sequence[Lookup]) -> Lookup:
    """Return the table that has the largest of these tables' values at each point."""
    slews, loads, values = _aligned(tables)
    return Lookup.of(slews, loads, values.max(axis=0))


def weighted_sum(terms: Sequence[tuple[float, Lookup]]) -> Lookup:
    """Return the sum of some tables, each times its weight."""
    if not terms:
        return ZERO
    slews, loads, values = _aligned([table for _, table in terms])
    weights = np.array([weight for weight, _ in terms])
    return Lookup.of(slews, loads, (weights[:, None, None] * values).sum(axis=0))


ZERO = Lookup.constant(0.0)
