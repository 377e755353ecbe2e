"""The least time for each stage: its AES and multiplying instructions, at this CPU's best rate."""

from functools import partial
from math import ceil
from typing import NamedTuple

from mayo.backends.cpu import probes, stages
from mayo.backends.cpu.factors import FACTOR_ROWS
from mayo.backends.cpu.workspace import streams_P1
from mayo.bench.race import median_microseconds
from mayo.params import Params
from mayo.primitives import aes
from mayo.primitives.cpu import PATH
from mayo.primitives.vector import WIDTH

_PRODUCTS_AN_INSTRUCTION = 2 * FACTOR_ROWS * WIDTH
_ROUNDS_A_BLOCK = 8  # the first two come from a table
_STEPS = 100


def element_products(p: Params) -> dict[str, dict[int, int]]:
    """Count each stage's multiplications in GF(16), for each operation with one attempt."""
    n, m, o, k, v = p.n, p.m, p.o, p.k, p.v
    P1 = m * v * (v + 1) // 2
    # The pivot of step i clears the m - 1 - i other rows, in the columns after it and in y.
    elimination = sum((m - 1 - i) * (k * o - i) for i in range(m))
    return {
        "keygen": {stages.OT_P1: o * P1, stages.OT_B: m * v * o * o},
        "sign": {
            stages.OT_P1: o * P1,
            stages.VT_P1: k * P1,
            stages.VT_P1_V: m * v * k * k,
            stages.VT_L: 2 * m * v * o * k,
            stages.SOLVER: elimination,
        },
        "verify": {stages.ST_P: k * m * n * (n + 1) // 2, stages.ST_P_S: m * n * k * k},
    }


class Instructions(NamedTuple):
    """The AES rounds and the multiplying instructions of a stage, or the time of one of each."""

    aes: float = 0
    multiply: float = 0


def instructions(p: Params) -> dict[str, dict[str, Instructions]]:
    """Count them by operation and stage, with every register full. A path may have none."""
    P1_products = p.m * p.v * (p.v + 1) // 2
    columns_times_P1 = {"keygen": p.o, "sign": p.o + p.k, "verify": p.k}
    counts = {}
    for operation, products in element_products(p).items():
        keystream = {stages.AES: p.P1_bytes + p.P2_bytes}
        if p.linear_term and operation != "keygen":
            keystream[stages.AES] += p.n * p.m_bytes
        if streams_P1(p):
            keystream = {
                stages.AES: keystream[stages.AES] - p.P1_bytes,
                stages.ONE_PASS: p.P1_bytes,
            }
            products[stages.ONE_PASS] = columns_times_P1[operation] * P1_products
            products.pop(stages.OT_P1, None)
            products.pop(stages.VT_P1, None)
            if operation == "verify":
                products[stages.ST_P] -= products[stages.ONE_PASS]
        by_stage = {
            stages.NAMES[stage]: _count(keystream.get(stage, 0), products.get(stage, 0))
            for stage in keystream | products
        }
        counts[operation] = {name: count for name, count in by_stage.items() if any(count)}
    return counts


def _count(keystream_bytes: int, products: int) -> Instructions:
    rounds = _ROUNDS_A_BLOCK * ceil(keystream_bytes / aes.REGISTER)
    multiplications = ceil(products / _PRODUCTS_AN_INSTRUCTION)
    return Instructions(
        aes=0 if PATH.aes == "tables" else rounds,
        multiply=0 if PATH.name == "portable" else multiplications,
    )


def instruction_microseconds(seconds: float) -> Instructions:
    """Return the time of one instruction of each kind, in a loop of independent ones."""
    scratch = bytearray(probes.RATE_SCRATCH_BYTES)
    kinds = {"multiply": probes.multiplications}
    if PATH.aes != "tables":
        kinds["aes"] = probes.aes_rounds

    def run(kind: str, steps: int, _: int) -> int:
        return kinds[kind].call(scratch, steps)

    heat = {(kind, steps): partial(run, kind, steps) for kind in kinds for steps in (0, _STEPS)}
    times = median_microseconds([heat], seconds)
    each = {kind: (times[kind, _STEPS] - times[kind, 0]) / run(kind, _STEPS, 0) for kind in kinds}
    return Instructions(**each)
