"""Blocks side by side with all their ports brought out, so that one synthesis measures each."""

from typing import Any

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from mayo.hw.meds.circuit.arithmetic import Adder, Inverter, Multiplier
from mayo.hw.meds.circuit.matmul import MatrixMultiplier
from mayo.hw.meds.circuit.pi import Pi
from mayo.hw.meds.circuit.systemizer import Systemizer
from mayo.hw.meds.config import Config

_BUILDERS: dict[str, Any] = {
    "addition": Adder,
    "multiplication": Multiplier,
    "inverse": Inverter,
    "matmul": MatrixMultiplier,
    "systemizer": lambda config: Systemizer(config, config.widths.s3, square=False),
    "pi": Pi,
}


class Bench(wiring.Component):
    """Port ``x`` of block ``name`` is ``name_x``. Latency and throughput: each block's own."""

    def __init__(self, configs: dict[str, Config]) -> None:
        self._blocks = {name: _BUILDERS[name](config) for name, config in configs.items()}
        self._pins = {
            "_".join((name, *path)): (member.flow, Value.cast(signal))
            for name, block in self._blocks.items()
            for path, member, signal in block.signature.flatten(block)
            if len(Value.cast(signal))
        }
        super().__init__({name: flow(len(pin)) for name, (flow, pin) in self._pins.items()})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self._blocks.items():
            m.submodules[name] = block
        for name, (flow, pin) in self._pins.items():
            port = getattr(self, name)
            m.d.comb += pin.eq(port) if flow is In else port.eq(pin)
        return m
