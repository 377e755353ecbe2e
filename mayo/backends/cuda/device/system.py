"""The linear system (A | y), as columns: from G, and to its solution."""

from mayo.backends.cuda.device.field import (
    ONES,
    combination,
    dot,
    first_nibbles,
    inverse,
    multiples,
    multiply,
    read,
    window,
)
from mayo.backends.cuda.device.products import G_entry
from mayo.backends.cuda.device.team import Team, Words, device, share, split, sync, u32
from mayo.backends.cuda.plan import Plan
from mayo.backends.cuda.tables import SCHEDULE


@device
def _coefficients(team: Team, column: int, start: int) -> int:
    """Return 16 coefficients of a column, as a polynomial in z that is not yet reduced."""
    p, word = team.plan, 0
    if column < p.unknowns:
        i, l = split(column, p.o)
        for j in range(p.k):
            exponent = team.tables[SCHEDULE + i * p.k + j]
            word ^= window(team.mem, G_entry(p, j, p.k + l), p.W, start - exponent)
    else:
        for i in range(p.k):
            for j in range(i, p.k):
                exponent = team.tables[SCHEDULE + i * p.k + j]
                word ^= window(team.mem, G_entry(p, i, j), p.W, start - exponent)
    return word


@device
def whip(team: Team) -> None:
    """Write A and y. Verification has no unknowns, and accepts if y is zero."""
    p, mem = team.plan, team.mem
    for item in share(team, (p.unknowns + 1) * (p.W + p.excess_words)):
        column, w = split(item, p.W + p.excess_words)
        word = _coefficients(team, column, 16 * w if w < p.W else p.m + 16 * (w - p.W))
        if w < p.W:
            mem[p.A + column * p.W + w] = word
        else:
            mem[p.excess + column * p.excess_words + w - p.W] = word
    sync(team)
    powers = SCHEDULE + p.k * p.k
    for item in share(team, (p.unknowns + 1) * p.W):
        column, w = split(item, p.W)
        word = mem[p.A + item] ^ (mem[p.target + w] if column == p.unknowns else 0)
        excess = p.excess + column * p.excess_words
        folded = dot(team.tables, powers + w, p.W, mem, excess, 0, p.pairs)
        mem[p.A + item] = word & first_nibbles(p.m - 16 * w) ^ folded
    sync(team)


@device
def is_zero(p: Plan, mem: Words, vector: int) -> bool:
    """Return whether the m-vector at a word of the workspace is zero."""
    word = 0
    for w in range(p.W):
        word |= mem[vector + w]
    return word == 0


@device
def _only_if_zero(word: int, value: int) -> int:
    """Return the word if a value, which must not be negative, is zero; and else 0."""
    return word & value - 1 >> 63


@device
def _find_pivot(p: Plan, mem: Words, column: int, unused: int) -> tuple[int, int]:
    """Return the word and the low bit of the first non-zero entry in an unused row, or no bit."""
    index = bit = 0
    for w in range(p.W):
        word = mem[u32(column + w)]
        word |= word >> 2
        candidates = _only_if_zero((word | word >> 1) & mem[u32(unused + w)], bit)
        bit |= candidates & -candidates
        index += _only_if_zero(1, bit)
    return index, bit


@device
def _entry(p: Plan, mem: Words, column: int, index: int, bit: int) -> int:
    """Return a column's entry in a pivot's row, reading all of it so as to hide which."""
    word = 0
    for w in range(p.W):
        word |= _only_if_zero(mem[u32(column + w)], w ^ index)
    word &= (bit << 4) - bit
    word ^= word >> 32
    word ^= word >> 16
    word ^= word >> 8
    return (word ^ word >> 4) & 15


@device
def _eliminate(team: Team, c: int) -> None:
    """Do Gauss-Jordan's step for column c. A column with no pivot changes nothing.

    A thread for each word finds the pivot and scales the column. Then a thread for each later
    column adds its multiple. No rows are swapped: a mask says which have had no pivot. It has two
    copies, which the steps read and write in turn.
    """
    p, mem = team.plan, team.mem
    pivots, unused, found = p.A + c * p.W, p.unused + (c & 1) * p.W, p.pivots + 2 * c
    for w in share(team, p.W):
        index, bit = _find_pivot(p, mem, pivots, unused)
        one = _only_if_zero(bit, w ^ index)
        scaled = multiply(mem[pivots + w] ^ one, inverse(_entry(p, mem, pivots, index, bit)))
        at = p.multiples + 4 * w
        mem[at], mem[at + 1], mem[at + 2], mem[at + 3] = multiples(scaled)
        mem[p.unused + (~c & 1) * p.W + w] = mem[unused + w] ^ one
        if w == 0:
            mem[found], mem[found + 1] = index, bit
    sync(team)
    for i in share(team, p.unknowns - c):
        column = pivots + (i + 1) * p.W
        factor = _entry(p, mem, column, mem[found], mem[found + 1])
        for w in range(p.W):
            mem[u32(column) + w] ^= combination(mem, p.multiples + 4 * w, factor)
    sync(team)


@device
def sample_solution(team: Team, r_byte: int) -> bool:
    """Write x = r + x', where A x' = y + A r. Every thread returns whether A has rank m."""
    p, mem = team.plan, team.mem
    y, x_words = p.A + p.unknowns * p.W, p.unknowns + 15 >> 4
    for w in share(team, x_words):
        mem[p.x + w] = read(mem, 2 * r_byte + 16 * w)
    sync(team)
    for w in share(team, p.W):
        mem[y + w] ^= dot(mem, p.A + w, p.W, mem, p.x, 0, p.unknowns)
        mem[p.unused + w] = ONES & first_nibbles(p.m - 16 * w)
    sync(team)
    for c in range(p.unknowns):
        _eliminate(team, c)
    for w in share(team, x_words):
        for j in range(min(16, p.unknowns - 16 * w)):
            pivot = p.pivots + 2 * (16 * w + j)
            mem[p.x + w] ^= _entry(p, mem, y, mem[pivot], mem[pivot + 1]) << 4 * j
    solved = is_zero(p, mem, p.unused + (p.unknowns & 1) * p.W)
    sync(team)
    return solved
