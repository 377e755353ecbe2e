"""GF(q) on vectors of signed 16-bit words, with Montgomery's reduction for R = 2^16.

q is a run-time value, so the same code serves every prime up to 8191.
"""

from collections.abc import Iterable
from typing import TypeAlias

from llvmlite import ir
from numba import types

from mayo.primitives.cpu import PATH
from mayo.primitives.jit import I16, I32, I64, Builder, Value, call, emitter, kernel, read, write
from mayo.primitives.vector import (
    BYTES,
    WIDTH,
    Vector,
    array_of,
    items,
    on_words,
    pick,
    repeat,
    split,
    vector,
)

WORDS = WIDTH // 2  # in a vector
_WORDS = ir.VectorType(I16, WORDS)
SUMS = ir.VectorType(I32, WORDS // 2)  # a vector of 32-bit sums of products
_PAIR = types.UniTuple(vector, 2)
# LLVM finds these by itself too, but loses them when it hoists an operand out of a loop.
_PMADDWD, _PMULHW = {
    "avx512": ("llvm.x86.avx512.pmaddw.d.512", "llvm.x86.avx512.pmulh.w.512"),
    "avx2": ("llvm.x86.avx2.pmadd.wd", "llvm.x86.avx2.pmulh.w"),
    "ssse3": ("llvm.x86.sse2.pmadd.wd", "llvm.x86.sse2.pmulh.w"),
}.get(PATH.name, (None, None))

Field: TypeAlias = tuple[Vector, Vector]  # q and 1/q mod R, each in every word of a vector


# For emitters.


def _wide_products(builder: Builder, a: Value, b: Value) -> Value:
    """Return the 32-bit product of each pair of words."""
    wide = ir.VectorType(I32, WORDS)
    return builder.mul(*(builder.sext(builder.bitcast(factor, _WORDS), wide) for factor in (a, b)))


def _high_products(builder: Builder, a: Value, b: Value) -> Value:
    """Return the high 16 bits of the product of each pair of words."""
    if _PMULHW:
        words = (builder.bitcast(factor, _WORDS) for factor in (a, b))
        return builder.bitcast(call(builder, _PMULHW, _WORDS, *words), BYTES)
    products = _wide_products(builder, a, b)
    high = builder.lshr(products, products.type([16] * WORDS))
    return builder.bitcast(builder.trunc(high, _WORDS), BYTES)


def _subtract_multiple(builder: Builder, F: Value, high: Value, quotient: Value) -> Value:
    """Finish Montgomery's reduction: subtract the high half of quotient times q."""
    return on_words(builder, "sub", high, _high_products(builder, quotient, items(builder, F)[0]))


def pair_products(builder: Builder, a: Value, b: Value) -> Value:
    """Return a[0] b[0] + a[1] b[1], a[2] b[2] + a[3] b[3], ... as SUMS."""
    if _PMADDWD:
        return call(builder, _PMADDWD, SUMS, builder.bitcast(a, _WORDS), builder.bitcast(b, _WORDS))
    products = _wide_products(builder, a, b)
    return builder.add(*(pick(builder, products, range(i, WORDS, 2)) for i in (0, 1)))


def pick_words(builder: Builder, a: Value, indices: Iterable[int], b: Value) -> Value:
    """Return the words of a and b at these indices, where those of b follow those of a."""
    picked = pick(builder, builder.bitcast(a, _WORDS), indices, builder.bitcast(b, _WORDS))
    return builder.bitcast(picked, BYTES)


def reduce_sums(builder: Builder, F: Value, a: Value, b: Value) -> Value:
    """Return a[0]/R, b[0]/R, a[1]/R, ... from two SUMS. Each is at most |sum|/R + q/2 in size."""
    sixteen, blend = SUMS([16] * SUMS.count), [i + i % 2 * WORDS for i in range(WORDS)]
    low = pick_words(builder, a, blend, builder.shl(b, sixteen))
    high = pick_words(builder, builder.lshr(a, sixteen), blend, b)
    quotient = on_words(builder, "mul", low, items(builder, F)[1])
    return _subtract_multiple(builder, F, high, quotient)


# For kernels, and for emitters too.


@emitter(vector)
def spread(builder: Builder, value: Value) -> Value:
    """Return a vector with the low 16 bits of an integer in every word."""
    return repeat(builder, builder.trunc(value, I16))


@emitter(types.int64)
def load_entry(builder: Builder, address: Value) -> Value:
    """Return the signed 16-bit word at an address."""
    return builder.sext(read(builder, I16, address), I64)


@emitter()
def store_entry(builder: Builder, address: Value, value: Value) -> None:
    """Store the low 16 bits of an integer."""
    write(builder, builder.trunc(value, I16), address)


@emitter(vector)
def times(builder: Builder, F: Value, x: Value, y: Value) -> Value:
    """Return x y / R, at most |x y|/R + q/2 in size. In a loop, let y be the constant one."""
    quotient = on_words(builder, "mul", x, on_words(builder, "mul", y, items(builder, F)[1]))
    return _subtract_multiple(builder, F, _high_products(builder, x, y), quotient)


@emitter(vector)
def canonical(builder: Builder, F: Value, x: Value) -> Value:
    """Take residues between -q and q to 0 ... q - 1."""
    negative = on_words(builder, "ashr", x, 15)
    return on_words(builder, "add", x, builder.and_(negative, items(builder, F)[0]))


@emitter(types.int64)
def words_below_q(builder: Builder, F: Value, x: Value) -> Value:
    """Return how many words come before the first that is q or more."""
    words, q = builder.bitcast(x, _WORDS), builder.bitcast(items(builder, F)[0], _WORDS)
    flags = builder.bitcast(builder.icmp_signed(">=", words, q), ir.IntType(WORDS))
    flags = builder.or_(builder.zext(flags, I64), I64(1 << WORDS))
    return call(builder, "llvm.cttz.i64", I64, flags, ir.IntType(1)(1))


@emitter(_PAIR)
def zip_words(builder: Builder, a: Value, b: Value) -> Value:
    """Return a[0], b[0], a[1], b[1], ... as two vectors."""
    order = (i // 2 + i % 2 * WORDS for i in range(2 * WORDS))
    both = pick(builder, builder.bitcast(a, _WORDS), order, builder.bitcast(b, _WORDS))
    return array_of(builder, [builder.bitcast(half, BYTES) for half in split(builder, both, WORDS)])


@emitter(_PAIR)
def unzip_words(builder: Builder, a: Value, b: Value) -> Value:
    """Return the even words of a and then b as one vector, and their odd words as another."""
    return array_of(builder, [pick_words(builder, a, range(i, 2 * WORDS, 2), b) for i in (0, 1)])


@kernel
def reciprocal(F: Field, q: int, x: Vector) -> Vector:
    """Return R/x in each word, so that ``times`` with it divides by x. It is 0 where x is."""
    power, square, exponent = x, x, (q - 2) >> 1  # Fermat's exponent is odd
    while exponent:
        square = times(F, square, square)
        if exponent & 1:
            power = times(F, power, square)
        exponent >>= 1
    return times(F, power, spread(1))  # as a Montgomery form x is x/R, so power is R^2/x
