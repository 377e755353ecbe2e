"""What tracing needs to know of a Thumb instruction, given its first and second halfwords."""

_LR, _PC = 14, 15
_FIRST_WIDE = 0xE800  # the least first halfword of a 32-bit instruction
_IT = 0xBF  # the high byte of an IT instruction, and with a mask of zero that of a hint


def _registers_in(mask: int) -> list[int]:
    """Return the registers of a list. The program counter is left out, since it holds no data."""
    return [register for register in range(_PC) if mask >> register & 1]


def length(first: int) -> int:
    """Return an instruction's length in bytes."""
    return 4 if first >= _FIRST_WIDE else 2


def conditioned(first: int) -> int:
    """Return how many of the next instructions an IT makes conditional, or 0 for any other."""
    mask = first & 0xF
    if first >> 8 != _IT or not mask:
        return 0
    trailing_zeros = (mask & -mask).bit_length() - 1
    return 4 - trailing_zeros


def transfer(first: int, second: int) -> tuple[int, list[int]]:
    """Return the bytes of each access of a load or store, and the registers that it moves.

    Any other instruction gives 0 and no registers.
    """
    low, high = first & 7, first >> 8 & 7
    if first >> 11 == 0b01001 or first >> 12 == 0b1001:  # from the literal pool, or by sp
        return 4, [high]
    if first >> 12 == 0b0101:  # with a register as offset
        return (4, 2, 1, 1, 4, 2, 1, 2)[first >> 9 & 7], [low]
    if first >> 12 in (0b0110, 0b0111, 0b1000):  # with an immediate: a word, byte or halfword
        return (4, 1, 2)[(first >> 12) - 0b0110], [low]
    if first & 0xF600 == 0xB400:  # PUSH or POP
        registers = _registers_in(first & 0xFF)
        pushes_lr = first & 0x0900 == 0x0100
        return 4, [*registers, _LR] if pushes_lr else registers
    if first >> 12 == 0b1100:  # LDM or STM
        return 4, _registers_in(first & 0xFF)
    if first & 0xFE40 == 0xE800:  # LDM or STM, wide
        return 4, _registers_in(second)
    if first & 0xFE40 == 0xE840 and first & 0x0120:  # LDRD or STRD
        return 4, [second >> 12, second >> 8 & 15]
    if first >> 9 == 0b1111100:  # one register, wide
        return 1 << (first >> 5 & 3), _registers_in(1 << (second >> 12))
    return 0, []
