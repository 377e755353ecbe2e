"""SampleSolution in constant time, on the columns as whipping leaves them.

The equations are taken in a fixed order, the last first. Each one's pivot is its leftmost
non-zero entry, which makes the pivot columns the leftmost independent ones, as the specification
requires. Which column that is stays secret: it is only ever a mask over all of them.

Every loop and address depends on the sizes alone, and only the verdict is revealed.
"""

from functools import reduce

from numba import types

from mayo.kernels.field import (
    TABLE_BYTES,
    inverse,
    look_up,
    low_nibbles,
    multiply,
    write_tables,
)
from mayo.kernels.workspace import Fields
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, keep_apart, kernel
from mayo.primitives.memory import load_byte, load_word, opaque, store_byte, store_word
from mayo.primitives.vector import WIDTH, load, splat, store, vector, xor_of_words

_NIBBLES = 0x1111111111111111


def _strided(builder: Builder, first: Value, stride: Value, count: int) -> list[Value]:
    return [builder.add(first, builder.mul(stride, I64(i))) for i in range(count)]


@emitter(types.int64)
def _gather(builder: Builder, first: Value, stride: Value) -> Value:
    """Eight bytes, ``stride`` apart, as a word."""
    parts = [load_byte(builder, address) for address in _strided(builder, first, stride, 8)]
    return reduce(builder.or_, (builder.shl(x, I64(8 * i)) for i, x in enumerate(parts)))


@emitter(vector)
def _select(builder: Builder, first: Value, stride: Value, masks: Value) -> Value:
    """The OR of four vectors, ``stride`` apart, each under one byte of ``masks``."""
    a, b, c, d = (
        builder.and_(load(builder, address), splat(builder, load_byte(builder, mask)))
        for address, mask in zip(
            _strided(builder, first, stride, 4), _strided(builder, masks, I64(1), 4), strict=True
        )
    )
    return builder.or_(builder.or_(a, b), builder.or_(c, d))


@inlined
def _sum_of_nibbles(word: int) -> int:
    word ^= word >> 32
    word ^= word >> 16
    word ^= word >> 8
    return (word ^ word >> 4) & 15


@inlined
def _find_pivot(w: Fields, i: int, row: Address, place: Address) -> int:
    """Copy out equation i, packed, and a mask of its first non-zero entry. Return that entry."""
    stride, column = w.poly_stride, w.system + i
    pivot, searching = 0, -1
    for x in range(0, w.unknown_pairs + 1, 8):
        word = _gather(column + x * stride, stride)
        store_word(row + x, word)
        nonzero = word | word >> 2
        nonzero = (nonzero | nonzero >> 1) & _NIBBLES & load_word(w.unknowns_mask + x)
        first = nonzero & -nonzero & searching
        mask = (first << 4) - first
        store_word(place + x, mask)
        pivot |= word & mask
        searching &= opaque(nonzero - 1 >> 63)
    return _sum_of_nibbles(pivot)


@kernel
def solve(w: Fields) -> bool:
    """Solve the system in ``w.system``, or return False if A's rank is below m.

    The system is ``w.unknown_pairs`` polynomials of two columns each, then one whose halves add
    up to y, then seven of zeros. ``w.x`` holds r, packed like an equation; the unknowns of the
    pivot columns are changed so that A x = y.
    """
    keep_apart()
    system, stride, tables, pairs = w.system, w.poly_stride, w.row_tables, w.unknown_pairs
    singular = 0
    for i in range(w.m - 1, -1, -1):
        row, place = w.rows + i * w.row_stride, w.places + i * w.row_stride
        pivot = _find_pivot(w, i, row, place)
        singular |= opaque(pivot - 1)
        scale = splat(inverse(pivot) * 0x11)
        for x in range(0, pairs + 1, WIDTH):
            store(row + x, multiply(load(row + x), scale))
        write_tables(tables, row, pairs + 1)
        for x in range(0, i, WIDTH):
            column = splat(0)
            for pair in range(0, pairs, 4):
                column |= _select(system + x + pair * stride, stride, place + pair)
            column = low_nibbles(column | column >> 4)
            here = system + x
            for table in range(tables, tables + (pairs + 1) * TABLE_BYTES, TABLE_BYTES):
                store(here, load(here) ^ look_up(table, column))
                here += stride
    # With 1 for both halves of y, an equation's product with x is what its pivot must make up.
    store_byte(w.x + pairs, 0x11)
    for i in range(w.m):
        row, place = w.rows + i * w.row_stride, w.places + i * w.row_stride
        total = splat(0)
        for x in range(0, pairs + 1, WIDTH):
            total ^= multiply(load(row + x), load(w.x + x))
        change = splat(_sum_of_nibbles(xor_of_words(total)) * 0x11)
        for x in range(0, pairs + 1, WIDTH):
            store(w.x + x, load(w.x + x) ^ change & load(place + x))
    return singular >= 0
