"""A compiled hook that counts changing bits inside Unicorn, far faster than one in Python.

Unicorn's own hooks on memory would triple the time, so the port's data is read off the registers.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from mayo._support.extras import require
from mayo.armv7m.emulator import Machine
from mayo.armv7m.images import FLASH
from mayo.physical.targets import thumb

REGISTERS = (*(f"r{i}" for i in range(13)), "sp", "lr")
_COUNT = len(REGISTERS)
# The hook's memory, in 32-bit words: these fields, an entry for each halfword of flash as if an
# instruction began there, and then a row of three for each instruction that runs.
_POINTERS, _NUMBERS, _NOW, _BEFORE = 0, 2 * _COUNT, 3 * _COUNT, 4 * _COUNT
_EXECUTED, _PORT, _PENDING, _CAPACITY, _ROWS, _ENTRIES = range(5 * _COUNT, 5 * _COUNT + 6)
_LENGTH, _CONDITIONED, _BITS, _MOVES, _MOVED = range(5)
_ENTRY_WORDS = _MOVED + _COUNT


def register_number(machine: Machine, name: str) -> int:
    return getattr(machine.arm, f"UC_ARM_REG_{name.upper()}")


def _function(name: str, *arguments: Any) -> Any:
    library = require("arm", "unicorn.unicorn_py3.unicorn").uclib
    return ctypes.CFUNCTYPE(ctypes.c_int, *arguments)((name, library))


@cache
def _compiled() -> Any:
    from numba import cfunc, njit, types

    pointer = ctypes.c_size_t
    read_registers = _function("uc_reg_read_batch", pointer, pointer, pointer, ctypes.c_int)

    @njit(inline="always")
    def weight(word: Any) -> Any:
        x = np.int64(word)
        x = (x & 0x55555555) + (x >> 1 & 0x55555555)
        x = (x & 0x33333333) + (x >> 2 & 0x33333333)
        return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF

    @njit(inline="always")
    def entry(address: Any) -> Any:
        return _ENTRIES + _ENTRY_WORDS * ((np.int64(address) - FLASH) >> 1)

    @cfunc(types.void(types.uintp, types.uint64, types.uint32, types.CPointer(types.uint32)))
    def before_instruction(core: int, address: int, size: int, state: Any) -> None:
        number = np.int64(state[_EXECUTED])
        if number > state[_CAPACITY]:
            return
        base = (state[_POINTERS] | state[_POINTERS + 1] << 32) - 4 * _NOW
        read_registers(core, base + 4 * _NUMBERS, base, _COUNT)
        row, changed, moved = state[_ROWS] + 3 * number, 0, 0
        for i in range(_COUNT):
            changed += weight(state[_NOW + i] ^ state[_BEFORE + i])
            state[_BEFORE + i] = state[_NOW + i]
        if number:  # all of this is the work of the instruction before
            last = entry(state[row - 3])
            for i in range(state[last + _MOVES]):
                data = state[_NOW + state[last + _MOVED + i]] & state[last + _BITS]
                moved += weight(data ^ state[_PORT])
                state[_PORT] = data
            state[row - 2], state[row - 1] = changed, moved
            # Unicorn passes over an instruction whose condition fails. It needs a row all the
            # same, or the traces of different secrets would not line up.
            following = np.int64(state[row - 3] + state[last + _LENGTH])
            while state[_PENDING]:
                state[_PENDING] -= 1
                if following == address:
                    break
                state[row] = following | 1
                following += state[entry(following) + _LENGTH]
                row, number = row + 3, number + 1
        state[row], state[_EXECUTED] = address, number + 1
        state[_PENDING] += state[entry(address) + _CONDITIONED]

    return before_instruction


@lru_cache(maxsize=4)
def _entries(flash: bytes) -> np.ndarray:
    halfwords = np.frombuffer(flash + bytes(2 + len(flash) % 2), "<u2").tolist()
    table = np.zeros((len(halfwords) - 1, _ENTRY_WORDS), np.uint32)
    for entry, (first, second) in zip(table, pairwise(halfwords), strict=True):
        size, moved = thumb.transfer(first, second)
        facts = thumb.length(first), thumb.conditioned(first), (1 << 8 * min(size, 4)) - 1
        entry[: _MOVED + len(moved)] = *facts, len(moved), *moved
    return table.ravel()


@contextmanager
def counting(machine: Machine, capacity: int) -> Iterator[Callable[[], np.ndarray]]:
    """Yield a function that returns the rows since its last call, at most ``capacity``.

    A row has an instruction's address, and the bits that it changed in registers and on the port.
    The address is odd if the instruction's condition failed.
    """
    entries = _entries(machine.image.flash)
    start = _ENTRIES + len(entries)
    state = np.zeros(start + 3 * (capacity + 5), np.uint32)
    state[_NUMBERS:_NOW] = [register_number(machine, x) for x in REGISTERS]
    pointers = state.ctypes.data + 4 * (_NOW + np.arange(_COUNT))
    state[_POINTERS:_NUMBERS].view(np.uint64)[:] = pointers
    state[_CAPACITY], state[_ROWS], state[_ENTRIES:start] = capacity, start, entries

    def rows() -> np.ndarray:
        taken = state[start:].reshape(-1, 3)[: min(state[_EXECUTED], capacity)].copy()
        state[_BEFORE:_CAPACITY] = state[start:] = 0
        return taken

    # Unicorn's binding takes only Python functions, so this goes to its C interface.
    core, handle, word = machine.core._uch, ctypes.c_size_t(), ctypes.c_void_p
    add = _function("uc_hook_add", word, word, ctypes.c_int, word, word, word, word)
    kind, hook = machine.unicorn.UC_HOOK_CODE, _compiled().address
    if status := add(core, ctypes.byref(handle), kind, hook, state.ctypes.data, 1, 0):
        raise machine.unicorn.UcError(status)
    try:
        yield rows
    finally:
        _function("uc_hook_del", word, word)(core, handle.value)
