"""S^T P: the one matrix product from which every operation is built.

P's entries are m-vectors and S's are scalars. All of a row of P meets the same scalars, so the
row is treated as one string of bytes, with no regard for where its m-vectors end. That fills
every register whatever m is, and reads the keystream where AES left it.

A *panel* is a register or two of width, taken down all the rows with its sums in registers.
"""

from functools import reduce
from typing import Any

from numba import types

from mayo.kernels import field
from mayo.kernels.field import look_up, scalar_product, write_tables
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
    I8,
    I64,
    Address,
    Builder,
    Value,
    call,
    emitter,
    inlined,
    keep_apart,
    kernel,
    read,
    write,
)
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    array_of,
    bytes_before,
    bytes_from,
    constant,
    items,
    load,
    load_lane,
    on_words,
    pick,
    repeat,
    store,
    vector,
)

FACTOR_BYTES = field.TABLE_BYTES
"""The size of a pair of S's scalars once it is prepared: a table, or two matrices for GFNI."""
PANEL_BYTES = 2 * WIDTH
"""A row of the result may be overrun by this much, and a row of P read this far past its end."""

_MOST_PAIRS = 6
_SUM_REGISTERS = 24 if PATH.name in ("avx512", "neon") else 8  # beyond this, a panel is one wide


def _bit_matrix(scalar: int) -> list[int]:
    """Multiplication of both nibbles of a byte, as GF2P8AFFINEQB takes it: bit 7's row first."""
    rows = [sum((scalar_product(scalar, 1 << j) >> i & 1) << j for j in range(4)) for i in range(4)]
    return [*rows, *(row << 4 for row in rows)][::-1]


@emitter()
def _store_matrices(builder: Builder, to: Value, pairs: Value) -> None:
    """Write the two matrices of each of 16 pairs, which are in every lane."""
    for offset in range(0, 256, WIDTH):
        spread = pick(builder, pairs, ((offset + i) // 16 + i // 16 * 16 for i in range(WIDTH)))
        terms = []
        for bit in range(4):
            selector = constant(1 << bit + i // 8 % 2 * 4 for i in range(WIDTH))
            chosen = builder.icmp_unsigned("==", builder.and_(spread, selector), selector)
            matrix = constant(_bit_matrix(1 << bit) * (WIDTH // 8))
            terms.append(builder.and_(builder.sext(chosen, BYTES), matrix))
        write(builder, reduce(builder.xor, terms), to, offset)


def _write_matrices(to: Address, pairs: Address, count: int) -> None:
    keep_apart()
    for i in range(0, count, 16):
        _store_matrices(to + 16 * i, load_lane(pairs + i))


write_factors = kernel(_write_matrices) if PATH.gfni else write_tables
"""Prepare ``count`` pairs for ``product``, and up to 15 more."""


def _sums_type(pairs: Any) -> Any:
    columns = 2 * pairs.literal_value
    return types.UniTuple(types.UniTuple(vector, columns), 1 + (2 * columns <= _SUM_REGISTERS))


@emitter(_sums_type)
def _zero_sums(builder: Builder, pairs: Value) -> Value:
    """The sums of a panel: for each register of its width, two for each pair of S's columns."""
    kind = _sums_type(types.IntegerLiteral(pairs.constant))
    return array_of(builder, [array_of(builder, [BYTES(None)] * len(kind.dtype))] * len(kind))


def _products(builder: Builder, data: Value, factor: Value) -> list[Value]:
    """What a packed vector adds to the two sums of a pair.

    With GFNI that is its product with each scalar. With tables it is the products of its low
    nibbles with both, then of its high nibbles, which ``_store_sums`` sorts out once.
    """
    if not PATH.gfni:
        halves = data, on_words(builder, "lshr", data, 4)
        return [look_up(builder, factor, builder.and_(x, constant([15] * WIDTH))) for x in halves]
    matrices = [repeat(builder, read(builder, I64, factor, offset)) for offset in (0, 8)]
    name = f"llvm.x86.vgf2p8affineqb.{8 * WIDTH}"
    return [call(builder, name, BYTES, data, matrix, I8(0)) for matrix in matrices]


@emitter(lambda sums, *_: sums)
def _add_row(builder: Builder, sums: Value, row: Value, factors: Value, start: Value) -> Value:
    """Add a row's products to the sums, leaving out the bytes before ``start``."""
    updated = []
    for i, register in enumerate(items(builder, sums)):
        data = read(builder, BYTES, row, i * WIDTH)
        if getattr(start, "constant", None) != 0:
            data = builder.and_(data, bytes_from(builder, builder.sub(start, I64(i * WIDTH))))
        terms = []
        for pair in range(register.type.count // 2):
            terms += _products(builder, data, builder.add(factors, I64(pair * FACTOR_BYTES)))
        updated.append(array_of(builder, list(map(builder.xor, items(builder, register), terms))))
    return array_of(builder, updated)


@emitter()
def _store_sums(builder: Builder, sums: Value, out: Value, stride: Value) -> None:
    for i, register in enumerate(items(builder, sums)):
        rows = items(builder, register)
        for j in range(0, len(rows), 2):
            a, b = rows[j : j + 2]
            if not PATH.gfni:
                differ = builder.xor(on_words(builder, "lshr", a, 4), b)
                differ = builder.and_(differ, constant([15] * WIDTH))
                a, b = builder.xor(a, on_words(builder, "shl", differ, 4)), builder.xor(b, differ)
            write(builder, a, builder.add(out, builder.mul(stride, I64(j))), i * WIDTH)
            write(builder, b, builder.add(out, builder.mul(stride, I64(j + 1))), i * WIDTH)


@kernel
def _panels(
    zero: Any,
    out: Address,
    out_stride: int,
    P: Address,
    rows: int,
    row_bytes: int,
    skew: int,
    factors: Address,
    factor_stride: int,
) -> None:
    keep_apart()
    panel = WIDTH * len(zero)
    whole = 0 if skew else rows  # the rows that begin at or before the panel
    for x in range(0, row_bytes, panel):
        while whole < rows and whole * skew <= x:
            whole += 1
        sums, row, step, factor = zero, P + x, row_bytes - skew, factors
        for _ in range(whole):
            sums = _add_row(sums, row, factor, 0)
            row, step, factor = row + step, step - skew, factor + factor_stride
        r = whole
        while r < rows and r * skew < x + panel:
            sums = _add_row(sums, row, factor, r * skew - x)
            row, step, factor, r = row + step, step - skew, factor + factor_stride, r + 1
        _store_sums(sums, out + x, out_stride)


@kernel
def product(
    out: Address,
    out_stride: int,
    P: Address,
    rows: int,
    row_bytes: int,
    skew: int,
    factors: Address,
    pairs: int,
) -> None:
    """Write the 2 * ``pairs`` rows of S^T P, ``out_stride`` apart.

    P's rows are packed and follow each other. Each leaves out ``skew`` more leading bytes than
    the one before: an m-vector for a triangular matrix, 0 for a full one. ``factors`` holds S,
    ``pairs`` to a row.
    """
    keep_apart()
    stride = pairs * FACTOR_BYTES
    passes = (pairs + _MOST_PAIRS - 1) // _MOST_PAIRS
    while pairs:
        now = (pairs + passes - 1) // passes
        if now == 1:
            _panels(_zero_sums(1), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        elif now == 2:
            _panels(_zero_sums(2), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        elif now == 3:
            _panels(_zero_sums(3), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        elif now == 4:
            _panels(_zero_sums(4), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        elif now == 5:
            _panels(_zero_sums(5), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        else:
            _panels(_zero_sums(6), out, out_stride, P, rows, row_bytes, skew, factors, stride)
        out, factors = out + 2 * now * out_stride, factors + now * FACTOR_BYTES
        pairs, passes = pairs - now, passes - 1


@kernel
def transpose(
    to: Address, source: Address, stride: int, rows: int, columns: int, entry_bytes: int
) -> None:
    """Write the transpose of a matrix of m-vectors with no gaps, and up to a vector more."""
    keep_apart()
    for x in range((entry_bytes - 1) // WIDTH * WIDTH, -1, -WIDTH):
        # The last, partial vectors go first, since what they overrun is written afterwards.
        here = to + x
        for column in range(source + x, source + x + columns * entry_bytes, entry_bytes):
            for _ in range(rows):
                store(here, load(column))
                here, column = here + entry_bytes, column + stride
