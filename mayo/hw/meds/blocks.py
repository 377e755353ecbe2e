"""The arithmetic and matrix blocks of the MEDS core, synthesised without the rest of it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from mayo._support.extras import require
from mayo.hw.fpga import synthesis
from mayo.hw.meds import latency
from mayo.hw.meds.config import ADD_LATENCY, INVERSE_LATENCY, Config
from mayo.hw.verilog.design import Design
from mayo.meds.params import Params

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

BLOCKS = ("addition", "multiplication", "inverse", "matmul", "systemizer", "pi")
PI_WIDTH = 4  # that of the paper's Table 6


def _configs(sets: Sequence[Params], width: int) -> dict[str, Config]:
    """Return the configuration that each block is built for."""
    plain = Config(tuple(sets), operations=("sign",), s2=width, s3=width, s_mat=1)
    pi = Config(tuple(sets), operations=("sign",), s2=PI_WIDTH, s_mat=width)
    return dict.fromkeys(BLOCKS, plain) | {"pi": pi}


def _build(configs: dict[str, Config]) -> "Component":
    require("hw", "amaranth")
    from mayo.hw.meds.circuit.harness import Harness

    return Harness(configs)


def block_design(sets: Sequence[Params], width: int) -> Design:
    """Return one design of all the blocks.

    ``width`` is the matrix multiplier's S2, the systemizer's S3 and pi's S_mat.
    """
    return Design("the MEDS blocks", partial(_build, _configs(sets, width)))


def block_areas(sets: Sequence[Params], width: int) -> synthesis.Synthesis:
    """Synthesise that design for 7-series. The result has the area of each block."""
    return synthesis.synthesize(block_design(sets, width), {name: name for name in BLOCKS})


def block_cycles(sets: Sequence[Params], width: int, p: Params) -> dict[str, int]:
    """Return each block's latency for the set ``p``, by formula."""
    configs = _configs(sets, width)
    return {
        "addition": ADD_LATENCY,
        "multiplication": configs["multiplication"].multiply_latency,
        "inverse": INVERSE_LATENCY,
        "matmul": latency.multiplier(configs["matmul"], p),
        "systemizer": latency.systemizer(configs["systemizer"], p, square=False),
        "pi": latency.pi(configs["pi"], p),
    }
