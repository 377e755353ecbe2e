"""Kernels: an operation, compiled for one plan and given its team."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numba import cuda

from mayo.backends.cuda.batches import COUNT
from mayo.backends.cuda.device import operations
from mayo.backends.cuda.device.team import SIMULATED, Team, Words, clear, device, i64, share, sync
from mayo.backends.cuda.plan import Operation, Plan

SIGNATURE = "void(int64[::1], int64[::1], int64[::1], int64[::1])"
"""The tables, the input, the output, and the workspaces that are not in shared memory."""

_THREADS_AT_64_REGISTERS = 1024  # a multiprocessor has 65,536 registers
_WORD = np.dtype(np.int64)
_FUNCTIONS = {
    Operation.KEYGEN: operations.keygen,
    Operation.SIGN: operations.sign,
    Operation.TRACE: operations.sign,
    Operation.VERIFY: operations.verify,
    Operation.EXPAND_SECRET: operations.expand_secret,
    Operation.EXPAND_PUBLIC: operations.expand_public,
    Operation.ENCODE_SECRET: operations.encode_rows,
    Operation.ENCODE_PUBLIC: operations.encode_rows,
    Operation.ABSORB: operations.absorb_piece,
}


@device
def _form_team(p: Plan, thread: int, item: int, arrays: tuple[Words, ...]) -> Team:
    """Return a thread's view of its team. A block first copies the tables to shared memory."""
    tables, data, workspaces, shared = arrays
    mem = shared if p.in_shared else workspaces[item * p.words :]
    if p.baseline:
        return Team(p, 0, 1, mem, tables[: p.table_words].view(np.uint32), tables, data, mem)
    lookups = shared[: p.table_words].view(np.uint32)
    team = Team(p, thread, i64(cuda.blockDim.x), mem, lookups, tables, data, data)
    for i in share(team, p.table_words):
        shared[i] = tables[i]
    sync(team)
    return team


def entry(operation: Operation) -> Callable[..., None]:
    """Return a kernel's body, whose first argument is the plan."""
    function = _FUNCTIONS[operation]

    def body(p: Plan, tables: Words, data: Words, out: Words, workspaces: Words) -> None:
        thread, item = i64(cuda.threadIdx.x), i64(cuda.blockIdx.x)
        if p.baseline:
            item = item * cuda.blockDim.x + thread
        if item < data[COUNT]:
            shared = cuda.shared.array(0, _WORD)
            team = _form_team(p, thread, item, (tables, data, workspaces, shared))
            function(team, item, out[item * p.out_words :])
            if p.secret:  # the next kernel on this multiprocessor could read what is left
                clear(team, 0, p.words)

    return body


def specialised(operation: Operation, plan: Plan) -> Callable[..., None]:
    """Return the Python function of a kernel in which the plan is a constant."""
    body = device(entry(operation))

    def run(tables: Words, data: Words, out: Words, workspaces: Words) -> None:
        body(plan, tables, data, out, workspaces)

    run.__name__ = run.__qualname__ = f"mayo_{operation.name.lower()}"  # as a profiler shows it
    return run


def launch_bounds(plan: Plan) -> tuple[int, int]:
    """Return the threads of a block, and the blocks that leave each thread 64 registers."""
    return plan.block_threads, 1 if plan.baseline else max(
        1, _THREADS_AT_64_REGISTERS // plan.block_threads
    )


@lru_cache(maxsize=256)
def kernel(operation: Operation, plan: Plan) -> "cuda.dispatcher.CUDADispatcher":
    """Return the compiled kernel of an operation and its plan."""
    options = {} if SIMULATED else {"launch_bounds": launch_bounds(plan), "lto": False}
    return cuda.jit(SIGNATURE, **options)(specialised(operation, plan))
