"""The attacks of the round-2 specification and of the ARM paper, and the wedge attack."""

from functools import lru_cache
from math import comb, inf, log2

from mayo.analysis.security.formulas import Attack
from mayo.analysis.security.formulas.xl import LOG_Q, log2_binomial, xl
from mayo.params.shape import Shape

# The ARM paper takes two of its four attacks from an MQ estimator that always counts this many.
_MQ_ESTIMATOR_GATES = 16
_CLAW_LOG_FACTOR = 11  # the specification's bound is 2^11 sqrt(4 m q^m / 15)


def _solve(N: int, M: int, gates: float, log_repeats: int = 0) -> Attack:
    """Return the attack that solves M equations in N variables with XL, 2^log_repeats times."""
    bits, guessed, degree = xl(N, M)
    return Attack(log_repeats + log2(gates) + bits, {"guessed": guessed, "degree": degree})


def _log_sum(*logs: float) -> float:
    """Return log2 of a sum, from log2 of its terms."""
    top = max(logs)
    return top + log2(sum(2.0 ** (term - top) for term in logs))


@lru_cache(maxsize=1 << 16)
def _hashimoto(variables: int, m: int) -> tuple[float, int, int]:
    """Return log2 of the fewest multiplications, with Hashimoto's a and l. a = 0 is plain XL."""
    best = xl(m, m).bits, 0, 0
    square = -inf  # the last XL(a - 1, a - 1) that was needed: a floor for the later ones
    for a in range(1, m):
        least_l = max(0, m - a + 1 - (variables - 1) // (a + 1))
        if a > 1:
            least_l = max(least_l, (a * m - (a - 1) ** 2 - variables) // (a - 1) + 1)
        elif variables <= m:
            continue
        for l in range(least_l, m - a + 1):
            if LOG_Q * l + square >= best[0]:
                break
            square = xl(a - 1, a - 1).bits
            repeated = LOG_Q * l + _log_sum(xl(m - a - l, m - a).bits, square)
            if repeated >= best[0]:  # this term only grows with l
                break
            best = min(best, (_log_sum(repeated, log2(m - a - l + 1) + xl(a, a).bits), a, l))
    return best


def direct(p: Shape, gates: float) -> Attack:
    """Solve the whipped system with Hashimoto's method for underdetermined systems."""
    bits, a, l = _hashimoto(p.n * p.k, p.m)
    last = _solve(p.m - a - l, p.m - a, gates)
    return Attack(log2(gates) + bits, {"a": a, "l": l, **last.parameters})


def kipnis_shamir(p: Shape, gates: float) -> Attack:
    """Look for an oil vector among the eigenvectors of q^(n - 2o) matrices."""
    return Attack(log2(gates) + LOG_Q * max(0, p.n - 2 * p.o) + 2.8 * log2(p.n), {})


def reconciliation(p: Shape, gates: float) -> Attack:
    """Fix the oil part of an oil vector, and solve P(x) = 0 for its v other coordinates."""
    return _solve(p.v, p.m, gates)


def intersection(p: Shape, gates: float) -> Attack | None:
    """Solve for a vector in two images of the oil space, which for 3o <= n meet only by chance."""
    if 3 * p.o > p.n:
        return None
    return _solve(p.n, 3 * p.m - 2, gates, log_repeats=LOG_Q * (p.n - 3 * p.o + 1))


def intersection_for_any_n(p: Shape, gates: float) -> Attack | None:
    """Price the intersection attack for n < 3o too, with the best number j of images.

    There, j images of the oil space share (2j - 1) o - (j - 1) n dimensions.
    """
    if 3 * p.o <= p.n:
        return intersection(p, gates)
    found = []
    for j in (2, 3, 4):  # more need n < 2.25 o, where Kipnis-Shamir is far cheaper
        shared = min((2 * j - 1) * p.o - (j - 1) * p.n, p.o)
        M = comb(j + 1, 2) * p.m - 2 * comb(j, 2)
        bits, parameters = _solve(p.n - max(shared, 0), M, gates, LOG_Q * max(0, 1 - shared))
        found.append(Attack(bits, {"images": j, **parameters}))
    return min(found, key=lambda attack: attack.bits)


def claw(p: Shape, gates: float) -> Attack:
    """Bound the search for a collision between a value of P* and the hash of a message."""
    return Attack(_CLAW_LOG_FACTOR + (log2(4 * p.m / 15) + LOG_Q * p.m) / 2, {})


@lru_cache(maxsize=1 << 16)
def _wedge_succeeds(v: int, m: int, oil: int) -> bool:
    """Return whether the wedge attack's matrix, for this much oil, has a corank of at most 1."""
    terms = (comb(m + i - 1, i) * comb(v + oil, v + 2 * i) for i in range(oil // 2))
    return sum(-term if i % 2 else term for i, term in enumerate(terms)) <= 1


def wedge(p: Shape, gates: float) -> Attack | None:
    """Ran's attack, on the smallest part of the oil space that suffices."""
    for oil in range(2 * p.v // p.m + 2, p.o + 1):
        if _wedge_succeeds(p.v, p.m, oil):
            bits = log2(gates) + log2(3 * comb(p.v + 2, 2)) + 2 * log2_binomial(p.v + oil, p.v)
            return Attack(bits, {"p": oil})
    return None


def thomae_wolf_direct(p: Shape, gates: float) -> Attack:
    """Reduce the whipped system to a determined one, and solve that.

    The ARM paper's text rounds nk / m up. Thomae and Wolf's reduction, and the estimator that
    made the paper's table, round it down.
    """
    equations = max(1, p.m - p.n * p.k // p.m + 1)
    bits, parameters = _solve(equations, equations, _MQ_ESTIMATOR_GATES)
    return Attack(bits, {"equations": equations, **parameters})


def arm_kipnis_shamir(p: Shape, gates: float) -> Attack:
    """Price Kipnis and Shamir's attack as the ARM paper does, at q^(n - 2o - 1) n^4."""
    return Attack(log2(gates) + LOG_Q * max(0, p.n - 2 * p.o - 1) + 4 * log2(p.n), {})


def arm_reconciliation(p: Shape, gates: float) -> Attack:
    """Price reconciliation as the ARM paper does, at its estimator's gates whatever ours are."""
    return _solve(p.v, p.m, _MQ_ESTIMATOR_GATES)
