"""Polynomials over F = GF(16), held in Python integers with one hex digit a coefficient.

galois can do all of this, but needs seconds to load, and ``Params`` must not wait for it.
"""

from collections.abc import Callable, Sequence

_Z = 0x10  # the polynomial z
_LINEAR_FACTORS = _Z**16 ^ _Z  # z^16 - z, the product of every z - c
_FIELD_POLYNOMIAL = 0b10011  # F = GF(2)[x] / (x^4 + x + 1)


def _times(a: int, b: int) -> int:
    """Return the product of two elements of F."""
    product = 0
    for bit in reversed(range(4)):
        product <<= 1
        if product & 0b10000:
            product ^= _FIELD_POLYNOMIAL
        if b >> bit & 1:
            product ^= a
    return product


_PRODUCTS = [[_times(a, b) for b in range(16)] for a in range(16)]
_INVERSES = [0] + [row.index(1) for row in _PRODUCTS[1:]]
# Squaring a polynomial squares each coefficient, and puts a zero between every two.
_SQUARED_DIGITS = str.maketrans({f"{a:x}": f"0{_PRODUCTS[a][a]:x}" for a in range(16)})


def monic(m: int, tail: Sequence[int]) -> int:
    """Return z^m + sum of tail[j] z^j."""
    return 1 << 4 * m | sum(c << 4 * j for j, c in enumerate(tail))


def degree(a: int) -> int:
    """Return the degree, which is -1 for zero."""
    return (a.bit_length() - 1) // 4


def _scale(a: int, c: int, ones: int) -> int:
    """Return c a. ``ones`` is 0x11..1, at least as long as a, so no product carries."""
    row = _PRODUCTS[c]
    low = (a & ones) * c ^ (a >> 1 & ones) * row[2]
    return low ^ (a >> 2 & ones) * row[4] ^ (a >> 3 & ones) * row[8]


def _ones(a: int) -> int:
    """Return 0x11..1 with as many digits as a: the mask of each coefficient's lowest bit."""
    return (1 << 4 * degree(a) + 4) // 15


def _multiples(a: int) -> list[int]:
    """Return c a for c = 0 .. 15."""
    ones, multiples = _ones(a), [0]
    for _ in range(4):
        multiples += [multiple ^ a for multiple in multiples]
        # Multiply each coefficient of a by x, with x^4 = x + 1.
        carries = a >> 3 & ones
        a = (a ^ carries << 3) << 1 ^ carries * 3
    return multiples


def reducer(f: int) -> Callable[[int], int]:
    """Return the function a -> a mod f, for a monic f."""
    top = 4 * degree(f)
    low_mask = (1 << top) - 1
    tail = [(shift, f >> shift & 15) for shift in range(0, top, 4) if f >> shift & 15]
    multiples, ones = _multiples(f), _ones(f * f)

    def fold(a: int) -> int:
        while high := a >> top:
            a &= low_mask
            mask = ones if high < ones else _ones(high)
            for shift, c in tail:
                a ^= _scale(high, c, mask) << shift
        return a

    def divide(a: int) -> int:
        for shift in range(4 * degree(a) - top, -1, -4):
            a ^= multiples[a >> top + shift] << shift
        return a

    # With a short tail, replacing z^m by it takes a few steps where long division takes m.
    return fold if 8 * degree(f & low_mask) < degree(f) else divide


def _coprime(a: int, b: int) -> bool:
    """Return whether a and b have no common factor, by Euclid's algorithm."""
    ones = _ones(max(a, b))
    while b > 15:
        top = 4 * degree(b)
        quotients = _PRODUCTS[_INVERSES[b >> top]]
        while a >> top:
            lead = (a.bit_length() - 1) & ~3  # 4 degree(a)
            a ^= _scale(b, quotients[a >> lead], ones) << lead - top
        a, b = b, a
    return b != 0


def _multiply(multiples: list[int], b: int) -> int:
    """Return a b, given ``_multiples(a)``."""
    product = 0
    for byte in b.to_bytes((b.bit_length() + 7) // 8, "big"):
        product = product << 8 ^ multiples[byte >> 4] << 4 ^ multiples[byte & 15]
    return product


def is_irreducible(f: int) -> bool:
    """Ben-Or's test: f has no factor of degree d <= m/2 if it is coprime to each z^(16^d) - z.

    A gcd costs many products, so it is taken of their product, each time that d has doubled.
    """
    last = degree(f) // 2
    if last and not _coprime(_LINEAR_FACTORS, reducer(_LINEAR_FACTORS)(f)):
        return False  # as most are, for a fraction of the work
    reduce = reducer(f)
    power, product, next_gcd = _Z, 1, 3
    for d in range(1, last + 1):
        for _ in range(4):
            power = reduce(int(f"{power:x}".translate(_SQUARED_DIGITS), 16))
        product = reduce(_multiply(_multiples(product), power ^ _Z))
        if d == min(next_gcd, last):
            if not _coprime(f, product):
                return False
            next_gcd *= 2
    return True


def divides_determinant(f: int, exponents: Sequence[Sequence[int]]) -> bool:
    """Return whether an irreducible f divides the determinant of (z^exponents[i][j])."""
    reduce = reducer(f)
    rows = [[reduce(1 << 4 * e) for e in row] for row in exponents]
    while rows:
        pivot_row = next((row for row in rows if row[0]), None)
        if pivot_row is None:
            return True
        rows.remove(pivot_row)
        # Cross-multiplying keeps the rank and needs no inverse.
        pivot = _multiples(pivot_row[0])
        for i, row in enumerate(rows):
            lead = _multiples(row[0])
            pairs = zip(row[1:], pivot_row[1:], strict=True)
            rows[i] = [reduce(_multiply(pivot, a) ^ _multiply(lead, b)) for a, b in pairs]
    return False
