"""Between packed vectors, elements one a byte, and pairs of scalars."""

from typing import NamedTuple

from mayo.backends.cpu.field import high_nibbles, low_nibbles
from mayo.primitives.jit import Address, inlined, kernel
from mayo.primitives.memory import Rows, load_byte, store_byte
from mayo.primitives.vector import WIDTH, even_bytes, interleave, load, store


@kernel
def unpack(to: Address, packed: Address, length: int) -> None:
    """Give each nibble of ``length`` bytes a byte. Overruns by a vector, and ``to`` by two."""
    for x in range(0, length, WIDTH):
        data = load(packed + x)
        first, second = interleave(low_nibbles(data), high_nibbles(data))
        store(to + 2 * x, first)
        store(to + 2 * x + WIDTH, second)


@kernel
def pack(to: Address, elements: Address, length: int) -> None:
    """The inverse of ``unpack``, with the same overruns."""
    for x in range(0, length, WIDTH):
        first, second = load(elements + 2 * x), load(elements + 2 * x + WIDTH)
        store(to + x, even_bytes(first | first >> 4, second | second >> 4))


class Elements(NamedTuple):
    """A matrix of elements, one a byte."""

    start: Address
    rows: int
    columns: int
    row_step: int
    column_step: int


@inlined
def by_rows(start: Address, rows: int, columns: int) -> Elements:
    return Elements(start, rows, columns, columns, 1)


@inlined
def by_columns(vectors: Rows, rows: int, columns: int) -> Elements:
    """The matrix whose columns are these vectors."""
    return Elements(vectors.start, rows, columns, 1, vectors.stride)


@kernel
def pair_up(to: Address, matrix: Elements) -> None:
    """Pack each row, filling an odd one with a zero."""
    start, rows, columns, row_step, column_step = matrix
    row_bytes = (columns + 1) >> 1
    for pair in range(row_bytes):
        here, low = to + pair, start + 2 * pair * column_step
        paired = 2 * pair + 1 < columns
        to_high, weight = column_step * paired, 16 * paired
        for _ in range(rows):
            store_byte(here, load_byte(low) + weight * load_byte(low + to_high))
            here, low = here + row_bytes, low + row_step
