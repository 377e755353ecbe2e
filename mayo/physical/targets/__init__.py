"""A bench for each kind of target."""

from mayo._support.inputs import type_name
from mayo.armv7m import Firmware
from mayo.hw import Accelerator
from mayo.physical.targets.base import Bench
from mayo.physical.targets.core import CoreBench
from mayo.physical.targets.firmware import FirmwareBench

Target = Accelerator | Firmware


def bench_for(target: Target) -> Bench:
    if isinstance(target, Accelerator):
        return CoreBench(target)
    if isinstance(target, Firmware):
        return FirmwareBench(target)
    raise TypeError(
        f"the target must be an hw.Accelerator or an armv7m.Firmware, not {type_name(target)}"
    )
