"""Bitsliced arithmetic in F = GF(2)[x]/(x^4 + x + 1), on integers that stand for registers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from mayo.armv7m.algorithms.inputs import element, elements
from mayo.errors import InvalidValue

Block: TypeAlias = tuple[int, int, int, int]
"""Four 32-bit registers, which hold 32 elements."""

_LOW_BITS = 0x11111111  # of each nibble
_INVERSE_BITS = (0x4976, 0x53E8, 0x2DD8, 0x953C)  # bit a of entry i is bit i of 1/a


@dataclass(kw_only=True)
class Counts:
    """Operations on whole vectors, as the paper counts them, and lookups of one product."""

    bitslicings: int = 0
    unbitslicings: int = 0
    multiplications: int = 0
    block_multiplications: int = 0
    """Multiplications of one block (Algorithm 8): ceil(length / 32) for each whole vector."""
    lookups: int = 0


def _transpose(A: Sequence[int]) -> Block:
    """Algorithm 7: bit b of nibble q of A[w] becomes bit 4q + w of plane b, and the reverse.

    With A[1:] zero, it is Algorithm 10.
    """
    A0, A1, A2, A3 = (
        sum((A[w] >> b & _LOW_BITS) << w for w in range(4))  # the four terms share no bit
        for b in range(4)
    )
    return A0, A1, A2, A3


def bitslice(vector: ArrayLike, *, counts: Counts | None = None) -> list[Block]:
    """Algorithm 7: return a block of four planes for every 32 elements, or part of 32."""
    values = elements(vector, "the vector", None).tolist()
    words = [0] * (-(-len(values) // 32) * 4)
    for index, value in enumerate(values):
        words[index // 8] |= value << 4 * (index % 8)
    if counts is not None:
        counts.bitslicings += 1
    return [_transpose(words[w : w + 4]) for w in range(0, len(words), 4)]


def unbitslice(blocks: Sequence[Block], length: int, *, counts: Counts | None = None) -> list[int]:
    """Return the first ``length`` elements of bitsliced blocks. Algorithm 7 is its own inverse."""
    if not 0 <= length <= 32 * len(blocks):
        raise InvalidValue(f"the blocks hold up to {32 * len(blocks)} elements, not {length}")
    words = [word for block in blocks for word in _transpose(block)]
    if counts is not None:
        counts.unbitslicings += 1
    return [words[index // 8] >> 4 * (index % 8) & 15 for index in range(length)]


def zeros(length: int) -> list[Block]:
    """Return the bitsliced zero vector of this length."""
    return [(0, 0, 0, 0)] * -(-length // 32)


def _multiply_block(C: Block, A: Block, b: int) -> Block:
    A0, A1, A2, A3 = A
    T0, T1, T2 = A0 ^ A3, A2 ^ A3, A1 ^ A2  # Algorithm 8 misprints T2 as A1 ^ A3
    multiples = [
        (A0, A1, A2, A3),  # A
        (A3, T0, A1, A2),  # x A
        (A2, T1, T0, A1),  # x^2 A
        (A1, T2, T1, T0),  # x^3 A
    ]
    C0, C1, C2, C3 = C
    for bit, (M0, M1, M2, M3) in enumerate(multiples):
        mask = -(b >> bit & 1)  # in the place of an IT block
        C0, C1, C2, C3 = C0 ^ M0 & mask, C1 ^ M1 & mask, C2 ^ M2 & mask, C3 ^ M3 & mask
    return C0, C1, C2, C3


def multiply_accumulate(
    C: Sequence[Block], A: Sequence[Block], b: int, *, counts: Counts | None = None
) -> list[Block]:
    """Algorithms 2 and 8: return C + b A, for bitsliced C and A and one element b."""
    b = element(b, "b")
    if len(C) != len(A):
        raise InvalidValue(f"C and A must have as many blocks, not {len(C)} and {len(A)}")
    if counts is not None:
        counts.multiplications += 1
        counts.block_multiplications += len(A)
    return [_multiply_block(c, a, b) for c, a in zip(C, A, strict=True)]


def invert(a: int) -> int:
    """Algorithm 9: return 1/a, or 0 for 0. The table is four constants, so nothing is indexed."""
    a = element(a, "a")
    return sum((T >> a & 1) << bit for bit, T in enumerate(_INVERSE_BITS))
