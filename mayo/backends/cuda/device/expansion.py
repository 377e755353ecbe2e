"""The rows of P, from a key. Row r is its m-vectors r .. n - 1, and the rows follow each other."""

from mayo.backends.cuda.device.aes import encrypt_counter, set_key
from mayo.backends.cuda.device.encoding import decode
from mayo.backends.cuda.device.field import dot, element, multiply
from mayo.backends.cuda.device.keccak import shake256
from mayo.backends.cuda.device.team import Team, Words, device, i32, i64, share, split, sync, u32
from mayo.backends.cuda.plan import PK_SEED_WORDS, Plan


@device
def triangle(rows: int, width: int) -> int:
    """Return the number of entries in the first rows of an upper triangle."""
    return i64(u32(u32(rows * (2 * width + 1 - rows)) >> u32(1)))  # in 32 bits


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
    """Set the AES key to seed_pk, which ``load_tile`` needs."""
    set_key(team, team.mem, 8 * team.plan.seed_pk, False)


@device
def load_tile(team: Team, first: int, stop: int, P3_byte: int) -> None:
    """Fill the tile: with these rows of P1 and then of P2, or of the public key's P3."""
    p, mem = team.plan, team.mem
    if first >= p.v:
        byte = P3_byte + triangle(first - p.v, p.o) * p.m_bytes
        decode(team, team.data, byte, triangle(stop, p.n) - triangle(first, p.n), mem, p.tile)
        return
    # Each is one stretch of the keystream.
    in_P1, in_P2 = triangle(stop, p.v) - triangle(first, p.v), (stop - first) * p.o
    P1 = triangle(first, p.v) * p.m_bytes
    P2 = (triangle(p.v, p.v) + first * p.o) * p.m_bytes
    P1_blocks = (P1 & 15) + in_P1 * p.m_bytes + 15 >> 4
    P2_blocks = (P2 & 15) + in_P2 * p.m_bytes + 15 >> 4
    for i in share(team, P1_blocks + P2_blocks):
        counter = i + (P1 >> 4 if i32(i) < i32(P1_blocks) else (P2 >> 4) - P1_blocks)
        encrypt_counter(team, counter, p.keystream + 2 * i)
    sync(team)
    decode(team, mem, 8 * p.keystream + (P1 & 15), in_P1, mem, p.tile)
    byte = 8 * p.keystream + 16 * P1_blocks + (P2 & 15)
    decode(team, mem, byte, in_P2, mem, p.tile + in_P1 * p.W)


@device
def in_tile(p: Plan, first: int, stop: int, r: int) -> tuple[int, int]:
    """Return where row r's part in P1 starts, and its part in P2 or P3."""
    if first >= p.v:
        return p.tile, p.tile + (triangle(r, p.n) - triangle(first, p.n)) * p.W
    before = triangle(first, p.v)
    P2 = triangle(stop, p.v) - before + (r - first) * p.o
    return p.tile + (triangle(r, p.v) - before) * p.W, p.tile + P2 * p.W


@device
def expand_rows(team: Team, P3_byte: int, target: Words, at: int) -> None:
    """Write all the rows that the operation uses."""
    p, first = team.plan, 0
    start_rows(team)
    while first < p.rows:
        stop = tile_end(p, first)
        load_tile(team, first, stop, P3_byte)
        for r in range(first, stop):
            (left, right), split_at = in_tile(p, first, stop, r), max(0, p.v - r) * p.W
            for i in share(team, (p.n - r) * p.W):
                word = team.mem[left + i if i < split_at else right + i - split_at]
                target[at + triangle(r, p.n) * p.W + i] = word
        sync(team)
        first = stop


@device
def replace_P2_by_L(team: Team, key: Words, at: int) -> None:
    """Turn the P2 of an expanded key into L = (P1 + P1^T) O + P2, in place."""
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
