"""Blocks side by side with all their ports brought out, so that one synthesis measures each."""

from collections.abc import Callable

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from mayo.hw.lib.sharing import Platform
from mayo.hw.meds.circuit.arithmetic import Adder, Inverter, Multiplier
from mayo.hw.meds.circuit.matmul import MatrixMultiplier
from mayo.hw.meds.circuit.parts import Block
from mayo.hw.meds.circuit.pi import Pi
from mayo.hw.meds.circuit.systemizer import Systemizer
from mayo.hw.meds.config import Config

_BUILDERS: dict[str, Callable[[Config], Block]] = {
    "addition": Adder,
    "multiplication": Multiplier,
    "inverse": Inverter,
    "matmul": MatrixMultiplier,
    "systemizer": lambda config: Systemizer(config, config.widths.s3, square=False),
    "pi": Pi,
}


class Harness(wiring.Component):
    """The blocks that ``configs`` names, each built for its own configuration.

    Port ``job`` of block ``pi`` is this component's ``pi_job``, and so on for every port.

    Latency and throughput: each block's own.
    """

    def __init__(self, configs: dict[str, Config]) -> None:
        self._blocks = {name: _BUILDERS[name](config) for name, config in configs.items()}
        self._pins = {
            "_".join((name, *path)): (member.flow, Value.cast(signal))
            for name, block in self._blocks.items()
            for path, member, signal in block.signature.flatten(block)
            if len(Value.cast(signal))
        }
        super().__init__({name: flow(len(pin)) for name, (flow, pin) in self._pins.items()})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        for name, block in self._blocks.items():
            m.submodules[name] = block
        for name, (flow, pin) in self._pins.items():
            port = getattr(self, name)
            m.d.comb += pin.eq(port) if flow is In else port.eq(pin)
        return m
