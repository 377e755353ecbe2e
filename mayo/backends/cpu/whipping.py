"""Sums of z^Z[i,j] u in F[z]/f(z).

Here a *polynomial* holds two m-vectors, a coefficient of each in every byte, so that multiplying
both by z^e is reading them e bytes earlier. It takes ``w.poly_stride`` bytes, enough for the
highest power; the sums are reduced mod f once, at the end.
"""

from mayo.backends.cpu.bitslicing import spread_in_order
from mayo.backends.cpu.field import CONSTANT_BYTES, low_nibbles, times_constant
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows, load_word, row_at
from mayo.primitives.vector import WIDTH, bytes_before, interleave, load, splat, store


@inlined
def _spread(to: Address, low: Address, high: Address, m: int) -> None:
    """Write two packed m-vectors as a polynomial, and zeros to the end of its last vector."""
    for x in range(0, m, 2 * WIDTH):
        a, b = load(low + (x >> 1)), load(high + (x >> 1))
        differ = low_nibbles(a >> 4 ^ b)
        first, second = interleave(a ^ differ << 4, b ^ differ)
        store(to + x, first & bytes_before(m - x))
        if x + WIDTH < m:
            store(to + x + WIDTH, second & bytes_before(m - x - WIDTH))


@inlined
def _spread_term(w: Fields, to: Address, low: Address, high: Address) -> None:
    """Terms are written in order, so zeros that spill into the next do no harm."""
    if w.bitsliced:
        spread_in_order(to, low, high, w.m)
    else:
        _spread(to, low, high, w.m)


@kernel
def _sum_shifted(to: Address, length: int, terms: Rows, exponents: Address, count: int) -> None:
    """Write the sum of the terms, each times z to its exponent, and up to two vectors more.

    A shifted read starts in the zeros that end the polynomial before.
    """
    for x in range(0, length, 3 * WIDTH):
        first = second = third = splat(0)
        for j in range(count):
            term = row_at(terms, j) + x - load_word(exponents + 8 * j)
            first ^= load(term)
            second ^= load(term + WIDTH)
            third ^= load(term + 2 * WIDTH)
        store(to + x, first)
        store(to + x + WIDTH, second)
        store(to + x + 2 * WIDTH, third)


@kernel
def whip_values(w: Fields, to: Address, U: Rows) -> None:
    """Write a polynomial whose two halves add up to t + the sum of z^Z[i,j] U[i][j].

    It overruns by up to two vectors.
    """
    k, m_bytes, size = w.k, w.m_bytes, w.poly_stride
    _spread(w.terms, w.target, w.zeros, w.m)
    term = w.terms + size
    for i in range(k):
        for j in range(i, k):
            mirror = row_at(U, j) + i * m_bytes if j > i else w.zeros
            _spread_term(w, term, row_at(U, i) + j * m_bytes, mirror)
            term += size
    _sum_shifted(to, size, Rows(w.terms, size), w.value_exponents, 1 + k * (k + 1) // 2)


@kernel
def whip_columns(w: Fields, to: Address, M: Rows) -> None:
    """Write A as k blocks of ``w.o_pairs`` polynomials: block i is the sum of z^Z[i,j] M[j].

    It overruns by up to two vectors.
    """
    k, o, m_bytes, size = w.k, w.o, w.m_bytes, w.poly_stride
    term, block = w.terms, w.o_pairs * size
    for j in range(k):
        for c in range(0, o, 2):
            column = row_at(M, j) + c * m_bytes
            _spread_term(w, term, column, column + m_bytes if c + 1 < o else w.zeros)
            term += size
    for i in range(k):
        _sum_shifted(to + i * block, block, Rows(w.terms, block), w.schedule + 8 * i * k, k)


@kernel
def reduce_mod_f(w: Fields, polys: Address, count: int) -> None:
    """Reduce polynomials in place. The bytes from the mth on are left meaningless."""
    m, size, taps = w.m, w.poly_stride, w.taps
    exponents, constants = w.f_exponents, w.f_coefficients
    excess = w.top_exponent  # the number of coefficients beyond the mth
    while excess > 0:
        folded = excess + w.tail_degree  # the length of the excess times f's tail
        for i in range(count):
            poly, high = polys + i * size + m, w.excess + i * w.excess_stride
            for x in range(0, folded, WIDTH):
                store(high + x, load(poly + x) & bytes_before(excess - x))
        for i in range(count):
            poly, high = polys + i * size, w.excess + i * w.excess_stride
            for x in range(0, folded, WIDTH):
                total = load(poly + x) & bytes_before(m - x)
                for tap in range(taps):
                    term = load(high + x - load_word(exponents + 8 * tap))
                    total ^= times_constant(term, constants + tap * CONSTANT_BYTES)
                store(poly + x, total)
        excess = folded - m
