"""Between round 1's bitsliced m-vectors and the packed ones on which the kernels work.

Four registers hold the four planes of several m-vectors. Bit (b2 b1 b0) of a byte of plane
(p1 p0) belongs at bit (b0 p1 p0) of the (b2 b1)th of four packed bytes. Three exchanges between
a bit of the register's number and a bit of the position do that, and interleaving the registers
puts the bytes in order.
"""

from mayo.primitives.jit import (
    I64,
    Address,
    Builder,
    Value,
    emitter,
    kernel,
    read,
    write,
)
from mayo.primitives.vector import BYTES, LANE, WIDTH, constant, join, on_words, pick, split

# The step between the registers' numbers, the shift, and the bits that stay in the first.
_EXCHANGES = [(1, 1, 0x55), (2, 2, 0x33), (1, 4, 0x0F)]
_BYTE_ORDER = [0, 2, 1, 3]


def reach(m_bytes: int) -> int:
    """How far a conversion may run past the last m-vector.

    The result of ``unslice`` may overlap its source if it starts this much earlier.
    """
    return (m_bytes + 64) * (WIDTH // 16)


def _exchange(builder: Builder, registers: list[Value], step: int, shift: int, mask: int) -> None:
    for i in (0, 3 - step):
        a, b = registers[i], registers[i + step]
        differ = builder.xor(on_words(builder, "lshr", a, shift), b)
        differ = builder.and_(differ, constant([mask] * WIDTH))
        registers[i] = builder.xor(a, on_words(builder, "shl", differ, shift))
        registers[i + step] = builder.xor(b, differ)


def _zip(builder: Builder, a: Value, b: Value, size: int) -> list[Value]:
    """Interleave items of ``size`` bytes from the low halves of the lanes, then from the high."""
    order = [
        lane + item + side + byte
        for lane in range(0, WIDTH, 16)
        for item in range(0, 8, size)
        for side in (0, WIDTH)
        for byte in range(size)
    ]
    return [pick(builder, a, (i + half for i in order), b) for half in (0, 8)]


def _to_packed(builder: Builder, planes: list[Value]) -> list[Value]:
    """Return four registers. Lane l of register q is quarter q of what lane l's planes give."""
    for exchange in _EXCHANGES:
        _exchange(builder, planes, *exchange)
    a, b, c, d = (planes[i] for i in _BYTE_ORDER)
    halves = zip(_zip(builder, a, b, 1), _zip(builder, c, d, 1), strict=True)
    return [quarter for x, y in halves for quarter in _zip(builder, x, y, 2)]


def _at(builder: Builder, base: Value, step: Value, count: int) -> Value:
    return builder.add(base, builder.mul(step, I64(count)))


@emitter()
def _unslice_lanes(builder: Builder, to: Value, source: Value, plane_bytes: Value) -> None:
    """Convert 16 bytes of each plane of as many m-vectors as there are lanes."""
    starts = range(0, WIDTH // 4, 4)  # counted in planes
    planes = [
        join(
            builder, [read(builder, LANE, _at(builder, source, plane_bytes, i + p)) for i in starts]
        )
        for p in range(4)
    ]
    quarters = [split(builder, x, 16) for x in _to_packed(builder, planes)]
    for lane, start in enumerate(starts):
        for q in range(4):
            write(builder, quarters[q][lane], _at(builder, to, plane_bytes, start), 16 * q)


@emitter()
def _unslice_64(builder: Builder, to: Value, source: Value) -> None:
    """Convert four registers of m-vectors with m = 64, whose planes only half fill a lane."""
    data = join(builder, [read(builder, BYTES, source, WIDTH * i) for i in range(4)])
    planes = [
        pick(builder, data, (i // 8 * 32 + 8 * p + i % 8 for i in range(WIDTH))) for p in range(4)
    ]
    quarters = join(builder, _to_packed(builder, planes))
    order = (i // 16 % 4 * WIDTH + i // 64 * 16 + i % 16 for i in range(4 * WIDTH))
    for i, part in enumerate(split(builder, pick(builder, quarters, order), WIDTH)):
        write(builder, part, to, WIDTH * i)


@emitter()
def _slice_lane(builder: Builder, to: Value, source: Value, plane_bytes: Value) -> None:
    """Convert 64 packed bytes into 16 of each plane."""
    data = join(builder, [read(builder, LANE, source, 16 * q) for q in range(4)])
    planes = [
        pick(builder, data, (i % 16 * 4 + byte for i in range(WIDTH))) for byte in _BYTE_ORDER
    ]
    for exchange in reversed(_EXCHANGES):
        _exchange(builder, planes, *exchange)
    for p, plane in enumerate(planes):
        write(builder, split(builder, plane, 16)[0], _at(builder, to, plane_bytes, p))


@kernel
def unslice(to: Address, source: Address, length: int, m_bytes: int) -> None:
    """Convert ``length`` bytes of bitsliced m-vectors into packed ones."""
    if m_bytes == 32:
        for x in range(0, length, 4 * WIDTH):
            _unslice_64(to + x, source + x)
        return
    for x in range(0, length, m_bytes * (WIDTH // 16)):
        # The last, partial piece goes first, since what it overruns is written afterwards.
        for piece in range((m_bytes - 1) >> 6, -1, -1):
            _unslice_lanes(to + x + 64 * piece, source + x + 16 * piece, m_bytes >> 2)


@kernel
def bitslice(to: Address, source: Address, length: int, m_bytes: int) -> None:
    """The inverse of ``unslice``. The two areas must not overlap."""
    for x in range(0, length, m_bytes):
        for piece in range((m_bytes - 1) >> 6, -1, -1):
            _slice_lane(to + x + 16 * piece, source + x + 64 * piece, m_bytes >> 2)
