"""SHAKE256 (FIPS 202). A sponge is SPONGE_BYTES of memory: the state, then a position in it."""

from functools import reduce

from llvmlite import ir
from numba.core import cgutils

from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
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
from mayo.primitives.memory import clear, copy, load_byte, load_word, store_byte, store_word
from mayo.primitives.vector import pick

RATE = 136
_POSITION = 200
SPONGE_BYTES = 208

# AVX-512 has a register for every lane, rotations, and logic on three inputs.
_IN_VECTORS = PATH.name == "avx512"


def _round_constants() -> list[int]:
    """Algorithms 5 and 6: one LFSR gives seven bits of each."""
    constants, lfsr = [0] * 24, 1
    for i in range(24):
        for j in range(7):
            constants[i] |= (lfsr & 1) << (2**j - 1)
            lfsr = lfsr << 1 ^ (0x171 if lfsr & 0x80 else 0)
    return constants


def _rotations() -> dict[tuple[int, int], int]:
    """Algorithm 2: rho's offset for lane (x, y)."""
    offsets, (x, y) = {(0, 0): 0}, (1, 0)
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def _as_lane(builder: Builder, word: Value) -> Value:
    if not _IN_VECTORS:
        return word
    first = builder.insert_element(ir.VectorType(I64, 2)(None), word, I32(0))
    return pick(builder, first, [0, 0])


def _round(builder: Builder, A: list[Value], constant: Value) -> list[Value]:
    """One round on 25 lanes, lane (x, y) at x + 5y."""

    def rotate(lane: Value, bits: int) -> Value:
        name = "llvm.fshl.v2i64" if _IN_VECTORS else "llvm.fshl.i64"
        return call(builder, name, lane.type, lane, lane, _as_lane(builder, I64(bits)))

    offsets = _rotations()
    C = [reduce(builder.xor, A[x::5]) for x in range(5)]
    D = [builder.xor(C[x - 1], rotate(C[(x + 1) % 5], 1)) for x in range(5)]
    result = []
    for y in range(5):  # a plane at a time, which keeps few lanes alive
        sources = [((x + 3 * y) % 5, x) for x in range(5)]
        B = [rotate(builder.xor(A[i + 5 * j], D[i]), offsets[i, j]) for i, j in sources]
        for x in range(5):
            chi = builder.and_(builder.not_(B[(x + 1) % 5]), B[(x + 2) % 5])
            result.append(builder.xor(B[x], chi))
    result[0] = builder.xor(result[0], constant)
    return result


@emitter()
def _rounds(builder: Builder, state: Value) -> None:
    constants = constant_table(builder, "mayo.keccak.iota", I64, _round_constants())
    lanes = [_as_lane(builder, read(builder, I64, state, 8 * i)) for i in range(25)]
    slots = [cgutils.alloca_once_value(builder, lane) for lane in lanes]
    with cgutils.for_range_slice(builder, I64(0), I64(24), I64(2)) as (index, _):
        lanes = [builder.load(slot) for slot in slots]
        for step in range(2):
            iota = builder.load(builder.gep(constants, [builder.add(index, I64(step))]))
            lanes = _round(builder, lanes, _as_lane(builder, iota))
        for lane, slot in zip(lanes, slots, strict=True):
            builder.store(lane, slot)
    for i, lane in enumerate(map(builder.load, slots)):
        write(builder, builder.extract_element(lane, I32(0)) if _IN_VECTORS else lane, state, 8 * i)


@kernel
def permute(state: Address) -> None:
    """Keccak-f[1600]."""
    _rounds(state)


@kernel
def absorb(sponge: Address, data: Address, length: int) -> None:
    """Absorb more input. A new sponge is all zero."""
    position = load_word(sponge + _POSITION)
    end = data + length
    while data < end:
        here = sponge + position
        if end - data >= 8 and position <= RATE - 8:
            store_word(here, load_word(here) ^ load_word(data))
            data, position = data + 8, position + 8
        else:
            store_byte(here, load_byte(here) ^ load_byte(data))
            data, position = data + 1, position + 1
        if position == RATE:
            permute(sponge)
            position = 0
    store_word(sponge + _POSITION, position)


@kernel
def finish(sponge: Address) -> None:
    """End the input, so that the sponge can be squeezed."""
    here = sponge + load_word(sponge + _POSITION)
    store_byte(here, load_byte(here) ^ 0x1F)
    store_byte(sponge + RATE - 1, load_byte(sponge + RATE - 1) ^ 0x80)
    store_word(sponge + _POSITION, RATE)


@kernel
def squeeze(sponge: Address, out: Address, length: int) -> None:
    position = load_word(sponge + _POSITION)
    while length > 0:
        if position == RATE:
            permute(sponge)
            position = 0
        taken = min(length, RATE - position)
        copy(out, sponge + position, taken)
        out, length, position = out + taken, length - taken, position + taken
    store_word(sponge + _POSITION, position)


@kernel
def shake256(sponge: Address, out: Address, out_length: int, data: Address, length: int) -> None:
    """Hash in one go. The output may overlap the input; the caller wipes the sponge."""
    clear(sponge, SPONGE_BYTES)
    absorb(sponge, data, length)
    finish(sponge)
    squeeze(sponge, out, out_length)
