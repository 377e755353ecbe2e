"""Exact coefficients of the power series that count monomials and relations."""

from functools import lru_cache


class Series:
    """The product of (1 - t^e)^x over pairs (e, x), with its coefficients made on demand."""

    def __init__(self, factors: tuple[tuple[int, int], ...]) -> None:
        self._factors = factors
        # Replaced whole, never changed in place, so that threads can share a series.
        self._coefficients = [1]

    def up_to(self, degree: int) -> list[int]:
        """Return the coefficients from t^0 to at least t^degree."""
        if degree >= len(F := self._coefficients):
            F = self._coefficients = self._expand(max(degree + 1, 2 * len(F), 16))
        return F

    def __getitem__(self, degree: int) -> int:
        return self.up_to(degree)[degree] if degree >= 0 else 0

    def _expand(self, length: int) -> list[int]:
        # The logarithmic derivative gives d F[d] = -sum of x e (F[d-e] + F[d-2e] + ...).
        F = [1]
        strided = [(e, x * e, [0] * e) for e, x in self._factors]
        for d in range(1, length):
            total = 0
            for e, weight, sums in strided:
                if d >= e:
                    sums[d % e] += F[d - e]
                    total -= weight * sums[d % e]
            F.append(total // d)
        return F


@lru_cache(maxsize=1 << 14)
def series(*factors: tuple[int, int]) -> Series:
    """Return the product of (1 - t^e)^x over pairs (e, x). Equal factors share one series."""
    return Series(factors)
