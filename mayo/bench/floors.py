"""The least time for each stage: its AES and multiplying instructions, at this CPU's best rate."""

from functools import partial

from mayo.backends.cpu import probes, stages
from mayo.backends.cpu.factors import FACTOR_ROWS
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


def instructions(p: Params) -> dict[str, dict[str, int]]:
    """Count them by operation and stage, with every register full. A path may have none."""
    counts: dict[str, dict[str, int]] = {}
    for operation, products in element_products(p).items():
        linear = p.n * p.m_bytes if p.linear_term and operation != "keygen" else 0
        registers = -(-(p.P1_bytes + p.P2_bytes + linear) // aes.REGISTER)
        by_stage = {} if PATH.aes == "tables" else {stages.AES: _ROUNDS_A_BLOCK * registers}
        if PATH.name != "portable":
            by_stage |= {x: -(-count // _PRODUCTS_AN_INSTRUCTION) for x, count in products.items()}
        counts[operation] = {stages.NAMES[stage]: count for stage, count in by_stage.items()}
    return counts


def instruction_microseconds(seconds: float) -> dict[str, float]:
    """Return the time of one of each stage's instructions, in a loop of independent ones."""
    scratch = bytearray(probes.RATE_SCRATCH_BYTES)
    kinds = {"multiply": probes.multiplications}
    if PATH.aes != "tables":
        kinds["aes"] = probes.aes_rounds

    def run(kind: str, steps: int, _: int) -> int:
        return kinds[kind].call(scratch, steps)

    heat = {(kind, steps): partial(run, kind, steps) for kind in kinds for steps in (0, _STEPS)}
    times = median_microseconds([heat], seconds)
    each = {x: (times[x, _STEPS] - times[x, 0]) / run(x, _STEPS, 0) for x in kinds}
    return {
        name: each.get("aes" if stage == stages.AES else "multiply", 0.0)
        for stage, name in stages.NAMES.items()
    }
