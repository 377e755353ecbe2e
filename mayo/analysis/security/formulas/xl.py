"""The cost of solving quadratic systems over GF(16) with Wiedemann XL."""

from collections.abc import Iterator
from functools import lru_cache
from math import inf, lgamma, log, log2
from typing import NamedTuple

LOG_Q = 4  # q = 16


class Solution(NamedTuple):
    """log2 of the multiplications, with the best number of guesses and the degree reached."""

    bits: float
    guessed: int
    degree: int


def log2_binomial(n: int, k: int) -> float:
    return (lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)) / log(2)


def operating_degrees(M: int) -> Iterator[int]:
    """Yield, for N = 0 .. M-1, where (1 - t^2)^M / (1 - t)^(N+1) first has a coefficient <= 0.

    That degree D never falls as N grows, so two neighbouring coefficients are carried along a
    staircase in (N, D), exactly. The series is (1 + t)^M (1 - t)^a with a = M - N - 1, and
    both steps follow from the three-term recurrence of its coefficients.
    """
    D, before, at = 1, 1, 1
    for N in range(M):
        a = M - N - 1
        while at > 0:
            D, before, at = D + 1, at, ((N + 1) * at - (M + a - D + 1) * before) // (D + 1)
        yield D
        if a:
            before = ((M + a - D + 1) * before - D * at) // (2 * a)
            at += before


@lru_cache(maxsize=2048)
def _best_up_to(M: int) -> list[tuple[float, int, int]]:
    """Return a row for each N < M, of the best way to keep at most N variables unguessed.

    A row holds log2(multiplications / q^kept), the number kept, and the degree that XL reaches.
    """
    best = inf, 0, 0
    table = []
    for kept, D in enumerate(operating_degrees(M)):
        cost = log2(3 * (kept + 2) * (kept + 1) // 2) + 2 * log2_binomial(kept + D, D)
        best = min(best, (cost - LOG_Q * kept, kept, D))
        table.append(best)
    return table


def xl(N: int, M: int) -> Solution:
    """Return the cost of M equations in N variables, of which fewer than M are left unguessed."""
    if M < 1:
        return Solution(-inf, 0, 0)
    cost, kept, degree = _best_up_to(M)[min(N, M - 1)]
    return Solution(cost + LOG_Q * N, N - kept, degree)
