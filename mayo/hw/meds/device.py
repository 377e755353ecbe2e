"""The MEDS core's requests: as packets, and sent to a running simulation."""

from typing import cast

from mayo.hw.host.blueprint import Blueprint
from mayo.hw.host.device import BaseDevice
from mayo.hw.host.protocol import Operands
from mayo.hw.lib.commands import Command
from mayo.hw.meds.blueprint import MedsRun
from mayo.meds.params import Params


class Packets:
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer."""

    def __init__(self, blueprint: Blueprint[Params]) -> None:
        self._blueprint = blueprint

    def sign(self, p: Params, secret_key: bytes, message: bytes, randomness: bytes) -> bytes:
        """Sign with 32 random bytes."""
        operands = Operands(secret_key=secret_key, randomizer=randomness)
        return self._blueprint.request(p, Command.SIGN, operands, message)

    def verify(self, p: Params, public_key: bytes, signature: bytes, message: bytes) -> bytes:
        """Check a signature."""
        operands = Operands(public_key=public_key, signature=signature)
        return self._blueprint.request(p, Command.VERIFY, operands, message)


class Device(BaseDevice[Params]):
    """A MEDS core in a running simulation. Each method sends a request, and returns its run."""

    def sign(
        self, p: Params, secret_key: bytes, message: bytes, randomness: bytes
    ) -> MedsRun[bytes]:
        """Sign with 32 random bytes. The run's ``output`` is the signature."""
        packet = Packets(self._blueprint).sign(p, secret_key, message, randomness)
        return cast(MedsRun[bytes], self.run(p, packet))

    def verify(
        self, p: Params, public_key: bytes, signature: bytes, message: bytes
    ) -> MedsRun[bool]:
        """Check a signature. The run's ``output`` says whether it is valid."""
        packet = Packets(self._blueprint).verify(p, public_key, signature, message)
        return cast(MedsRun[bool], self.run(p, packet))
