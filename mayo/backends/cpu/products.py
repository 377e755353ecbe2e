"""S^T P: the one matrix product from which every operation is built.

P's entries are m-vectors and S's are scalars. All of a row of P meets the same scalars, so the
row is treated as one string of bytes, with no regard for where its m-vectors end. That fills
every register whatever m is, and reads the keystream where AES left it.

A *panel* is a register or two of width, taken down all the rows with its sums in registers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from mayo.backends.cpu.factors import FACTOR_BYTES, FACTOR_ROWS, Factors, times_factor
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
    I8,
    I32,
    I64,
    Address,
    Builder,
    Value,
    call,
    constant_table,
    emitter,
    inlined,
    kernel,
    pointer,
    read,
    write,
)
from mayo.primitives.memory import Rows, opaque
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    array_of,
    blend,
    constant,
    items,
    load,
    on_words,
    store,
    vector,
)

PANEL_BYTES = 2 * WIDTH
"""A row of the result may be overrun by this much, and a row of P read this far past its end."""

_MOST_PAIRS = 6
_ROWS_A_STEP = 4 if PATH.name == "avx512" else FACTOR_ROWS  # AVX-512 adds two terms at once
_SUM_REGISTERS = {"avx512": 16, "neon": 24}.get(PATH.name, 8)  # beyond this, a panel is one wide


class Matrix(NamedTuple):
    """Packed rows that follow each other. Each omits ``skew`` more leading bytes than the last."""

    start: Address
    rows: int
    row_bytes: int
    skew: int


@inlined
def full(start: Address, rows: int, row_bytes: int) -> Matrix:
    return Matrix(start, rows, row_bytes, 0)


@inlined
def triangular(start: Address, rows: int, m_bytes: int) -> Matrix:
    return Matrix(start, rows, rows * m_bytes, m_bytes)


def _panel_width(pairs: int) -> int:
    return 2 if 4 * pairs <= _SUM_REGISTERS else 1


def _sums_type(pairs: Any) -> Any:
    count = pairs.literal_value
    return types.UniTuple(types.UniTuple(vector, 2 * count), _panel_width(count))


@emitter(_sums_type)
def _zero_sums(builder: Builder, pairs: Value) -> Value:
    """The sums of a panel: for each register of its width, two for each pair of S's columns."""
    zeros = array_of(builder, [BYTES(None)] * 2 * pairs.constant)
    return array_of(builder, [zeros] * _panel_width(pairs.constant))


def _operands(builder: Builder, rows: list[Value], crowded: bool) -> list[Value]:
    """Deal a factor's rows to the two sums of every pair: their low nibbles, and their high ones.

    Each sum then holds both of the pair's columns, which ``_store_sums`` sorts out once.
    """
    mask = constant([15] * WIDTH)
    if crowded:  # if LLVM kept the mask in a register, it would push a sum out of one
        address = builder.ptrtoint(constant_table(builder, "mayo.low", I8, [15] * WIDTH), I64)
        mask = load(builder, opaque(builder, address))
    halves = [rows[0], on_words(builder, "lshr", rows[0], 4)]
    if FACTOR_ROWS == 1:
        return [builder.and_(x, mask) for x in halves]
    above = [on_words(builder, "shl", rows[1], 4), rows[1]]
    return [blend(builder, mask, a, b) for a, b in zip(halves, above, strict=True)]


def _add(builder: Builder, sums: Value, rows: list[list[Value]], factors: Value) -> Value:
    """Add the products of rows, each of which is a register for each of the panel's width."""
    totals = [items(builder, register) for register in items(builder, sums)]
    start, stride = items(builder, factors)
    crowded = len(totals[0]) == 12 and WIDTH == 32
    groups = [rows[i : i + FACTOR_ROWS] for i in range(0, len(rows), FACTOR_ROWS)]
    operands = [
        [_operands(builder, [row[x] for row in group], crowded) for group in groups]
        for x in range(len(totals))
    ]
    starts = [builder.add(start, builder.mul(stride, I64(i))) for i in range(len(groups))]
    for column in range(len(totals[0])):
        for total, by_group in zip(totals, operands, strict=True):
            for first, operand in zip(starts, by_group, strict=True):
                factor = builder.add(first, I64(column // 2 * FACTOR_BYTES))
                term = times_factor(builder, operand[column % 2], factor)
                total[column] = builder.xor(total[column], term)
    return array_of(builder, [array_of(builder, total) for total in totals])


@emitter(lambda sums, *_: sums)
def _add_whole_rows(
    builder: Builder, sums: Value, row: Value, step: Value, skew: Value, factors: Value
) -> Value:
    """Add _ROWS_A_STEP rows. The second is ``step`` after the first, and each gap ``skew`` less."""
    offsets, rows = range(0, WIDTH * sums.type.count, WIDTH), []
    for _ in range(_ROWS_A_STEP):
        rows.append([read(builder, BYTES, row, offset) for offset in offsets])
        for offset in offsets:
            if offset % 64 == 0:  # the hardware cannot follow so many rows at once
                ahead = pointer(builder, I8, row, offset + 128)
                call(builder, "llvm.prefetch.p0", ir.VoidType(), ahead, I32(0), I32(3), I32(1))
        row, step = builder.add(row, step), builder.sub(step, skew)
    return _add(builder, sums, rows, factors)


@emitter(lambda sums, *_: sums)
def _add_parts(builder: Builder, sums: Value, rows: Value, starts: Value, factors: Value) -> Value:
    """Add a factor's rows, of two given, without their bytes before ``starts`` in the panel."""
    edge = constant_table(builder, "mayo.panel", I8, [0] * PANEL_BYTES + [255] * PANEL_BYTES)
    parts = []
    for row, start in zip(items(builder, rows)[:FACTOR_ROWS], items(builder, starts), strict=False):
        mask = builder.sub(builder.ptrtoint(edge, I64), start)
        parts.append(
            [
                builder.and_(
                    read(builder, BYTES, row, x), read(builder, BYTES, mask, PANEL_BYTES + x)
                )
                for x in range(0, WIDTH * sums.type.count, WIDTH)
            ]
        )
    return _add(builder, sums, parts, factors)


@emitter()
def _store_sums(builder: Builder, sums: Value, out: Value, stride: Value) -> None:
    for i, register in enumerate(items(builder, sums)):
        rows = items(builder, register)
        for j in range(0, len(rows), 2):
            a, b = rows[j : j + 2]
            differ = builder.xor(on_words(builder, "lshr", a, 4), b)
            differ = builder.and_(differ, constant([15] * WIDTH))
            a, b = builder.xor(a, on_words(builder, "shl", differ, 4)), builder.xor(b, differ)
            write(builder, a, builder.add(out, builder.mul(stride, I64(j))), i * WIDTH)
            write(builder, b, builder.add(out, builder.mul(stride, I64(j + 1))), i * WIDTH)


def _panels(pairs: int) -> Callable[..., None]:
    """Return ``product`` for a fixed number of pairs."""
    panel, many = WIDTH * _panel_width(pairs), _ROWS_A_STEP

    def panels(out: Rows, factors: Rows, P: Matrix) -> None:
        start, rows, row_bytes, skew = P
        whole = 0 if skew else rows  # the rows that begin no later than the panel
        for x in range(0, row_bytes, panel):
            while whole < rows and whole * skew <= x:
                whole += 1
            sums, row, step, factor = _zero_sums(pairs), start + x, row_bytes - skew, factors.start
            done = whole & -many
            for _ in range(0, done, many):
                sums = _add_whole_rows(sums, row, step, skew, Rows(factor, factors.stride))
                row += many * step - many * (many - 1) // 2 * skew
                step, factor = step - many * skew, factor + many // FACTOR_ROWS * factors.stride
            while done < rows and done * skew < x + panel:
                first, last = done * skew - x, done + 1 == rows
                second = panel if last else min(max(first + skew, 0), panel)
                both = row, row if last else row + step
                sums = _add_parts(sums, both, (max(first, 0), second), Rows(factor, 0))
                for _ in range(FACTOR_ROWS):
                    row, step = row + step, step - skew
                done, factor = done + FACTOR_ROWS, factor + factors.stride
            _store_sums(sums, out.start + x, out.stride)

    return kernel(panels)


_panels_1, _panels_2, _panels_3, _panels_4, _panels_5, _panels_6 = map(_panels, range(1, 7))


@kernel
def product(out: Rows, S: Factors, P: Matrix) -> None:
    """Write the 2 * ``S.pairs`` rows of S^T P."""
    factors, pairs = Rows(S.start, S.pairs * FACTOR_BYTES), S.pairs
    passes = (pairs + _MOST_PAIRS - 1) // _MOST_PAIRS
    while pairs:
        now = (pairs + passes - 1) // passes
        if now == 1:
            _panels_1(out, factors, P)
        elif now == 2:
            _panels_2(out, factors, P)
        elif now == 3:
            _panels_3(out, factors, P)
        elif now == 4:
            _panels_4(out, factors, P)
        elif now == 5:
            _panels_5(out, factors, P)
        else:
            _panels_6(out, factors, P)
        out = Rows(out.start + 2 * now * out.stride, out.stride)
        factors = Rows(factors.start + now * FACTOR_BYTES, factors.stride)
        pairs, passes = pairs - now, passes - 1


@kernel
def transpose(to: Address, source: Rows, rows: int, columns: int, entry_bytes: int) -> None:
    """Write the transpose of a matrix of m-vectors with no gaps, and up to a vector more."""
    for column in range(source.start, source.start + columns * entry_bytes, entry_bytes):
        for _ in range(rows):
            store(to, load(column))
            x = WIDTH
            while x < entry_bytes:
                store(to + x, load(column + x))
                x += WIDTH
            to, column = to + entry_bytes, column + source.stride


@kernel
def add_transpose(
    to: Address, addend: Address, source: Rows, rows: int, columns: int, entry_bytes: int
) -> None:
    """Like ``transpose``, adding a matrix that is laid out as the result is, somewhere else."""
    addend -= to
    for column in range(source.start, source.start + columns * entry_bytes, entry_bytes):
        for _ in range(rows):
            store(to, load(column) ^ load(to + addend))
            x = WIDTH
            while x < entry_bytes:
                store(to + x, load(column + x) ^ load(to + addend + x))
                x += WIDTH
            to, column = to + entry_bytes, column + source.stride
