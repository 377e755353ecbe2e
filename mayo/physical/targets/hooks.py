"""A compiled hook that counts changing bits inside Unicorn, far faster than one in Python.

Unicorn's own hooks on memory would triple the time, so the port's data is read off the registers.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import Protocol

import numpy as np

from mayo._support.extras import require
from mayo.armv7m.emulator import Machine
from mayo.armv7m.images import FLASH
from mayo.physical.targets import thumb

REGISTERS = (*(f"r{i}" for i in range(13)), "sp", "lr")
_COUNT = len(REGISTERS)

# The hook's state is one array of 32-bit words. It begins with four fields for each register:
_POINTERS = 0  # the 64-bit address of its word in _NOW
_NUMBERS = 2 * _COUNT  # Unicorn's number for it
_NOW = 3 * _COUNT  # its value now
_BEFORE = 4 * _COUNT  # its value before the last instruction
# Single words follow:
_EXECUTED = 5 * _COUNT  # the instructions so far
_PORT = _EXECUTED + 1  # the last data that was loaded or stored
_PENDING = _EXECUTED + 2  # the instructions that are left of an IT block
_CAPACITY = _EXECUTED + 3  # the rows that are wanted
_ROWS = _EXECUTED + 4  # where the rows begin
# Then comes an entry for each halfword of flash, as if an instruction began there:
_ENTRIES = _EXECUTED + 5
_LENGTH = 0  # the instruction's bytes
_CONDITIONED = 1  # how many of the next instructions it makes conditional
_DATA_MASK = 2  # the bits of a register that each of its accesses moves
_MOVES = 3  # how many registers it loads or stores
_MOVED = 4  # and which
_ENTRY_WORDS = _MOVED + _COUNT
# Last comes a row for each instruction that runs:
_ADDRESS, _REGISTER_BITS, _PORT_BITS = range(3)
_ROW_WORDS = 3
_SPARE_ROWS = 5  # one call can add a whole IT block to the row that it is called for


class _Compiled(Protocol):
    """A C function that numba has made. Its code lives as long as this object does."""

    address: int


def register_number(machine: Machine, name: str) -> int:
    """Return Unicorn's number for one of ``REGISTERS``."""
    return getattr(machine.arm, f"UC_ARM_REG_{name.upper()}")


def _c_function(name: str, *argument_types: type) -> Callable[..., int]:
    """Return a function of Unicorn's C interface."""
    library = require("arm", "unicorn.unicorn_py3.unicorn").uclib
    return ctypes.CFUNCTYPE(ctypes.c_int, *argument_types)((name, library))


@cache
def _compiled_hook() -> _Compiled:
    from numba import cfunc, njit, types

    pointer = ctypes.c_size_t
    read_registers = _c_function("uc_reg_read_batch", pointer, pointer, pointer, ctypes.c_int)

    @njit(inline="always")
    def hamming_weight(word: int) -> np.int64:
        x = np.int64(word)
        x = (x & 0x55555555) + (x >> 1 & 0x55555555)
        x = (x & 0x33333333) + (x >> 2 & 0x33333333)
        return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF

    @njit(inline="always")
    def entry(address: int) -> np.int64:
        return _ENTRIES + _ENTRY_WORDS * ((np.int64(address) - FLASH) >> 1)

    @cfunc(types.void(types.uintp, types.uint64, types.uint32, types.CPointer(types.uint32)))
    def before_instruction(core: int, address: int, size: int, state: np.ndarray) -> None:
        """Finish the row of the last instruction, whose work now shows, and begin the next row."""
        executed = np.int64(state[_EXECUTED])
        if executed > state[_CAPACITY]:
            return
        state_address = (state[_POINTERS] | state[_POINTERS + 1] << 32) - 4 * _NOW
        read_registers(core, state_address + 4 * _NUMBERS, state_address, _COUNT)
        register_bits = 0
        for i in range(_COUNT):
            register_bits += hamming_weight(state[_NOW + i] ^ state[_BEFORE + i])
            state[_BEFORE + i] = state[_NOW + i]

        row = state[_ROWS] + _ROW_WORDS * executed
        if executed:
            last_row = row - _ROW_WORDS
            last = entry(state[last_row + _ADDRESS])
            port_bits = 0
            for i in range(state[last + _MOVES]):
                data = state[_NOW + state[last + _MOVED + i]] & state[last + _DATA_MASK]
                port_bits += hamming_weight(data ^ state[_PORT])
                state[_PORT] = data
            state[last_row + _REGISTER_BITS] = register_bits
            state[last_row + _PORT_BITS] = port_bits
            # Unicorn passes over an instruction whose condition fails. It needs a row all the
            # same, or the traces of different secrets would not line up.
            following = np.int64(state[last_row + _ADDRESS] + state[last + _LENGTH])
            while state[_PENDING]:
                state[_PENDING] -= 1
                if following == address:
                    break
                state[row + _ADDRESS] = following | 1
                following += state[entry(following) + _LENGTH]
                row += _ROW_WORDS
                executed += 1
        state[row + _ADDRESS] = address
        state[_EXECUTED] = executed + 1
        state[_PENDING] += state[entry(address) + _CONDITIONED]

    return before_instruction


@lru_cache(maxsize=4)
def _entries(flash: bytes) -> np.ndarray:
    """Return the entry of each halfword of an image."""
    halfwords = np.frombuffer(flash + bytes(2 + len(flash) % 2), "<u2").tolist()
    table = np.zeros((len(halfwords) - 1, _ENTRY_WORDS), np.uint32)
    for entry, (first, second) in zip(table, pairwise(halfwords), strict=True):
        size, moved = thumb.transfer(first, second)
        entry[_LENGTH] = thumb.length(first)
        entry[_CONDITIONED] = thumb.conditioned(first)
        entry[_DATA_MASK] = (1 << 8 * min(size, 4)) - 1
        entry[_MOVES] = len(moved)
        entry[_MOVED : _MOVED + len(moved)] = moved
    return table.ravel()


@contextmanager
def counting(machine: Machine, capacity: int) -> Iterator[Callable[[], np.ndarray]]:
    """Yield a function that returns the rows since its last call, at most ``capacity``.

    A row has an instruction's address, and the bits that it changed in registers and on the port.
    The address is odd if the instruction's condition failed.
    """
    entries = _entries(machine.image.flash)
    start = _ENTRIES + len(entries)
    state = np.zeros(start + _ROW_WORDS * (capacity + _SPARE_ROWS), np.uint32)
    state[_NUMBERS:_NOW] = [register_number(machine, name) for name in REGISTERS]
    pointers = state.ctypes.data + 4 * (_NOW + np.arange(_COUNT))
    state[_POINTERS:_NUMBERS].view(np.uint64)[:] = pointers
    state[_CAPACITY], state[_ROWS] = capacity, start
    state[_ENTRIES:start] = entries

    def rows() -> np.ndarray:
        taken = state[start:].reshape(-1, _ROW_WORDS)[: min(state[_EXECUTED], capacity)].copy()
        state[_BEFORE:_CAPACITY] = state[start:] = 0
        return taken

    # Unicorn's binding takes only Python functions, so this goes to its C interface.
    core, handle, word = machine.core._uch, ctypes.c_size_t(), ctypes.c_void_p
    add_hook = _c_function("uc_hook_add", word, word, ctypes.c_int, word, word, word, word)
    kind, hook = machine.unicorn.UC_HOOK_CODE, _compiled_hook().address
    everywhere = 1, 0  # a range of addresses that ends before it begins
    if status := add_hook(core, ctypes.byref(handle), kind, hook, state.ctypes.data, *everywhere):
        raise machine.unicorn.UcError(status)
    try:
        yield rows
    finally:
        _c_function("uc_hook_del", word, word)(core, handle.value)
