"""The stopwatch behind ``mayo profile``.

``w.clock`` holds a time, which is zero unless a profile is being taken, and a total for each
stage. The kernels that are profiled are therefore the very ones that users run.
"""

import time

from llvmlite import ir
from numba import types

from mayo.backends.cpu.workspace import Fields
from mayo.primitives.cpu import TARGET
from mayo.primitives.internals import stack_slot
from mayo.primitives.jit import I32, I64, Builder, Value, call, emitter, inlined
from mayo.primitives.memory import load_word, store_word

HASHING, AES, SCALARS, WHIPPING, SOLVER, ENCODING, WIPING = range(1, 8)
OT_P1, OT_B, VT_P1, VT_P1_V, VT_L, ST_P, ST_P_S, ONE_PASS = range(8, 16)

NAMES = {
    AES: "AES expansion",  # in round 1, with the conversion that runs beside it
    ONE_PASS: "product with P1, and its AES",
    OT_P1: "product O^T P1",
    OT_B: "product O^T (P1^T O + P2)",
    VT_P1: "product V^T P1",
    VT_P1_V: "product V^T P1 V",
    VT_L: "product V^T L",
    ST_P: "product S^T P",
    ST_P_S: "product S^T P S",
    SCALARS: "preparing scalars",
    WHIPPING: "whipping",
    SOLVER: "solver",
    HASHING: "hashing",
    ENCODING: "encoding",
    WIPING: "wiping",
}


@emitter(types.int64)
def _now(builder: Builder) -> Value:
    if TARGET[0].startswith("x86_64"):
        return call(builder, "llvm.readcyclecounter", I64)
    # Other CPUs may forbid user code their cycle counter.
    clock = I32(getattr(time, "CLOCK_MONOTONIC", 0))
    timespec = stack_slot(builder, ir.VectorType(I64, 2))
    call(builder, "clock_gettime", I32, clock, timespec)
    seconds, rest = (builder.extract_element(builder.load(timespec), I32(i)) for i in (0, 1))
    return builder.add(builder.mul(seconds, I64(10**9)), rest)


@inlined
def start(w: Fields) -> None:
    if load_word(w.clock):
        store_word(w.clock, _now())


@inlined
def lap(w: Fields, stage: int) -> None:
    """Charge the time since the last lap to a stage."""
    before = load_word(w.clock)
    if before:
        now, total = _now(), w.clock + 8 * stage
        store_word(total, load_word(total) + now - before)
        store_word(w.clock, now)
