"""Gaussian elimination whose branches and addresses do not depend on the matrix.

It is free of divisions: a row is scaled by the pivot before the pivot's row is subtracted, and
the diagonal is inverted at the end, all of it at once. Entries stay below 8q/7 + 2 in size.
"""

from mayo.meds.kernels.field import load_entry, reciprocal, spread, store_entry, times
from mayo.meds.kernels.workspace import ROW_BYTES, Fields, field_of, square_at
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows, opaque, row_at
from mayo.primitives.vector import WIDTH, bytes_before, load, store

_BELOW, _ABOVE_TOO = 0, 1  # which entries of a column are cleared


@inlined
def nonzero(entry: int, q_inverse: int) -> int:
    """Return 0 if an entry below 2q in size is a multiple of q, and else -1, with no branch.

    The multiples are -q, 0 and q, which 1/q mod R takes to -1, 0 and 1.
    """
    return opaque(2 - ((entry * q_inverse + 1) & 0xFFFF)) >> 63


@kernel
def _load(w: Fields, M: Rows, length: int) -> None:
    """Copy M to ``w.rows``, reduced, and filled with zeros up to ``length`` bytes a row."""
    F, r, rows, n = field_of(w), spread(w.r), w.rows, w.n
    for offset in range(0, length, WIDTH):
        inside = bytes_before(2 * n - offset)
        for i in range(n):
            store(rows + i * ROW_BYTES + offset, times(F, load(row_at(M, i) + offset), r) & inside)


@kernel
def _eliminate(w: Fields, length: int, above_too: int) -> bool:
    """Clear each column below the diagonal, or above too. Return whether each had a pivot."""
    F, one, n, q_inverse = field_of(w), spread(1), w.n, w.q_inverse
    rows, factors, chosen, singular = w.rows, w.factors, w.chosen, 0
    for p in range(n):
        first = 0 if above_too else p + 1
        for i in range(first, p):
            store_entry(factors + 2 * i, load_entry(rows + i * ROW_BYTES + 2 * p))
        # Row p gains the first row with an entry in this column. That may be row p: q is odd.
        seeking, entry = -1, load_entry(rows + p * ROW_BYTES + 2 * p)
        for i in range(p, n):
            factor = load_entry(rows + i * ROW_BYTES + 2 * p)
            found = seeking & nonzero(factor, q_inverse)
            store_entry(factors + 2 * i, factor)
            store_entry(chosen + 2 * i, found)
            seeking, entry = seeking ^ found, entry + (factor & found)
        singular |= seeking
        pivot = times(F, spread(entry), one)
        skipped = 0 if above_too else 2 * p & -WIDTH  # whole vectors left of the pivot are zero
        for column in range(rows + skipped, rows + length, WIDTH):
            lead = load(column + p * ROW_BYTES)
            for i in range(p, n):
                lead += load(column + i * ROW_BYTES) & spread(load_entry(chosen + 2 * i))
            lead = times(F, lead, one)
            for i in range(first, n):
                at, scale = column + i * ROW_BYTES, spread(load_entry(factors + 2 * i))
                store(at, times(F, load(at), pivot) - times(F, scale, lead))
            store(column + p * ROW_BYTES, lead)
    return singular == 0


@kernel
def is_invertible(w: Fields, M: Address) -> bool:
    """Return whether the n x n matrix M has full rank."""
    _load(w, square_at(w, M), 2 * w.n)
    return _eliminate(w, 2 * w.n, _BELOW)


@kernel
def invert(w: Fields, out: Address, M: Rows) -> bool:
    """Return whether M has an inverse, and if so write it, with entries up to 4q/7 + 1."""
    F, n, rows, factors = field_of(w), w.n, w.rows, w.factors
    _load(w, M, 4 * n)
    for i in range(n):
        store_entry(rows + i * ROW_BYTES + 2 * (n + i), 1)
    invertible = _eliminate(w, 4 * n, _ABOVE_TOO)
    for i in range(n):
        store_entry(factors + 2 * i, load_entry(rows + i * ROW_BYTES + 2 * i))
    for at in range(factors, factors + 2 * n, WIDTH):
        store(at, reciprocal(F, w.q, load(at)))
    for i in range(n):
        right, scale = rows + i * ROW_BYTES + 2 * n, spread(load_entry(factors + 2 * i))
        for offset in range(0, 2 * n, WIDTH):
            store(out + 2 * n * i + offset, times(F, load(right + offset), scale))
    return invertible
