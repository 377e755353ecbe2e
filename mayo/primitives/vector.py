"""A numba type that lives in one vector register.

A vector is WIDTH bytes, in lanes of 16. It has ``&``, ``|`` and ``^``; ``+``, ``-``, ``<<`` and
``>>`` work on its 16-bit words, so bits cross between the two bytes of a word. No load or store
needs alignment.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from mayo.primitives import internals
from mayo.primitives.cpu import PATH, held_back_from_avx
from mayo.primitives.internals import Context, Function, Signature
from mayo.primitives.jit import (
    I8,
    I16,
    I32,
    I64,
    Address,
    Builder,
    Value,
    call,
    constant_table,
    emitter,
    kernel,
    read,
    write,
)

WIDTH = PATH.vector_bytes
LANES = WIDTH // 16
BYTES = ir.VectorType(I8, WIDTH)
LANE = ir.VectorType(I8, 16)
_WORDS = ir.VectorType(I16, WIDTH // 2)

Vector: TypeAlias = Any  # for annotations; ``vector`` is the numba type


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"vector{WIDTH}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: object, kind: types.Type) -> None:
        super().__init__(manager, kind, BYTES)


vector = _VectorType()


# For emitters.


def constant(values: Iterable[int], kind: ir.Type = I8) -> Value:
    items = list(values)
    return ir.VectorType(kind, len(items))(items)


def pick(builder: Builder, a: Value, indices: Iterable[int], b: Value = None) -> Value:
    """Return the elements of a, followed by b or else by zeros, at fixed indices."""
    return builder.shuffle_vector(a, a.type(None) if b is None else b, constant(indices, I32))


def join(builder: Builder, parts: Sequence[Value]) -> Value:
    """Concatenate equal vectors, whose number is a power of two."""
    if len(parts) == 1:
        return parts[0]
    low, high = join(builder, parts[: len(parts) // 2]), join(builder, parts[len(parts) // 2 :])
    return pick(builder, low, range(2 * low.type.count), high)


def split(builder: Builder, value: Value, length: int) -> list[Value]:
    starts = range(0, value.type.count, length)
    return [pick(builder, value, range(start, start + length)) for start in starts]


def repeat(builder: Builder, scalar: Value) -> Value:
    """Fill a vector with copies of an integer of any width."""
    count = 8 * WIDTH // scalar.type.width
    first = builder.insert_element(ir.VectorType(scalar.type, count)(None), scalar, I32(0))
    return builder.bitcast(pick(builder, first, [0] * count), BYTES)


def on_words(builder: Builder, instruction: str, a: Value, b: Value | int) -> Value:
    """Apply an instruction such as "shl" to the 16-bit words of a and b."""
    other = _WORDS([b] * _WORDS.count) if isinstance(b, int) else builder.bitcast(b, _WORDS)
    result = getattr(builder, instruction)(builder.bitcast(a, _WORDS), other)
    return builder.bitcast(result, BYTES)


def items(builder: Builder, array: Value) -> list[Value]:
    return [builder.extract_value(array, i) for i in range(array.type.count)]


def array_of(builder: Builder, values: Sequence[Value]) -> Value:
    """Return the value of a numba UniTuple."""
    array = ir.ArrayType(values[0].type, len(values))(ir.Undefined)
    for i, value in enumerate(values):
        array = builder.insert_value(array, value, i)
    return array


def _shift(instruction: str) -> Callable[..., Value]:
    return lambda b, a, bits: on_words(b, instruction, a, repeat(b, b.trunc(bits, I16)))


OPERATORS = [
    ([operator.and_, operator.iand], vector, lambda b, x, y: b.and_(x, y)),
    ([operator.or_, operator.ior], vector, lambda b, x, y: b.or_(x, y)),
    ([operator.xor, operator.ixor], vector, lambda b, x, y: b.xor(x, y)),
    ([operator.add, operator.iadd], vector, lambda b, x, y: on_words(b, "add", x, y)),
    ([operator.sub, operator.isub], vector, lambda b, x, y: on_words(b, "sub", x, y)),
    ([operator.lshift], types.int64, _shift("shl")),
    ([operator.rshift], types.int64, _shift("lshr")),
]
"""Each row has operators, the type of their right operand, and their emitter."""


def _define(operators: Sequence[Function], right: types.Type, emit: Callable[..., Value]) -> None:
    def typer(args: Sequence[types.Type]) -> Signature:
        fits = len(args) == 2 and args[0] == vector and types.unliteral(args[1]) == right
        return vector(vector, right) if fits else None

    def lower(
        context: Context, builder: Builder, signature: Signature, args: Sequence[Value]
    ) -> Value:
        return emit(builder, *args)

    for function in operators:
        internals.define(function, [_VectorType, type(right)], typer, lower)


for _row in OPERATORS:
    _define(*_row)


# For kernels, and for emitters too.


@emitter()
def reset_registers(builder: Builder) -> None:
    """SSE runs at under half its speed after a library that left the AVX registers in use."""
    if held_back_from_avx():
        llvm.initialize_native_asmparser()
        builder.asm(ir.FunctionType(ir.VoidType(), []), "vzeroupper", "", [], side_effect=True)


@emitter(vector)
def load(builder: Builder, address: Value) -> Value:
    return read(builder, BYTES, address)


@emitter()
def store(builder: Builder, address: Value, value: Value) -> None:
    write(builder, value, address)


@emitter(vector)
def load_lane(builder: Builder, address: Value, offset: int = 0) -> Value:
    """The 16 bytes at an address, in every lane."""
    return pick(builder, read(builder, LANE, address, offset), list(range(16)) * LANES)


@emitter(vector)
def splat(builder: Builder, value: Value) -> Value:
    """The low byte of an integer, in every byte."""
    return repeat(builder, builder.trunc(value, I8))


@emitter(vector)
def bytes_before(builder: Builder, position: Value) -> Value:
    """A mask of the bytes before a position, which is public and may lie outside the vector."""
    edge = constant_table(builder, "mayo.edge", I8, [255] * WIDTH + [0] * WIDTH)
    clamped = call(builder, "llvm.smin.i64", I64, position, I64(WIDTH))
    clamped = call(builder, "llvm.smax.i64", I64, clamped, I64(0))
    return read(builder, BYTES, builder.sub(builder.ptrtoint(edge, I64), clamped), WIDTH)


@emitter(types.UniTuple(vector, 2))
def interleave(builder: Builder, a: Value, b: Value) -> Value:
    """a[0], b[0], a[1], b[1], ... as two vectors."""
    both = pick(builder, a, (i // 2 + i % 2 * WIDTH for i in range(2 * WIDTH)), b)
    return array_of(builder, split(builder, both, WIDTH))


@emitter(vector)
def even_bytes(builder: Builder, a: Value, b: Value) -> Value:
    """a[0], a[2], ... and then b[0], b[2], ..."""
    return pick(builder, a, range(0, 2 * WIDTH, 2), b)


def shuffle(builder: Builder, table: Value, indices: Value) -> Value:
    """Look up indices below 16 in each lane of a table, in constant time. Not on "portable"."""
    name = {
        "avx512": "llvm.x86.avx512.pshuf.b.512",
        "avx2": "llvm.x86.avx2.pshuf.b",
        "ssse3": "llvm.x86.ssse3.pshuf.b.128",
        "neon": "llvm.aarch64.neon.tbl1.v16i8",
    }[PATH.name]
    return call(builder, name, BYTES, table, indices)


def blend(builder: Builder, mask: Value, a: Value, b: Value) -> Value:
    """The bits of a where the mask's are set, and those of b elsewhere."""
    if PATH.name != "avx512":
        return builder.xor(builder.and_(builder.xor(a, b), mask), b)
    words = ir.VectorType(I64, 8)
    inputs = [builder.bitcast(value, words) for value in (a, b, mask)]
    result = call(builder, "llvm.x86.avx512.pternlog.q.512", words, *inputs, I32(0xE4))
    return builder.bitcast(result, BYTES)


def affine(builder: Builder, data: Value, matrices: Value) -> Value:
    """Multiply each byte by the 8 x 8 matrix of bits in its 64-bit word. Only with GFNI."""
    return call(builder, f"llvm.x86.vgf2p8affineqb.{8 * WIDTH}", BYTES, data, matrices, I8(0))


@kernel
def xor_into(to: Address, source: Address, length: int) -> None:
    """XOR ``length`` bytes into ``to``, reading and rewriting up to a vector more."""
    whole = length & -WIDTH
    for x in range(0, whole, WIDTH):
        store(to + x, load(to + x) ^ load(source + x))
    store(to + whole, load(to + whole) ^ load(source + whole) & bytes_before(length - whole))
