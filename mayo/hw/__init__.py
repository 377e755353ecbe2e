"""Hardware: generated cores, their simulation, latency formulas and synthesis.

Amaranth is loaded only when a circuit has to be built.
"""

from mayo._support.lazy import submodules
from mayo.hw.core.energy import Energy
from mayo.hw.core.protocol import Response, Status
from mayo.hw.core.protocol import response as decode_response
from mayo.hw.core.results import FaultDetected, Prediction, Run, WrongResult
from mayo.hw.flow.design import SimulationHung
from mayo.hw.flow.routing import Routing
from mayo.hw.flow.synthesis import Synthesis
from mayo.hw.flow.targets.asic.area import AsicSynthesis
from mayo.hw.flow.tools import ToolFailed
from mayo.hw.mayo.ablation import Ablation, ablation
from mayo.hw.mayo.accelerator import Accelerator
from mayo.hw.meds.accelerator import MedsAccelerator

__all__ = [
    "Ablation",
    "Accelerator",
    "AsicSynthesis",
    "Energy",
    "FaultDetected",
    "MedsAccelerator",
    "Prediction",
    "Response",
    "Routing",
    "Run",
    "SimulationHung",
    "Status",
    "Synthesis",
    "ToolFailed",
    "WrongResult",
    "ablation",
    "decode_response",
]

__getattr__, __dir__ = submodules(__name__)
