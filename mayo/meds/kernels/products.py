"""Matrix products, in tiles whose 32-bit sums stay in registers and are reduced once.

One instruction multiplies two neighbours of the summation and adds them. So a right factor is
*paired*: each of its planes holds two rows, with the two entries of a column side by side.
Params keeps n q within 2^17, so that a sum of products x y reduces to at most 2 |x y|/q + q/2.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from mayo.meds.kernels.field import (
    SUMS,
    WORDS,
    pair_products,
    pick_words,
    reduce_sums,
    spread,
    times,
    unzip_words,
    zip_words,
)
from mayo.meds.kernels.workspace import ROW_BYTES, TILE_ROWS, Fields, field_of, square_at
from mayo.primitives.internals import for_range, stack_slot_with
from mayo.primitives.jit import (
    I32,
    I64,
    Address,
    Builder,
    Value,
    emitter,
    inlined,
    kernel,
    read,
    write,
)
from mayo.primitives.memory import Rows, row_at
from mayo.primitives.vector import BYTES, WIDTH, load, repeat, store


class Paired(NamedTuple):
    """A right factor: n rows of ``width`` entries, in planes that are ``plane`` bytes apart."""

    start: Address
    plane: int
    width: int


def _rows(builder: Builder, first: Value, stride: Value) -> list[Value]:
    """Return the address of each of a tile's rows."""
    return [builder.add(first, builder.mul(stride, I64(i))) for i in range(TILE_ROWS)]


def _tile(
    builder: Builder,
    F: Value,
    pairs: Value,
    left: tuple[Sequence[Value], Value, Sequence[int]],
    right: tuple[Value, Value, Sequence[int]],
) -> list[Value]:
    """Sum over the pairs, and return for each row its two reduced sums, word by word.

    Each factor is its addresses, the step from pair to pair, and offsets: two for one factor,
    which make the two sums, and one for the other.
    """
    (rows, left_step, left_offsets), (columns, right_step, right_offsets) = left, right
    sums = [[stack_slot_with(builder, SUMS(None)) for _ in range(2)] for _ in rows]
    with for_range(builder, pairs) as loop:
        here = builder.add(columns, builder.mul(loop.index, right_step))
        rights = [read(builder, BYTES, here, offset) for offset in right_offsets]
        for row, slots in zip(rows, sums, strict=True):
            here = builder.add(row, builder.mul(loop.index, left_step))
            lefts = [repeat(builder, read(builder, I32, here, offset)) for offset in left_offsets]
            for slot, factors in zip(slots, product(lefts, rights), strict=True):
                total = builder.add(builder.load(slot), pair_products(builder, *factors))
                builder.store(total, slot)
    return [reduce_sums(builder, F, *map(builder.load, slots)) for slots in sums]


@emitter()
def _plain_tile(builder: Builder, F: Value, r_squared: Value, pairs: Value, *where: Value) -> None:
    """Write a tile of X Y: a vector of entries in each of its rows."""
    out, out_stride, X, X_stride, Y, plane = where
    left = _rows(builder, X, X_stride), I64(4), [0]
    results = _tile(builder, F, pairs, left, (Y, plane, [0, WIDTH]))
    order = [*range(0, WORDS, 2), *range(1, WORDS, 2)]
    for address, result in zip(_rows(builder, out, out_stride), results, strict=True):
        exact = times(builder, F, result, r_squared)
        write(builder, pick_words(builder, exact, order, exact), address)


@emitter()
def _paired_tile(builder: Builder, F: Value, pairs: Value, *where: Value) -> None:
    """Write a tile of X Y / R for two left factors at once, with their entries paired."""
    out, out_stride, X, X_stride, X_step, Y = where
    left = _rows(builder, X, X_stride), X_step, [0, 4]
    results = _tile(builder, F, pairs, left, (Y, I64(ROW_BYTES), [0]))
    for address, result in zip(_rows(builder, out, out_stride), results, strict=True):
        write(builder, result, address)


@kernel
def multiply(w: Fields, out: Rows, X: Address, rows: int, Y: Paired) -> None:
    """Write X Y to ``out``, where X has n columns.

    Whole tiles of rows are written. The columns go from right to left, so that what runs over
    the end of one row is overwritten by the start of the next.
    """
    F, r_squared, pairs, X_stride = field_of(w), spread(w.r_squared), w.pairs, 2 * w.n
    for offset in range((2 * Y.width - 1) & -WIDTH, -1, -WIDTH):
        for i in range(0, rows, TILE_ROWS):
            to, left, right = row_at(out, i) + offset, X + i * X_stride, Y.start + 2 * offset
            _plain_tile(F, r_squared, pairs, to, out.stride, left, X_stride, right, Y.plane)


@kernel
def pair_rows(w: Fields, to: Paired, M: Address) -> None:
    """Pair the n rows of M. If n is odd, the last is paired with zeros."""
    out, plane, width = to
    for i in range(0, w.n, 2):
        row, exists = M + 2 * width * i, spread(-1 if i + 1 < w.n else 0)
        for offset in range(0, 2 * width, WIDTH):
            low, high = zip_words(load(row + offset), load(row + 2 * width + offset) & exists)
            store(out + 2 * offset, low)
            store(out + 2 * offset + WIDTH, high)
        out += plane


@inlined
def paired_square(w: Fields, M: Address) -> Paired:
    """Pair an n offset n matrix, in ``w.paired``."""
    paired = Paired(w.paired, ROW_BYTES, w.n)
    pair_rows(w, paired, M)
    return paired


@kernel
def multiply_squares(w: Fields, out: Address, X: Address, Y: Address) -> None:
    """Write X Y to ``out``, where all three are n x n."""
    multiply(w, square_at(w, out), X, w.n, paired_square(w, Y))


@kernel
def pi(w: Fields, A: Address, B: Address, code: Address) -> None:
    """Put pi(G)/R in ``w.image``, paired, and its leftmost block in ``w.L``.

    ``arrange`` has laid out the matrices P_c of the code so that one product gives every A P_c,
    with entry (i, b) at [i][b // 2][c][b % 2], which is how the product with B wants it.
    """
    F, n, pairs, A_P = field_of(w), w.n, w.pairs, Rows(w.A_P, 2 * w.code_width)
    multiply(w, A_P, A, n, Paired(code, w.code_plane, w.code_width))
    paired_B = paired_square(w, B)
    for offset in range((4 * n - 1) & -WIDTH, -1, -WIDTH):
        for i in range(0, n, TILE_ROWS):
            to, left, right = w.image + 4 * n * i + offset, row_at(A_P, i), paired_B.start + offset
            for _ in range(pairs):
                _paired_tile(F, pairs, to, 4 * n, left, A_P.stride, 8 * pairs, right)
                to, left = to + w.image_plane, left + 8
    for c in range(pairs):
        plane, row = w.image + c * w.image_plane, w.L + 2 * c * ROW_BYTES
        for offset in range(0, 2 * n, WIDTH):
            even, odd = unzip_words(load(plane + 2 * offset), load(plane + 2 * offset + WIDTH))
            store(row + offset, even)
            store(row + ROW_BYTES + offset, odd)
