"""Packed strings of GF(16) elements. No branch or address depends on an element."""

import numpy as np
from numpy.typing import NDArray

from mayo.backends.cuda.device.team import Words, device, i32, i64, strides, u32, u64

_Sums = tuple[int, int, int, int]  # a word of 16 elements for each bit of a multiplier
SumPair = tuple[_Sums, _Sums]

NO_TERMS = (0, 0, 0, 0), (0, 0, 0, 0)
ONES = 0x1111111111111111  # the low bit of every element
_SEVENS = 0x7777777777777777
_INVERSES = 0x834A5C2F67BDE910 - 2**64  # nibble a is 1/a, and nibble 0 is 0


@device
def first_nibbles(count: int) -> int:
    """Return the mask of a word's first ``count`` elements, for any integer ``count``."""
    return -1 if count >= 16 else (1 << 4 * max(count, 0)) - 1


@device
def funnel(low: int, high: int, shift: int) -> int:
    """Return the 64 bits of (high, low) that start at bit ``shift``, from 0 to 63."""
    return i64(u64(low) >> u64(shift)) | high << 1 << 63 - shift


@device
def element(source: Words, at: int, index: int) -> int:
    """Return element ``index`` of the string that starts at word ``at``."""
    return source[u32(at + (index >> 4))] >> 4 * (index & 15) & 15


@device
def read(source: Words, nibble: int) -> int:
    """Return 16 elements from any position. The word after their first must exist."""
    word = nibble >> 4
    return funnel(source[u32(word)], source[u32(word + 1)], 4 * (nibble & 15))


@device
def window(source: Words, at: int, words: int, start: int) -> int:
    """Return elements start .. start + 15 of a string that has zeros on both sides."""
    word = start >> 4
    low = source[u32(at + word)] if 0 <= word < words else 0
    high = source[u32(at + word + 1)] if -1 <= word < words - 1 else 0
    return funnel(low, high, 4 * (start & 15))


@device
def _times_x(word: int) -> int:
    """Multiply 16 elements by x."""
    carries = word >> 3 & ONES
    return (word & _SEVENS) << 1 ^ carries << 1 ^ carries  # x^4 = x + 1


@device
def _horner(sums: _Sums) -> int:
    """Return sums[0] + x sums[1] + x^2 sums[2] + x^3 sums[3]."""
    return sums[0] ^ _times_x(sums[1] ^ _times_x(sums[2] ^ _times_x(sums[3])))


@device
def _mask(a: int, bit: int) -> int:
    """Return all ones if the bit is set, and else zero. A GPU does this in 32 bits."""
    return i64(i32(i32(u32(a) << u32(31 - bit)) >> 31))


@device
def _add_by_bits(sums: _Sums, word: int, a: int) -> _Sums:
    """Add the word to sum b, for each of the low four bits b that a has set."""
    return (
        sums[0] ^ word & _mask(a, 0),
        sums[1] ^ word & _mask(a, 1),
        sums[2] ^ word & _mask(a, 2),
        sums[3] ^ word & _mask(a, 3),
    )


@device
def multiply(word: int, a: int) -> int:
    """Multiply 16 elements by the low nibble of a."""
    return _horner(_add_by_bits((0, 0, 0, 0), word, a))


@device
def multiples(word: int) -> _Sums:
    """Return 16 elements times 1, x, x^2 and x^3."""
    times_x = _times_x(word)
    squared = _times_x(times_x)
    return word, times_x, squared, _times_x(squared)


@device
def combination(mem: Words, at: int, a: int) -> int:
    """Return a word times the low nibble of a, given its four ``multiples`` in memory."""
    word = 0
    for b in range(4):
        word ^= mem[u32(at) + b] & _mask(a, b)
    return word


@device
def inverse(a: int) -> int:
    """Return 1/a, or 0 for 0."""
    return _INVERSES >> 4 * a & 15


@device
def dot(source: Words, at: int, stride: int, mem: Words, string: int, first: int, stop: int) -> int:
    """Sum source[at], source[at + stride], .. times elements first .. stop - 1 of a string."""
    return totals(add_terms(NO_TERMS, source, at, at, stride, mem, string, first, stop))[0]


@device
def _eight(halves: NDArray[np.uint32], nibble: int) -> int:
    """Return 8 elements from any position among 32-bit words. The next word must exist."""
    half = u32(u32(nibble) >> u32(3))
    return (i64(halves[half]) | i64(halves[half + 1]) << 32) >> 4 * (nibble & 7) & 0xFFFFFFFF


@device
def add_terms(
    sums: SumPair,
    source: Words,
    at: int,
    beside: int,
    stride: int,
    mem: Words,
    string: int,
    first: int,
    stop: int,
) -> SumPair:
    """Go on with two ``dot``s, from ``at`` and from ``beside``, which share their elements' masks.

    This is the inner loop of every product. It keeps a sum for each bit of the elements, and so
    multiplies by x only at the end.
    """
    low, high = sums
    halves, gap = mem.view(np.uint32), beside - at
    fours = max(0, stop - first) >> 2
    for number in strides(0, fours, 1):
        elements = _eight(halves, 16 * string + first + 4 * number)
        for i in range(4):
            low = _add_by_bits(low, source[u32(at) + i * stride], elements >> 4 * i)
            high = _add_by_bits(high, source[u32(at) + i * stride + gap], elements >> 4 * i)
        at += 4 * stride
    elements = _eight(halves, 16 * string + first + 4 * fours)
    for i in range(3):
        if first + 4 * fours + i < stop:
            low = _add_by_bits(low, source[u32(at) + i * stride], elements >> 4 * i)
            high = _add_by_bits(high, source[u32(at) + i * stride + gap], elements >> 4 * i)
    return low, high


@device
def totals(sums: SumPair) -> tuple[int, int]:
    """Return the two dot products whose sums ``add_terms`` has gathered."""
    return _horner(sums[0]), _horner(sums[1])
