"""Hardware: generated cores, their simulation, predicted cycles and synthesis.

Amaranth is loaded only when a circuit has to be built.
"""

from mayo._support.lazy import submodules
from mayo.errors import WrongResult
from mayo.hw.asic import AsicSynthesis, Energy
from mayo.hw.fpga.routing import Routing
from mayo.hw.fpga.synthesis import Synthesis
from mayo.hw.host import BoundCore
from mayo.hw.host.protocol import Response
from mayo.hw.host.protocol import response as decode_response
from mayo.hw.host.results import FaultDetected, Prediction, Run
from mayo.hw.lib.commands import Status
from mayo.hw.mayo.ablation import Ablation, ablation
from mayo.hw.mayo.accelerator import Accelerator
from mayo.hw.mayo.cycles.formulas import closed_form
from mayo.hw.mayo.protocol import key_hash
from mayo.hw.mayo.restarts import mean_signing_cycles
from mayo.hw.meds.accelerator import MedsAccelerator
from mayo.hw.tools import ToolFailed
from mayo.hw.verilog.design import SimulationHung

__all__ = [
    "Ablation",
    "Accelerator",
    "AsicSynthesis",
    "BoundCore",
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
    "closed_form",
    "decode_response",
    "key_hash",
    "mean_signing_cycles",
]

__getattr__, __dir__ = submodules(__name__)
