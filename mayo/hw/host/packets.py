"""A core's requests, as the bytes of packets."""

from numbers import Integral
from typing import Generic

from mayo._support.inputs import Rng
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.protocol import Operands
from mayo.hw.lib.commands import Command


class Packets(Generic[P]):
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer.

    The requests are for the set ``p``, which a core of one set need not be told.
    """

    def __init__(self, blueprint: Blueprint[P], p: P | None = None, rng: Rng | None = None) -> None:
        self._blueprint, self._set, self._rng = blueprint, p, rng

    @property
    def params(self) -> P:
        """The set that the requests name."""
        return self._set or self._blueprint.only_set

    def for_set(self, p: P) -> "Packets[P]":
        """Return the encoders for one of the core's sets."""
        self._blueprint.require(p)
        return Packets(self._blueprint, p, self._rng)

    def masked_by(self, rng: Rng) -> "Packets[P]":
        """Return encoders that draw a masked core's shares and entropy from ``rng(length)``.

        The default is the system's generator. ``bytes`` gives zeros, which leave the key bare on
        the bus. The masks inside the core come from its own generator either way.
        """
        return Packets(self._blueprint, self._set, rng)

    def keygen(self, seed: bytes) -> bytes:
        """Derive the public key of a secret seed."""
        return self._request(Command.KEYGEN, Operands(secret_key=seed))

    def sign(self, key: bytes | int, message: bytes, randomizer: bytes) -> bytes:
        """Sign with a secret key's bytes, or with the key in the slot of that number."""
        if isinstance(key, Integral | int):
            operands = Operands(randomizer=randomizer)
            return self._request(Command.SIGN_WITH_SLOT, operands, message, slot=key)
        return self._request(Command.SIGN, Operands(secret_key=key, randomizer=randomizer), message)

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> bytes:
        """Check a signature."""
        operands = Operands(public_key=public_key, signature=signature)
        return self._request(Command.VERIFY, operands, message)

    def sign_digest(self, key: bytes | int, digest: bytes, randomizer: bytes) -> bytes:
        """Sign the message whose SHAKE256 digest this is, with a secret key or with a slot's."""
        operands = Operands(randomizer=randomizer, digest=digest)
        if isinstance(key, Integral | int):
            return self._request(Command.SIGN_DIGEST_WITH_SLOT, operands, slot=key)
        return self._request(Command.SIGN_DIGEST, operands._replace(secret_key=key))

    def verify_digest(self, public_key: bytes, signature: bytes, digest: bytes) -> bytes:
        """Check a signature of the message whose SHAKE256 digest this is."""
        operands = Operands(public_key=public_key, signature=signature, digest=digest)
        return self._request(Command.VERIFY_DIGEST, operands)

    def load_key(self, slot: int, secret_key: bytes) -> bytes:
        """Put a secret key in a slot, in the place of any that is there."""
        return self._request(Command.LOAD_KEY, Operands(secret_key=secret_key), slot=slot)

    def generate_key(self, slot: int, seed: bytes) -> bytes:
        """Put a new key in a slot, and ask for its public key."""
        return self._request(Command.GENERATE_KEY, Operands(secret_key=seed), slot=slot)

    def zeroise(self, slot: int) -> bytes:
        """Empty a slot, whatever its set, and overwrite all that the core derived from its key."""
        p = self._set or self._blueprint.sets[0]
        return self._blueprint.request(p, Command.ZEROISE, Operands(), slot=slot)

    def lock(self, slot: int) -> bytes:
        """Keep a slot's key from being replaced or zeroised until the next reset."""
        return self._request(Command.LOCK, Operands(), slot=slot)

    def _request(
        self, command: Command, operands: Operands, message: bytes = b"", *, slot: int = 0
    ) -> bytes:
        return self._blueprint.request(
            self.params, command, operands, message, slot=slot, rng=self._rng
        )
