"""The MEDS core's requests: as packets, and sent to a running simulation."""

from typing import TYPE_CHECKING

from mayo.hw.host.protocol import Command
from mayo.hw.host.requests import BaseDevice, encode
from mayo.hw.host.results import Run
from mayo.hw.meds import protocol
from mayo.meds.params import Params

if TYPE_CHECKING:
    from mayo.hw.meds.accelerator import MedsAccelerator


class Packets:
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer."""

    def __init__(self, core: "MedsAccelerator") -> None:
        self._core = core

    def _encode(self, p: Params, command: Command, values: list[bytes], message: bytes) -> bytes:
        self._core._check(p, command.name.lower())
        index = self._core.sets.index(p)
        return encode(command, index, protocol.fields(p, command), values, message)

    def sign(self, p: Params, secret_key: bytes, message: bytes, randomness: bytes) -> bytes:
        """Sign with 32 random bytes."""
        return self._encode(p, Command.SIGN, [secret_key, randomness], message)

    def verify(self, p: Params, public_key: bytes, signature: bytes, message: bytes) -> bytes:
        """Check a signature."""
        return self._encode(p, Command.VERIFY, [public_key, signature], message)


class Device(BaseDevice):
    """A MEDS core in a running simulation. Its methods send ``Packets`` and return a ``Run``."""

    _core: "MedsAccelerator"

    def sign(self, p: Params, secret_key: bytes, message: bytes, randomness: bytes) -> Run[bytes]:
        """The run's ``output`` is the signature."""
        return self._run(p, self._core.packets.sign(p, secret_key, message, randomness))

    def verify(self, p: Params, public_key: bytes, signature: bytes, message: bytes) -> Run[bool]:
        """The run's ``output`` says whether the signature is valid."""
        return self._run(p, self._core.packets.verify(p, public_key, signature, message))
