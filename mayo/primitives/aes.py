"""The AES-128 keystream, for public keys only: without AES instructions it indexes tables.

Block j is the encryption of IV xor j. The counter's last byte reaches one column of the state
in round 1, and its next four bytes reach the other three. So the state after round 2 is one
term from the last byte XOR one term from the rest. The first is tabulated and the second
changes every 256 blocks, which leaves eight rounds a block in place of ten.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from llvmlite import ir
from numba import types

from mayo.primitives.cpu import PATH
from mayo.primitives.internals import stack_slot
from mayo.primitives.jit import (
    I8,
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
from mayo.primitives.vector import (
    LANE,
    LANES,
    WIDTH,
    array_of,
    items,
    join,
    load,
    load_lane,
    pick,
    split,
    store,
    vector,
)

REGISTER = WIDTH if PATH.aes == "vaes" else 16  # the bytes that one instruction encrypts
STEP = 256 if PATH.aes == "tables" else 8 * REGISTER  # enough blocks to hide a round's latency
_PERIOD_BITS = 12
_PERIOD = 1 << _PERIOD_BITS  # the bytes of 256 blocks
_LATE_ROUNDS = range(3, 11)

# Offsets in the scratch, which starts with the round keys.
_TABLE = 192
_TERMS = _TABLE + _PERIOD


def scratch_bytes(length: int) -> int:
    """Return the scratch memory that a keystream of ``length`` bytes needs."""
    return _TERMS + 16 * (length // _PERIOD) + WIDTH


def _double(a: int) -> int:
    return a << 1 ^ (0x11B if a & 0x80 else 0)


def _round_tables(last: bool) -> list[int]:
    """What each row's byte gives to a little-endian column in one round: 4 x 256 words."""
    powers = [1]  # of the generator x + 1
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverse = {0: 0} | {power: powers[-i] for i, power in enumerate(powers)}
    columns = []
    for byte in range(256):
        spread = reduce(int.__xor__, (inverse[byte] << i for i in range(5)))
        s = (spread ^ spread >> 8 ^ 0x63) & 255
        columns.append(s if last else _double(s) | s << 8 | s << 16 | (_double(s) ^ s) << 24)
    return [(c << 8 * row | c >> 32 - 8 * row) & 0xFFFFFFFF for row in range(4) for c in columns]


@emitter()
def _round_in_place(builder: Builder, state: Value, key: Value, last: Value) -> None:
    """One round by tables on the block at an address. ``last`` is a literal, 0 or 1."""
    tables = constant_table(builder, f"mayo.aes{last.constant}", I32, _round_tables(last.constant))
    key = builder.bitcast(split(builder, key, 16)[0], ir.VectorType(I32, 4))
    columns = [builder.extract_element(key, I32(c)) for c in range(4)]
    for c in range(4):
        # For the middle bytes, one load does the work of a copy, a shift and a mask.
        middle = [read(builder, I8, state, 4 * c + row) for row in (1, 2)]
        word = read(builder, I32, state, 4 * c)
        first, top = builder.trunc(word, I8), builder.trunc(builder.lshr(word, I32(24)), I8)
        for row, byte in enumerate([first, *middle, top]):
            table = builder.gep(tables, [I64(256 * row)])
            term = builder.load(builder.gep(table, [builder.zext(byte, I64)]))
            columns[c - row] = builder.xor(columns[c - row], term)
    for c, column in enumerate(columns):
        write(builder, column, state, 4 * c)


def one_round(builder: Builder, state: Value, key: Value, *, last: bool = False) -> Value:
    """One round on a register of blocks, ending with the round key at the address ``key``."""
    if PATH.aes == "tables":
        slot = stack_slot(builder, LANE)
        builder.store(state, slot)
        _round_in_place(
            builder, builder.ptrtoint(slot, I64), read(builder, LANE, key), I64(int(last))
        )
        return builder.load(slot)
    return _round_instruction(builder, state, _in_every_block(builder, key, state.type.count), last)


def _in_every_block(builder: Builder, address: Value, length: int = REGISTER) -> Value:
    """A register with the 16 bytes at an address in each of its blocks."""
    return pick(builder, read(builder, LANE, address), list(range(16)) * (length // 16))


def _round_instruction(builder: Builder, state: Value, round_key: Value, last: bool) -> Value:
    if PATH.aes == "armv8":  # AESE adds a key first; LLVM moves the previous round's there
        state = call(builder, "llvm.aarch64.crypto.aese", LANE, state, LANE(None))
        if not last:
            state = call(builder, "llvm.aarch64.crypto.aesmc", LANE, state)
        return builder.xor(state, round_key)
    name = "llvm.x86.aesni.aesenclast" if last else "llvm.x86.aesni.aesenc"
    name += {16: "", 32: ".256", 64: ".512"}[state.type.count]
    words = ir.VectorType(I64, state.type.count // 8)
    arguments = builder.bitcast(state, words), builder.bitcast(round_key, words)
    return builder.bitcast(call(builder, name, words, *arguments), state.type)


def _key(builder: Builder, keys: Value, number: int) -> Value:
    return builder.add(keys, I64(16 * number))


@emitter()
def _next_key(builder: Builder, keys: Value, constant: Value) -> None:
    """Write the round key that follows the one at ``keys``."""
    key, following = read(builder, LANE, keys), _key(builder, keys, 1)
    # With four equal columns ShiftRows does nothing, so a last round is SubWord and an XOR.
    write(
        builder,
        pick(
            builder,
            builder.bitcast(builder.trunc(constant, I32), ir.VectorType(I8, 4)),
            [0, 1, 2, 3] * 4,
        ),
        following,
    )
    word = one_round(builder, pick(builder, key, [13, 14, 15, 12] * 4), following, last=True)
    for shift in (4, 8):
        key = builder.xor(key, pick(builder, key, [16] * shift + list(range(16 - shift))))
    write(builder, builder.xor(key, word), following)


@emitter(vector)
def _first_rounds(builder: Builder, keys: Value, iv: Value, block: Value) -> Value:
    """The states after round 2 of the blocks from number ``block``, a multiple of LANES, on."""
    counter = builder.bitcast(builder.trunc(block, I32), ir.VectorType(I8, 4))
    counters = pick(builder, counter, ([4] * 12 + [3, 2, 1, 0]) * LANES)
    steps = counters.type([i // 16 * (i % 16 == 15) for i in range(WIDTH)])
    whitened = builder.xor(builder.xor(iv, load_lane(builder, keys)), steps)
    states = split(builder, builder.xor(whitened, counters), REGISTER)
    for number in (1, 2):
        states = [one_round(builder, state, _key(builder, keys, number)) for state in states]
    return join(builder, states)


class Place(NamedTuple):
    """A position in the keystream, and the address that the bytes from there go to."""

    position: Value
    to: Value


@emitter(types.UniTuple(vector, len(_LATE_ROUNDS)))
def late_keys(builder: Builder, scratch: Value) -> Value:
    """The keys of rounds 3 to 10, which a loop around ``encrypt`` can keep in registers."""
    keys = [load_lane(builder, _key(builder, scratch, number)) for number in _LATE_ROUNDS]
    return array_of(builder, keys)


def encrypt(
    builder: Builder,
    scratch: Value,
    keys: Value,
    places: Sequence[Place],
    length: int,
    *,
    adding: bool = False,
) -> None:
    """Write ``length`` bytes of keystream for each place, by AES instructions.

    A position is a multiple of ``length``, and ``keys`` are the ``late_keys``. With ``adding``,
    the keystream is XORed into what is there.
    """
    register, offsets = ir.VectorType(I8, REGISTER), range(0, length, REGISTER)
    states = []
    for position, _ in places:
        table = builder.add(scratch, builder.and_(position, I64(_PERIOD - 1)))
        period = builder.lshr(position, I64(_PERIOD_BITS))
        terms = builder.add(scratch, I64(_TERMS))
        term = _in_every_block(builder, builder.add(terms, builder.mul(period, I64(16))))
        states += [
            builder.xor(read(builder, register, table, _TABLE + offset), term) for offset in offsets
        ]
    for number, key in zip(_LATE_ROUNDS, items(builder, keys), strict=True):
        key = split(builder, key, REGISTER)[0]
        states = [_round_instruction(builder, state, key, number == 10) for state in states]
    for state, (place, offset) in zip(states, product(places, offsets), strict=True):
        if adding:
            state = builder.xor(state, read(builder, register, place.to, offset))
        write(builder, state, place.to, offset)


@emitter()
def _step_by_instructions(builder: Builder, to: Value, position: Value, scratch: Value) -> None:
    encrypt(builder, scratch, late_keys(builder, scratch), [Place(position, to)], STEP)


@inlined
def _step_by_tables(to: Address, position: int, scratch: Address) -> None:
    """A round at a time over all the blocks, since one block's rounds wait for each other."""
    table = scratch + _TABLE + (position & _PERIOD - 1)
    term = load_lane(scratch + _TERMS + 16 * (position >> _PERIOD_BITS))
    for x in range(0, STEP, WIDTH):
        store(to + x, load(table + x) ^ term)
    for number in range(3, 10):
        key = load_lane(scratch + 16 * number)
        for block in range(to, to + STEP, 16):
            _round_in_place(block, key, 0)
    key = load_lane(scratch + 160)
    for block in range(to, to + STEP, 16):
        _round_in_place(block, key, 1)


step = _step_by_tables if PATH.aes == "tables" else _step_by_instructions
"""Write the STEP bytes of keystream from a position, which is a multiple of STEP."""


@kernel
def begin(scratch: Address, length: int, key: Address, iv: Address) -> None:
    """Prepare for the first ``length`` bytes of a keystream, fewer than 2^36, in any order."""
    store(scratch, load_lane(key))
    constant = 1
    for number in range(10):
        _next_key(scratch + 16 * number, constant)
        constant = constant << 1 ^ (constant >> 7) * 0x11B
    start = load_lane(iv)
    for x in range(0, min(length, _PERIOD), WIDTH):
        store(scratch + _TABLE + x, _first_rounds(scratch, start, x >> 4))
    first_states = load(scratch + _TABLE)
    for period in range((length >> _PERIOD_BITS) + 1):
        states = _first_rounds(scratch, start, period << 8)
        store(scratch + _TERMS + 16 * period, states ^ first_states)


@kernel
def write_range(stream: Address, start: int, end: int, scratch: Address) -> None:
    """Write the bytes from ``start`` to ``end`` to their places, and up to STEP on each side."""
    for position in range(start & -STEP, end, STEP):
        step(stream + position, position, scratch)


@emitter()
def _add_step(builder: Builder, to: Value, position: Value, scratch: Value) -> None:
    encrypt(builder, scratch, late_keys(builder, scratch), [Place(position, to)], STEP, adding=True)


@kernel
def add_range(stream: Address, start: int, end: int, scratch: Address) -> None:
    """Like ``write_range``, but XOR the bytes into their places. It needs AES instructions."""
    for position in range(start & -STEP, end, STEP):
        _add_step(stream + position, position, scratch)


@inlined
def keystream(out: Address, length: int, key: Address, iv: Address, scratch: Address) -> None:
    """Write ``length`` bytes, and up to STEP more."""
    begin(scratch, length, key, iv)
    write_range(out, 0, length, scratch)
