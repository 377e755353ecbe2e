"""Packed strings of GF(16) elements. No branch or address depends on an element."""

from mayo.cuda.device.team import Words, device, i32, i64, u32, u64

_Sums = tuple[int, int, int, int]

ONES = 0x1111111111111111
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
    carries = word >> 3 & ONES
    return (word & _SEVENS) << 1 ^ carries << 1 ^ carries  # x^4 = x + 1


@device
def _horner(sums: _Sums) -> int:
    return sums[0] ^ _times_x(sums[1] ^ _times_x(sums[2] ^ _times_x(sums[3])))


@device
def _add_by_bits(sums: _Sums, word: int, a: int) -> _Sums:
    """Add the word to sum b, for each of the low four bits b that a has set."""
    return (
        sums[0] ^ word & a << 63 >> 63,
        sums[1] ^ word & a << 62 >> 63,
        sums[2] ^ word & a << 61 >> 63,
        sums[3] ^ word & a << 60 >> 63,
    )


@device
def multiply(word: int, a: int) -> int:
    """Multiply 16 elements by the low nibble of a."""
    return _horner(_add_by_bits((0, 0, 0, 0), word, a))


@device
def inverse(a: int) -> int:
    return _INVERSES >> 4 * a & 15


@device
def dot(source: Words, at: int, stride: int, mem: Words, string: int, first: int, stop: int) -> int:
    """Sum source[at], source[at + stride], .. times elements first .. stop - 1 of a string.

    This is the inner loop of every product. It keeps a sum for each bit of the elements, and so
    multiplies by x only at the end.
    """
    sums = 0, 0, 0, 0
    while first < stop:
        elements = mem[u32(string + (first >> 4))] >> 4 * (first & 15)
        end = min(stop, (first | 15) + 1)
        for _ in range(i32(end - first)):
            sums = _add_by_bits(sums, source[u32(at)], elements)
            elements >>= 4
            at += stride
        first = end
    return _horner(sums)
