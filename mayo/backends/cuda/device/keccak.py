"""SHAKE256, with a thread for each lane.

One thread would hold the state in 50 registers, and every thread of the kernel would be given as
many. This way takes few, and less time.
"""

from mayo.backends.cuda.device.field import first_nibbles, funnel, read
from mayo.backends.cuda.device.team import Team, Words, clear, device, share, split, sync, u32
from mayo.backends.cuda.plan import LANES, RATE
from mayo.backends.cuda.tables import DESTINATIONS, KECCAK_ROUNDS, ROTATIONS, ROUND_CONSTANTS

_RATE_WORDS = RATE // 8
_SHAKE_SUFFIX = 0x1F  # with the first bit of the padding
_LAST_BIT = -(2**63)  # of the padding


@device
def _parity(mem: Words, column: int) -> int:
    """Return the XOR of a column's five lanes."""
    parity = 0
    for y in range(5):
        parity ^= mem[u32(column + 5 * y)]
    return parity


@device
def _rotate(lane: int, left: int) -> int:
    """Rotate a lane to the left."""
    return funnel(lane, lane, -left & 63)


@device
def _permute(team: Team) -> None:
    """Apply Keccak-f[1600] to the sponge."""
    mem, tables, A = team.mem, team.tables, team.plan.sponge
    B = A + LANES
    for round_ in range(KECCAK_ROUNDS):
        for i in share(team, LANES):  # theta, rho and pi
            before, after = split(i + 4, 5)[1], split(i + 1, 5)[1]
            lane = mem[u32(A + i)] ^ _parity(mem, A + before) ^ _rotate(_parity(mem, A + after), 1)
            mem[u32(B + tables[u32(DESTINATIONS + i)])] = _rotate(lane, tables[u32(ROTATIONS + i)])
        sync(team)
        for i in share(team, LANES):  # chi and iota
            row = B + 5 * split(i, 5)[0]
            one, two = mem[u32(row + split(i + 1, 5)[1])], mem[u32(row + split(i + 2, 5)[1])]
            constant = tables[u32(ROUND_CONSTANTS + round_)] if i == 0 else 0
            mem[u32(A + i)] = mem[u32(B + i)] ^ ~one & two ^ constant
        sync(team)


@device
def absorb(team: Team, source: Words, byte: int, length: int, last: bool) -> None:
    """Absorb bytes: whole blocks, or any number if they are the last."""
    for block in range(split(length, RATE)[0] + last):
        for i in share(team, _RATE_WORDS):
            offset = RATE * block + 8 * i
            left, word = length - offset, 0
            if left > 0:
                word = read(source, 2 * (byte + offset)) & first_nibbles(2 * left)
            if 0 <= left < 8:
                word ^= _SHAKE_SUFFIX << 8 * left
            if i == _RATE_WORDS - 1 and left < 8:
                word ^= _LAST_BIT
            team.mem[team.plan.sponge + i] ^= word
        sync(team)
        _permute(team)


@device
def squeeze(team: Team, out: int, words: int) -> None:
    """Write ``words`` words of output to the workspace at ``out``."""
    for start in range(0, words, _RATE_WORDS):
        if start:
            _permute(team)
        for i in share(team, min(_RATE_WORDS, words - start)):
            team.mem[out + start + i] = team.mem[team.plan.sponge + i]
        sync(team)


@device
def shake256(team: Team, at: int, length: int, out: int, words: int) -> None:
    """Hash ``length`` bytes of the workspace to ``words`` words of it, which may overlap them."""
    clear(team, team.plan.sponge, LANES)
    absorb(team, team.mem, 8 * at, length, True)
    squeeze(team, out, words)
