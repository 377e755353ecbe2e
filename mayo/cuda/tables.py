"""The constants that the kernels look up, as one array. They depend on no key or message."""

import numpy as np
from numpy.typing import NDArray

from mayo.cuda.plan import AES_WORDS, words_of
from mayo.params import Params
from mayo.primitives.aes import _round_tables
from mayo.primitives.keccak import _rotations, _round_constants

RATE = 136
LANES = 25

ROUND_CONSTANTS = AES_WORDS  # AES's table comes first
ROTATIONS = ROUND_CONSTANTS + 24
DESTINATIONS = ROTATIONS + LANES
SCHEDULE = DESTINATIONS + LANES
"""Z, by rows. The m-vectors z^m, z^(m+1), .. mod f follow it."""


def _product(a: int, b: int) -> int:
    return 0 if b == 0 else (a if b & 1 else 0) ^ _product(a << 1 ^ (0x13 if a & 8 else 0), b >> 1)


def _excess_powers(p: Params) -> bytes:
    tails = [sum(_product(c, a) << 4 * j for j, c in enumerate(p.f_tail)) for a in range(16)]
    power, powers = tails[1], []
    for _ in range(p.k * (p.k + 1) // 2):
        powers.append(power.to_bytes(8 * words_of(p.m_bytes), "little"))
        top, rest = divmod(power << 4, 16**p.m)
        power = rest ^ tails[top]
    return b"".join(powers)


def tables_for(p: Params) -> NDArray[np.int64]:
    lanes, rotations = [(x, y) for y in range(5) for x in range(5)], _rotations()
    words = [
        *_round_constants(),
        *(rotations[lane] for lane in lanes),
        *(y + 5 * ((2 * x + 3 * y) % 5) for x, y in lanes),  # pi
        *(exponent for row in p.schedule for exponent in row),
    ]
    aes = np.array(_round_tables()[:256], "<u4").tobytes()
    joined = aes + np.array(words, "<u8").tobytes() + _excess_powers(p)
    return np.frombuffer(joined, np.int64).copy()
