"""Between packed vectors, elements one a byte, and pairs of scalars."""

from mayo.kernels.field import high_nibbles, low_nibbles
from mayo.primitives.jit import Address, kernel
from mayo.primitives.memory import load_byte, store_byte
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


@kernel
def pair_up(
    to: Address, elements: Address, rows: int, row_step: int, columns: int, column_step: int
) -> None:
    """Pack each row of a strided matrix of elements, filling an odd row with a zero."""
    row_bytes = (columns + 1) >> 1
    for pair in range(row_bytes):
        here, low = to + pair, elements + 2 * pair * column_step
        paired = 2 * pair + 1 < columns
        to_high, weight = column_step * paired, 16 * paired
        for _ in range(rows):
            store_byte(here, load_byte(low) + weight * load_byte(low + to_high))
            here, low = here + row_bytes, low + row_step
