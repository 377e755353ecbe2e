"""A matrix of scalars, prepared once for the instruction that multiplies by them.

A *factor* serves a pair of columns. Without GFNI it is the table of one row's pair. With GFNI it
is the 2 x 2 block of two rows, as a matrix of bits: a byte that holds an element of each of those
rows gives a byte that holds one for each column, so one instruction does four products a byte.
"""

from functools import reduce
from typing import NamedTuple

from mayo.backends.cpu.field import (
    TABLE_BYTES,
    affine_matrix,
    look_up,
    scalar_product,
    write_tables,
)
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, kernel, read, write
from mayo.primitives.vector import BYTES, WIDTH, affine, constant, load_lane, pick, repeat

FACTOR_ROWS = 2 if PATH.gfni else 1
FACTOR_BYTES = 8 if PATH.gfni else TABLE_BYTES


class Factors(NamedTuple):
    """What ``write_factors`` leaves: ``pairs`` factors for every FACTOR_ROWS rows."""

    start: Address
    pairs: int


def factors_bytes(rows: int, pairs: int) -> int:
    """The room that ``write_factors`` needs."""
    return (-(-rows // FACTOR_ROWS) * pairs + 15) * FACTOR_BYTES


def _block_of(pair: int, row: int) -> bytes:
    """The block whose only scalars are a pair in one of its two rows."""

    def times(byte: int) -> int:
        element = byte >> 4 * row & 15
        return scalar_product(pair & 15, element) | scalar_product(pair >> 4, element) << 4

    return affine_matrix(times)


@emitter()
def _store_blocks(builder: Builder, to: Value, upper: Value, lower: Value) -> None:
    """Write a vector of blocks, from the pairs of two rows, which are in every lane."""
    terms = []
    for row, pairs in enumerate([upper, lower]):
        spread = pick(builder, pairs, (i // 8 + i // 16 * 16 for i in range(WIDTH)))
        for bit in range(4):
            # A block's first four bytes give the second column, so both are chosen at once.
            selector = constant((16 if i % 8 < 4 else 1) << bit for i in range(WIDTH))
            chosen = builder.icmp_unsigned("==", builder.and_(spread, selector), selector)
            block = constant(_block_of(0x11 << bit, row) * (WIDTH // 8))
            terms.append(builder.and_(builder.sext(chosen, BYTES), block))
    write(builder, reduce(builder.xor, terms), to)


@kernel
def _write_blocks(S: Factors, packed: Address, rows: int) -> None:
    """An odd last row shares its blocks with whatever follows it, which then only meets zeros."""
    to, pairs = S
    for upper in range(packed, packed + rows * pairs, 2 * pairs):
        for i in range(0, pairs, WIDTH // 8):
            _store_blocks(to + 8 * i, load_lane(upper + i), load_lane(upper + pairs + i))
        to += 8 * pairs


@inlined
def _write_tables(S: Factors, packed: Address, rows: int) -> None:
    write_tables(S.start, packed, rows * S.pairs)


write_factors = _write_blocks if PATH.gfni else _write_tables
"""Prepare packed rows of scalars, reading up to a row and 16 bytes more."""


def times_factor(builder: Builder, operand: Value, factor: Value) -> Value:
    """Multiply by the factor at an address. Each byte has an element of each of its rows."""
    if PATH.gfni:
        return affine(builder, operand, repeat(builder, read(builder, I64, factor)))
    return look_up(builder, factor, operand)
