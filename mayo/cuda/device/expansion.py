"""The rows of P, from a key. Row r is its m-vectors r .. n - 1, and the rows follow each other."""

from mayo.cuda.device.aes import encrypt_counter, set_key
from mayo.cuda.device.encoding import decode, decode_word
from mayo.cuda.device.field import dot, element, multiply
from mayo.cuda.device.keccak import shake256
from mayo.cuda.device.team import Team, Words, device, share, split, sync
from mayo.cuda.plan import PK_SEED_WORDS, Plan


@device
def triangle(rows: int, width: int) -> int:
    """Return the number of entries in the first rows of an upper triangle."""
    return rows * width - (rows * (rows - 1) >> 1)


@device
def expand_seed(team: Team) -> None:
    """Hash the secret seed to seed_pk and O, and make (O; I) the last o columns of X."""
    p, mem = team.plan, team.mem
    shake256(team, p.seed, 8 * p.salt_words, p.seed_pk, PK_SEED_WORDS + p.O_words)
    for item in share(team, p.o * p.column_words):
        l, w = split(item, p.column_words)
        word = 0
        for j in range(16):
            r = 16 * w + j
            if r < p.v:
                word |= element(mem, p.seed_pk + PK_SEED_WORDS, r * p.o + l) << 4 * j
            elif r == p.v + l:
                word |= 1 << 4 * j
        mem[p.X + (p.q - p.o) * p.column_words + item] = word
    sync(team)


@device
def tile_end(p: Plan, first: int) -> int:
    """Return the row after the tile that starts at ``first``. P3 shares no tile with P1."""
    return min(first + p.tile_rows, p.v if first < p.v else p.n)


@device
def start_rows(team: Team) -> None:
    set_key(team, team.mem, 8 * team.plan.seed_pk, False)


@device
def load_rows(team: Team, first: int, stop: int, P3_byte: int, target: Words, at: int) -> None:
    """Write a tile of rows: from the keystream, or from the public key's P3 in the input."""
    p, mem = team.plan, team.mem
    count = triangle(stop, p.n) - triangle(first, p.n)
    if first >= p.v:
        decode(team, team.data, P3_byte + triangle(first - p.v, p.o) * p.m_bytes, count, target, at)
        return
    # The tile is one stretch of the keystream in P1, and another in P2.
    P1 = triangle(first, p.v) * p.m_bytes
    P2 = (triangle(p.v, p.v) + first * p.o) * p.m_bytes
    P1_blocks = (triangle(stop, p.v) * p.m_bytes + 15 >> 4) - (P1 >> 4)
    P2_blocks = (P2 & 15) + (stop - first) * p.o * p.m_bytes + 15 >> 4
    for i in share(team, P1_blocks + P2_blocks):
        counter = (P1 >> 4) + i if i < P1_blocks else (P2 >> 4) + i - P1_blocks
        encrypt_counter(team.aes, mem, p.round_keys, counter, p.keystream + 2 * i)
    sync(team)
    for item in share(team, count * p.W):
        vector, w = split(item, p.W)
        r, position = first, vector
        while position >= p.n - r:
            position -= p.n - r
            r += 1
        earlier_in_P2 = (r - first) * p.o
        if r + position < p.v:
            byte = (P1 & 15) + (vector - earlier_in_P2) * p.m_bytes
        else:
            byte = 16 * P1_blocks + (P2 & 15) + (earlier_in_P2 + r + position - p.v) * p.m_bytes
        target[at + item] = decode_word(p, mem, 8 * p.keystream + byte, w)
    sync(team)


@device
def expand_rows(team: Team, P3_byte: int, target: Words, at: int) -> None:
    """Write all the rows that the operation uses."""
    p, first = team.plan, 0
    start_rows(team)
    while first < p.rows:
        stop = tile_end(p, first)
        load_rows(team, first, stop, P3_byte, target, at + triangle(first, p.n) * p.W)
        first = stop


@device
def replace_P2_by_L(team: Team, key: Words, at: int) -> None:
    """L = (P1 + P1^T) O + P2."""
    p, mem = team.plan, team.mem
    for item in share(team, p.v * p.o * p.W):
        entry, w = split(item, p.W)
        r, l = split(entry, p.o)
        O, row = p.X + (p.q - p.o + l) * p.column_words, at + triangle(r, p.n) * p.W + w
        word = dot(key, row + p.W, p.W, mem, O, r + 1, p.v)
        for c in range(r):
            word ^= multiply(key[at + (triangle(c, p.n) + r - c) * p.W + w], element(mem, O, c))
        key[row + (p.v - r + l) * p.W] ^= word
    sync(team)
