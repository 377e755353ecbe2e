"""SampleSolution in constant time for AVX-512 with GFNI: Gauss-Jordan, two columns at a time.

The columns are taken from left to right, and a column's pivot is its first non-zero entry in an
equation that has none yet. Which equation that is stays secret: it is only ever an index for
VPERMB, which picks a byte within a register. A *block* is the equations that share a vector.

GF(16) is a subfield of AES's GF(256), in which GF2P8MULB multiplies. Two columns' entries a and b
are held as a + b Y, with Y outside the subfield, so that one product scales both.
"""

from collections.abc import Callable
from functools import partial, reduce

from llvmlite import ir
from numba import types

from mayo.backends.cpu.elimination import write_lacking
from mayo.backends.cpu.field import affine_matrix, scalar_product
from mayo.backends.cpu.workspace import Fields
from mayo.primitives.jit import (
    I8,
    I64,
    Builder,
    Value,
    call,
    emitter,
    kernel,
    read,
    write,
)
from mayo.primitives.memory import opaque, store_byte
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    affine,
    array_of,
    bytes_before,
    constant,
    items,
    load,
    splat,
    store,
    vector,
)

MOST_EQUATIONS = 192  # so that an equation's number, or the lack of one, fits a byte

_aes_product = partial(scalar_product, modulus=0x11B)


def _images() -> list[int]:
    """a + b Y for each byte that packs a and b."""

    def powers(x: int) -> list[int]:
        return [reduce(_aes_product, [x] * exponent, 1) for exponent in range(5)]

    root = next(x for x in range(256) if powers(x)[4] == x ^ 1)  # of GF(16)'s x^4 + x + 1
    basis = [_aes_product(power, y) for y in (1, 2) for power in powers(root)[:4]]
    return [
        reduce(int.__xor__, (x * (i >> j & 1) for j, x in enumerate(basis))) for i in range(256)
    ]


_IMAGES = _images()
_EMBED, _RESTORE = affine_matrix(_IMAGES.__getitem__), affine_matrix(_IMAGES.index)
_HALVES = [
    affine_matrix(lambda x: _IMAGES[_IMAGES.index(x) & 15]),
    affine_matrix(lambda x: _IMAGES[_IMAGES.index(x) >> 4]),
]


def _matrix(matrix: bytes) -> Value:
    return constant(matrix * (WIDTH // 8))


@emitter(vector)
def _embedded(builder: Builder, packed: Value) -> Value:
    return affine(builder, packed, _matrix(_EMBED))


@emitter(vector)
def _restored(builder: Builder, embedded: Value) -> Value:
    return affine(builder, embedded, _matrix(_RESTORE))


def _times(builder: Builder, a: Value, b: Value) -> Value:
    return call(builder, "llvm.x86.vgf2p8mulb.512", BYTES, a, b)


def _inverse(builder: Builder, a: Value) -> Value:
    identity = _matrix(affine_matrix(int))
    return call(builder, "llvm.x86.vgf2p8affineinvqb.512", BYTES, a, identity, I8(0))


def _permuted(builder: Builder, a: Value, indices: Value) -> Value:
    return call(builder, "llvm.x86.avx512.permvar.qi.512", BYTES, a, indices)


def _in_block(builder: Builder, equations: Value, block: int) -> Value:
    top = builder.and_(equations, constant([0xC0] * WIDTH))
    return builder.icmp_unsigned("==", top, constant([64 * block] * WIDTH))


def _entry(builder: Builder, column: list[Value], equation: Value) -> Value:
    """A column's entry in an equation, whose number is in every byte. Past the last, any entry."""
    chosen = column[0]
    for block in range(1, len(column)):
        chosen = builder.select(_in_block(builder, equation, block), column[block], chosen)
    return _permuted(builder, chosen, equation)


def _first_set(builder: Builder, words: list[Value]) -> Value:
    """The position of the lowest set bit, or the number of bits."""
    position = call(builder, "llvm.cttz.i64", I64, words[0], ir.IntType(1)(0))
    if len(words) == 1:
        return position
    empty = builder.neg(opaque(builder, builder.lshr(position, I64(6))))
    return builder.add(position, builder.and_(_first_set(builder, words[1:]), empty))


def _load_blocks(builder: Builder, poly: Value, count: int) -> list[Value]:
    return [read(builder, BYTES, poly, block * WIDTH) for block in range(count)]


def _pivot(builder: Builder, column: list[Value], free: list[Value]) -> tuple[Value, list[Value]]:
    """Choose a column's pivot among the equations of the masks ``free``, and take it from them.

    Return its equation's number, and the multiple of that equation to add to each.
    """
    candidates = [
        builder.icmp_unsigned("!=", builder.and_(entries, mask), BYTES(None))
        for entries, mask in zip(column, free, strict=True)
    ]
    number = _first_set(builder, [builder.bitcast(bits, I64) for bits in candidates])
    equation = splat(builder, number)
    scale = _inverse(builder, _entry(builder, column, equation))
    scale = builder.select(_in_block(builder, equation, len(free)), BYTES(None), scale)
    multiples = []
    for block, entries in enumerate(column):
        numbers = constant(range(block * WIDTH, (block + 1) * WIDTH))
        here = builder.icmp_unsigned("==", numbers, equation)
        free[block] = builder.select(here, BYTES(None), free[block])
        # With 1 added to the pivot, the update divides its equation by it and does not clear it.
        multiples.append(_times(builder, builder.xor(entries, builder.zext(here, BYTES)), scale))
    return number, multiples


def _add_multiples(
    builder: Builder, column: list[Value], multiples: list[Value], entry: Value
) -> list[Value]:
    pairs = zip(column, multiples, strict=True)
    return [builder.xor(old, _times(builder, multiple, entry)) for old, multiple in pairs]


def _pivots_type(poly: types.Type, free: types.Type) -> types.Type:
    return types.Tuple([types.UniTuple(types.int64, 2), types.UniTuple(free, 2), free])


@emitter(_pivots_type)
def _pivots(builder: Builder, poly: Value, free: Value) -> Value:
    """Choose the pivots of a polynomial's two columns, among the equations in a mask.

    Return their equations' numbers, the multiples of each to add, and the new mask.
    """
    masks = items(builder, free)
    blocks = _load_blocks(builder, poly, len(masks))
    even, odd = ([affine(builder, block, _matrix(half)) for block in blocks] for half in _HALVES)
    first, of_first = _pivot(builder, even, masks)
    odd = _add_multiples(builder, odd, of_first, _entry(builder, odd, splat(builder, first)))
    second, of_second = _pivot(builder, odd, masks)
    # The first step changes the second pivot's equation. Allowing for that here lets one update
    # take both equations as they were.
    change = _entry(builder, of_first, splat(builder, second))
    of_first = _add_multiples(builder, of_first, of_second, change)
    multiples = array_of(builder, [array_of(builder, of_first), array_of(builder, of_second)])
    parts = [array_of(builder, [first, second]), multiples, array_of(builder, masks)]
    result = ir.LiteralStructType([part.type for part in parts])(ir.Undefined)
    for i, part in enumerate(parts):
        result = builder.insert_value(result, part, i)
    return result


@emitter()
def _update(builder: Builder, poly: Value, numbers: Value, multiples: Value) -> None:
    """Add the multiples of two pivots' equations to a polynomial's two columns."""
    old = new = _load_blocks(builder, poly, multiples.type.element.count)
    for number, of_pivot in zip(items(builder, numbers), items(builder, multiples), strict=True):
        entry = _entry(builder, old, splat(builder, number))
        new = _add_multiples(builder, new, items(builder, of_pivot), entry)
    for block, entries in enumerate(new):
        write(builder, entries, poly, block * WIDTH)


@emitter(lambda m, blocks: types.UniTuple(vector, blocks.literal_value))
def _all_equations(builder: Builder, m: Value, blocks: Value) -> Value:
    starts = range(0, blocks.constant * WIDTH, WIDTH)
    return array_of(
        builder, [bytes_before(builder, builder.sub(m, I64(start))) for start in starts]
    )


@emitter(types.boolean)
def _all_zero(builder: Builder, masks: Value) -> Value:
    left = builder.icmp_unsigned("!=", reduce(builder.or_, items(builder, masks)), BYTES(None))
    return builder.icmp_unsigned("==", builder.bitcast(left, I64), I64(0))


@emitter(vector)
def _entries_in_block(builder: Builder, entries: Value, equations: Value, start: Value) -> Value:
    """For each equation's number, its entry if it is in the block from ``start``, and else 0."""
    offsets = builder.sub(equations, splat(builder, start))
    inside = builder.icmp_unsigned("<", offsets, constant([WIDTH] * WIDTH))
    return builder.select(inside, _permuted(builder, entries, equations), BYTES(None))


def _reduction(blocks: int) -> Callable[[Fields], bool]:
    def reduce_system(w: Fields) -> bool:
        """Write each column's pivot to ``w.places``: the even columns', then the odd ones'."""
        system, stride, pairs = w.system, w.poly_stride, w.unknown_pairs
        places, odd, y = w.places, w.row_stride, system + pairs * stride
        numbers, multiples, free = _pivots(system, _all_equations(w.m, blocks))
        for pair in range(1, pairs):
            store_byte(places + pair - 1, numbers[0])
            store_byte(places + odd + pair - 1, numbers[1])
            # The next pivots take long to find, so that starts before the other columns' updates.
            poly = system + pair * stride
            _update(poly, numbers, multiples)
            following = _pivots(poly, free)
            while poly < y:
                poly += stride
                _update(poly, numbers, multiples)
            numbers, multiples, free = following
        store_byte(places + pairs - 1, numbers[0])
        store_byte(places + odd + pairs - 1, numbers[1])
        _update(y, numbers, multiples)
        return _all_zero(free)

    return kernel(reduce_system)


_reduce_1, _reduce_2, _reduce_3 = map(_reduction, range(1, 4))


@kernel
def solve_by_columns(w: Fields) -> bool:
    """Solve for what r lacks, and add that to r. See ``eliminate`` for the system's layout."""
    m, stride, pairs = w.m, w.poly_stride, w.unknown_pairs
    y = w.system + pairs * stride
    for block in range(0, m, WIDTH):
        write_lacking(w, y + block, block)
        for entries in range(w.system + block, y + block + 1, stride):
            store(entries, _embedded(load(entries)))
    full_rank = _reduce_1(w) if m <= 64 else _reduce_2(w) if m <= 128 else _reduce_3(w)
    for block in range(0, m, WIDTH):
        solution = _restored(load(y + block))
        for x in range(0, pairs, WIDTH):
            even = _entries_in_block(solution, load(w.places + x), block)
            odd = _entries_in_block(solution, load(w.places + w.row_stride + x), block)
            store(w.x + x, load(w.x + x) ^ (even & splat(0x0F) | odd & splat(0xF0)))
    return full_rank
