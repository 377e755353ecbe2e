"""The MEDS core as users meet it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

from mayo._support.extras import require
from mayo._support.files import PathLike
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import MESSAGE_BYTES, BaseAccelerator, configured_by
from mayo.hw.host.options import Option
from mayo.hw.host.results import Prediction, Run
from mayo.hw.meds import latency, protocol
from mayo.hw.meds.config import OPERATIONS, Config, Widths, checked_sets, official_sets
from mayo.hw.meds.device import Device, Packets
from mayo.hw.meds.protocol import PHASE_BITS, STAGES, Phase
from mayo.meds.params import Params

T = TypeVar("T")


@dataclass(frozen=True)
class MedsRun(Run[T]):
    """``stages`` has the cycles in which each stage was busy with the t rounds."""

    stages: dict[str, int]


def _build(config: Config) -> Any:
    require("hw", "amaranth")
    from mayo.hw.meds.circuit.top import Core

    return Core(config)


@configured_by(Config)
class MedsAccelerator(BaseAccelerator):
    """A generated core that signs and verifies with any of ``sets``, chosen at run time.

    An operation's ``vcd`` names a file for its waveform, which only ``force`` may replace.
    """

    scheme = "MEDS"
    OPERATIONS = OPERATIONS
    SHORTHANDS: ClassVar[dict[str, Option]] = {
        "unified": Option(bool, "build for all six official sets", default=False, name="unified"),
        "dsps": Option(int, "instead of a preset, the best widths for so many DSPs", name="dsps"),
    }
    _BLOCKS: ClassVar[dict[str, str]] = {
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
    _PHASES = tuple(x.name.lower() for x in Phase)
    _MAX_RESTARTS = 0xFFFF
    _TAKES_SET = True
    _DEVICE = Device
    _circuit = staticmethod(_build)
    _fields = staticmethod(protocol.fields)

    def __init__(
        self, sets: Iterable[Params] | Params, *, simulator: str | None = None, **options: Any
    ) -> None:
        super().__init__(Config(checked_sets(sets), **options), simulator)

    @classmethod
    def balance(
        cls, sets: Iterable[Params] | Params, *, dsps: int, **options: Any
    ) -> "MedsAccelerator":
        """Return the core of at most ``dsps`` DSPs whose slowest stage is fastest, by formula."""
        from mayo.hw.meds.balance import balance

        sets = checked_sets(sets)
        return cls(sets, **balance(sets, dsps)._asdict(), **options)

    @classmethod
    def _for_set(
        cls, p: Params, *, unified: bool = False, dsps: int | None = None, **options: Any
    ) -> "MedsAccelerator":
        sets = [*official_sets(), p] if unified else [p]
        if dsps is None:
            return cls(sets, **options)
        if options.keys() & {"preset", *Widths._fields}:
            raise InvalidValue("dsps chooses the widths itself, so give no preset and no width")
        return cls.balance(sets, dsps=dsps, **options)

    @property
    def sets(self) -> tuple[Params, ...]:
        """A request names a set by its place here."""
        return self._config.sets

    @property
    def dsps(self) -> int:
        """The multipliers: S1 (S1 + 1) + S2 S_mat + S3 (S3 + 1)."""
        return self._config.widths.dsps

    @property
    def packets(self) -> Packets:
        """Encoders of this core's requests, for a host or a testbench of your own."""
        return Packets(self)

    def sign(
        self,
        p: Params,
        secret_key: bytes,
        message: bytes,
        randomness: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> MedsRun[bytes]:
        """Sign with 32 random bytes. Two signatures that share them give the key away."""
        return self._run(p, self.packets.sign(p, secret_key, message, randomness), vcd, force)

    def verify(
        self,
        p: Params,
        public_key: bytes,
        signature: bytes,
        message: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> MedsRun[bool]:
        """``output`` is False for any bad signature, even of the wrong length. A bad key raises."""
        return self._run(p, self.packets.verify(p, public_key, signature, message), vcd, force)

    def predict(
        self, p: Params, operation: str, *, message_bytes: int = MESSAGE_BYTES, restarts: int = 0
    ) -> Prediction:
        """Return the cycles of "sign" or "verify" by formula, without any circuit."""
        return self._predict(p, operation, message_bytes, restarts)

    def predict_stages(self, p: Params) -> dict[str, int]:
        """Return each stage's cycles for one round, by formula. The slowest sets the pace."""
        self._check(p)
        return latency.stages(self._config, p)

    def verilog(self, *, name: str = "meds_core") -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        return self._verilog(name)

    def _check(self, p: Params, *operations: str) -> None:
        if not isinstance(p, Params):
            raise TypeError(f"the first argument must be a meds.Params, not {type(p).__name__}")
        super()._check(p, *operations)

    def _resources(self) -> dict[str, int]:
        return {"multipliers": self.dsps}

    def _model(self, p: Params, operation: str, **inputs: int) -> dict[str, int]:
        phases = latency.predict(self._config, p, operation, **inputs)
        return {name: phases[name] for name in self._PHASES if name in phases}

    def _cycle_limit(self, p: Params, operation: str, packet_bytes: int) -> int:
        """Room for two wipes, an overlong packet, and the many retries of a tiny field."""
        wipes = 2 * latency.wipe_bound(self._config)
        return wipes + packet_bytes + self.predict(p, operation, restarts=4 * p.t + 16)

    def _profiled(self, run: Run[Any], cycles: Mapping[int, int]) -> MedsRun[Any]:
        phases: Counter[Phase] = Counter()
        stages = dict.fromkeys(STAGES, 0)
        for value, count in cycles.items():
            busy, phase = divmod(value, 1 << PHASE_BITS)
            phases[Phase(phase)] += count
            for i, stage in enumerate(STAGES):
                stages[stage] += count * (phase == Phase.ROUNDS and busy >> i & 1)
        named = {phase.name.lower(): phases[phase] for phase in sorted(phases)}
        return MedsRun(**vars(replace(run, phases=named)), stages=stages)
