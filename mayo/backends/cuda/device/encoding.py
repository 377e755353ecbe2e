"""M-vectors, between the specification's bytes and W words with zeros after the m elements."""

import numpy as np

from mayo.backends.cuda.device.field import element, first_nibbles, read
from mayo.backends.cuda.device.team import (
    Team,
    Words,
    device,
    i64,
    look_up,
    share,
    split,
    sync,
    u32,
)
from mayo.backends.cuda.plan import SPREAD, Plan


@device
def _two_bytes(p: Plan, source: Words, byte: int) -> int:
    """Return a value whose low 16 bits are the two bytes from ``byte`` on."""
    if p.m & 15:
        return u32(read(source, 2 * byte))
    return u32(source.view(np.uint16)[u32(u32(byte) >> u32(1))])  # every plane is aligned then


@device
def _decode_word(team: Team, source: Words, byte: int, w: int) -> int:
    """Return word w of the m-vector that starts at a byte. It must be public."""
    p = team.plan
    if p.bitsliced:
        low = high = u32(0)
        for b in range(4):
            bits = _two_bytes(p, source, byte + b * (p.m >> 3) + 2 * w)
            low = u32(low + u32(look_up(team, SPREAD, bits, 0) << u32(b)))
            high = u32(high + u32(look_up(team, SPREAD, bits, 1) << u32(b)))
        word = i64(low) | i64(high) << 32
    else:
        word = read(source, 2 * byte + 16 * w)
    return word & first_nibbles(p.m - 16 * w) if p.m & 15 else word


@device
def decode(team: Team, source: Words, byte: int, count: int, target: Words, at: int) -> None:
    """Decode ``count`` public m-vectors from a byte of ``source`` to a word of ``target``."""
    p = team.plan
    for item in share(team, count * p.W):
        vector, w = split(item, p.W)
        target[u32(at + item)] = _decode_word(team, source, byte + vector * p.m_bytes, w)
    sync(team)


@device
def _encode_byte(p: Plan, source: Words, at: int, index: int) -> int:
    """Return byte ``index`` of the encoding of the m-vector at a word of ``source``."""
    if not p.bitsliced:
        return element(source, at, 2 * index) | element(source, at, 2 * index + 1) << 4
    plane, group = split(index, p.m >> 3)
    byte = 0
    for j in range(8):
        byte |= (element(source, at, 8 * group + j) >> plane & 1) << j
    return byte


@device
def encode(team: Team, source: Words, at: int, count: int, target: Words, target_at: int) -> None:
    """Encode ``count`` m-vectors from a word of ``source`` to a word of ``target``."""
    p = team.plan
    length = count * p.m_bytes
    for i in share(team, length + 7 >> 3):
        word = 0
        for j in range(min(8, length - 8 * i)):
            vector, index = split(8 * i + j, p.m_bytes)
            word |= _encode_byte(p, source, at + vector * p.W, index) << 8 * j
        target[target_at + i] = word
    sync(team)
