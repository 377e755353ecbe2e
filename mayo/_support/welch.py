"""Welch's t-test, for simulated power traces and for measured times alike."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARMS = 1e-5
"""The chance that a target with no leak fails a test, over all of the test's points."""


class Moments:
    """The sums of a group's first four powers, which take the same memory for any number of traces.

    They are sums of powers of x - ``origin``, so an origin near the mean keeps them precise.
    """

    def __init__(self, origin: np.ndarray) -> None:
        self._origin = origin
        self._sums = np.zeros((4, *origin.shape))
        self.count = 0

    def add(self, trace: np.ndarray) -> None:
        """Add one trace, which has the origin's shape."""
        x = np.subtract(trace, self._origin, dtype=np.float64)
        power = np.ones_like(x)
        for total in self._sums:
            power *= x
            total += power
        self.count += 1

    def statistic(self, order: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean of x at order 1 or of (x - mean)^2 at order 2, and its squared error."""
        m1, m2, m3, m4 = self._sums / self.count
        variance = m2 - m1**2
        if order == 1:
            mean, spread = m1, variance
        else:
            fourth_moment = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
            mean, spread = variance, fourth_moment - variance**2
        return mean, np.maximum(spread, 0) / (self.count - 1)


def _t(difference: ArrayLike, squared_error: ArrayLike) -> np.ndarray:
    """Return 0 where two groups are equal constants, and an infinity for unequal constants."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(difference, 0), 0, np.divide(difference, np.sqrt(squared_error)))


def welch(a: Moments, b: Moments, order: int) -> np.ndarray:
    """Return t at each point of two groups with the same origin. Order 2 compares variances."""
    mean_a, error_a = a.statistic(order)
    mean_b, error_b = b.statistic(order)
    return _t(mean_a - mean_b, error_a + error_b)


def welch_t(a: np.ndarray, b: np.ndarray) -> float:
    """Return t for two arrays of measurements. It is NaN if either has fewer than two."""
    if min(len(a), len(b)) < 2:
        return math.nan
    return float(_t(a.mean() - b.mean(), a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b)))


def threshold(points: int, smaller_group: int) -> float:
    """Return the |t| that none of so many points passes by chance, by Bonferroni's bound.

    Student's quantile comes from the normal one by Bailey's formula. One group may be constant, so
    the degrees of freedom are those of the other alone.
    """
    z = NormalDist().inv_cdf(FALSE_ALARMS / 2 / points)
    freedom = smaller_group - 1
    return math.sqrt(freedom * math.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))


def fewest_traces(points: int) -> int:
    """Return the traces below which no result at one of so many points can rule out chance.

    The clearest result is that the two groups do not overlap. Of all ways to deal the same traces
    into two equal groups, two give it.
    """
    group = 1
    while 2 / math.comb(2 * group, group) > FALSE_ALARMS / points:
        group += 1
    return 2 * group
