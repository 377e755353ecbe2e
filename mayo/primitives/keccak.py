"""SHAKE256 (FIPS 202). A sponge is SPONGE_BYTES of memory: the state, then a position in it."""

from functools import reduce
from typing import NamedTuple

from llvmlite import ir

from mayo.primitives.cpu import PATH
from mayo.primitives.internals import for_range_slice, stack_slot_with
from mayo.primitives.jit import (
    I32,
    I64,
    Address,
    Builder,
    Value,
    call,
    constant_table,
    emitter,
    inlined,
    kernel,
    read,
    write,
)
from mayo.primitives.memory import (
    Rows,
    clear,
    copy,
    load_byte,
    load_word,
    row_at,
    store_byte,
    store_word,
)
from mayo.primitives.vector import WIDTH, pick

RATE = 136
_POSITION = 200
SPONGE_BYTES = 208
TOGETHER = 3
STREAMS = WIDTH // 8
"""How many hashes ``shake256_streams`` computes at once."""
STREAMS_BYTES = 25 * WIDTH

# AVX-512 has a register for every lane, rotations, and logic on three inputs.
_LANE = ir.VectorType(I64, 2) if PATH.name == "avx512" else I64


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


def _as_lane(builder: Builder, word: Value, kind: ir.Type) -> Value:
    if kind == I64:
        return word
    return pick(builder, builder.insert_element(kind(None), word, I32(0)), [0] * kind.count)


def _round(builder: Builder, A: list[Value], constant: Value) -> list[Value]:
    """One round on 25 lanes, lane (x, y) at x + 5y."""

    def rotate(lane: Value, bits: int) -> Value:
        name = "llvm.fshl.i64" if lane.type == I64 else f"llvm.fshl.v{lane.type.count}i64"
        return call(builder, name, lane.type, lane, lane, _as_lane(builder, I64(bits), lane.type))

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


def _permuted(builder: Builder, lanes: list[Value], unrolled: int) -> list[Value]:
    constants = constant_table(builder, "mayo.keccak.iota", I64, _round_constants())
    slots = [stack_slot_with(builder, lane) for lane in lanes]
    with for_range_slice(builder, I64(0), I64(24), I64(unrolled)) as (index, _):
        lanes = [builder.load(slot) for slot in slots]
        for step in range(unrolled):
            iota = builder.load(builder.gep(constants, [builder.add(index, I64(step))]))
            lanes = _round(builder, lanes, _as_lane(builder, iota, lanes[0].type))
        for lane, slot in zip(lanes, slots, strict=True):
            builder.store(lane, slot)
    return [builder.load(slot) for slot in slots]


@emitter()
def _rounds(builder: Builder, state: Value) -> None:
    lanes = [_as_lane(builder, read(builder, I64, state, 8 * i), _LANE) for i in range(25)]
    for i, lane in enumerate(_permuted(builder, lanes, 2)):
        word = lane if _LANE == I64 else builder.extract_element(lane, I32(0))
        write(builder, word, state, 8 * i)


@emitter()
def _rounds_of_streams(builder: Builder, states: Value) -> None:
    lanes = [read(builder, ir.VectorType(I64, STREAMS), states, WIDTH * i) for i in range(25)]
    for i, lane in enumerate(_permuted(builder, lanes, 1)):
        write(builder, lane, states, WIDTH * i)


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


class Hash(NamedTuple):
    """An input, and where its output goes. Both may be empty."""

    out: Address
    out_length: int
    data: Address
    length: int


@inlined
def compute_hash(sponge: Address, wanted: Hash) -> None:
    shake256(sponge, wanted.out, wanted.out_length, wanted.data, wanted.length)


@emitter()
def _rounds_together(builder: Builder, sponges: Value) -> None:
    """Permute TOGETHER sponges, each in one word of the same registers."""
    lanes = []
    for i in range(25):
        lane = ir.VectorType(I64, 4)(None)
        for j in range(TOGETHER):
            word = read(builder, I64, sponges, j * SPONGE_BYTES + 8 * i)
            lane = builder.insert_element(lane, word, I32(j))
        lanes.append(lane)
    for i, lane in enumerate(_permuted(builder, lanes, 2)):
        for j in range(TOGETHER):
            write(builder, builder.extract_element(lane, I32(j)), sponges, j * SPONGE_BYTES + 8 * i)


@kernel
def _hash_side_by_side(sponges: Address, hashes: tuple[Hash, Hash, Hash]) -> None:
    clear(sponges, TOGETHER * SPONGE_BYTES)
    longest = 0
    for j in range(TOGETHER):
        absorb(sponges + j * SPONGE_BYTES, hashes[j].data, hashes[j].length)
        finish(sponges + j * SPONGE_BYTES)
        longest = max(longest, hashes[j].out_length)
    for done in range(0, longest, RATE):
        _rounds_together(sponges)
        for j in range(TOGETHER):
            if done < hashes[j].out_length:
                length = min(RATE, hashes[j].out_length - done)
                copy(hashes[j].out + done, sponges + j * SPONGE_BYTES, length)


@kernel
def _hash_in_turn(sponges: Address, hashes: tuple[Hash, Hash, Hash]) -> None:
    for j in range(TOGETHER):
        compute_hash(sponges, hashes[j])


compute_together = _hash_side_by_side if PATH.name == "avx512" else _hash_in_turn
"""Compute TOGETHER hashes in as many sponges. With AVX-512 that takes the time of the longest."""


@kernel
def shake256_streams(
    states: Address, count: int, out: Rows, out_length: int, data: Rows, length: int
) -> None:
    """Hash up to STREAMS inputs, each shorter than RATE, in the STREAMS_BYTES of ``states``.

    It reads and writes whole words, so up to 8 bytes more. The caller wipes the states.
    """
    clear(states, STREAMS_BYTES)
    whole, ending = length & -8, 8 * (length & 7)
    for i in range(count):
        for x in range(0, whole, 8):
            store_word(states + x * STREAMS + 8 * i, load_word(row_at(data, i) + x))
        tail = load_word(row_at(data, i) + whole) & (1 << ending) - 1
        store_word(states + whole * STREAMS + 8 * i, tail | 0x1F << ending)
        last = states + (RATE - 8) * STREAMS + 8 * i
        store_word(last, load_word(last) ^ -(2**63))
    for block in range(0, out_length, RATE):
        _rounds_of_streams(states)
        for x in range(0, min(RATE, out_length - block), 8):
            for i in range(count):
                word = load_word(states + x * STREAMS + 8 * i)
                store_word(row_at(out, i) + block + x, word)
