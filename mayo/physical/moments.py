"""Welch's t-test from sums of powers, which take the same memory for any number of traces."""

import math
from statistics import NormalDist

import numpy as np

FALSE_ALARMS = 1e-5  # the chance that a target with no leak fails, over all of its points


class Moments:
    """``sums[j]`` is that of (x - origin)^(j + 1). An origin near the mean keeps it precise."""

    def __init__(self, origin: np.ndarray) -> None:
        self._origin, self.count, self.sums = origin, 0, np.zeros((4, *origin.shape))

    def add(self, trace: np.ndarray) -> None:
        x = np.subtract(trace, self._origin, dtype=np.float64)
        power = np.ones_like(x)
        for total in self.sums:
            power *= x
            total += power
        self.count += 1

    def statistic(self, order: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean of x, or of (x - mean)^2, and the square of that mean's error."""
        m1, m2, m3, m4 = self.sums / self.count
        mean, spread = m1, m2 - m1**2
        if order == 2:
            mean, spread = spread, m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4 - spread**2
        return mean, np.maximum(spread, 0) / (self.count - 1)


def welch(a: Moments, b: Moments, order: int) -> np.ndarray:
    """Return t. It is 0 where the groups are equal constants, and infinite for unequal ones."""
    (mean_a, error_a), (mean_b, error_b) = a.statistic(order), b.statistic(order)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(mean_a == mean_b, 0, (mean_a - mean_b) / np.sqrt(error_a + error_b))


def threshold(points: int, smaller_group: int) -> float:
    """Return the |t| that none of so many points passes by chance, by Bonferroni's bound.

    Student's quantile comes from the normal one by Bailey's formula. One group may be constant, so
    the degrees of freedom are those of the other alone.
    """
    z, freedom = NormalDist().inv_cdf(FALSE_ALARMS / 2 / points), smaller_group - 1
    return math.sqrt(freedom * math.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))
