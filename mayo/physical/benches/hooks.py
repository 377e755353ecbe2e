"""Compiled hooks that count changing bits inside Unicorn. Python's would take 100 times as long."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from mayo._support.extras import require
from mayo.armv7m.emulator import Machine

REGISTERS = (*(f"r{i}" for i in range(13)), "sp", "lr")
_COUNT = len(REGISTERS)
# The hooks' memory, in 32-bit words: these fields, and then a row of three for each instruction.
_POINTERS, _NUMBERS, _NOW, _BEFORE = 0, 2 * _COUNT, 3 * _COUNT, 4 * _COUNT
_EXECUTED, _CAPACITY, _ADDRESS_BUS, _DATA_BUS, _ROWS = range(5 * _COUNT, 5 * _COUNT + 5)


def register_number(machine: Machine, name: str) -> int:
    return getattr(machine.arm, f"UC_ARM_REG_{name.upper()}")


def _function(name: str, *arguments: Any) -> Any:
    library = require("arm", "unicorn.unicorn_py3.unicorn").uclib
    return ctypes.CFUNCTYPE(ctypes.c_int, *arguments)((name, library))


@cache
def _compiled() -> tuple[Any, Any]:
    from numba import cfunc, njit, types

    pointer = ctypes.c_size_t
    read_registers = _function("uc_reg_read_batch", pointer, pointer, pointer, ctypes.c_int)
    words = types.CPointer(types.uint32)

    @njit
    def weight(x: int) -> int:
        x = (x & 0x55555555) + (x >> 1 & 0x55555555)
        x = (x & 0x33333333) + (x >> 2 & 0x33333333)
        return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF

    @cfunc(types.void(types.uintp, types.uint64, types.uint32, words))
    def on_instruction(core: int, address: int, size: int, state: Any) -> None:
        number = state[_EXECUTED]
        state[_EXECUTED] += 1
        if number > state[_CAPACITY]:
            return
        base = (state[_POINTERS] | state[_POINTERS + 1] << 32) - 4 * _NOW
        read_registers(core, base + 4 * _NUMBERS, base, _COUNT)
        changed = 0
        for i in range(_COUNT):
            changed += weight(np.int64(state[_NOW + i] ^ state[_BEFORE + i]))
            state[_BEFORE + i] = state[_NOW + i]
        if number:  # the instruction before did this
            state[_ROWS + 3 * number - 2] = changed
        state[_ROWS + 3 * number] = address

    @cfunc(types.void(types.uintp, types.int32, types.uint64, types.int32, types.int64, words))
    def on_access(core: int, kind: int, address: int, size: int, value: int, state: Any) -> None:
        number, data = state[_EXECUTED], value & (1 << 8 * min(size, 4)) - 1
        if number <= state[_CAPACITY]:
            changed = weight(np.int64(address) ^ state[_ADDRESS_BUS])
            state[_ROWS + 3 * number - 1] += changed + weight(data ^ state[_DATA_BUS])
            state[_ADDRESS_BUS], state[_DATA_BUS] = address, data

    return on_instruction, on_access


@contextmanager
def counting(machine: Machine, capacity: int) -> Iterator[Callable[[], np.ndarray]]:
    """Yield a function that returns the rows since its last call, at most ``capacity``.

    A row has an instruction's address, and the bits that changed in registers and on the buses.
    """
    state = np.zeros(_ROWS + 3 * (capacity + 1), np.uint32)
    state[_NUMBERS:_NOW] = [register_number(machine, x) for x in REGISTERS]
    state[_POINTERS:_NUMBERS].view(np.uint64)[:] = state.ctypes.data + 4 * (
        _NOW + np.arange(_COUNT)
    )
    state[_CAPACITY] = capacity

    def rows() -> np.ndarray:
        taken = state[_ROWS:].reshape(-1, 3)[: min(state[_EXECUTED], capacity)].copy()
        state[_BEFORE:_CAPACITY] = state[_ADDRESS_BUS:] = 0
        return taken

    # Unicorn's binding takes only Python functions, so these go to its C interface.
    unicorn, pointer, address = machine.unicorn, ctypes.c_void_p, ctypes.c_uint64
    add = _function(
        "uc_hook_add", pointer, pointer, ctypes.c_int, pointer, pointer, address, address
    )
    kinds = unicorn.UC_HOOK_CODE, unicorn.UC_HOOK_MEM_READ_AFTER | unicorn.UC_HOOK_MEM_WRITE
    handles = [ctypes.c_size_t() for _ in kinds]
    for handle, kind, hook in zip(handles, kinds, _compiled(), strict=True):
        if status := add(
            machine.core._uch, ctypes.byref(handle), kind, hook.address, state.ctypes.data, 1, 0
        ):
            raise unicorn.UcError(status)
    try:
        yield rows
    finally:
        for handle in handles:
            _function("uc_hook_del", pointer, ctypes.c_size_t)(machine.core._uch, handle)
