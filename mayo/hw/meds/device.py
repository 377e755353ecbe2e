"""The MEDS core's packets and running simulation, whose methods take the set first."""

from typing import cast

from mayo.hw.host.blueprint import Blueprint
from mayo.hw.host.device import BaseDevice
from mayo.hw.host.packets import Packets
from mayo.hw.meds.blueprint import MedsRun
from mayo.meds.params import Params


class MedsPackets:
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer."""

    def __init__(self, blueprint: Blueprint[Params]) -> None:
        self._packets = Packets(blueprint)

    def for_set(self, p: Params) -> Packets[Params]:
        """Return the encoders for one of the core's sets."""
        return self._packets.for_set(p)

    def sign(self, p: Params, secret_key: bytes, message: bytes, randomness: bytes) -> bytes:
        """Sign with 32 random bytes."""
        return self.for_set(p).sign(secret_key, message, randomness)

    def verify(self, p: Params, public_key: bytes, signature: bytes, message: bytes) -> bytes:
        """Check a signature."""
        return self.for_set(p).verify(public_key, signature, message)


class MedsDevice(BaseDevice[Params]):
    """A MEDS core in a running simulation. Each method sends a request, and returns its run."""

    def sign(
        self, p: Params, secret_key: bytes, message: bytes, randomness: bytes
    ) -> MedsRun[bytes]:
        """Sign with 32 random bytes. The run's ``output`` is the signature."""
        return cast(MedsRun[bytes], self.for_set(p).sign(secret_key, message, randomness))

    def verify(
        self, p: Params, public_key: bytes, signature: bytes, message: bytes
    ) -> MedsRun[bool]:
        """Check a signature. The run's ``output`` says whether it is valid."""
        return cast(MedsRun[bool], self.for_set(p).verify(public_key, signature, message))
