"""The MEDS core as users meet it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from mayo._support.files import PathLike
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.keywords import configured_by
from mayo.hw.host.options import Option
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.host.results import Prediction
from mayo.hw.meds import latency
from mayo.hw.meds.blueprint import MedsBlueprint, MedsRun
from mayo.hw.meds.config import OPERATIONS, Config, Widths, checked_sets, official_sets
from mayo.hw.meds.device import MedsDevice, MedsPackets
from mayo.hw.sim.probe import Hook
from mayo.hw.soc import package
from mayo.meds.params import Params


@configured_by(Config)
class MedsAccelerator(BaseAccelerator):
    """A generated core that signs and verifies with any of ``sets``, chosen at run time.

    ``sign(p, ...)`` is short for ``for_set(p).sign(...)``, and so are the other methods that take a
    set. An operation's ``vcd`` names a file for its waveform, which only ``force`` may replace.
    """

    scheme = MedsBlueprint.scheme
    OPERATIONS = OPERATIONS
    SHORTHANDS: ClassVar[dict[str, Option]] = {
        "unified": Option(bool, "build for all six official sets", default=False, name="unified"),
        "dsps": Option(int, "instead of a preset, the best widths for so many DSPs", name="dsps"),
    }
    blueprint: MedsBlueprint

    def __init__(
        self, sets: Iterable[Params] | Params, *, simulator: str | None = None, **options: Any
    ) -> None:
        super().__init__(MedsBlueprint(Config(checked_sets(sets), **options)), simulator)

    @classmethod
    def balance(cls, sets: Iterable[Params] | Params, *, dsps: int, **options: Any) -> Self:
        """Return the core of at most ``dsps`` DSPs whose slowest stage is fastest, by formula."""
        from mayo.hw.meds.balance import balance

        sets = checked_sets(sets)
        return cls(sets, **balance(sets, dsps)._asdict(), **options)

    @classmethod
    def from_options(
        cls,
        sets: Sequence[Params],
        *,
        unified: bool = False,
        dsps: int | None = None,
        **options: Any,
    ) -> Self:
        """Return a core that serves these sets, and if it is ``unified`` all official sets too."""
        if unified:
            sets = [*official_sets(), *sets]
        if dsps is None:
            return cls(sets, **options)
        if options.keys() & {"preset", *Widths._fields}:
            raise InvalidValue("dsps chooses the widths itself, so give no preset and no width")
        return cls.balance(sets, dsps=dsps, **options)

    @property
    def sets(self) -> tuple[Params, ...]:
        """The sets that the core serves. A request names one by its place here."""
        return self.blueprint.sets

    @property
    def dsps(self) -> int:
        """The multipliers: S1 (S1 + 1) + S2 S_mat + S3 (S3 + 1)."""
        return self.blueprint.config.widths.dsps

    @property
    def packets(self) -> MedsPackets:
        """Encoders of this core's requests, for a host or a testbench of your own."""
        return MedsPackets(self.blueprint)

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
        run = self.for_set(p).sign(secret_key, message, randomness, vcd=vcd, force=force)
        return cast(MedsRun[bytes], run)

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
        """Check a signature. The run's ``output`` is False for a bad one, of whatever length.

        A malformed public key raises ``InvalidValue``.
        """
        run = self.for_set(p).verify(public_key, signature, message, vcd=vcd, force=force)
        return cast(MedsRun[bool], run)

    @contextmanager
    def session(
        self, *, vcd: PathLike | None = None, force: bool = False, on_cycle: Hook | None = None
    ) -> Iterator[MedsDevice]:
        """Start one simulation, and yield the device that takes requests of any of the sets in it.

        ``on_cycle`` gets a ``Probe`` in each cycle.
        """
        with self.start(vcd=vcd, force=force, on_cycle=on_cycle) as session:
            yield MedsDevice(self.blueprint, session)

    def predict(
        self, p: Params, operation: str, *, message_bytes: int = MESSAGE_BYTES, restarts: int = 0
    ) -> Prediction:
        """Return the cycles of "sign" or "verify" by formula, without any circuit."""
        return self.for_set(p).predict(operation, message_bytes=message_bytes, restarts=restarts)

    def predict_stages(self, p: Params) -> dict[str, int]:
        """Return each stage's cycles for one round, by formula. The slowest sets the pace."""
        self.blueprint.require(p)
        return latency.stages(self.blueprint.config, p)

    def verilog(self, *, name: str = MedsBlueprint.module_name) -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        return super().verilog(name=name)

    def export(
        self,
        folder: PathLike,
        *,
        name: str | None = None,
        force: bool = False,
        master: bool = False,
    ) -> list[Path]:
        """Write the Verilog, bus wrappers, a C driver and a testbench, and return their paths.

        The core's module is ``name``, or else "meds_core", which also begins every other name.
        With ``master``, the wrappers can fetch a message from memory themselves.
        """
        return package.write(self, folder, name, force=force, master=master)
