"""Between packed vectors, elements one a byte, and pairs of scalars."""

from mayo.backends.cpu.field import high_nibbles, low_nibbles
from mayo.primitives.jit import I64, Address, Builder, Value, emitter, inlined, kernel
from mayo.primitives.memory import Rows, load_word, row_at, store_byte
from mayo.primitives.vector import WIDTH, Vector, bytes_before, even_bytes, interleave, load, store


@kernel
def unpack(to: Address, packed: Address, length: int) -> None:
    """Give each nibble of ``length`` bytes a byte. Overruns by a vector, and ``to`` by two."""
    for x in range(0, length, WIDTH):
        data = load(packed + x)
        first, second = interleave(low_nibbles(data), high_nibbles(data))
        store(to + 2 * x, first)
        store(to + 2 * x + WIDTH, second)


@inlined
def _packed(first: Vector, second: Vector) -> Vector:
    return even_bytes(first | first >> 4, second | second >> 4)


@kernel
def pack(to: Address, elements: Address, length: int) -> None:
    """The inverse of ``unpack``, with the same overruns."""
    for x in range(0, length, WIDTH):
        store(to + x, _packed(load(elements + 2 * x), load(elements + 2 * x + WIDTH)))


@kernel
def pack_rows(to: Address, elements: Address, rows: int, columns: int) -> None:
    """Pack a matrix whose rows follow each other, filling an odd row with a zero."""
    if not columns & 1:
        pack(to, elements, rows * columns >> 1)
        return
    for _ in range(rows):
        for x in range(0, columns, 2 * WIDTH):
            first = load(elements + x) & bytes_before(columns - x)
            second = load(elements + x + WIDTH) & bytes_before(columns - x - WIDTH)
            store(to + (x >> 1), _packed(first, second))
        to, elements = to + (columns + 1 >> 1), elements + columns


@emitter()
def _scatter(builder: Builder, to: Value, stride: Value, word: Value) -> None:
    """Write the eight bytes of a word, ``stride`` apart."""
    for i in range(8):
        address = builder.add(to, builder.mul(stride, I64(i)))
        store_byte(builder, address, builder.lshr(word, I64(8 * i)))


@kernel
def pack_columns(to: Address, vectors: Rows, rows: int, columns: int) -> None:
    """Like ``pack_rows``, for the matrix whose columns are these vectors. Writes 7 rows more."""
    row_bytes = (columns + 1) >> 1
    for pair in range(row_bytes):
        low = row_at(vectors, 2 * pair)
        for row in range(0, rows, 8):
            word = load_word(low + row)
            if 2 * pair + 1 < columns:
                word |= load_word(low + vectors.stride + row) << 4
            _scatter(to + row * row_bytes + pair, row_bytes, word)
