"""The parts for ``Accelerator.with_parts``. docs/extending-the-core.md explains them."""

from mayo._support.extras import require

require("hw", "amaranth")

from mayo.hw.lib.aes import CounterMode  # noqa: E402
from mayo.hw.mayo.assembler import Assembler, When  # noqa: E402
from mayo.hw.mayo.circuit.datapath.alu import Alu, factors, half_sums  # noqa: E402
from mayo.hw.mayo.isa import Action, Addend, Jump, Phase, Scalar, Vector  # noqa: E402
from mayo.hw.mayo.program import Writer  # noqa: E402
from mayo.hw.mayo.program.masked import passes, refresh  # noqa: E402
from mayo.hw.mayo.routines import Routine, ScalarMap  # noqa: E402

__all__ = [
    "Action",
    "Addend",
    "Alu",
    "Assembler",
    "CounterMode",
    "Jump",
    "Phase",
    "Routine",
    "Scalar",
    "ScalarMap",
    "Vector",
    "When",
    "Writer",
    "factors",
    "half_sums",
    "passes",
    "refresh",
]
