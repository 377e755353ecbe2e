"""The arithmetic and matrix blocks of the MEDS core, synthesised without the rest of it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mayo._support.extras import require
from mayo.hw.fpga import synthesis
from mayo.hw.meds import latency
from mayo.hw.meds.config import Config
from mayo.hw.verilog.design import Design
from mayo.meds.params import Params

BLOCKS = ("addition", "multiplication", "inverse", "matmul", "systemizer", "pi")
PI_WIDTH = 4  # that of the paper's Table 6


def _configs(sets: Sequence[Params], width: int) -> dict[str, Config]:
    plain = Config(tuple(sets), operations=("sign",), s2=width, s3=width, s_mat=1)
    pi = Config(tuple(sets), operations=("sign",), s2=PI_WIDTH, s_mat=width)
    return dict.fromkeys(BLOCKS, plain) | {"pi": pi}


def _build(configs: dict[str, Config]) -> Any:
    require("hw", "amaranth")
    from mayo.hw.meds.circuit.harness import Bench

    return Bench(configs)


def block_design(sets: Sequence[Params], width: int) -> Design:
    """``width`` is the multiplier's S2, the systemizer's S3 and pi's S_mat."""
    return Design("the MEDS blocks", partial(_build, _configs(sets, width)))


def block_areas(sets: Sequence[Params], width: int) -> synthesis.Synthesis:
    return synthesis.synthesize(block_design(sets, width), {name: name for name in BLOCKS})


def block_cycles(sets: Sequence[Params], width: int, p: Params) -> dict[str, int]:
    configs = _configs(sets, width)
    plain = configs["matmul"]
    matrices = latency.multiplier(plain, p), latency.systemizer(plain, p, square=False)
    cycles = 1, plain.multiply_latency, 2, *matrices, latency.pi(configs["pi"], p)
    return dict(zip(BLOCKS, cycles, strict=True))
