"""SampleSolution in constant time, on the columns as whipping leaves them.

The equations are taken in a fixed order, the last first. Each one's pivot is its leftmost
non-zero entry, which makes the pivot columns the leftmost independent ones, as the specification
requires. Which column that is stays secret: it is only ever a mask over all of them.
A *block* is the equations that share a vector.

Every loop and address depends on the sizes alone, and only the verdict is revealed.
"""

from functools import reduce

from numba import types

from mayo.backends.cpu.field import (
    TABLE_BYTES,
    high_nibbles,
    inverse,
    look_up,
    low_nibbles,
    multiply,
    write_tables,
)
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, kernel
from mayo.primitives.memory import load_byte, load_word, opaque, store_byte, store_word
from mayo.primitives.vector import WIDTH, bytes_before, load, splat, store, vector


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


@emitter()
def _update(builder: Builder, first: Value, stride: Value, tables: Value, column: Value) -> None:
    """To four vectors, ``stride`` apart, add the column's product with a pair each."""
    for i, address in enumerate(_strided(builder, first, stride, 4)):
        term = look_up(builder, builder.add(tables, I64(i * TABLE_BYTES)), column)
        store(builder, address, builder.xor(load(builder, address), term))


@inlined
def _find_pivot(
    entry: Address, stride: int, pairs: int, unknowns: Address, row: Address, place: Address
) -> int:
    """Copy out an equation, packed, and a mask of its first non-zero entry. Return that entry."""
    pivot, searching, x = 0, -1, 0
    while x <= pairs:
        word = _gather(entry + x * stride, stride)
        store_word(row + x, word)
        nonzero = word | word >> 2
        nonzero = (nonzero | nonzero >> 1) & load_word(unknowns + x)
        first = nonzero & -nonzero & searching
        mask = (first << 4) - first
        store_word(place + x, mask)
        pivot |= word & mask
        searching &= opaque(nonzero - 1 >> 63)
        x += 8
    pivot |= pivot >> 32
    pivot |= pivot >> 16
    pivot |= pivot >> 8
    return (pivot | pivot >> 4) & 15


@kernel
def eliminate(w: Fields) -> bool:
    """Make each pivot 1, and clear its column in its own block and in those still to come.

    ``w.system`` is ``w.unknown_pairs`` polynomials of two columns each, then one whose halves
    add up to y, then seven of zeros. Return False if A's rank is below m.
    """
    system, stride, pairs = w.system, w.poly_stride, w.unknown_pairs
    row, tables, pivot_column = w.row, w.row_tables, w.column
    singular = 0
    for i in range(w.m - 1, -1, -1):
        place, block = w.places + i * w.row_stride, i & -WIDTH
        pivot = _find_pivot(system + i, stride, pairs, w.unknowns_mask, row, place)
        singular |= opaque(pivot - 1)
        scale = splat(inverse(pivot))
        for x in range(block, -1, -WIDTH):
            column = splat(0)
            for pair in range(0, pairs, 4):
                column |= _select(system + x + pair * stride, stride, place + pair)
            # With 1 added to the pivot, the update divides equation i by it and does not clear it.
            one = (bytes_before(i + 1 - x) ^ bytes_before(i - x)) & splat(1)
            store(pivot_column + x, multiply(scale, low_nibbles(column | column >> 4) ^ one))
        write_tables(tables, row, pairs + 1)
        for x in range(block, -1, -WIDTH):
            column = load(pivot_column + x)
            for pair in range(0, pairs + 1, 4):
                _update(system + x + pair * stride, stride, tables + pair * TABLE_BYTES, column)
    return singular >= 0


@kernel
def write_lacking(w: Fields, to: Address, block: int) -> None:
    """Write y + A x for a block of equations, in both halves of each byte."""
    stride, pairs, tables = w.poly_stride, w.unknown_pairs, w.row_tables
    store_byte(w.x + pairs, 0x11)  # 1 for both halves of y
    write_tables(tables, w.x, pairs + 1)
    low, high = splat(0), splat(0)
    for pair in range(pairs + 1):
        entries = load(w.system + block + pair * stride)
        low ^= look_up(tables + pair * TABLE_BYTES, low_nibbles(entries))
        high ^= look_up(tables + pair * TABLE_BYTES, high_nibbles(entries))
    lacking = low_nibbles(low) ^ high_nibbles(high)
    store(to, lacking | lacking << 4)


@kernel
def substitute(w: Fields) -> None:
    """Turn r, packed like an equation in ``w.x``, into the solution.

    Each pivot's unknown changes by what its equation lacks, a block at a time.
    """
    pairs, unknowns = w.unknown_pairs, w.x
    for block in range(0, w.m, WIDTH):
        write_lacking(w, w.column + block, block)
        for x in range(0, pairs, WIDTH):
            values = load(unknowns + x)
            for i in range(block, min(block + WIDTH, w.m)):
                values ^= splat(load_byte(w.column + i)) & load(w.places + i * w.row_stride + x)
            store(unknowns + x, values)
