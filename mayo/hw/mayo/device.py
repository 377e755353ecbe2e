"""The MAYO core's requests: as packets, and sent to a running simulation."""

from numbers import Integral
from typing import TYPE_CHECKING

from mayo._support.inputs import Rng, whole_number
from mayo.hw.host.protocol import WITH_SLOT, Command
from mayo.hw.host.requests import BaseDevice, encode
from mayo.hw.host.results import FaultDetected, Run
from mayo.hw.mayo import protocol

if TYPE_CHECKING:
    from mayo.hw.mayo.accelerator import Accelerator


class Packets:
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer."""

    def __init__(self, core: "Accelerator", rng: Rng | None = None) -> None:
        self._core, self._rng = core, rng

    def masked_by(self, rng: Rng) -> "Packets":
        """Return encoders that draw a masked core's shares and entropy from ``rng(length)``.

        The default is the system's generator. ``bytes`` gives zeros, and so turns masking off.
        """
        return Packets(self._core, rng)

    def _encode(
        self, command: Command, *values: bytes, slot: int = 0, message: bytes = b""
    ) -> bytes:
        self._core._check(self._core.params, command.name.lower())
        if command in WITH_SLOT:
            slots = self._core.options["key_slots"]
            slot = whole_number(slot, "the key slot", least=0, most=slots - 1)
        p, masked = self._core.params, self._core._config.masked
        fields = protocol.shared(p, command, values, self._rng) if masked else values
        return encode(command, slot, self._core._fields(p, command), fields, message)

    def keygen(self, seed: bytes) -> bytes:
        """Derive the public key of a secret seed."""
        return self._encode(Command.KEYGEN, seed)

    def sign(self, key: bytes | int, message: bytes, randomizer: bytes) -> bytes:
        """Sign with a secret key's bytes, or with the key in a slot."""
        if isinstance(key, Integral | int):
            return self._encode(Command.SIGN_WITH_SLOT, randomizer, slot=key, message=message)
        return self._encode(Command.SIGN, key, randomizer, message=message)

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> bytes:
        """Check a signature."""
        return self._encode(Command.VERIFY, signature, public_key, message=message)

    def load_key(self, slot: int, secret_key: bytes) -> bytes:
        """Put a secret key in a slot, in the place of any that is there."""
        return self._encode(Command.LOAD_KEY, secret_key, slot=slot)

    def generate_key(self, slot: int, seed: bytes) -> bytes:
        """Put a new key in a slot, and ask for its public key."""
        return self._encode(Command.GENERATE_KEY, seed, slot=slot)

    def zeroise(self, slot: int) -> bytes:
        """Empty a slot, and overwrite all that the core derived from its key."""
        return self._encode(Command.ZEROISE, slot=slot)


class Device(BaseDevice):
    """A MAYO core in a running simulation. Its methods send ``Packets`` and return a ``Run``."""

    _core: "Accelerator"

    def keygen(self, seed: bytes) -> Run[bytes]:
        """The run's ``output`` is the public key."""
        return self._run(self._core.params, self._core.packets.keygen(seed))

    def sign(self, key: bytes | int, message: bytes, randomizer: bytes) -> Run[bytes]:
        """``key`` is a slot's number, or a secret key. An empty slot raises ``InvalidValue``."""
        p = self._core.params
        run = self._run(p, self._core.packets.sign(key, message, randomizer))
        if self._core._config.masked and len(run.output) != p.signature_bytes:
            raise FaultDetected("the core detected a fault, and cut its response short")
        return run

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> Run[bool]:
        """The run's ``output`` says whether the signature is valid."""
        packet = self._core.packets.verify(public_key, signature, message)
        return self._run(self._core.params, packet)

    def load_key(self, slot: int, secret_key: bytes) -> Run[bytes]:
        """Put a secret key in a slot, in the place of any that is there."""
        return self._run(self._core.params, self._core.packets.load_key(slot, secret_key))

    def generate_key(self, slot: int, seed: bytes) -> Run[bytes]:
        """Put the key of a seed in a slot. The run's ``output`` is the public key."""
        return self._run(self._core.params, self._core.packets.generate_key(slot, seed))

    def zeroise(self, slot: int) -> Run[bytes]:
        """Empty a slot."""
        return self._run(self._core.params, self._core.packets.zeroise(slot))
