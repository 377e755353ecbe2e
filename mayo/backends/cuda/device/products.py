"""G = Upper(X^T P X), the one product that all three operations are made of.

The columns of X are the s_i in verification, and (O; I) in key generation, where G is P3. Signing
has (v_i; 0) and then (O; I), which gives the v_i^T P v_j and the M_i = v_i^T L together.

Row r adds X[r]^T (P[r] X) to G and is then done with, so only a few rows of P and of P X are
ever held, and none of L.
"""

from mayo.backends.cuda.device.aes import encrypt_counter, set_key
from mayo.backends.cuda.device.encoding import decode
from mayo.backends.cuda.device.expansion import in_tile, load_tile, start_rows, tile_end, triangle
from mayo.backends.cuda.device.field import NO_TERMS, add_terms, dot, totals
from mayo.backends.cuda.device.team import Team, Words, clear, device, share, split, sync, u32
from mayo.backends.cuda.plan import Plan


@device
def G_entry(p: Plan, i: int, j: int) -> int:
    """Return where G[i, j] is, for i <= j."""
    return p.G + (triangle(i, p.q) + j - i) * p.W


@device
def _pair(p: Plan, item: int) -> tuple[int, int, int]:
    """Return a work item's entry, its first word, and the distance to its second word.

    A thread takes two words of an m-vector. The distance is 0 if only one is left.
    """
    entry, pair = split(item, p.W + 1 >> 1)
    return entry, 2 * pair, 1 if p.W & 1 == 0 or 2 * pair + 1 < p.W else 0


@device
def _multiply_rows(
    team: Team, rows: Words, key_at: int, first: int, stop: int, given: int, out: int
) -> None:
    """Write these rows of P X. Its columns from ``given`` on are in the key already, as L."""
    p, mem = team.plan, team.mem
    for item in share(team, (stop - first) * p.q * (p.W + 1 >> 1)):
        entry, w, gap = _pair(p, item)
        offset, j = split(entry, p.q)
        r, X_j, sums = first + offset, p.X + j * p.column_words, NO_TERMS
        if key_at < 0:
            left, right = in_tile(p, first, stop, r)
        else:
            left = key_at + triangle(r, p.n) * p.W
            right = left + max(0, p.v - r) * p.W
        left, right = left + w, right + w
        if j < given:
            sums = add_terms(sums, rows, left, left + gap, p.W, mem, X_j, r, p.v)
        if not p.secret:
            sums = add_terms(sums, rows, right, right + gap, p.W, mem, X_j, max(r, p.v), p.n)
        low, high = totals(sums)
        if p.secret and j >= p.q - p.o:  # below row v, X is zero but for I
            right += (j - p.q + p.o) * p.W
            low, high = low ^ rows[u32(right)], high ^ rows[u32(right + gap)]
        at = u32(out + entry * p.W + w)
        mem[at + gap], mem[at] = high, low
    sync(team)


@device
def _accumulate(team: Team, first: int, stop: int, given: int) -> None:
    """Add X[r]^T (P X)[r] to G, for the rows r from ``first`` to ``stop``."""
    p, mem = team.plan, team.mem
    for item in share(team, p.G_rows * p.q * (p.W + 1 >> 1)):
        entry, w, gap = _pair(p, item)
        i, j = split(entry, p.q)
        if i <= j:
            sums, column, X_i = NO_TERMS, p.PX + j * p.W + w, p.X + i * p.column_words
            sums = add_terms(sums, mem, column, column + gap, p.q * p.W, mem, X_i, first, stop)
            if i < j < given:  # L has its mirror image in it
                column, X_j = p.PX + i * p.W + w, p.X + j * p.column_words
                sums = add_terms(sums, mem, column, column + gap, p.q * p.W, mem, X_j, first, stop)
            (low, high), at = totals(sums), u32(G_entry(p, i, j) + w)
            mem[at + gap], mem[at] = mem[at + gap] ^ high, mem[at] ^ low
    sync(team)


@device
def congruence(team: Team, key_at: int, P3_byte: int) -> None:
    """Compute G from the expanded key at ``key_at`` or, if that is negative, from seed_pk."""
    p, first, added = team.plan, 0, 0
    given = p.G_rows if key_at >= 0 else p.q  # these differ only in signing
    clear(team, p.G, triangle(p.G_rows, p.q) * p.W)
    if key_at < 0:
        start_rows(team)
    while first < p.rows:
        stop, out = tile_end(p, first), p.PX + (first - added) * p.q * p.W
        if key_at < 0:
            load_tile(team, first, stop, P3_byte)
            _multiply_rows(team, team.mem, -1, first, stop, given, out)
        else:
            _multiply_rows(team, team.key, key_at, first, stop, given, out)
        first = stop
        if first == p.rows or tile_end(p, first) - added > p.PX_rows:
            _accumulate(team, added, first, given)
            added = first


@device
def add_linear_term(team: Team) -> None:
    """Add round 3's lambda X to the first row of G, whose exponents it shares."""
    p, mem = team.plan, team.mem
    set_key(team, mem, 8 * p.target + p.m_bytes, True)
    for i in share(team, p.n * p.m_bytes + 15 >> 4):
        encrypt_counter(team, i, p.keystream + 2 * i)
    sync(team)
    decode(team, mem, 8 * p.keystream, p.n, mem, p.tile)
    for item in share(team, p.q * p.W):
        j, w = split(item, p.W)
        mem[p.G + item] ^= dot(mem, p.tile + w, p.W, mem, p.X + j * p.column_words, 0, p.n)
    sync(team)
