"""The kernels' instruction sequences, run one at a time. src/probes.S gives their registers."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from mayo.armv7m import _build, _emulator, _sources

PROBES = ("bitslice_32", "multiply", "invert", "bitslice_8", "transpose", "multiply_wide")


class Probed(NamedTuple):
    registers: list[int]
    instructions: int


@cache
def _image() -> _build.Image:
    return _build.build(_sources.shipped("probes.S", "mayo_macros.inc"), PROBES)


def run_probe(name: str, registers: Sequence[int] = ()) -> Probed:
    """Run a sequence on the values of r0 onwards. Its return instruction is not counted."""
    call = _emulator.call(_image(), name, registers, limit=1000, in_registers=13)
    return Probed(call.registers, call.instructions - 1)
