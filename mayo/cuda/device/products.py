"""G = Upper(X^T P X), the one product that all three operations are made of.

The columns of X are the s_i in verification, and (O; I) in key generation, where G is P3. Signing
has (v_i; 0) and then (O; I), which gives the v_i^T P v_j and the M_i = v_i^T L together.

Row r adds X[r]^T (P[r] X) to G and is then done with, so neither P, P X nor L is ever held.
"""

from mayo.cuda.device.aes import encrypt_counter, set_key
from mayo.cuda.device.encoding import decode
from mayo.cuda.device.expansion import load_rows, start_rows, tile_end, triangle
from mayo.cuda.device.field import dot
from mayo.cuda.device.team import Team, Words, clear, device, share, split, sync
from mayo.cuda.plan import Plan


@device
def G_entry(p: Plan, i: int, j: int) -> int:
    """Return where G[i, j] is, for i <= j."""
    return p.G + (triangle(i, p.q) + j - i) * p.W


@device
def _multiply_rows(team: Team, rows: Words, at: int, first: int, stop: int, given: int) -> None:
    """Fill the tile of P X. Its columns from ``given`` on are in the rows already, as L."""
    p, mem = team.plan, team.mem
    for item in share(team, (stop - first) * p.q * p.W):
        entry, w = split(item, p.W)
        offset, j = split(entry, p.q)
        r = first + offset
        row = at + (triangle(r, p.n) - triangle(first, p.n)) * p.W + w
        if j < given:
            mem[p.PX + item] = dot(rows, row, p.W, mem, p.X + j * p.column_words, r, p.n)
        else:
            mem[p.PX + item] = rows[row + (p.v - r + j - given) * p.W]
    sync(team)


@device
def _accumulate(team: Team, first: int, stop: int, given: int) -> None:
    p, mem = team.plan, team.mem
    for item in share(team, p.G_rows * p.q * p.W):
        entry, w = split(item, p.W)
        i, j = split(entry, p.q)
        if i <= j:
            X_i, X_j, stride = p.X + i * p.column_words, p.X + j * p.column_words, p.q * p.W
            word = dot(mem, p.PX + j * p.W + w, stride, mem, X_i, first, stop)
            if i < j < given:  # L has its mirror image in it
                word ^= dot(mem, p.PX + i * p.W + w, stride, mem, X_j, first, stop)
            mem[G_entry(p, i, j) + w] ^= word
    sync(team)


@device
def congruence(team: Team, key_at: int, P3_byte: int) -> None:
    """Compute G from the expanded key at ``key_at`` or, if that is negative, from seed_pk."""
    p, first = team.plan, 0
    given = p.G_rows if key_at >= 0 else p.q  # these differ only in signing
    clear(team, p.G, triangle(p.G_rows, p.q) * p.W)
    if key_at < 0:
        start_rows(team)
    while first < p.rows:
        stop = tile_end(p, first)
        if key_at < 0:
            load_rows(team, first, stop, P3_byte, team.mem, p.tile)
            _multiply_rows(team, team.mem, p.tile, first, stop, given)
        else:
            _multiply_rows(team, team.key, key_at + triangle(first, p.n) * p.W, first, stop, given)
        _accumulate(team, first, stop, given)
        first = stop


@device
def add_linear_term(team: Team) -> None:
    """Add round 3's lambda X to the first row of G, whose exponents it shares."""
    p, mem = team.plan, team.mem
    set_key(team, mem, 8 * p.target + p.m_bytes, True)
    for i in share(team, p.n * p.m_bytes + 15 >> 4):
        encrypt_counter(team.aes, mem, p.round_keys, i, p.keystream + 2 * i)
    sync(team)
    decode(team, mem, 8 * p.keystream, p.n, mem, p.tile)
    for item in share(team, p.q * p.W):
        j, w = split(item, p.W)
        mem[p.G + item] ^= dot(mem, p.tile + w, p.W, mem, p.X + j * p.column_words, 0, p.n)
    sync(team)
