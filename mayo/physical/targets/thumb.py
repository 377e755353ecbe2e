"""What tracing needs to know of a Thumb instruction."""

_LR, _PC = 14, 15


def _listed(mask: int) -> list[int]:
    return [x for x in range(_PC) if mask >> x & 1]


def length(first: int) -> int:
    return 4 if first >= 0xE800 else 2


def conditioned(first: int) -> int:
    """Return how many of the next instructions an IT makes conditional, or 0 for any other."""
    mask = first & 15
    return 5 - (mask & -mask).bit_length() if first >> 8 == 0xBF and mask else 0


def transfer(first: int, second: int) -> tuple[int, list[int]]:
    """Return the bytes of each access and the registers, given the instruction's halfwords.

    The program counter is left out, since it holds no data.
    """
    low, high = first & 7, first >> 8 & 7
    if first >> 11 == 0b01001 or first >> 12 == 0b1001:  # from the literal pool, or by sp
        return 4, [high]
    if first >> 12 == 0b0101:  # with a register as offset
        return (4, 2, 1, 1, 4, 2, 1, 2)[first >> 9 & 7], [low]
    if first >> 12 in (0b0110, 0b0111, 0b1000):  # with an immediate
        return (4, 1, 2)[(first >> 12) - 0b0110], [low]
    if first & 0xF600 == 0xB400:  # push or pop
        return 4, _listed(first & 0xFF | (first & 0x0900 == 0x0100) << _LR)
    if first >> 12 == 0b1100:  # several
        return 4, _listed(first & 0xFF)
    if first & 0xFE40 == 0xE800:  # several, wide
        return 4, _listed(second)
    if first & 0xFE40 == 0xE840 and first & 0x0120:  # two
        return 4, [second >> 12, second >> 8 & 15]
    if first >> 9 == 0b1111100:  # one, wide
        return 1 << (first >> 5 & 3), _listed(1 << (second >> 12))
    return 0, []
