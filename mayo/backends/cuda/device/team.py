"""The threads of one operation, and their memory."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from mayo.backends.cuda.plan import Plan

F = TypeVar("F", bound=Callable[..., object])
Words: TypeAlias = NDArray[np.int64]  # of one dimension

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
if SIMULATED or TYPE_CHECKING:
    strides = range
    from_shared: Callable[[NDArray[np.uint32], int, int, int], int]  # never called here
else:
    from mayo.backends.cuda.device.lookups import from_shared
    from mayo.backends.cuda.device.strides import strides

_INLINED = {} if SIMULATED else {"forceinline": True}

# An unsigned index spares numba's test for a negative one, and lets LLVM compute it in 32 bits.
# To a type checker these are conversions of an int, like every other value in a kernel.
u32, u64, i32, i64 = cast(list[Callable[[int], int]], [np.uint32, np.uint64, np.int32, np.int64])


def device(function: F) -> F:
    """Make a function part of its callers, where the plan's fields are constants.

    The simulator can call it as it is, at a tenth of the cost of its own wrapper.
    """
    return function if SIMULATED else cuda.jit(device=True, **_INLINED)(function)


class Team(NamedTuple):
    """What a thread knows of the operation that it works on."""

    plan: Plan
    thread: int
    """This thread's number in the team."""
    size: int
    """``plan.threads``, as the hardware reports it: not a constant."""
    mem: Words
    """The workspace, which the plan lays out."""
    lookups: NDArray[np.uint32]
    """The tables that bytes index, as uint32. Only public bytes may."""
    tables: Words
    """All constants, in device memory: see ``cuda.tables``."""
    data: Words
    """The launch's input, which ``batches`` lays out."""
    key: Words
    """The array that holds an expanded key, if there is one."""


@device
def sync(team: Team) -> None:
    """Wait until every thread of the team has come here."""
    if team.plan.threads > 1:
        _barrier()


@cuda.jit(device=True, **_INLINED)
def _barrier() -> None:
    """Call ``syncthreads``. The simulator supplies ``cuda`` only to a function that it wrapped."""
    cuda.syncthreads()


@device
def share(team: Team, count: int) -> range:
    """Return this thread's part of range(count)."""
    # With a constant step, a loop of one turn vanishes, but a longer one would be unrolled.
    threads = team.plan.threads
    return strides(team.thread, count, threads if i32(count) <= threads else team.size)


@device
def split(index: int, size: int) -> tuple[int, int]:
    """Return ``divmod(index, size)``, in 32 bits: a GPU has no instruction for division."""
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
    """Zero ``count`` words of the workspace."""
    for i in share(team, count):
        team.mem[at + i] = 0
    sync(team)
