"""The MEDS core's circuit, requests and cycles, for one configuration."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from mayo._support.extras import require
from mayo._support.inputs import Rng
from mayo.hw.host.blueprint import Blueprint, T
from mayo.hw.host.protocol import MESSAGE_BYTES, Operands
from mayo.hw.host.results import Run
from mayo.hw.lib.commands import Command
from mayo.hw.meds import latency, protocol
from mayo.hw.meds.config import Config
from mayo.hw.meds.protocol import PHASE_BITS, STAGES, Phase
from mayo.meds.params import Params

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component


@dataclass(frozen=True)
class MedsRun(Run[T]):
    """A run of the MEDS core. ``stages`` has each stage's busy cycles during the t rounds."""

    stages: dict[str, int]


class MedsBlueprint(Blueprint[Params]):
    scheme = "MEDS"
    module_name = "meds_core"
    blocks: ClassVar[Mapping[str, str]] = {
        "stage1": "stage 1: expand",
        "stage2": "stage 2: pi",
        "stage3": "stage 3: systemize",
        "stage4": "stage 4: hash",
        "xof": "XOF and seeds",
        "store": "store and unpacking",
        "loader": "code loader",
        "tree": "seed tree",
        "challenge": "ParseHash",
        "output": "output",
    }
    phases = tuple(phase.name.lower() for phase in Phase)
    most_restarts = 0xFFFF  # as many as a response's header can count

    def __init__(self, config: Config) -> None:
        self.config = config
        super().__init__(config.sets, config.commands, config.options)

    def build(self) -> "Component":
        require("hw", "amaranth")
        from mayo.hw.meds.circuit.top import Core

        return Core(self.config)

    def resources(self) -> dict[str, int]:
        return {"multipliers": self.config.widths.dsps}

    def fields(self, p: Params, command: Command) -> dict[str, int]:
        return protocol.fields(p, command)

    def field_values(
        self, p: Params, command: Command, operands: Operands, rng: Rng | None
    ) -> list[bytes]:
        if command is Command.SIGN:
            return [operands.secret_key, operands.randomizer]
        return [operands.public_key, operands.signature]

    def phase_cycles(
        self, p: Params, operation: str, *, message_bytes: int = 0, restarts: int = 0
    ) -> dict[str, int]:
        cycles = latency.predict(
            self.config, p, operation, message_bytes=message_bytes, restarts=restarts
        )
        return {phase: cycles[phase] for phase in self.phases if phase in cycles}

    def cycle_limit(self, p: Params, operation: str, packet_bytes: int) -> int:
        """Leave room for two wipes, an overlong packet, and the many retries of a tiny field."""
        wipes, retries = 2 * latency.wipe_bound(self.config), 4 * p.t + 16
        return wipes + packet_bytes + self.predict(p, operation, MESSAGE_BYTES, retries)

    def with_phases(self, run: Run[T], cycles: Mapping[int, int]) -> MedsRun[T]:
        phases: Counter[Phase] = Counter()
        stages = dict.fromkeys(STAGES, 0)
        for value, count in cycles.items():
            busy, phase = divmod(value, 1 << PHASE_BITS)
            phases[Phase(phase)] += count
            for bit, stage in enumerate(STAGES):
                if phase == Phase.ROUNDS and busy >> bit & 1:
                    stages[stage] += count
        named = {phase.name.lower(): phases[phase] for phase in sorted(phases)}
        return MedsRun(**vars(replace(run, phases=named)), stages=stages)
