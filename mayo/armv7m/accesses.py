"""Watching every load and store from a compiled hook, since one in Python would take minutes."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mayo._support.extras import require

if TYPE_CHECKING:
    from unicorn import Uc

# The hook's memory, in 32-bit words: two counters, then the addresses.
_PENALTY, _COUNT, _ADDRESSES = range(3)
_CAPACITY = 512 * 32  # Unicorn's longest block, with every instruction the longest transfer


def _unicorn_function(name: str, *arguments: type) -> Callable[..., int]:
    """Return a function of Unicorn's C interface. Its Python one takes no compiled hooks."""
    library = require("arm", "unicorn.unicorn_py3.unicorn").uclib
    return ctypes.CFUNCTYPE(ctypes.c_int, *arguments)((name, library))


@cache
def _compiled_hook() -> object:
    from numba import cfunc, types

    words = types.CPointer(types.uint32)

    @cfunc(types.void(types.uintp, types.intc, types.uint64, types.intc, types.int64, words))
    def on_access(
        core: int, kind: int, address: int, size: int, value: int, memory: list[int]
    ) -> None:
        # An unaligned halfword moves as two bytes, and an unaligned word as two halfwords, or as
        # a byte, a halfword and a byte.
        if size == 2:
            memory[_PENALTY] += address & 1
        elif size == 4 and address & 3:
            memory[_PENALTY] += 1 + (address & 1)
        if memory[_COUNT] < _CAPACITY:
            memory[_ADDRESSES + memory[_COUNT]] = address
            memory[_COUNT] += 1

    return on_access


class Accesses:
    """The loads and stores of one core. Take their addresses after every basic block, or never."""

    def __init__(self, core: "Uc") -> None:
        unicorn, pointer = require("arm", "unicorn"), ctypes.c_void_p
        self._memory = np.zeros(_ADDRESSES + _CAPACITY, np.uint32)
        self._counters = self._memory.data  # a memoryview is quicker to index
        add = _unicorn_function(
            "uc_hook_add", pointer, pointer, ctypes.c_int, pointer, pointer, *[ctypes.c_uint64] * 2
        )
        kind = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        hook, handle = _compiled_hook().address, ctypes.c_size_t()  # type: ignore[attr-defined]
        status = add(core._uch, ctypes.byref(handle), kind, hook, self._memory.ctypes.data, 1, 0)
        if status:
            raise unicorn.UcError(status)

    def take_penalty(self) -> int:
        """Return the cycles that unaligned accesses have added since the last call."""
        cycles, self._counters[_PENALTY] = self._counters[_PENALTY], 0
        return cycles

    def take_addresses(self) -> NDArray[np.uint32]:
        """Return the addresses since the last call. They are valid until the core runs on."""
        count, self._counters[_COUNT] = self._counters[_COUNT], 0
        return self._memory[_ADDRESSES : _ADDRESSES + count]
