"""The memory that Python gives to kernels, and the record by which they find their way in it."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numpy.typing import ArrayLike, DTypeLike

from mayo.primitives.jit import I8, Address, Builder, Value, emitter


def round_up(length: int, step: int) -> int:
    return -(-length // step) * step


def record_bytes(record: type) -> int:
    return 8 * len(fields(record))


def record_at(record: type) -> Callable[[Address], Any]:
    """Return a function for kernels, which reads 64-bit words as the fields of a dataclass."""
    kind = numba.from_dtype(np.dtype([(field.name, np.int64) for field in fields(record)]))

    @emitter(kind)
    def at(builder: Builder, address: Value) -> Value:
        return builder.inttoptr(address, ir.ArrayType(I8, kind.size).as_pointer())

    return at


class Memory:
    """Zeroed bytes that stay at one address, which is a multiple of 64."""

    def __init__(self, length: int) -> None:
        owner = np.zeros(length + 64, np.uint8)
        base = owner.__array_interface__["data"][0]
        self.address: Address = round_up(base, 64)
        self.array = owner[self.address - base :][:length]

    def view(self, address: Address, length: int, dtype: DTypeLike = np.uint8) -> np.ndarray:
        """Return ``length`` bytes from an address in this memory, as an array."""
        return self.array[address - self.address :][:length].view(dtype)

    def put(self, address: Address, values: ArrayLike, dtype: DTypeLike) -> None:
        """Write values from an address in this memory on."""
        flat = np.array(values, dtype).ravel()
        self.view(address, flat.nbytes, dtype)[:] = flat


class SecretMemory(Memory):
    """Memory that is wiped when it is dropped."""

    def __del__(self) -> None:
        self.array.fill(0)
