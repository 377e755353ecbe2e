"""What a core does for one parameter set: its operations, simulated, predicted and checked."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Generic, Protocol

from mayo._support.files import PathLike
from mayo._support.inputs import boolean, one_of
from mayo.errors import InvalidValue, WrongResult
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.device import Device
from mayo.hw.host.examples import example
from mayo.hw.host.packets import Packets
from mayo.hw.host.protocol import MESSAGE_BYTES, checked_message
from mayo.hw.host.results import Prediction, Run
from mayo.hw.lib.commands import Command
from mayo.hw.sim.probe import Hook
from mayo.hw.sim.simulation import Session
from mayo.keys.implementation import OPERATIONS
from mayo.registry import AnyParams


class Simulated(Protocol):
    """What these methods need of an accelerator. ``BaseAccelerator`` describes each member."""

    @property
    def blueprint(self) -> Blueprint[Any]: ...

    def start(
        self, *, vcd: PathLike | None, force: bool, on_cycle: Hook | None, seeded: bool
    ) -> AbstractContextManager[Session]: ...

    def simulate(
        self, p: AnyParams, packet: bytes, *, vcd: PathLike | None, force: bool
    ) -> Run[Any]: ...


class Operations(ABC, Generic[P]):
    """The methods of ``core.for_set(p)``, which a MAYO core of one set has too.

    One that the core was built without raises ``InvalidValue``. An operation's ``vcd`` names a file
    for its waveform, which only ``force`` may replace.
    """

    _set: P | None = None  # which a core of one set need not name

    @property
    @abstractmethod
    def _core(self) -> Simulated:
        """The accelerator that does the work."""

    @property
    def _blueprint(self) -> Blueprint[P]:
        return self._core.blueprint

    def _run(self, packet: bytes, *, vcd: PathLike | None, force: bool) -> Run[Any]:
        return self._core.simulate(self.params, packet, vcd=vcd, force=force)

    @property
    def params(self) -> P:
        """The set that the methods are for."""
        return self.packets.params

    @property
    def packets(self) -> Packets[P]:
        """Encoders of the requests, for a host or a testbench of your own."""
        return Packets(self._blueprint, self._set)

    def keygen(
        self, seed: bytes, *, vcd: PathLike | None = None, force: bool = False
    ) -> Run[bytes]:
        """Derive the public key, which is the run's ``output``. The secret key is the seed."""
        return self._run(self.packets.keygen(seed), vcd=vcd, force=force)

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
        return self._run(packet, vcd=vcd, force=force)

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
        return self._run(packet, vcd=vcd, force=force)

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
        return self._run(packet, vcd=vcd, force=force)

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
        return self._run(packet, vcd=vcd, force=force)

    @contextmanager
    def session(
        self,
        *,
        vcd: PathLike | None = None,
        force: bool = False,
        on_cycle: Hook | None = None,
        seeded: bool = True,
    ) -> Iterator[Device[P]]:
        """Start one simulation, and yield the device that takes any number of requests in it.

        ``on_cycle`` gets a ``Probe`` in each cycle. A masked core's port ``entropy`` is fed from
        the system's generator, unless ``seeded`` is false: then call ``device.supply_entropy``.
        """
        with self._core.start(vcd=vcd, force=force, on_cycle=on_cycle, seeded=seeded) as session:
            yield Device(self._blueprint, session, self._set)

    def predict(
        self,
        operation: str,
        *,
        message_bytes: int = MESSAGE_BYTES,
        restarts: int = 0,
        from_slot: bool = False,
    ) -> Prediction:
        """Return the cycles of "keygen", "sign" or "verify", without building a circuit.

        There are also "sign_digest" and "verify_digest". A core with key slots has "load_key",
        "generate_key", "zeroise" and "lock", and can sign ``from_slot``.
        """
        if boolean(from_slot, "from_slot"):
            if operation not in ("sign", "sign_digest"):
                raise InvalidValue(f"only signing is from a slot, not {operation!r}")
            operation += "_with_slot"
        return self._blueprint.predict(self.params, operation, message_bytes, restarts)

    def memory_bits(self, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        self._blueprint.require(self.params, one_of(operation, OPERATIONS, "the operation"))
        return self._blueprint.memory_bits(self.params, operation)

    def check(
        self, *, seed: bytes | None = None, message: bytes = bytes(MESSAGE_BYTES)
    ) -> dict[str, Run[bytes | bool]]:
        """Simulate every operation, and raise ``WrongResult`` unless the reference agrees.

        A verifier must also refuse the signature for a longer message.
        """
        return self.exercise(seed=seed, message=message, forge=True)

    def exercise(
        self,
        operations: Sequence[str] | None = None,
        *,
        seed: bytes | None = None,
        message: bytes = bytes(MESSAGE_BYTES),
        randomizer: bytes | None = None,
        vcd: PathLike | None = None,
        force: bool = False,
        forge: bool = False,
    ) -> dict[str, Run[bytes | bool]]:
        """Simulate the operations, all by default, and check each against the reference.

        A waveform is of signing, if that is among the operations, and else of the first. With
        ``forge``, verification must also refuse the signature for another message.
        """
        p, operations = self.params, operations or self._blueprint.operations
        self._blueprint.require(p, *operations)
        message = checked_message(message)
        operands = example(p, message, seed=seed, randomizer=randomizer)
        due = {"keygen": operands.public_key, "sign": operands.signature, "verify": True}
        traced = "sign" if "sign" in operations else operations[0]
        runs = {}
        for name in operations:
            packet = self._blueprint.request(p, Command.of(name), operands, message)
            waveform = vcd if name == traced else None
            runs[name] = self._run(packet, vcd=waveform, force=force)
            if runs[name].output != due[name]:
                raise WrongResult(
                    f"{name} of {p.name} differs from the reference on {self._core!r}"
                )
        if forge and "verify" in operations:
            forgery = self.verify(operands.public_key, operands.signature, message + b"!")
            if forgery.output:
                raise WrongResult(f"{self._core!r} accepts a signature for another message")
        return runs
