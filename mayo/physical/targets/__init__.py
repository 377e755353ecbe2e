"""Cores and firmware, instrumented so that they can be traced and disturbed."""

from mayo._support.inputs import type_name
from mayo.armv7m import Firmware
from mayo.errors import InvalidValue
from mayo.hw import Accelerator
from mayo.hw.host.accelerator import BoundCore
from mayo.hw.sim.instrumented import Place
from mayo.physical.targets.base import Instrumented
from mayo.physical.targets.core import InstrumentedCore
from mayo.physical.targets.firmware import InstrumentedFirmware

Target = Accelerator | Firmware


def instrument(target: Target) -> Instrumented:
    """Return the means to trace and disturb a target. Nothing is built before its first use."""
    if isinstance(target, BoundCore) or (isinstance(target, Accelerator) and len(target.sets) > 1):
        raise InvalidValue(
            "leakage and faults are simulated for a whole core of one set: "
            "build it with hw.Accelerator(p)"
        )
    if isinstance(target, Accelerator):
        return InstrumentedCore(target)
    if isinstance(target, Firmware):
        return InstrumentedFirmware(target)
    raise TypeError(
        f"the target must be an hw.Accelerator or an armv7m.Firmware, not {type_name(target)}"
    )


def places(target: Target) -> dict[str, Place]:
    """Return the ``width`` of each register and memory by its name, and a memory's ``depth``."""
    return dict(instrument(target).places)
