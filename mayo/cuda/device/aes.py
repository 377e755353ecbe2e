"""AES-128 in counter mode. It looks up a table, which is safe since MAYO's AES keys are public."""

from typing import Any

from mayo.cuda.device.field import read
from mayo.cuda.device.team import Team, Words, device, i64, sync, u32
from mayo.cuda.plan import ROUND_KEY_WORDS


@device
def _rotate(column: int, left: int) -> int:
    return u32(column << left | column >> 32 - left)


@device
def _mixed(table: Any, a: int, b: int, c: int, d: int) -> int:
    """Return a column after SubBytes, ShiftRows and MixColumns, from the four that feed it."""
    return u32(
        table[u32(a & 255)]
        ^ _rotate(table[u32(b >> 8 & 255)], 8)
        ^ _rotate(table[u32(c >> 16 & 255)], 16)
        ^ _rotate(table[u32(d >> 24 & 255)], 24)
    )


@device
def _substituted(table: Any, a: int, b: int, c: int, d: int) -> int:
    """The same without MixColumns. The two middle bytes of an entry are the S-box's."""
    return u32(
        table[u32(a & 255)] >> 8 & 0xFF
        | table[u32(b >> 8 & 255)] & 0xFF00
        | table[u32(c >> 16 & 255)] & 0xFF0000
        | (table[u32(d >> 24 & 255)] & 0xFF0000) << 8
    )


@device
def _joined(low: int, high: int) -> int:
    return i64(low) | i64(high) << 32


@device
def _columns(low: int, high: int) -> tuple[int, int, int, int]:
    return u32(low), u32(low >> 32), u32(high), u32(high >> 32)


@device
def set_key(team: Team, source: Words, byte: int, with_iv: bool) -> None:
    """Expand the key at a byte of ``source``. An IV, if it has one, comes after it."""
    if team.thread == 0:
        mem, keys = team.mem, team.plan.round_keys
        low, high = read(source, 2 * byte), read(source, 2 * byte + 16)
        # The IV only ever meets the first round key.
        mem[keys] = low ^ (read(source, 2 * byte + 32) if with_iv else 0)
        mem[keys + 1] = high ^ (read(source, 2 * byte + 48) if with_iv else 0)
        a, b, c, d = _columns(low, high)
        constant = 1
        for at in range(keys + 2, keys + ROUND_KEY_WORDS, 2):
            turned = _rotate(d, 24)
            a = u32(a ^ _substituted(team.aes, turned, turned, turned, turned) ^ u32(constant))
            b = u32(b ^ a)
            c = u32(c ^ b)
            d = u32(d ^ c)
            mem[at], mem[at + 1] = _joined(a, b), _joined(c, d)
            constant = constant << 1 ^ (0x11B if constant & 0x80 else 0)
    sync(team)


@device
def encrypt_counter(table: Any, mem: Words, keys: int, counter: int, out: int) -> None:
    """Write one block of the keystream."""
    a, b, c, d = _columns(mem[keys], mem[keys + 1])
    for i in range(4):  # the counter is big-endian
        d = u32(d ^ u32((counter >> 8 * i & 255) << 24 - 8 * i))
    last = keys + ROUND_KEY_WORDS - 2
    for at in range(keys + 2, last, 2):
        key = _columns(mem[u32(at)], mem[u32(at + 1)])
        a, b, c, d = (
            u32(_mixed(table, a, b, c, d) ^ key[0]),
            u32(_mixed(table, b, c, d, a) ^ key[1]),
            u32(_mixed(table, c, d, a, b) ^ key[2]),
            u32(_mixed(table, d, a, b, c) ^ key[3]),
        )
    low = _joined(_substituted(table, a, b, c, d), _substituted(table, b, c, d, a))
    high = _joined(_substituted(table, c, d, a, b), _substituted(table, d, a, b, c))
    mem[u32(out)], mem[u32(out + 1)] = low ^ mem[last], high ^ mem[last + 1]
