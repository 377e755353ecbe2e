"""M-vectors, between the specification's bytes and W words with zeros after the m elements."""

from mayo.cuda.device.field import ONES, element, first_nibbles, read
from mayo.cuda.device.team import Team, Words, device, share, split, sync
from mayo.cuda.plan import Plan


@device
def _spread(bits: int) -> int:
    """Move bit i of 16 to bit 4 i."""
    bits = (bits | bits << 24) & 0x000000FF000000FF
    bits = (bits | bits << 12) & 0x000F000F000F000F
    bits = (bits | bits << 6) & 0x0303030303030303
    return (bits | bits << 3) & ONES


@device
def decode_word(p: Plan, source: Words, byte: int, w: int) -> int:
    """Return word w of the m-vector that starts at a byte."""
    word = 0
    if p.bitsliced:
        for b in range(4):
            word |= _spread(read(source, 2 * (byte + b * (p.m >> 3) + 2 * w)) & 0xFFFF) << b
    else:
        word = read(source, 2 * byte + 16 * w)
    return word & first_nibbles(p.m - 16 * w)


@device
def decode(team: Team, source: Words, byte: int, count: int, target: Words, at: int) -> None:
    p = team.plan
    for item in share(team, count * p.W):
        vector, w = split(item, p.W)
        target[at + item] = decode_word(p, source, byte + vector * p.m_bytes, w)
    sync(team)


@device
def _encode_byte(p: Plan, source: Words, at: int, index: int) -> int:
    if not p.bitsliced:
        return element(source, at, 2 * index) | element(source, at, 2 * index + 1) << 4
    plane, group = split(index, p.m >> 3)
    byte = 0
    for j in range(8):
        byte |= (element(source, at, 8 * group + j) >> plane & 1) << j
    return byte


@device
def encode(team: Team, source: Words, at: int, count: int, target: Words, target_at: int) -> None:
    p = team.plan
    length = count * p.m_bytes
    for i in share(team, length + 7 >> 3):
        word = 0
        for j in range(min(8, length - 8 * i)):
            vector, index = split(8 * i + j, p.m_bytes)
            word |= _encode_byte(p, source, at + vector * p.W, index) << 8 * j
        target[target_at + i] = word
    sync(team)
