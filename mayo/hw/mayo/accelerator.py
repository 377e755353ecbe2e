"""The MAYO core as users meet it."""

from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar

from mayo._support.extras import require
from mayo._support.files import PathLike
from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.hw.host import BoundCore
from mayo.hw.host.accelerator import MESSAGE_BYTES, BaseAccelerator, configured_by
from mayo.hw.host.protocol import WITH_SLOT, Command
from mayo.hw.host.results import Prediction, Run
from mayo.hw.mayo import latency, protocol
from mayo.hw.mayo.config import OPERATIONS, Config, Parts
from mayo.hw.mayo.device import Device, Packets
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.program import assemble
from mayo.hw.mayo.routines import ScalarMap
from mayo.params import Params
from mayo.params.params import require_params


def _build(config: Config) -> Any:
    require("hw", "amaranth")
    from mayo.hw.mayo.circuit.top import Core

    return Core(config)


@configured_by(Config)
class Accelerator(BaseAccelerator):
    """A generated MAYO core, which can be simulated, modelled, synthesised or written as Verilog.

    An operation's ``vcd`` names a file for its waveform, which only ``force`` may replace.
    """

    scheme = "MAYO"
    OPERATIONS = OPERATIONS
    _BLOCKS: ClassVar[dict[str, str]] = {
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
    _PHASES = tuple(x.label for x in Phase)
    _MAX_RESTARTS = 255
    _TAKES_SET = False
    _DEVICE = Device
    _circuit = staticmethod(_build)

    def __init__(self, p: Params, *, simulator: str | None = None, **options: Any) -> None:
        require_params(p)
        super().__init__(Config(p, **options), simulator)

    @property
    def params(self) -> Params:
        return self._config.params

    @property
    def multipliers(self) -> int:
        """The number of general GF(16) multipliers."""
        return self._config.multipliers

    @property
    def packets(self) -> Packets:
        """Encoders of this core's requests, for a host or a testbench of your own."""
        return Packets(self)

    def with_parts(
        self,
        *,
        alu: Callable[..., Any] | None = None,
        aes: Callable[..., Any] | None = None,
        program: Callable[..., Any] | None = None,
    ) -> "Accelerator":
        """Return this core with classes of your own, shaped like those of ``mayo.hw.parts``."""
        given = {name: x for name, x in Parts(alu, aes, program)._asdict().items() if x is not None}
        for name, part in given.items():
            if not callable(part):
                raise TypeError(f"{name} must be a class, not {type(part).__name__}")
        core, config = copy(self), self._config
        parts = config.parts._replace(**given)
        BaseAccelerator.__init__(core, replace(config, parts=parts), self._simulator)
        return core

    def check(
        self, *, seed: bytes | None = None, message: bytes = bytes(MESSAGE_BYTES)
    ) -> dict[str, Run[Any]]:
        """Simulate every operation, and raise ``WrongResult`` unless the reference agrees.

        A verifier must also refuse the signature for a longer message.
        """
        return BoundCore(self, self.params).exercise(seed=seed, message=message, forge=True)

    def keygen(
        self, seed: bytes, *, vcd: PathLike | None = None, force: bool = False
    ) -> Run[bytes]:
        """Derive the public key, which is the run's ``output``. The secret key is the seed."""
        return self._run(self.params, self.packets.keygen(seed), vcd, force)

    def sign(
        self,
        secret_key: bytes,
        message: bytes,
        randomizer: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> Run[bytes]:
        """Sign. The run's ``output`` is the signature, which a zero randomizer makes repeatable."""
        return self._run(
            self.params, self.packets.sign(secret_key, message, randomizer), vcd, force
        )

    def verify(
        self,
        public_key: bytes,
        signature: bytes,
        message: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> Run[bool]:
        """The core itself refuses a signature of the wrong length, so ``output`` is False."""
        return self._run(
            self.params, self.packets.verify(public_key, signature, message), vcd, force
        )

    def predict(
        self,
        operation: str,
        *,
        message_bytes: int = MESSAGE_BYTES,
        restarts: int = 0,
        from_slot: bool = False,
    ) -> Prediction:
        """Return the cycles of "keygen", "sign" or "verify" by formula, without any circuit.

        A core with key slots also has "load_key", "generate_key" and "zeroise", and can sign
        ``from_slot``.
        """
        if self._config.parts.aes or self._config.parts.program:
            raise InvalidValue("the formulas are for the stock AES and program: simulate your own")
        if from_slot and operation != "sign":
            raise InvalidValue(f"only signing is from a slot, not {operation!r}")
        operation = "sign_with_slot" if from_slot else operation
        return self._predict(self.params, operation, message_bytes, restarts)

    def memory_bits(self, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        self._check(self.params, one_of(operation, OPERATIONS, "the operation"))
        config, p = self._config, self.params
        word = 4 * config.elements * config.slices
        used, scalars = assemble(config).footprints[Job[operation.upper()]], ScalarMap(p)
        scalar_words = {
            "keygen": scalars.O_words,
            "sign": scalars.O_words + scalars.vinegar_words,
            "verify": scalars.signature_words,
        }
        bits = {
            "banks": config.banks * used.slots * word,
            "accumulators": config.alus * used.accumulators * (word if config.narrow else 4 * p.m),
            "scalars": 64 * scalar_words[operation],
            "P3": (operation == "verify" and not config.narrow) * 2 * p.o * (p.o + 1) * p.m,
            "P1 and P2": (not config.on_the_fly) * 2 * p.v * (p.v + 1 + 2 * p.o) * p.m,
        }
        if config.masked:
            bits |= {name: 2 * bits[name] for name in ("banks", "accumulators", "scalars")}
            bits["P3"] = 2 * p.o * (p.o + 1) * p.m
            bits["solver"] = (operation == "sign") * 10 * p.m * (p.k * p.o + 1)
        return {memory: x for memory, x in bits.items() if x}

    def verilog(self, *, name: str = "mayo_core") -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        return self._verilog(name)

    def _fields(self, p: Params, command: Command) -> dict[str, int]:  # type: ignore[override]
        return protocol.fields(p, command, masked=self._config.masked)

    def _check(self, p: Params, *operations: str) -> None:
        if not self._config.key_slots and any(x.name.lower() in operations for x in WITH_SLOT):
            raise InvalidValue("this core has no key slots: build it with key_slots=N")
        super()._check(p, *operations)

    def _description(self) -> list[str]:
        own = [name for name, x in self._config.parts._asdict().items() if x]
        return super()._description() + [f"with its user's own {name}" for name in own]

    def _resources(self) -> dict[str, int]:
        memory_bits = max(sum(self.memory_bits(x).values()) for x in self._config.operations)
        return {"multipliers": self.multipliers, "memory_bits": memory_bits}

    def _model(self, p: Params, operation: str, **inputs: int) -> dict[str, int]:
        return latency.predict(self._config, operation, **inputs)

    def _cycle_limit(self, p: Params, operation: str, packet_bytes: int) -> int:
        """Room for the wipes before and after, for an overlong packet, and for every restart."""
        config = self._config
        attempt = sum(sum(self._model(p, x, message_bytes=0).values()) for x in ("keygen", "sign"))
        packet = sum(self._model(p, "sign", message_bytes=packet_bytes).values())
        own = config.parts.aes or config.parts.program
        attempts = self._MAX_RESTARTS + 1 if own or operation.startswith("sign") else 1
        return 5 * packet + attempts * attempt + config.key_slots * config.key_words

    def _profiled(self, run: Run[Any], cycles: Mapping[int, int]) -> Run[Any]:
        phases: Counter[str] = Counter()
        for value, count in cycles.items():
            # The wipe begins while the response's last beats are on their way.
            phases[(Phase.OUTPUT if Phase(value) is Phase.WIPE else Phase(value)).label] += count
        return replace(run, phases=dict(phases))
