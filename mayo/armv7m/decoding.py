"""Decoding Thumb-2 instructions, as far as their timing depends on them.

The encodings are those of the ARMv7-M Architecture Reference Manual, chapters A5 and A6.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

SP, PC = 13, 15


class Kind(Enum):
    """The classes of instructions that are timed alike."""

    DATA = auto()  # data processing, multiplications and hints
    IF_THEN = auto()
    DIVIDE = auto()
    SPECIAL_REGISTER = auto()
    LOAD = auto()
    STORE_IMMEDIATE = auto()  # at a base register plus a constant
    STORE_INDEXED = auto()  # at the sum of two registers, or with writeback
    MULTIPLE = auto()  # LDM, STM, PUSH, POP, LDRD, STRD, and the FPU's loads and stores
    FLOAT_PAIR = auto()  # VMOV of two core registers
    FLOAT_MULTIPLY_ADD = auto()
    FLOAT_DIVIDE = auto()  # and square root
    BRANCH = auto()  # to an address that the instruction holds
    BRANCH_REGISTER = auto()
    BRANCH_LOAD = auto()  # LDR PC
    BRANCH_TABLE = auto()


class Instruction(NamedTuple):
    """One instruction. A conditional branch is one that has a condition outside any IT block."""

    size: int  # in bytes
    kind: Kind
    results: tuple[int, ...] = ()  # the registers that a DATA instruction or a LOAD writes
    address_registers: tuple[int, ...] = ()
    words: int = 0  # that a MULTIPLE moves
    conditional: bool = False


def instruction_size(first: int) -> int:
    """Return the bytes of the instruction that starts with this halfword."""
    return 4 if first >= 0xE800 else 2


def decode(code: bytes | bytearray) -> Iterator[Instruction]:
    """Yield the instructions of some code."""
    offset = 0
    while offset < len(code):
        first = int.from_bytes(code[offset : offset + 2], "little")
        second = int.from_bytes(code[offset + 2 : offset + 4], "little")
        size = instruction_size(first)
        yield _narrow(first) if size == 2 else _wide(first, second)
        offset += size


def _narrow(code: int) -> Instruction:
    low, middle, high = code & 7, code >> 3 & 7, code >> 8 & 7
    if code < 0x2000:  # shifts, additions and subtractions
        return Instruction(2, Kind.DATA, (low,))
    if code < 0x4000:  # with an 8-bit constant
        is_compare = code >> 11 == 0b00101
        return Instruction(2, Kind.DATA, () if is_compare else (high,))
    if code < 0x4400:  # on two low registers
        is_compare = code >> 6 & 15 in (8, 10, 11)
        return Instruction(2, Kind.DATA, () if is_compare else (low,))
    if code < 0x4800:  # ADD, CMP, MOV and BX, on any registers
        operation, result = code >> 8 & 3, low | code >> 4 & 8
        if operation == 1:
            return Instruction(2, Kind.DATA)
        if operation == 3 or result == PC:
            return Instruction(2, Kind.BRANCH_REGISTER)
        return Instruction(2, Kind.DATA, (result,))
    if code < 0x5000:
        return Instruction(2, Kind.LOAD, (high,), (PC,))
    if code < 0x6000:
        address = middle, code >> 6 & 7
        if code >> 9 & 7 < 3:
            return Instruction(2, Kind.STORE_INDEXED, (), address)
        return Instruction(2, Kind.LOAD, (low,), address)
    if code < 0xA000:
        data, base = (high, SP) if code >= 0x9000 else (low, middle)
        if code & 0x0800:
            return Instruction(2, Kind.LOAD, (data,), (base,))
        return Instruction(2, Kind.STORE_IMMEDIATE, (), (base,))
    if code < 0xB000:  # ADR, and ADD to SP
        return Instruction(2, Kind.DATA, (high,))
    if code < 0xC000:
        return _narrow_miscellaneous(code)
    if code < 0xD000:
        return Instruction(2, Kind.MULTIPLE, (), (high,), words=(code & 0xFF).bit_count())
    return Instruction(2, Kind.BRANCH, conditional=code < 0xE000)


def _narrow_miscellaneous(code: int) -> Instruction:
    if code & 0x0F00 == 0:  # ADD SP and SUB SP
        return Instruction(2, Kind.DATA, (SP,))
    if code & 0x0500 == 0x0100:  # CBZ and CBNZ
        return Instruction(2, Kind.BRANCH, conditional=True)
    if code & 0x0700 == 0x0200:  # extensions and reversals
        return Instruction(2, Kind.DATA, (code & 7,))
    if code & 0x0600 == 0x0400:  # PUSH and POP
        return Instruction(2, Kind.MULTIPLE, (), (SP,), words=(code & 0x1FF).bit_count())
    if code & 0x0F00 == 0x0F00 and code & 15:
        return Instruction(2, Kind.IF_THEN)
    return Instruction(2, Kind.DATA)


def _wide(first: int, second: int) -> Instruction:
    base, data, result = first & 15, second >> 12, second >> 8 & 15
    if first & 0xFE40 == 0xE800:
        return Instruction(4, Kind.MULTIPLE, (), (base,), words=second.bit_count())
    if first & 0xFE40 == 0xE840:
        if first & 0x0120:  # LDRD and STRD
            return Instruction(4, Kind.MULTIPLE, (), (base,), words=2)
        if first & 0xFFF0 == 0xE8D0 and second & 0xFFE0 == 0xF000:
            return Instruction(4, Kind.BRANCH_TABLE, (), (base, second & 15))
        return Instruction(4, Kind.LOAD, (data,), (base,))  # LDREX, and STREX, timed alike
    if first & 0xEC00 == 0xEC00:
        return _floating_point(first, second)
    if first & 0xF800 == 0xF000 and second & 0x8000:
        if second & 0x5000 or first & 0x0380 != 0x0380:
            return Instruction(4, Kind.BRANCH, conditional=not second & 0x5000)
        is_hint_or_barrier = first & 0x0060 == 0x0020
        return Instruction(4, Kind.DATA if is_hint_or_barrier else Kind.SPECIAL_REGISTER)
    if first & 0xFE00 == 0xF800:
        return _wide_load_or_store(first, second)
    if first & 0xFFD0 == 0xFB90:
        return Instruction(4, Kind.DIVIDE, (result,))
    if first & 0xFF80 == 0xFB80:  # long multiplications
        return Instruction(4, Kind.DATA, (data, result))
    return Instruction(4, Kind.DATA, () if result == PC else (result,))  # PC marks a comparison


def _wide_load_or_store(first: int, second: int) -> Instruction:
    base, data = first & 15, second >> 12
    indexed = base != PC and not first & 0x0080 and not second & 0x0FC0
    address = (base, second & 15) if indexed else (base,)
    writes_back = base != PC and not first & 0x0080 and second & 0x0900 == 0x0900
    if not first & 0x0010:
        kind = Kind.STORE_INDEXED if indexed or writes_back else Kind.STORE_IMMEDIATE
        return Instruction(4, kind, (), address)
    if data != PC:
        return Instruction(4, Kind.LOAD, (data, base) if writes_back else (data,), address)
    is_word = first & 0x0060 == 0x0040
    return Instruction(4, Kind.BRANCH_LOAD, (), address) if is_word else Instruction(4, Kind.DATA)


def _floating_point(first: int, second: int) -> Instruction:
    if first & 0xFFE0 == 0xEC40:
        return Instruction(4, Kind.FLOAT_PAIR)
    if first & 0xFE00 == 0xEC00:
        words = second & 0xFF
        if first & 0x0120 == 0x0100:  # VLDR and VSTR
            words = 2 if second & 0x0100 else 1
        return Instruction(4, Kind.MULTIPLE, (), (first & 15,), words=words)
    if second & 0x0010:  # VMOV to or from a core register
        return Instruction(4, Kind.DATA, (second >> 12,) if first & 0x0010 else ())
    operation = first & 0x00B0
    is_root = first & 0x00BF == 0x00B1 and second & 0x00C0 == 0x00C0
    if operation == 0x80 or is_root:
        return Instruction(4, Kind.FLOAT_DIVIDE)
    if operation in (0x00, 0x10, 0x90, 0xA0):
        return Instruction(4, Kind.FLOAT_MULTIPLY_ADD)
    return Instruction(4, Kind.DATA)
