"""Ostuzzi's two forgeries, which cut the whipped system into small blocks.

Both end in a partition of the equations, and of as many variables, into three parts:

    k    variables that are guessed,
    b0   that act as oil, of which l are solved once and the others for each guess, and
    B    that are cut into p blocks of sizes b_i, which are solved one after another.

The geometric forgery first meets h equations by other means. In it, K is the set's whipping factor,
since k is taken. Costs inside are whole numbers of multiplications, since they outgrow a float.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from math import ceil, comb, inf, log, log2
from typing import NamedTuple, TypeAlias

from mayo.analysis.security.formulas import Attack
from mayo.analysis.security.formulas.xl import LOG_Q, xl
from mayo.params.shape import Shape

_Q = 1 << LOG_Q
_OMEGA_LESS_TWO = 0.81  # with Strassen's exponent of linear algebra, 2.81

_Found: TypeAlias = tuple[int, dict[str, int]]  # multiplications, and the attacker's choices


@lru_cache(maxsize=1 << 16)
def MQ(x: int, y: int) -> int:
    """Return the multiplications for y equations in x variables, by XL or exhaustive search."""
    if x == 0:
        return 0
    _, guessed, D = xl(x, y)
    kept = x - guessed
    by_xl = 3 * comb(kept + 2, 2) * comb(kept + D, D) ** 2 << LOG_Q * guessed
    return min(by_xl, ceil(_Q * log(x + 1, _Q)) << LOG_Q * (x - 1))


@lru_cache(maxsize=1 << 16)
def _largest(surplus: int, bits: int) -> int:
    """Return the most variables x for which MQ(x, x + surplus) is below 2^bits."""
    return bisect_left(range(1, bits + 1), 1 << bits, key=lambda x: MQ(x, x + surplus))


def _sizes(B: int, p: int) -> list[int]:
    """Cut B variables into p nearly equal blocks. Large ones first keep the S_i small."""
    return [B // p + 1 if i < B % p else B // p for i in range(p)]


def _tails(B: int, p: int) -> list[int]:
    """Return each S_i, the number of variables in the blocks after the i-th."""
    return [B - done for done in accumulate(_sizes(B, p))]


@lru_cache(maxsize=1024)
def _cuts(B: int) -> list[tuple[int, int, int]]:
    """Return a row for each p: p, the sum of b_i b_j over i < j, and the sum of MQ(b_i, b_i)."""
    cuts = []
    for p in range(1, B + 1):
        b, large = divmod(B, p)
        pairs = (B * B - (p - large) * b * b - large * (b + 1) ** 2) // 2
        cuts.append((p, pairs, (p - large) * MQ(b, b) + large * MQ(b + 1, b + 1)))
    return cuts or [(0, 0, 0)]


@lru_cache(maxsize=1 << 14)
def _setup(B: int, p: int) -> int:
    """Return the multiplications, spent once, that find a basis in which there are p blocks."""
    return sum(b * MQ(S, S) for b, S in zip(_sizes(B, p), _tails(B, p), strict=True))


class _Partition(NamedTuple):
    """The equations that are to be shared between k guesses, b0 and the blocks."""

    equations: int
    k: int
    log_repeats: int  # log2 of the number of guesses, for each of which the last steps are repeated
    room_for_b0: int  # the bound on b0 (B + l + 1)
    room_for_blocks: int  # the bound on b0 B + sum of b_i b_j
    substituted: int = 0  # the equations into which each block's values go, if that is counted

    def _substitution(self, B: int, p: int) -> int:
        """Return the multiplications that put the f known values into each block's equations."""
        m = self.substituted
        if m == 0:
            return 0
        known = (self.k + S for S in _tails(B, p))
        return sum(f * f + 2 * f - 1 + (m - f) * (2 * f - 1) + 2 * m - 1 for f in known)

    def candidates(self, ceiling: float) -> range:
        """Return a range that holds every B with a cost below the ceiling. It is mostly empty."""
        t = self.equations - self.k
        if ceiling == inf:
            return range(t)
        if (bits := (int(ceiling) >> self.log_repeats).bit_length()) == 0:
            return range(0)
        # What is repeated must be small, which bounds b0 - l and the size of a block.
        solved_once, block = max(0, t - _largest(self.k, bits)), _largest(0, bits)
        if MQ(solved_once, solved_once) >= ceiling:
            return range(0)
        least = max(0, t - self.room_for_b0 // (solved_once + 1))
        # b0 B + pairs is at least B (t - (B + block) / 2), which is least at an end of the range.
        if all(B * (2 * t - B - block) > 2 * self.room_for_blocks for B in (least, t - 1)):
            return range(0)
        return range(least, t)

    def cheapest(self, ceiling: float) -> _Found | None:
        """Return the least cost with its choices, if it is below the ceiling."""
        k, shift = self.k, self.log_repeats
        best = None
        for B in self.candidates(ceiling):
            b0 = self.equations - k - B
            most_l = min(b0, self.room_for_b0 // b0 - B - 1)
            if most_l < 0 or (room := self.room_for_blocks - b0 * B) < 0:
                continue
            if MQ(B, B) >= ceiling:
                break
            main: tuple[float, int] = inf, 0  # the cost without the blocks, and its l
            for l in range(most_l, -1, -1):
                last = MQ(b0 - l, b0 - l + k) if l < b0 else b0 * (2 * b0 * b0 + b0 + k * (b0 + 2))
                if last << shift < min(ceiling, main[0]):
                    main = min(main, (b0 * MQ(B + l, B + l) + (last << shift), l))
                elif l < b0:  # it only grows as l falls
                    break
            if main[0] >= ceiling:
                continue
            for p, pairs, solving in _cuts(B):
                if pairs > room:
                    break
                if (cost := int(main[0]) + (solving << shift)) < ceiling:
                    cost += _setup(B, p) + (self._substitution(B, p) << shift)
                if cost < ceiling:
                    ceiling = cost
                    best = cost, {"k": k, "b0": b0, "l": main[1], "B": B, "p": p}
        return best


def _slack(m: int, substitution: bool) -> int:
    """Return about what a guess costs when the blocks are tiny.

    Such a choice is near the best, so finding one first prunes most of the full search.
    """
    return m**3 if substitution else 16 * m


@lru_cache(maxsize=1 << 15)
def _pseudo_oil(N: int, m: int, substitution: bool) -> _Found | None:
    """Return the cheapest way to solve m equations in N variables, over every k."""
    substituted = m if substitution else 0
    partitions = [_Partition(m, k, LOG_Q * k, N + 1, N - m + 1, substituted) for k in range(m)]
    best = None
    for partition in partitions:
        if best := partition.cheapest(_slack(m, substitution) << partition.log_repeats):
            break
    for partition in partitions:
        best = partition.cheapest(best[0] if best else inf) or best
    return best


def _priced(found: _Found | None, gates: float) -> Attack | None:
    if found is None:
        return None
    multiplications, choices = found
    return Attack(log2(gates) + log2(multiplications), dict(choices))


def pseudo_oil(p: Shape, gates: float, substitution: bool = False) -> Attack | None:
    """Change the basis until b0 variables act as oil for some of the equations."""
    return _priced(_pseudo_oil(p.k * p.n, p.m, substitution), gates)


def _linear_algebra(R: int, c: int, e: int) -> float:
    """Return L(R, c, e), the cost of R linear equations in c unknowns of e bits each.

    A multiplication in GF(16) counts as 16 operations on bits.
    """
    return R * max(c, 1) * min(R, max(c, 1)) ** _OMEGA_LESS_TWO * e * e / 16


@lru_cache(maxsize=1 << 15)
def _first_stage(h: int, u: int, w: int, r: int) -> int:
    """Return q^(h - u) E, the multiplications that meet the first h equations.

    E is the linear algebra of one try. Its system over GF(2) leaves no variable, as w - r >= u.
    """
    z = h - w
    y = min(z, u)
    over_GF2 = _linear_algebra(4 * (w - r), 4 * (u - y), 1)
    E = _linear_algebra(z, u, 4) + 2.0 ** (LOG_Q * (y - z)) * over_GF2
    return ceil(E) << LOG_Q * (h - u)


class _Structure(NamedTuple):
    """The attacker's choice a, and the dimensions that follow from it."""

    a: int
    u: int  # the equations that linear algebra alone meets
    r: int
    w: int  # the least h
    least_d: int  # from a <= 2 (n - m + d) - 4


def _structures(n: int, m: int, K: int, linear_term: bool) -> Iterator[_Structure]:
    """Yield each choice of a that a set admits. Round 3's linear term admits fewer."""
    if not linear_term:
        most_a = n - 2
    elif n - m >= 3:
        most_a = K
    else:
        most_a = 0
    for a in range(most_a + 1):
        u = 2 * K + a
        if linear_term:
            r = K * a - comb(a, 2)
            w = r + 3 * K + 2 * a
            least_d = 0
        else:
            r = 2 * a + comb(a, 2)
            w = u + r
            least_d = max(0, (a + 5) // 2 - (n - m))
        if w < m:
            yield _Structure(a, u, r, w, least_d)


class _Geometric:
    """The search for the geometric forgery's best choices.

    With d further targets, e = m - d - h equations are left to a partition. The guesses then
    number G = g + d = k + m - e - u whatever d is, so one test rules out a choice for every d.
    """

    def __init__(self, n: int, m: int, K: int, linear_term: bool, substitution: bool) -> None:
        self.N, self.m = K * n, m
        self.linear_term = linear_term
        self.substitution = substitution
        self.structures = list(_structures(n, m, K, linear_term))
        self.cost: float = inf  # the least so far, with its choices
        self.choices: dict[str, int] = {}

    def search(self, most_k: int, slack: float) -> None:
        """Try every choice that costs less than ``slack`` multiplications for each guess."""
        N, m = self.N, self.m
        most_targets = 1 if self.linear_term else _Q * m
        for G in range(m):
            if self.cost * most_targets <= 1 << LOG_Q * G:  # the guesses alone cost more
                break
            cap = inf if slack == inf else int(slack) << LOG_Q * G
            for structure in self.structures:
                _, u, _, w, least_d = structure
                least_e = m - G - u  # with k = 0
                if least_e <= 0:
                    continue
                most_e = min(m - w - least_d, (N - (m if self.linear_term else w)) // u)
                for k in range(min(most_k, most_e - least_e) + 1):
                    e = least_e + k
                    NH = N - u * e  # the variables that are left to the partition
                    most_d = 0 if self.linear_term else m - e - w
                    widest = _Partition(e, k, LOG_Q * G, NH - u + 1, NH - m + most_d + 1)
                    if widest.candidates(min(cap, self.cost * max(1, most_d * (_Q - 1)))):
                        for d in range(most_d, max(least_d, m - NH) - 1, -1):
                            self._try(structure, e, k, d, cap)

    def _try(self, structure: _Structure, e: int, k: int, d: int, cap: float) -> None:
        """Price one choice, and keep it if it is below both the cap and the least so far."""
        a, u, r, w, _ = structure
        m = self.m - d
        h = m - e
        NH = self.N - u * e
        targets = max(1, d * (_Q - 1))
        ceiling = min(cap, self.cost * targets)
        shift = LOG_Q * (k + h - u)
        fixed = _first_stage(h, u, w, r)
        if self.substitution:
            fixed += m * h * h << shift
        if ceiling != inf and (ceiling := (int(ceiling) >> LOG_Q * d) - fixed) <= 0:
            return
        if found := _Partition(e, k, shift, NH - u + 1, NH - m + 1).cheapest(ceiling):
            multiplications, choices = found
            self.cost = ((fixed + multiplications) << LOG_Q * d) // targets
            self.choices = {"a": a, "h": h, **choices}
            if not self.linear_term:
                self.choices["d"] = d


@lru_cache(maxsize=1 << 15)
def _geometric(n: int, m: int, K: int, linear_term: bool, substitution: bool) -> _Found | None:
    best = _Geometric(n, m, K, linear_term, substitution)
    best.search(most_k=1, slack=_slack(m, substitution))  # a quick bound, to prune the next
    best.search(most_k=m, slack=inf)
    return (int(best.cost), best.choices) if best.choices else None


def geometric(p: Shape, gates: float, substitution: bool = False) -> Attack | None:
    """Use the whipping's structure to meet u equations by linear algebra alone.

    ``substitution`` adds m h^2 multiplications to each guess, for putting h values into m quadrics.
    """
    return _priced(_geometric(p.n, p.m, p.k, p.linear_term, substitution), gates)
