"""The constants that the kernels look up, as one array. They depend on no key or message."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mayo.backends.cuda.plan import LANES, TABLE_WORDS, words_of
from mayo.params import Params

KECCAK_ROUNDS = 24

# The words at which the tables start. Those of AES and of bit planes come first.
ROUND_CONSTANTS = TABLE_WORDS  # of Keccak's iota
ROTATIONS = ROUND_CONSTANTS + KECCAK_ROUNDS  # of rho, for each lane
DESTINATIONS = ROTATIONS + LANES  # of pi, for each lane
SCHEDULE = DESTINATIONS + LANES
"""Z, by rows. The m-vectors z^m, z^(m+1), .. mod f follow it."""

# Polynomials over GF(2), as bits.
_GF16 = 0x13  # x^4 + x + 1
_AES_FIELD = 0x11B
_AFFINE_FACTOR, _AFFINE_MODULUS, _AFFINE_CONSTANT = 0x1F, 0x101, 0x63  # of AES's S-box
_KECCAK_LFSR = 0x171


def _product(a: int, b: int, modulus: int) -> int:
    """Multiply polynomials over GF(2), given as bits, modulo a third."""
    product = 0
    while b:
        if b & 1:
            product ^= a
        a = min(a << 1, a << 1 ^ modulus)  # the smaller has no term of the modulus's degree
        b >>= 1
    return product


def _aes_tables() -> bytes:
    """Return SubBytes and then MixColumns as four tables, one for each row of a column."""
    sbox, a, inverse = [_AFFINE_CONSTANT] * 256, 1, 1
    for _ in range(255):  # 3 generates the field, and 0xF6 is its inverse
        sbox[a] ^= _product(inverse, _AFFINE_FACTOR, _AFFINE_MODULUS)
        a, inverse = _product(a, 3, _AES_FIELD), _product(inverse, 0xF6, _AES_FIELD)
    columns = (2, 1, 1, 3), (3, 2, 1, 1), (1, 3, 2, 1), (1, 1, 3, 2)
    return bytes(
        _product(entry, factor, _AES_FIELD)
        for column in columns
        for entry in sbox
        for factor in column
    )


def _spread_table() -> bytes:
    """Return each byte with its bit i moved to bit 4 i: its binary digits read as hexadecimal."""
    return np.array([int(f"{byte:b}", 16) for byte in range(256)], "<u4").tobytes()


def _keccak_tables() -> bytes:
    """Return iota's round constants, rho's rotations and pi's destinations."""
    iota, power = [0] * KECCAK_ROUNDS, 1
    for t in range(7 * KECCAK_ROUNDS):  # FIPS 202's rc(t) is the constant term of x^t
        iota[t // 7] |= (power & 1) << (1 << t % 7) - 1
        power = _product(power, 2, _KECCAK_LFSR)
    pi = [y + 5 * ((2 * x + 3 * y) % 5) for y in range(5) for x in range(5)]
    rho, lane = [0] * LANES, 1
    for t in range(1, LANES):  # rho's offsets are triangular numbers along pi's cycle
        rho[lane], lane = t * (t + 1) // 2 % 64, pi[lane]
    return np.array(iota + rho + pi, "<u8").tobytes()


@cache
def _symmetric_tables() -> bytes:
    return _aes_tables() + _spread_table() + _keccak_tables()


def _excess_powers(p: Params) -> bytes:
    """Return z^m, z^(m+1), .. mod f, one for each exponent of the schedule."""
    tails = [  # a z^m mod f for each element a, with a coefficient in each nibble
        sum(_product(coefficient, a, _GF16) << 4 * j for j, coefficient in enumerate(p.f_tail))
        for a in range(16)
    ]
    power, powers = tails[1], []
    for _ in range(p.k * (p.k + 1) // 2):
        powers.append(power.to_bytes(8 * words_of(p.m_bytes), "little"))
        top, rest = divmod(power << 4, 16**p.m)
        power = rest ^ tails[top]
    return b"".join(powers)


def tables_for(p: Params) -> NDArray[np.int64]:
    """Return every table that the kernels need for a set."""
    joined = _symmetric_tables() + np.array(p.schedule, "<i8").tobytes() + _excess_powers(p)
    return np.frombuffer(joined, np.int64).copy()
