"""The MAYO core as users meet it."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from mayo._support.files import PathLike
from mayo._support.inputs import boolean, one_of
from mayo.errors import InvalidValue
from mayo.hw.host import BoundCore
from mayo.hw.host.accelerator import MESSAGE_BYTES, BaseAccelerator, configured_by
from mayo.hw.host.results import Prediction, Run
from mayo.hw.mayo.blueprint import MayoBlueprint
from mayo.hw.mayo.config import OPERATIONS, Config, Part, Parts
from mayo.hw.mayo.device import Device, Packets
from mayo.hw.sim.probe import Hook
from mayo.hw.soc import package
from mayo.params import Params
from mayo.params.params import require_params


@configured_by(Config)
class Accelerator(BaseAccelerator):
    """A generated MAYO core, which can be simulated, modelled, synthesised or written as Verilog.

    An operation's ``vcd`` names a file for its waveform, which only ``force`` may replace.
    """

    scheme = MayoBlueprint.scheme
    OPERATIONS = OPERATIONS
    blueprint: MayoBlueprint

    def __init__(self, p: Params, *, simulator: str | None = None, **options: Any) -> None:
        require_params(p)
        super().__init__(MayoBlueprint(Config(p, **options)), simulator)

    @property
    def params(self) -> Params:
        """The set that the core serves."""
        return self.blueprint.config.params

    @property
    def multipliers(self) -> int:
        """The number of general GF(16) multipliers."""
        return self.blueprint.multipliers

    @property
    def packets(self) -> Packets:
        """Encoders of this core's requests, for a host or a testbench of your own."""
        return Packets(self.blueprint)

    def with_parts(
        self, *, alu: Part | None = None, aes: Part | None = None, program: Part | None = None
    ) -> Self:
        """Return this core with classes of your own, shaped like those of ``mayo.hw.parts``."""
        config = self.blueprint.config
        parts = config.parts
        for name, part in Parts(alu, aes, program)._asdict().items():
            if part is None:
                continue
            if not callable(part):
                raise TypeError(f"{name} must be a class, not {type(part).__name__}")
            parts = parts._replace(**{name: part})
        core = copy(self)
        core.blueprint = MayoBlueprint(replace(config, parts=parts))
        return core

    def check(
        self, *, seed: bytes | None = None, message: bytes = bytes(MESSAGE_BYTES)
    ) -> dict[str, Run[bytes | bool]]:
        """Simulate every operation, and raise ``WrongResult`` unless the reference agrees.

        A verifier must also refuse the signature for a longer message.
        """
        return BoundCore(self, self.params).exercise(seed=seed, message=message, forge=True)

    def keygen(
        self, seed: bytes, *, vcd: PathLike | None = None, force: bool = False
    ) -> Run[bytes]:
        """Derive the public key, which is the run's ``output``. The secret key is the seed."""
        return self.simulate(self.params, self.packets.keygen(seed), vcd=vcd, force=force)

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
        packet = self.packets.sign(secret_key, message, randomizer)
        return self.simulate(self.params, packet, vcd=vcd, force=force)

    def verify(
        self,
        public_key: bytes,
        signature: bytes,
        message: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> Run[bool]:
        """Check a signature. The run's ``output`` is False for a bad one, of whatever length.

        A core with a pinned key is tied to ``public_key`` here. In a session you choose the hash.
        """
        packet = self.packets.verify(public_key, signature, message)
        return self.simulate(self.params, packet, vcd=vcd, force=force)

    def sign_digest(
        self,
        secret_key: bytes,
        digest: bytes,
        randomizer: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> Run[bytes]:
        """Give the same signature as ``sign``, from the message's SHAKE256 digest."""
        packet = self.packets.sign_digest(secret_key, digest, randomizer)
        return self.simulate(self.params, packet, vcd=vcd, force=force)

    def verify_digest(
        self,
        public_key: bytes,
        signature: bytes,
        digest: bytes,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
    ) -> Run[bool]:
        """Give the same verdict as ``verify``, from the message's digest."""
        packet = self.packets.verify_digest(public_key, signature, digest)
        return self.simulate(self.params, packet, vcd=vcd, force=force)

    @contextmanager
    def session(
        self,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
        on_cycle: Hook | None = None,
        seeded: bool = True,
    ) -> Iterator[Device]:
        """Start one simulation, and yield the device that takes any number of requests in it.

        ``on_cycle`` gets a ``Probe`` in each cycle. A masked core's port ``entropy`` is fed from
        the system's generator, unless ``seeded`` is false: then call ``device.supply_entropy``.
        """
        with self._session(vcd=vcd, force=force, on_cycle=on_cycle, seeded=seeded) as session:
            yield Device(self.blueprint, session)

    def predict(
        self,
        operation: str,
        *,
        message_bytes: int = MESSAGE_BYTES,
        restarts: int = 0,
        from_slot: bool = False,
    ) -> Prediction:
        """Return the cycles of "keygen", "sign" or "verify" from the program, without a circuit.

        There are also "sign_digest" and "verify_digest". A core with key slots has "load_key",
        "generate_key", "zeroise" and "lock", and can sign ``from_slot``.
        """
        if boolean(from_slot, "from_slot"):
            if operation not in ("sign", "sign_digest"):
                raise InvalidValue(f"only signing is from a slot, not {operation!r}")
            operation += "_with_slot"
        return self.blueprint.predict(self.params, operation, message_bytes, restarts)

    def memory_bits(self, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        self.blueprint.require(self.params, one_of(operation, OPERATIONS, "the operation"))
        return self.blueprint.memory_bits(operation)

    def verilog(self, *, name: str = MayoBlueprint.module_name) -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        return super().verilog(name=name)

    def export(
        self,
        folder: PathLike,
        *,
        name: str | None = None,
        master: bool = False,
        force: bool = False,
    ) -> list[Path]:
        """Write the Verilog, bus wrappers, a C driver and a testbench, and return their paths.

        The core's module is ``name``, or else "mayo_core", which also begins every other name.
        With ``master``, the wrappers can fetch a message from memory themselves.
        """
        return package.write(self, folder, name, master=master, force=force)
