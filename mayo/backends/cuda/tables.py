"""The constants that the kernels look up, as one array. They depend on no key or message."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mayo.backends.cuda.plan import LANES, TABLE_WORDS, words_of
from mayo.params import Params

ROUND_CONSTANTS = TABLE_WORDS  # those that bytes index come first
ROTATIONS = ROUND_CONSTANTS + 24
DESTINATIONS = ROTATIONS + LANES
SCHEDULE = DESTINATIONS + LANES
"""Z, by rows. The m-vectors z^m, z^(m+1), .. mod f follow it."""


def _product(a: int, b: int, modulus: int) -> int:
    """Multiply polynomials over GF(2), given as bits."""
    product = 0
    while b:
        product ^= a * (b & 1)
        a, b = min(a << 1, a << 1 ^ modulus), b >> 1
    return product


def _aes_tables() -> bytes:
    """SubBytes and then MixColumns, for a byte in each of a column's rows."""
    sbox, a, inverse = [0x63] * 256, 1, 1
    for _ in range(255):  # 3 generates the field, and 0xF6 is its inverse
        sbox[a] ^= _product(inverse, 0x1F, 0x101)
        a, inverse = _product(a, 3, 0x11B), _product(inverse, 0xF6, 0x11B)
    columns = (2, 1, 1, 3), (3, 2, 1, 1), (1, 3, 2, 1), (1, 1, 3, 2)
    return bytes(_product(s, x, 0x11B) for column in columns for s in sbox for x in column)


def _spread_table() -> bytes:
    """A byte with its bit i moved to bit 4 i, which is its binary digits read as hexadecimal."""
    return np.array([int(f"{x:b}", 16) for x in range(256)], "<u4").tobytes()


def _keccak_tables() -> bytes:
    iota, power = [0] * 24, 1
    for t in range(7 * 24):  # FIPS 202's rc(t) is the constant term of x^t
        iota[t // 7] |= (power & 1) << (1 << t % 7) - 1
        power = _product(power, 2, 0x171)
    pi = [y + 5 * ((2 * x + 3 * y) % 5) for y in range(5) for x in range(5)]
    rho, lane = [0] * LANES, 1
    for t in range(1, LANES):  # rho's offsets are triangular numbers along pi's cycle
        rho[lane], lane = t * (t + 1) // 2 % 64, pi[lane]
    return np.array(iota + rho + pi, "<u8").tobytes()


@cache
def _symmetric_tables() -> bytes:
    return _aes_tables() + _spread_table() + _keccak_tables()


def _excess_powers(p: Params) -> bytes:
    tails = [sum(_product(c, a, 0x13) << 4 * j for j, c in enumerate(p.f_tail)) for a in range(16)]
    power, powers = tails[1], []
    for _ in range(p.k * (p.k + 1) // 2):
        powers.append(power.to_bytes(8 * words_of(p.m_bytes), "little"))
        top, rest = divmod(power << 4, 16**p.m)
        power = rest ^ tails[top]
    return b"".join(powers)


def tables_for(p: Params) -> NDArray[np.int64]:
    joined = _symmetric_tables() + np.array(p.schedule, "<i8").tobytes() + _excess_powers(p)
    return np.frombuffer(joined, np.int64).copy()
