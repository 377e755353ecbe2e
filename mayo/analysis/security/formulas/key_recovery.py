"""Algebraic attacks that find the oil space, and that the round-2 specification does not price."""

from functools import lru_cache
from math import comb, inf, log2
from operator import mul

from mayo.analysis.security.formulas import Attack
from mayo.analysis.security.formulas.series import series
from mayo.analysis.security.formulas.xl import LOG_Q
from mayo.params.shape import Shape

# Both searches below depend on the oil space only through the dimension that guessing leaves of
# it. So each builds on its result for one dimension fewer, which sets with equal v and m share.
# The cache is filled this many dimensions at a time, to keep that recursion shallow.
_RECURSION_STEP = 64


@lru_cache(maxsize=1 << 17)
def _truncated_xl(v: int, M: int, a: int, log_q: int) -> tuple[float, int, int, int]:
    """Price XL on M equations in v vinegar and at most a oil variables, where x^(2^l) = 0.

    Return the fewest multiplications, with their l, the oil variables kept, and the degree D.
    """
    if a == 0:
        return inf, 0, 0, 0
    best = _truncated_xl(v, M, a - 1, log_q)
    N = v + a
    for l in range(1, log_q + 1):
        s = 1 << l
        monomials, of_oil = series((s, N), (1, -N)), series((s, a), (1, -a))
        corank = series((s, N), (1, -N), (2, M), (2 * s, -M))
        for d in range(2, a * (s - 1) + 1):
            cost = 3 * comb(N + 1, 2) * (monomials[d] - of_oil[d] + 1) ** 2
            if cost >= best[0] and a <= v:  # then it only grows with d
                break
            if corank[d] <= of_oil[d]:
                best = min(best, (cost, l, a, d))
                break
    return best


def vanishing_space(N: int, M: int, a: int, gates: float, log_q: int = LOG_Q) -> Attack | None:
    """FI(N, M, a): find a zero of M quadrics in N variables that vanish on a dimensions."""
    for kept in range(0, a, _RECURSION_STEP):
        _truncated_xl(N - a, M, kept, log_q)
    cost, l, kept, D = _truncated_xl(N - a, M, a, log_q)
    if cost == inf:
        return None
    return Attack(log2(gates) + log2(cost), {"l": l, "k": a - kept, "D": D})


def furue_ikematsu(p: Shape, gates: float, log_q: int = LOG_Q) -> Attack | None:
    """Reconciliation or intersection, solved in a ring in which x^(2^l) = 0."""
    found = []
    if plain := vanishing_space(p.n, p.m, p.o, gates, log_q):
        found.append(Attack(plain.bits, {"intersection": 0, **plain.parameters}))
    shared = min(3 * p.o - p.n, p.o)
    if meeting := vanishing_space(p.n, 3 * p.m - 2, max(shared, 1), gates, log_q):
        log_repeats = log_q * max(0, 1 - shared)
        found.append(Attack(log_repeats + meeting.bits, {"intersection": 1, **meeting.parameters}))
    return min(found, key=lambda attack: attack.bits, default=None)


def _mean_row_weight(v: int, m: int, s: int, d1: int, d2: int) -> float:
    """Return the mean number of entries that are not zero in a row of the attack's matrix."""
    n1, n2 = v + d1, v + d2
    powers = [1 << i for i in range(d1.bit_length())]
    # Each kind of row, as its number and its weight.
    rows = [(m * comb(n1, d1 - e) * comb(n2, d2), comb(v + e, e)) for e in powers[1:] if e <= s]
    rows += [(comb(n1, d1 + e) * comb(n2, d2 - e), comb(d1 + e, e)) for e in powers if e <= d2]
    return sum(count * weight for count, weight in rows) / sum(count for count, _ in rows)


def _schur_corank(v: int, m: int, s: int, d1: int, d2: int) -> int:
    """Return S, the conjectured corank of the attack's matrix. The attack needs S <= 0.

    Of its three nested sums, two are coefficients of (1 + t)^n G(t^2), which leaves that over l.
    """
    A1, A2 = (series((2, v + d + m), (1, -v - d), (2 * s, -m)).up_to(d + 1) for d in (d1, d2))
    G = series((1, m), (s, -m)).up_to(d2)
    return G[d2] * A1[d1 - d2] + sum(
        G[l] * (A1[d1 - l] * A2[d2 - l] - A1[d1 + 1 - l] * A2[d2 - l - 1]) for l in range(d2)
    )


@lru_cache(maxsize=1 << 17)
def _schur(v: int, m: int, d1: int, levels: tuple[int, ...]) -> tuple[float, int, int, int]:
    """Return log2 of the fewest multiplications with dimensions up to d1, then r, d1 and d2."""
    if d1 == 0:
        return inf, 0, 0, 0
    best = _schur(v, m, d1 - 1, levels)
    for d2 in range(1, d1 + 1):
        floor = log2(3) + 2 * log2(comb(v + d1, d1) * comb(v + d2, d2))
        if floor >= best[0]:
            break
        for r in levels:
            if _schur_corank(v, m, 2 << r, d1, d2) <= 0:
                best = min(best, (floor + log2(_mean_row_weight(v, m, 2 << r, d1, d2)), r, d1, d2))
    return best


def schur_macaulay(p: Shape, gates: float, levels: tuple[int, ...] = (0, 1)) -> Attack | None:
    """The wedge attack on two nested parts of the oil space at once, for each r of ``levels``."""
    for d1 in range(0, p.o, _RECURSION_STEP):
        _schur(p.v, p.m, d1, levels)
    bits, r, d1, d2 = _schur(p.v, p.m, p.o, levels)
    if bits == inf:
        return None
    return Attack(log2(gates) + bits, {"r": r, "k1": p.o - d1, "k2": p.o - d2})


def minrank(p: Shape, gates: float) -> Attack | None:
    """Rectangular MinRank: an oil vector makes an n x m matrix of rank at most v < m."""
    v = p.v
    X = v + 1  # the unknowns of the oil vector
    best = inf, 0, 0  # multiplications, columns and the degree b
    quadrics = series((2, p.m), (1, -X))
    for columns in range(p.m, v, -1):
        minors = [
            (-1) ** i * comb(columns, v + i) * comb(p.n + i - 1, i) for i in range(columns - v + 1)
        ]
        for b in range(1, p.m + 3):
            cost = 3 * X * X * (minors[0] * comb(X + b - 1, b)) ** 2
            if cost >= best[0]:
                break
            if sum(map(mul, minors, quadrics.up_to(b)[b::-1])) <= 1:
                best = cost, columns, b
    multiplications, columns, b = best
    if multiplications == inf:
        return None
    return Attack(log2(gates) + log2(multiplications), {"columns": columns, "b": b})
