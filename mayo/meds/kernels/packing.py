"""Compress and Decompress, for entries of any width up to 13 bits."""

from llvmlite import ir

from mayo.meds.kernels.field import canonical, pair_products, spread, store_entry
from mayo.meds.kernels.workspace import Fields, field_of
from mayo.primitives.jit import I32, I64, Address, Builder, Value, emitter, kernel, write
from mayo.primitives.memory import copy, load_word, store_word
from mayo.primitives.vector import LANES, WIDTH, load, pick, repeat, split, store

_QUADS = ir.VectorType(I64, 2 * LANES)


@emitter()
def _pack_vector(builder: Builder, out: Value, entries: Value, bits: Value) -> None:
    """Join neighbours three times over, so that each lane's 8 entries become ``bits`` bytes."""

    def every(value: Value) -> Value:
        return builder.bitcast(repeat(builder, value), _QUADS)

    weights = builder.trunc(builder.or_(builder.shl(I64(1 << 16), bits), I64(1)), I32)
    twos = builder.bitcast(pair_products(builder, entries, repeat(builder, weights)), _QUADS)
    two, four = builder.shl(bits, I64(1)), builder.shl(bits, I64(2))
    second = builder.shl(builder.lshr(twos, every(I64(32))), every(two))
    fours = builder.or_(builder.and_(twos, every(I64(2**32 - 1))), second)
    count = _QUADS.count
    moved = pick(builder, fours, [count if i % 2 else i + 1 for i in range(count)])
    low = builder.or_(fours, builder.shl(moved, every(four)))
    high = builder.lshr(fours, every(builder.sub(I64(64), four)))
    eights = pick(builder, low, [i + i % 2 * count for i in range(count)], high)
    for i, lane in enumerate(split(builder, eights, 2)):
        write(builder, lane, builder.add(out, builder.mul(bits, I64(i))))


@kernel
def pack(w: Fields, M: Address, count: int) -> int:
    """Put Compress of ``count`` entries in ``w.packed``, and return its length.

    What follows the entries is overwritten, with the zeros that become the padding.
    """
    F, bits, out = field_of(w), w.bits, w.packed
    store(M + 2 * count, spread(0))
    for at in range(M, M + 2 * count, WIDTH):
        _pack_vector(out, canonical(F, load(at)), bits)
        out += LANES * bits
    return (count * bits + 7) >> 3


@kernel
def compress(w: Fields, out: Address, M: Address, count: int) -> None:
    """Write Compress of ``count`` entries to ``out``, which needs no slack after it."""
    copy(out, w.packed, pack(w, M, count))


@kernel
def decompress(w: Fields, M: Address, data: Address, count: int) -> bool:
    """Unpack ``count`` entries to M. Return whether all are below q and the padding is zero."""
    bits, packed, largest = w.bits, w.packed, w.q - 1
    length, mask, margin = (count * bits + 7) >> 3, (1 << bits) - 1, 0
    copy(packed, data, length)
    store_word(packed + length, 0)
    for i in range(count):
        entry = load_word(packed + (i * bits >> 3)) >> (i * bits & 7) & mask
        store_entry(M + 2 * i, entry)
        margin |= largest - entry
    padding = load_word(packed + (count * bits >> 3)) >> (count * bits & 7) & 0xFF
    return (margin | -padding) >= 0
