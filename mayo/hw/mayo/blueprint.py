"""The MAYO core's circuit, requests and cycles, for one configuration."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from mayo._support.extras import require
from mayo._support.inputs import Rng
from mayo.errors import InvalidValue
from mayo.hw.host.blueprint import Blueprint, T
from mayo.hw.host.protocol import Operands
from mayo.hw.host.results import Prediction, Run
from mayo.hw.lib.commands import WITH_SLOT, Command
from mayo.hw.mayo import latency, protocol
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.program import assemble
from mayo.hw.mayo.routines import ScalarMap
from mayo.params import Params

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

_ELEMENT_BITS = 4
_SCALAR_WORD_BITS = 64


class MayoBlueprint(Blueprint[Params]):
    scheme = "MAYO"
    module_name = "mayo_core"
    blocks: ClassVar[Mapping[str, str]] = {
        "keystream": "AES-128",
        "keccak": "Keccak",
        "alus": "ALUs",
        "banks": "memory banks",
        "accumulators": "accumulators",
        "scalars": "scalar memory",
        "keys": "key slots",
        "P3": "P3 buffer",
        "matrices": "stored matrices",
        "transposer": "transposer",
        "solver": "solver",
        "intake": "intake",
        "output": "output",
        "sequencer": "sequencer",
        "masks": "mask generator",
        "twin": "twin sequencer",
    }
    phases = tuple(phase.label for phase in Phase)
    most_restarts = 255
    serves_several_sets = False

    def __init__(self, config: Config) -> None:
        self.config = config
        super().__init__(
            (config.params,),
            config.commands,
            config.options,
            key_slots=config.key_slots,
            masked=config.masked,
            own_parts=tuple(name for name, part in config.parts._asdict().items() if part),
        )

    def build(self) -> "Component":
        require("hw", "amaranth")
        from mayo.hw.mayo.circuit.top import Core

        return Core(self.config)

    def require(self, p: Params, *operations: str) -> None:
        if not self.key_slots and any(command.operation in operations for command in WITH_SLOT):
            raise InvalidValue("this core has no key slots: build it with key_slots=N")
        super().require(p, *operations)

    def fields(self, p: Params, command: Command) -> dict[str, int]:
        return protocol.fields(p, command, masked=self.masked)

    def field_values(
        self, p: Params, command: Command, operands: Operands, rng: Rng | None
    ) -> list[bytes]:
        if self.masked:
            return protocol.masked_values(p, command, operands, rng)
        return protocol.values(p, command, operands)

    @property
    def _formulas_hold(self) -> bool:
        """A user's own ALU cannot change the cycles, but an AES or a program can."""
        return not (self.config.parts.aes or self.config.parts.program)

    def predict(self, p: Params, operation: str, message_bytes: int, restarts: int) -> Prediction:
        if not self._formulas_hold:
            raise InvalidValue("the formulas are for the stock AES and program: simulate your own")
        return super().predict(p, operation, message_bytes, restarts)

    def phase_cycles(
        self, p: Params, operation: str, *, message_bytes: int = 0, restarts: int = 0
    ) -> dict[str, int]:
        return latency.predict(
            self.config, operation, message_bytes=message_bytes, restarts=restarts
        )

    def cycle_limit(self, p: Params, operation: str, packet_bytes: int) -> int:
        """Leave room for the wipes before and after, an overlong packet, and every restart."""
        wipes_and_packet = 5 * self.expected_cycles(p, "sign", packet_bytes)
        slots = self.key_slots * self.config.key_words
        attempt = self.expected_cycles(p, "keygen") + self.expected_cycles(p, "sign")
        attempts = 1
        if operation.startswith("sign") or not self._formulas_hold:
            attempts += self.most_restarts
        return wipes_and_packet + slots + attempts * attempt

    def with_phases(self, run: Run[T], cycles: Mapping[int, int]) -> Run[T]:
        phases: Counter[str] = Counter()
        for value, count in cycles.items():
            # The wipe begins while the response's last beats are on their way.
            phase = Phase.OUTPUT if Phase(value) is Phase.WIPE else Phase(value)
            phases[phase.label] += count
        return replace(run, phases=dict(phases))

    def resources(self) -> dict[str, int]:
        totals = [sum(self.memory_bits(operation).values()) for operation in self.operations]
        return {"multipliers": self.config.multipliers, "memory_bits": max(totals)}

    def memory_bits(self, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        config, p = self.config, self.config.params
        used, scalars = assemble(config).footprints[Job[operation.upper()]], ScalarMap(p)
        scalar_words = {
            "keygen": scalars.O_words,
            "sign": scalars.O_words + scalars.vinegar_words,
            "verify": scalars.signature_words,
        }
        m_vector = _ELEMENT_BITS * p.m
        bank_word = _ELEMENT_BITS * config.elements * config.slices
        accumulator = bank_word if config.narrow else m_vector
        bits = {
            "banks": config.shares * config.banks * used.slots * bank_word,
            "accumulators": config.shares * config.alus * used.accumulators * accumulator,
            "scalars": config.shares * scalar_words[operation] * _SCALAR_WORD_BITS,
        }
        if config.masked or (operation == "verify" and not config.narrow):
            bits["P3"] = p.o * (p.o + 1) // 2 * m_vector
        if not config.on_the_fly:
            bits["P1 and P2"] = (p.v * (p.v + 1) // 2 + p.v * p.o) * m_vector
        if config.masked and operation == "sign":
            # For each entry of (A | y), two shares of an element and of a bit that marks a pivot.
            bits["solver"] = config.shares * (_ELEMENT_BITS + 1) * p.m * (p.k * p.o + 1)
        return {memory: size for memory, size in bits.items() if size}
