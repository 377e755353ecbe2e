"""AES-128 in counter mode. It looks up tables, which is safe since MAYO's AES keys are public."""

from mayo.backends.cuda.device.field import read
from mayo.backends.cuda.device.team import Team, Words, device, i64, look_up, strides, sync, u32
from mayo.backends.cuda.plan import ROUND_KEY_WORDS


@device
def _rotate(column: int, left: int) -> int:
    """Rotate a 32-bit column to the left."""
    return u32(column << left | column >> 32 - left)


@device
def _mixed(team: Team, a: int, b: int, c: int, d: int) -> int:
    """Return a column after SubBytes, ShiftRows and MixColumns, from the four that feed it."""
    return u32(
        look_up(team, 0, a, 0)
        ^ look_up(team, 256, b, 1)
        ^ look_up(team, 512, c, 2)
        ^ look_up(team, 768, d, 3)
    )


@device
def _substituted(team: Team, a: int, b: int, c: int, d: int) -> int:
    """Return a column after SubBytes and ShiftRows, from the four that feed it.

    Each byte comes from the table whose entries have the plain S-box in that place.
    """
    return u32(
        look_up(team, 512, a, 0) & u32(0xFF)
        | look_up(team, 768, b, 1) & u32(0xFF00)
        | look_up(team, 0, c, 2) & u32(0xFF0000)
        | look_up(team, 256, d, 3) & u32(0xFF000000)
    )


@device
def _last_column(team: Team, big_endian: int) -> tuple[int, int, int, int]:
    """Return what the last column brings to each column of the next round."""
    return (
        look_up(team, 768, big_endian, 0),
        look_up(team, 512, big_endian, 1),
        look_up(team, 256, big_endian, 2),
        look_up(team, 0, big_endian, 3),
    )


@device
def _joined(low: int, high: int) -> int:
    """Return two 32-bit columns as one word."""
    return i64(low) | i64(high) << 32


@device
def _columns(low: int, high: int) -> tuple[int, int, int, int]:
    """Return the four columns of a block that is given as two words."""
    return u32(low), u32(low >> 32), u32(high), u32(high >> 32)


@device
def set_key(team: Team, source: Words, byte: int, with_iv: bool) -> None:
    """Expand the key at a byte of ``source``. An IV, if it has one, comes after it."""
    if team.thread == 0:
        mem, keys = team.mem, team.plan.round_keys
        low, high = read(source, 2 * byte), read(source, 2 * byte + 16)
        a, b, c, d = _columns(low, high)
        constant = 1
        for at in range(keys + 2, keys + ROUND_KEY_WORDS, 2):
            turned = _rotate(d, 24)
            a = u32(a ^ _substituted(team, turned, turned, turned, turned) ^ u32(constant))
            b = u32(b ^ a)
            c = u32(c ^ b)
            d = u32(d ^ c)
            mem[at], mem[at + 1] = _joined(a, b), _joined(c, d)
            constant = constant << 1 ^ (0x11B if constant & 0x80 else 0)
        if with_iv:
            low, high = low ^ read(source, 2 * byte + 32), high ^ read(source, 2 * byte + 48)

        # The counter changes only the last column. What the others bring to the first round goes
        # into its key, and the last column is kept big-endian, like the counter.
        a, b, c, d = _columns(low, high)
        zero = u32(0)
        w, x, y, z = _last_column(team, zero)
        mem[keys + 2] ^= _joined(_mixed(team, a, b, c, zero) ^ w, _mixed(team, b, c, zero, a) ^ x)
        mem[keys + 3] ^= _joined(_mixed(team, c, zero, a, b) ^ y, _mixed(team, zero, a, b, c) ^ z)
        mem[keys] = _rotate(d, 8) & 0x00FF00FF | _rotate(d, 24) & 0xFF00FF00
    sync(team)


@device
def encrypt_counter(team: Team, counter: int, out: int) -> None:
    """Write block ``counter`` of the keystream to two words of the workspace at ``out``."""
    mem, keys = team.mem, team.plan.round_keys
    w, x, y, z = _last_column(team, u32(mem[keys] ^ counter))
    a, b, c, d = _columns(mem[keys + 2], mem[keys + 3])
    a, b, c, d = u32(a ^ w), u32(b ^ x), u32(c ^ y), u32(d ^ z)
    last = keys + ROUND_KEY_WORDS - 2
    for at in strides(keys + 4, last, 2):
        key = _columns(mem[at], mem[at + 1])
        a, b, c, d = (
            u32(_mixed(team, a, b, c, d) ^ key[0]),
            u32(_mixed(team, b, c, d, a) ^ key[1]),
            u32(_mixed(team, c, d, a, b) ^ key[2]),
            u32(_mixed(team, d, a, b, c) ^ key[3]),
        )
    low = _joined(_substituted(team, a, b, c, d), _substituted(team, b, c, d, a))
    high = _joined(_substituted(team, c, d, a, b), _substituted(team, d, a, b, c))
    mem[u32(out)], mem[u32(out) + 1] = low ^ mem[last], high ^ mem[last + 1]
