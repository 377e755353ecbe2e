"""MAYO as ARMv7-M firmware, built with Zig's C compiler and run on an emulated Cortex-M4 or M7.

``algorithms`` has the ARM paper's algorithms as Python, and ``studies`` the measurements.
Building and running need the ``arm`` extra.
"""

from mayo.armv7m import algorithms, studies
from mayo.armv7m.emulator import EmulationError
from mayo.armv7m.firmware import Firmware
from mayo.armv7m.formula import Prediction, predict
from mayo.armv7m.meters import Trace
from mayo.armv7m.programs import Program
from mayo.armv7m.runs import Run

__all__ = [
    "EmulationError",
    "Firmware",
    "Prediction",
    "Program",
    "Run",
    "Trace",
    "algorithms",
    "predict",
    "studies",
]
