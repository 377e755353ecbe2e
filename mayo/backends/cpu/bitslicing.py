"""Round 1's bitsliced m-vectors, and the order in which the kernels hold their elements.

A product needs the four bits of an element in one nibble, and does not mind which. So the
conversion does no more than that: it transposes 4 x 4 bits across the planes, after which byte i
of quarter t holds the elements 8i + t and 8i + t + 4. Done twice, it restores the planes. Only
whipping needs the elements in order, and it sorts the few m-vectors that reach it.
"""

from llvmlite import ir

from mayo.primitives import aes
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import (
    I8,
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
    BYTES,
    LANE,
    LANES,
    WIDTH,
    affine,
    constant,
    join,
    load,
    load_lane,
    on_words,
    pick,
    splat,
    split,
    store,
)

SPILLED_ZEROS = 192
"""How many zeros ``spread_in_order`` may write after a polynomial's m coefficients."""


def reach(m_bytes: int) -> int:
    """How far a conversion may read and write past the last m-vector.

    Its result may overlap its source if it starts this much earlier.
    """
    return (m_bytes + 64) * LANES


def _exchange(builder: Builder, a: Value, b: Value, shift: int) -> tuple[Value, Value]:
    """Exchange the upper ``shift`` bits of every 2 * ``shift`` in a with the lower ones in b."""
    low = constant([{1: 0x55, 2: 0x33, 4: 0x0F}[shift]] * WIDTH)
    differ = builder.and_(builder.xor(on_words(builder, "lshr", a, shift), b), low)
    return builder.xor(a, on_words(builder, "shl", differ, shift)), builder.xor(b, differ)


def _transposed(builder: Builder, a: Value, b: Value, c: Value, d: Value) -> list[Value]:
    (a, b), (c, d) = _exchange(builder, a, b, 1), _exchange(builder, c, d, 1)
    (a, c), (b, d) = _exchange(builder, a, c, 2), _exchange(builder, b, d, 2)
    return [a, b, c, d]


def _zip(builder: Builder, a: Value, b: Value, size: int) -> list[Value]:
    """Interleave items of ``size`` bytes from the low halves of the lanes, then from the high."""
    # Shuffles of unlike types are not merged, and LLVM lowers the merged ones badly.
    count, lane = a.type.count // size, 16 // size
    items = [
        builder.bitcast(vector, ir.VectorType(ir.IntType(8 * size), count)) for vector in (a, b)
    ]
    order = [i // lane * lane + i % lane // 2 + i % 2 * count for i in range(count)]
    halves = (
        pick(builder, items[0], (i + start for i in order), items[1]) for start in (0, lane // 2)
    )
    return [builder.bitcast(half, a.type) for half in halves]


def _at(builder: Builder, base: Value, step: Value, count: int) -> Value:
    return builder.add(base, builder.mul(step, I64(count)))


def _read_lanes(builder: Builder, source: Value, step: Value) -> list[Value]:
    """Deal pieces of 16 bytes, ``step`` apart, to the lanes of four registers in turn."""
    pieces = [read(builder, LANE, _at(builder, source, step, i)) for i in range(4 * LANES)]
    return [join(builder, pieces[i::4]) for i in range(4)]


def _write_lanes(builder: Builder, registers: list[Value], to: Value, step: Value) -> None:
    pieces = [split(builder, registers[i % 4], 16)[i // 4] for i in range(4 * LANES)]
    together = LANES if getattr(step, "constant", None) == 16 else 1
    for i in range(0, len(pieces), together):
        write(builder, join(builder, pieces[i : i + together]), _at(builder, to, step, i))


@emitter()
def _convert_lanes(builder: Builder, to: Value, source: Value, plane_bytes: Value) -> None:
    """Convert 16 bytes of each plane of one m-vector a lane."""
    planes = _read_lanes(builder, source, plane_bytes)
    _write_lanes(builder, _transposed(builder, *planes), to, plane_bytes)


@emitter()
def _convert_64(builder: Builder, to: Value, source: Value) -> None:
    """Convert two m-vectors a lane, for m = 64, whose planes only half fill one."""
    a, b, c, d = _read_lanes(builder, source, I64(16))
    a, b, c, d = _transposed(builder, *_zip(builder, a, c, 8), *_zip(builder, b, d, 8))
    (a, b), (c, d) = _zip(builder, a, b, 8), _zip(builder, c, d, 8)
    _write_lanes(builder, [a, c, b, d], to, I64(16))


def _permutations(plane: int) -> list[int]:
    """For planes of this length: where each byte of ``_convert_by_gfni`` is from, and goes to."""
    column = [i // plane * 4 * plane + i % plane for i in range(16)]
    gather = [(column[i // 4 ^ 1] + (3 - i % 4) * plane) % 64 for i in range(64)]
    scatter = {column[i // 4] + i % 4 * plane: i for i in range(64)}
    return gather + [scatter.get(i, 0) for i in range(64)]


@emitter()
def _convert_by_gfni(builder: Builder, to: Value, source: Value, plane_bytes: Value) -> None:
    """Convert the whole m-vectors in one register of AVX-512.

    Each 64-bit word gets two bytes of every plane and is transposed as a matrix of bits. That
    pairs the elements j and j + 8, so half of the nibbles then change places.
    """
    orders = [i for plane in range(1, 17) for i in _permutations(plane)]
    table = builder.bitcast(constant_table(builder, "mayo.planes", I8, orders), BYTES.as_pointer())
    table = builder.gep(table, [builder.sub(builder.add(plane_bytes, plane_bytes), I64(2))])

    def permuted(data: Value, which: int) -> Value:
        order = builder.load(builder.gep(table, [I64(which)]))
        return call(builder, "llvm.x86.avx512.permvar.qi.512", BYTES, data, order)

    identity, matrices = constant(1 << i % 8 for i in range(64)), permuted(load(builder, source), 0)
    data = affine(builder, identity, matrices)
    words, shift = builder.bitcast(data, ir.VectorType(I64, 8)), constant([28] * 8, I64)
    differ = builder.xor(builder.lshr(words, shift), words)
    differ = builder.and_(differ, constant([0xF0F0F0F0] * 8, I64))
    words = builder.xor(words, builder.xor(differ, builder.shl(differ, shift)))
    store(builder, to, permuted(builder.bitcast(words, BYTES), 1))


@inlined
def _group_by_lanes(to: Address, source: Address, m_bytes: int) -> int:
    if m_bytes == 32:
        _convert_64(to, source)
        return 64 * LANES
    piece = (m_bytes >> 2) - 1 & -16
    while piece > 0:  # the last piece goes first, since what it overruns is written afterwards
        _convert_lanes(to + piece, source + piece, m_bytes >> 2)
        piece -= 16
    _convert_lanes(to, source, m_bytes >> 2)
    return m_bytes * LANES


@inlined
def _group_by_gfni(to: Address, source: Address, m_bytes: int) -> int:
    if m_bytes > 64:
        return _group_by_lanes(to, source, m_bytes)
    step = 2 * m_bytes if m_bytes <= 32 else m_bytes
    _convert_by_gfni(to, source, m_bytes >> 2)
    _convert_by_gfni(to + step, source + step, m_bytes >> 2)
    _convert_by_gfni(to + 2 * step, source + 2 * step, m_bytes >> 2)
    _convert_by_gfni(to + 3 * step, source + 3 * step, m_bytes >> 2)
    return 4 * step


# Converts a few whole m-vectors, and returns their length.
_convert_group = _group_by_gfni if PATH.name == "avx512" else _group_by_lanes


@inlined
def _convert_up_to(to: Address, source: Address, done: int, end: int, m_bytes: int) -> int:
    while done < end:
        done += _convert_group(to + done, source + done, m_bytes)
    return done


@inlined
def _convert_more(to: Address, source: Address, done: int, end: int, m_bytes: int) -> int:
    """With an official length as a constant, no address needs a register: twice as fast."""
    if m_bytes == 32:
        return _convert_up_to(to, source, done, end, 32)
    if m_bytes == 48:
        return _convert_up_to(to, source, done, end, 48)
    if m_bytes == 64:
        return _convert_up_to(to, source, done, end, 64)
    return _convert_up_to(to, source, done, end, m_bytes)


@kernel
def convert(to: Address, source: Address, length: int, m_bytes: int) -> None:
    """Convert ``length`` bytes of m-vectors from planes to nibbles, or back."""
    _convert_more(to, source, 0, length, m_bytes)


@kernel
def convert_keystream(
    to: Address, source: Address, length: int, m_bytes: int, aes_scratch: Address
) -> None:
    """Write a keystream that has been begun to ``source``, and convert it close behind.

    AES leaves half of the vector units idle, and the conversion runs partly in them.
    """
    done, lag = 0, aes.STEP + m_bytes * LANES
    for x in range(0, length, aes.STEP):
        aes.step(source + x, x, aes_scratch)
        done = _convert_more(to, source, done, x - lag, m_bytes)
    convert(to + done, source + done, length - done, m_bytes)


@emitter()
def _sort_128(builder: Builder, to: Value, low: Value, high: Value, quarter: Value) -> None:
    """Write 128 elements of two converted m-vectors in order, one of each to a byte."""
    lows, highs = (
        [load_lane(builder, _at(builder, x, quarter, t)) for t in range(4)] for x in (low, high)
    )
    exchanged = [_exchange(builder, a, b, 4) for a, b in zip(lows, highs, strict=True)]
    # Element 8i + t is at byte i of the tth list, and a list is its registers end to end.
    lists = [[split(builder, pair[half], 16)[0]] for half in (0, 1) for pair in exchanged]
    for size in 1, 2, 4:
        lists = [
            [
                part
                for a, b in zip(*lists[i : i + 2], strict=True)
                for part in _zip(builder, a, b, size)
            ]
            for i in range(0, len(lists), 2)
        ]
    for i in range(0, 8, LANES):
        write(builder, join(builder, lists[0][i : i + LANES]), to, 16 * i)


@kernel
def spread_in_order(to: Address, low: Address, high: Address, m: int) -> None:
    """Write two converted m-vectors as a polynomial of ``whipping``, and then zeros."""
    for x in range(0, m, 128):
        _sort_128(to + x, low + (x >> 3), high + (x >> 3), m >> 3)
    for x in range(m, (m + 127) & -128, WIDTH):
        store(to + x, splat(0))
