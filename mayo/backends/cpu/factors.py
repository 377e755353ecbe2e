"""A matrix of scalars, prepared once for the instruction that multiplies by them.

A *factor* serves a pair of columns. Without GFNI it is the table of one row's pair. With GFNI it
is the 2 x 2 block of two rows, as a matrix of bits: a byte that holds an element of each of those
rows gives a byte that holds one for each column, so one instruction does four products a byte.
"""

from typing import NamedTuple

from mayo.backends.cpu.field import (
    TABLE_BYTES,
    affine_matrix,
    exchange_nibbles,
    look_up,
    scalar_product,
    write_tables,
)
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, kernel, read, write
from mayo.primitives.memory import clear
from mayo.primitives.vector import WIDTH, affine, constant, load_lane, pick, repeat

FACTOR_ROWS = 2 if PATH.gfni else 1
FACTOR_BYTES = 8 if PATH.gfni else TABLE_BYTES
ROWS_A_STEP = 4 if PATH.name == "avx512" else FACTOR_ROWS
"""The rows that a product takes at a time. AVX-512 adds the terms of two factors at once."""


class Factors(NamedTuple):
    """What ``write_factors`` leaves: ``pairs`` factors for every FACTOR_ROWS rows."""

    start: Address
    pairs: int


def factors_bytes(rows: int, pairs: int) -> int:
    """The room that ``write_factors`` needs."""
    return ((rows + ROWS_A_STEP) // FACTOR_ROWS * pairs + 15) * FACTOR_BYTES


def _block_row(bit: int) -> Value:
    """The map from a column's two scalars to the row of their block that gives one output bit."""

    def row(scalar: int) -> int:
        return sum((scalar_product(scalar, 1 << j) >> bit & 1) << j for j in range(4))

    return constant(affine_matrix(lambda byte: row(byte & 15) | row(byte >> 4) << 4) * (WIDTH // 8))


@emitter()
def _store_blocks(builder: Builder, to: Value, upper: Value, lower: Value) -> None:
    """Write a vector of blocks, from the pairs of two rows, which are in every lane."""
    first, second = exchange_nibbles(builder, upper, lower)
    # A block is eight rows of bits: four for the second column, highest first, then the first's.
    pair_of_byte = [i // 8 + i // 16 * 16 for i in range(WIDTH)]
    sources = [pair if i % 8 < 4 else WIDTH + pair for i, pair in enumerate(pair_of_byte)]
    blocks = scalars = pick(builder, second, sources, first)
    for place in range(4):
        rows = affine(builder, scalars, _block_row(3 - place))
        merged = [WIDTH + i if i % 4 == place else i for i in range(WIDTH)]
        blocks = pick(builder, blocks, merged, rows)
    write(builder, blocks, to)


@kernel
def _write_blocks(S: Factors, packed: Address, rows: int) -> None:
    to, pairs = S
    for row in range(0, rows, 2):
        upper = packed + row * pairs
        for i in range(0, pairs, WIDTH // 8):
            _store_blocks(to + 8 * i, load_lane(upper + i), load_lane(upper + pairs + i))
        to += 8 * pairs


@inlined
def _write_tables(S: Factors, packed: Address, rows: int) -> None:
    write_tables(S.start, packed, rows * S.pairs)


_write_rows = _write_blocks if PATH.gfni else _write_tables


@inlined
def write_factors(S: Factors, packed: Address, rows: int) -> None:
    """Prepare packed rows of scalars, after filling them up to a whole step with rows of zeros."""
    padded = (rows + ROWS_A_STEP - 1) & -ROWS_A_STEP
    if padded > rows:
        clear(packed + rows * S.pairs, (padded - rows) * S.pairs)
    _write_rows(S, packed, padded)


def times_factor(builder: Builder, operand: Value, factor: Value) -> Value:
    """Multiply by the factor at an address. Each byte has an element of each of its rows."""
    if PATH.gfni:
        return affine(builder, operand, repeat(builder, read(builder, I64, factor)))
    return look_up(builder, factor, operand)
