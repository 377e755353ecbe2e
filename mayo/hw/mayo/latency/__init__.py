"""Cycles by phase, from the parameters and options alone.

Nothing here looks at the program or the circuit, so a simulation is a check on both.
"""

from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.latency.masked import MaskedModel
from mayo.hw.mayo.latency.narrow import NarrowModel
from mayo.hw.mayo.latency.wide import WideModel


def predict(
    config: Config, operation: str, *, message_bytes: int = 32, restarts: int = 0
) -> dict[str, int]:
    """Return the cycles in each phase, from a request's first beat to its response's last.

    ``operation`` is the name of a ``Command``, in lower case.
    """
    kind = MaskedModel if config.masked else NarrowModel if config.narrow else WideModel
    model = kind(config, message_bytes, restarts)
    getattr(model, operation)()
    return {phase.label: model.cycles[phase] for phase in Phase if model.cycles[phase]}
