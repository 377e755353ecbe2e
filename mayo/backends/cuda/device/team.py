"""The threads of one operation, and their memory."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numba import cuda

from mayo.backends.cuda.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])
Words: TypeAlias = Any  # a one-dimensional int64 array

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
if SIMULATED or TYPE_CHECKING:
    strides = range
    from_shared: Any = None
else:
    from mayo.backends.cuda.device.lookups import from_shared
    from mayo.backends.cuda.device.strides import strides

_INLINED = {} if SIMULATED else {"forceinline": True}

# An unsigned index spares numba's test for a negative one, and lets LLVM compute it in 32 bits.
u32: Any = np.uint32
u64: Any = np.uint64
i32: Any = np.int32
i64: Any = np.int64


def device(function: F) -> F:
    """Make a function part of its callers, where the plan's fields are constants.

    The simulator can call it as it is, at a tenth of the cost of its own wrapper.
    """
    return function if SIMULATED else cuda.jit(device=True, **_INLINED)(function)


class Team(NamedTuple):
    plan: Plan
    thread: int
    size: int
    """``plan.threads``, as the hardware reports it: not a constant."""
    mem: Words
    """The workspace, which the plan lays out."""
    lookups: Any
    """The tables that bytes index, as uint32. Only public bytes may."""
    tables: Words
    data: Words
    """The launch's input, which ``batches`` lays out."""
    key: Words
    """The array that holds an expanded key, if there is one."""


@device
def sync(team: Team) -> None:
    if team.plan.threads > 1:
        _barrier()


@cuda.jit(device=True, **_INLINED)
def _barrier() -> None:
    """The simulator supplies ``cuda`` only to a function that it has wrapped."""
    cuda.syncthreads()


@device
def share(team: Team, count: int) -> range:
    """Return this thread's part of range(count)."""
    # With a constant step, a loop of one turn vanishes, but a longer one would be unrolled.
    threads = team.plan.threads
    return strides(team.thread, count, threads if i32(count) <= threads else team.size)


@device
def split(index: int, size: int) -> tuple[int, int]:
    """``divmod`` in 32 bits: a GPU has no instruction for division."""
    quotient = i64(u32(index) // u32(size))
    return quotient, index - quotient * size


@device
def look_up(team: Team, start: int, word: int, byte: int) -> int:
    """Return the entry for one byte of a word, in the table at ``start`` of ``team.lookups``."""
    if SIMULATED or team.plan.baseline:
        return team.lookups[u32(start + (i64(word) >> 8 * byte & 255))]
    return from_shared(team.lookups, start, word, byte)


@device
def clear(team: Team, at: int, count: int) -> None:
    for i in share(team, count):
        team.mem[at + i] = 0
    sync(team)
