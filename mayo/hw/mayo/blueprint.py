"""The MAYO core's circuit, requests and cycles, for one configuration."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from mayo._support.extras import require
from mayo._support.inputs import Rng
from mayo.errors import InvalidValue
from mayo.hw.host.blueprint import Blueprint, SidePort, T
from mayo.hw.host.protocol import Operands
from mayo.hw.host.results import Prediction, Run
from mayo.hw.lib.commands import WITH_DIGEST, WITH_SLOT, Command
from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.mayo import protocol
from mayo.hw.mayo.config import Config, Parts
from mayo.hw.mayo.cycles.guarded import GuardedPredictor, escrow_beats
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.mayo.cycles.prediction import MOST_RESTARTS, Predictor
from mayo.hw.mayo.isa import Job, Phase, Program
from mayo.hw.mayo.linker import Image, link
from mayo.hw.mayo.program import assemble
from mayo.hw.mayo.routines import ScalarMap
from mayo.hw.mayo.script import page_words, vault_pages
from mayo.params import Params

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

_ELEMENT_BITS = 4
_SCALAR_WORD_BITS = 64
_LONGEST_CYCLES_PER_BYTE = 100  # of a request; the slowest hash takes 16
_SPARE_ATTEMPTS = 5


class MayoBlueprint(Blueprint[Params]):
    scheme = "MAYO"
    module_name = "mayo_core"
    blocks: ClassVar[Mapping[str, str]] = {
        "keystream": "AES-128",
        "keccak": "Keccak",
        "alus": "ALUs",
        "bus_ring": "bus",
        "banks": "memory banks",
        "scalars": "scalar memory",
        "keys": "key slots",
        "P3": "P3 buffer",
        "matrices": "stored matrices",
        "transposer": "transposer",
        "solver": "solver",
        "intake": "intake",
        "output": "output",
        "sender": "output",
        "controller": "sequencer",
        "masks": "mask generator",
        "twin": "twin sequencer",
        **dict.fromkeys(("guard", "twin_guard", "alarm"), "guards"),
        **dict.fromkeys(("vault", "twin_vault"), "vaults"),
    }
    phases = tuple(phase.label for phase in Phase)
    most_restarts = MOST_RESTARTS

    def __init__(self, config: Config) -> None:
        self.config = config
        super().__init__(
            config.sets,
            config.commands,
            config.options,
            key_slots=config.key_slots,
            masked=config.masked,
            own_parts=tuple(name for name, part in config.parts._asdict().items() if part),
        )

    @cached_property
    def _assembled(self) -> dict[Params, tuple[Program, Predictor]]:
        return {
            view.params: (program, Predictor(view, program, trace))
            for view, (program, trace) in zip(self.config.views, assemble(self.config), strict=True)
        }

    def program_for(self, p: Params) -> Program:
        """Return what the core runs for one of its sets."""
        return self._assembled[p][0]

    @cached_property
    def program(self) -> Image:
        """What the core's ROM holds."""
        return link(self.config, [self.program_for(p) for p in self.sets])

    @cached_property
    def _escrow_beats(self) -> int:
        return escrow_beats(self.config, [predictor for _, predictor in self._assembled.values()])

    @cached_property
    def _stock(self) -> "MayoBlueprint":
        """The same core without a user's parts, whose cycles can always be predicted."""
        return MayoBlueprint(replace(self.config, parts=Parts())) if self.own_parts else self

    def build(self) -> "Component":
        require("hw", "amaranth")
        from mayo.hw.mayo.circuit.guarded.top import GuardedCore
        from mayo.hw.mayo.circuit.top import Core

        if self.config.guarded:
            return GuardedCore(self.config, self.program, self._escrow_beats)
        return Core(self.config, self.program)

    @property
    def side_ports(self) -> dict[str, SidePort]:
        return protocol.side_ports(self.config)

    @property
    def seal(self) -> bytes | None:
        return protocol.SEAL if self.config.sealed else None

    @property
    def entropy_words(self) -> int:
        return protocol.ENTROPY_PORT_WORDS if "entropy" in self.side_ports else 0

    def side_inputs(self, p: Params, packet: bytes) -> dict[str, int]:
        """A core with a pinned key is tied to the key of the request."""
        if not self.config.pinned_key or Command(packet[0]).ordinary is not Command.VERIFY:
            return {}
        start = BEAT_BYTES * (1 + beats(p.signature_bytes))
        pinned = protocol.key_hash(packet[start : start + p.public_key_bytes])
        return {"key_hash": int.from_bytes(pinned, "little")}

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

    def predict(self, p: Params, operation: str, message_bytes: int, restarts: int) -> Prediction:
        if self.config.parts.aes:
            raise InvalidValue("the pace of your own AES is not known: simulate your own core")
        return super().predict(p, operation, message_bytes, restarts)

    def phase_cycles(
        self, p: Params, operation: str, *, message_bytes: int = 0, restarts: int = 0
    ) -> dict[str, int]:
        command = Command.of(operation)
        _, predictor = self._assembled[p]
        if self.config.guarded:
            guarded = GuardedPredictor(self.config.for_set(p), predictor, self._escrow_beats)
            return guarded.phases(command, message_bytes, restarts)
        hashed = None if command in WITH_DIGEST else message_bytes
        return predictor.run(Job[command.ordinary.name], hashed, restarts).phases

    def expected_cycles(self, p: Params, operation: str, message_bytes: int = 0) -> int:
        return sum(self._stock.phase_cycles(p, operation, message_bytes=message_bytes).values())

    def cycle_limit(self, p: Params, operation: str, packet_bytes: int) -> int:
        """Leave room for the wipes before and after, an overlong packet, and every restart."""
        config = self.config
        reading = _LONGEST_CYCLES_PER_BYTE * packet_bytes
        wipe = (self.program.bank_slices + self.program.accumulator_slices) * config.alus
        attempt = sum(self.expected_cycles(p, name) for name in config.operations)
        attempts = _SPARE_ATTEMPTS
        if operation.startswith("sign") or config.parts.aes or config.parts.program:
            attempts += self.most_restarts
        return reading + 2 * wipe + attempts * attempt

    def with_phases(self, run: Run[T], cycles: Mapping[int, int]) -> Run[T]:
        phases: Counter[str] = Counter()
        for value, count in cycles.items():
            # The wipe begins while the response's last beats are on their way.
            phase = Phase.OUTPUT if Phase(value) is Phase.WIPE else Phase(value)
            phases[phase.label] += count
        return replace(run, phases=dict(phases))

    def resources(self) -> dict[str, int]:
        totals = [
            sum(self.memory_bits(p, operation).values())
            for p in self.sets
            for operation in self.operations
        ]
        return {"multipliers": self.multipliers, "memory_bits": max(totals)}

    @property
    def multipliers(self) -> int:
        """The GF(16) multipliers that work on vectors, and those of a masked solver."""
        config = self.config
        in_alus = config.shares * config.alus * config.elements
        if not (config.masked and "sign" in config.operations):
            return in_alus
        # The masked solver scales a slice, and needs 3 more products for the pivot's inverse and
        # the factor. A product of shared values multiplies every pair of shares.
        return in_alus + config.shares**2 * (SolverShape.of(config).lanes + 3)

    def memory_bits(self, p: Params, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        config = self.config.for_set(p)
        used, scalars = self.program_for(p).footprints[Job[operation.upper()]], ScalarMap(p)
        scalar_words = {
            "keygen": scalars.O_words,
            "sign": scalars.O_words + scalars.vinegar_words,
            "verify": scalars.signature_words,
        }
        m_vector = _ELEMENT_BITS * p.m
        bank_word = _ELEMENT_BITS * config.elements * config.slices
        bits = {
            "banks": config.shares * config.banks * used.slots * bank_word,
            "accumulators": config.shares * config.alus * used.accumulators * bank_word,
            "scalars": config.shares * scalar_words[operation] * _SCALAR_WORD_BITS,
        }
        if operation == "verify" and not config.folded:
            bits["P3"] = p.o * (p.o + 1) // 2 * m_vector
        if config.pinned_key and operation == "verify":
            bits["public key"] = _SCALAR_WORD_BITS * beats(p.public_key_bytes)
        if not config.on_the_fly:
            bits["P1 and P2"] = (p.v * (p.v + 1) // 2 + p.v * p.o) * m_vector
            bits["lambda"] = p.n * m_vector if p.linear_term and operation != "keygen" else 0
        if config.masked and operation == "sign":
            # For each entry of (A | y), two shares of an element and of a bit that marks a pivot.
            bits["solver"] = config.shares * (_ELEMENT_BITS + 1) * p.m * (p.k * p.o + 1)
        if config.guarded:  # each of two guards has a response, and a vault with both shares
            bits["escrow"] = 2 * self._escrow_beats * _SCALAR_WORD_BITS
            vault_words = vault_pages(config) * page_words(config)
            bits["vault"] = 2 * config.shares * vault_words * _SCALAR_WORD_BITS
        return {memory: size for memory, size in bits.items() if size}
