"""GF(16) on vectors, with no branch or address that depends on an element.

A *packed* vector holds two elements a byte. A *pair* is one byte that holds two scalars, and
its *table* gives the product of any element with both, as one byte again.
"""

from collections.abc import Callable
from functools import reduce

from numba import types

from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
    I64,
    Address,
    Builder,
    Value,
    call,
    emitter,
    inlined,
    kernel,
    read,
    write,
)
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    Vector,
    affine,
    blend,
    constant,
    items,
    load_lane,
    on_words,
    pick,
    repeat,
    shuffle,
    splat,
    vector,
)

# With a byte shuffle, a table lists the 16 products. Without, it is four vectors, each filled
# with the pair's product with one power of x, and a look-up adds those that its element selects.
_SHUFFLES = PATH.name != "portable"
TABLE_BYTES = 16 if _SHUFFLES else 64
CONSTANT_BYTES = 8 if PATH.gfni else TABLE_BYTES


@inlined
def low_nibbles(a: Vector) -> Vector:
    return a & splat(0x0F)


@inlined
def high_nibbles(a: Vector) -> Vector:
    return a >> 4 & splat(0x0F)


def _move_nibbles(builder: Builder, a: Value, *, up: bool) -> Value:
    """Move each byte's low nibble up or its high one down. The other half is left meaningless."""
    if PATH.name != "avx512":
        return on_words(builder, "shl" if up else "lshr", a, 4)
    # On Intel's CPUs a shift takes the one port that multiplies, and VPMULTISHIFTQB does not.
    first_bits = constant((8 * i + (-4 if up else 4)) % 64 for i in range(WIDTH))
    return call(builder, "llvm.x86.avx512.pmultishift.qb.512", BYTES, first_bits, a)


def exchange_nibbles(builder: Builder, a: Value, b: Value) -> tuple[Value, Value]:
    """Return one vector with the low nibbles of a and b, and another with their high ones."""
    mask = constant([15] * WIDTH)
    low = blend(builder, mask, a, _move_nibbles(builder, b, up=True))
    return low, blend(builder, mask, _move_nibbles(builder, a, up=False), b)


@inlined
def _times_x(a: Vector) -> Vector:
    top = a & splat(0x88)
    return (a ^ top) << 1 ^ top >> 3 ^ top >> 2  # x^4 = x + 1


@inlined
def multiples(a: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """a, x a, x^2 a and x^3 a, for a packed vector."""
    xa = _times_x(a)
    xxa = _times_x(xa)
    return a, xa, xxa, _times_x(xxa)


@inlined
def _where_odd(a: Vector) -> Vector:
    bits = a & splat(0x11)
    return (bits << 4) - bits


@inlined
def multiply(a: Vector, b: Vector) -> Vector:
    """The elementwise product of packed vectors."""
    a0, a1, a2, a3 = multiples(a)
    low = a0 & _where_odd(b) ^ a1 & _where_odd(b >> 1)
    return low ^ (a2 & _where_odd(b >> 2) ^ a3 & _where_odd(b >> 3))


@emitter()
def _store_tables(builder: Builder, to: Value, powers: Value) -> None:
    """Write the tables of 16 pairs, given their ``multiples`` in every lane."""
    for offset in range(0, 16 * TABLE_BYTES, WIDTH):
        pairs = [(offset + i) // TABLE_BYTES + i // 16 * 16 for i in range(WIDTH)]
        if _SHUFFLES:
            terms = [
                pick(builder, power, (p if i >> bit & 1 else WIDTH for i, p in enumerate(pairs)))
                for bit, power in enumerate(items(builder, powers))
            ]
            write(builder, reduce(builder.xor, terms), to, offset)
        else:
            write(
                builder, pick(builder, items(builder, powers)[offset // 16 % 4], pairs), to, offset
            )


@kernel
def write_tables(to: Address, pairs: Address, count: int) -> None:
    """Write the tables of ``count`` pairs, and of up to 15 more."""
    for i in range(0, count, 16):
        _store_tables(to + i * TABLE_BYTES, multiples(load_lane(pairs + i)))


@emitter(vector)
def look_up(builder: Builder, table: Value, elements: Value) -> Value:
    """Multiply elements, one a byte, by the pair whose table is at an address."""
    if _SHUFFLES:
        return shuffle(builder, load_lane(builder, table), elements)
    terms = []
    for bit in range(4):
        selector = constant([1 << bit] * WIDTH)
        chosen = builder.icmp_unsigned("==", builder.and_(elements, selector), selector)
        power = load_lane(builder, table, 16 * bit)
        terms.append(builder.and_(builder.sext(chosen, BYTES), power))
    return reduce(builder.xor, terms)


@emitter(vector)
def times_constant(builder: Builder, packed: Value, constant_at: Value) -> Value:
    """Multiply a packed vector by the public scalar whose ``constant_bytes`` are at an address."""
    if PATH.gfni:
        return affine(builder, packed, repeat(builder, read(builder, I64, constant_at)))
    mask = constant([15] * WIDTH)
    halves = packed, on_words(builder, "lshr", packed, 4)
    low, high = (look_up(builder, constant_at, builder.and_(half, mask)) for half in halves)
    return builder.xor(low, on_words(builder, "shl", high, 4))


def constant_bytes(scalar: int) -> bytes:
    """Return the CONSTANT_BYTES by which ``times_constant`` knows a scalar."""
    products = [scalar_product(scalar, element) for element in range(16)]
    if PATH.gfni:
        return affine_matrix(lambda byte: products[byte & 15] | products[byte >> 4] << 4)
    return bytes(products if _SHUFFLES else [products[1 << i // 16] for i in range(64)])


@emitter(types.int64)
def inverse(builder: Builder, element: Value) -> Value:
    """1 / a, and 0 for 0. The table is a shifted constant, so no address depends on a."""
    inverses = {a: b for a in range(16) for b in range(16) if scalar_product(a, b) == 1}
    table = element.type(sum(b << 4 * a for a, b in inverses.items()))
    position = builder.shl(element, element.type(2))
    return builder.and_(builder.lshr(table, position), element.type(15))


def scalar_product(a: int, b: int, modulus: int = 0x13) -> int:
    """For constants, at compile time. The default modulus is GF(16)'s."""
    product = 0
    for bit in range(modulus.bit_length() - 1):
        product ^= a * (b >> bit & 1)
        a = min(a << 1, a << 1 ^ modulus)
    return product


def affine_matrix(linear: Callable[[int], int]) -> bytes:
    """A linear map of bytes as GF2P8AFFINEQB takes it: a row for each output bit, bit 7 first."""
    return bytes(sum((linear(1 << j) >> i & 1) << j for j in range(8)) for i in range(7, -1, -1))
