"""The MAYO core's requests: as packets, and sent to a running simulation."""

from numbers import Integral

from mayo._support.inputs import Rng, boolean, exact_bytes, whole_number
from mayo.errors import InvalidValue
from mayo.hw.host.device import BaseDevice
from mayo.hw.host.protocol import Operands
from mayo.hw.host.results import Run
from mayo.hw.lib.commands import Command
from mayo.hw.mayo.blueprint import MayoBlueprint
from mayo.hw.mayo.protocol import KEY_HASH_BYTES, shares
from mayo.hw.sim.simulation import Session
from mayo.hw.verilog.design import SimulationHung
from mayo.params import Params


class Packets:
    """Each method returns the bytes of a request. ``hw.decode_response`` reads the answer."""

    def __init__(self, blueprint: MayoBlueprint, rng: Rng | None = None) -> None:
        self._blueprint, self._rng = blueprint, rng

    def masked_by(self, rng: Rng) -> "Packets":
        """Return encoders that draw a masked core's shares and entropy from ``rng(length)``.

        The default is the system's generator. ``bytes`` gives zeros, and so turns masking off.
        """
        return Packets(self._blueprint, rng)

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
        """Empty a slot, and overwrite all that the core derived from its key."""
        return self._request(Command.ZEROISE, Operands(), slot=slot)

    def lock(self, slot: int) -> bytes:
        """Keep a slot's key from being replaced or zeroised until the next reset."""
        return self._request(Command.LOCK, Operands(), slot=slot)

    def _request(
        self, command: Command, operands: Operands, message: bytes = b"", *, slot: int = 0
    ) -> bytes:
        p = self._blueprint.config.params
        return self._blueprint.request(p, command, operands, message, slot=slot, rng=self._rng)


class Device(BaseDevice[Params]):
    """A MAYO core in a running simulation. Each method sends a request, and returns its ``Run``."""

    def __init__(self, blueprint: MayoBlueprint, session: Session) -> None:
        super().__init__(blueprint, session)
        self._params, self._packets = blueprint.config.params, Packets(blueprint)
        self._config = blueprint.config

    def keygen(self, seed: bytes) -> Run[bytes]:
        """Derive the public key of a secret seed, which is the run's ``output``."""
        return self.run(self._params, self._packets.keygen(seed))

    def sign(self, key: bytes | int, message: bytes, randomizer: bytes) -> Run[bytes]:
        """Sign with a secret key, or with a slot's. An empty slot raises ``InvalidValue``."""
        return self.run(self._params, self._packets.sign(key, message, randomizer))

    def sign_digest(self, key: bytes | int, digest: bytes, randomizer: bytes) -> Run[bytes]:
        """Give the same signature as ``sign``, from the message's SHAKE256 digest."""
        return self.run(self._params, self._packets.sign_digest(key, digest, randomizer))

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> Run[bool]:
        """Check a signature. The run's ``output`` says whether it is valid."""
        return self.run(self._params, self._packets.verify(public_key, signature, message))

    def verify_digest(self, public_key: bytes, signature: bytes, digest: bytes) -> Run[bool]:
        """Give the same verdict as ``verify``, from the message's SHAKE256 digest."""
        return self.run(self._params, self._packets.verify_digest(public_key, signature, digest))

    def load_key(self, slot: int, secret_key: bytes) -> Run[bytes]:
        """Put a secret key in a slot, in the place of any that is there."""
        return self.run(self._params, self._packets.load_key(slot, secret_key))

    def generate_key(self, slot: int, seed: bytes) -> Run[bytes]:
        """Put the key of a seed in a slot. The run's ``output`` is the public key."""
        return self.run(self._params, self._packets.generate_key(slot, seed))

    def zeroise(self, slot: int) -> Run[bytes]:
        """Empty a slot."""
        return self.run(self._params, self._packets.zeroise(slot))

    def lock(self, slot: int) -> Run[bytes]:
        """Keep a slot's key from being replaced or zeroised until the next reset."""
        return self.run(self._params, self._packets.lock(slot))

    def pin(self, key_hash: bytes) -> None:
        """Put ``hw.key_hash(public_key)`` on the port of a pinned key, as fuses would.

        Until then the port is zero, and no signature verifies.
        """
        if not self._config.pinned_key:
            raise InvalidValue("this core has no port for a key's hash: build it with pinned_key")
        key_hash = exact_bytes(key_hash, KEY_HASH_BYTES, "key hash")
        self._session.set_port("key_hash", int.from_bytes(key_hash, "little"))

    def side_load(self, slot: int, secret_key: bytes, *, lock: bool = False) -> None:
        """Put a secret key in a slot through the side port, as a key manager would."""
        config, session = self._config, self._session
        if not config.side_port:
            raise InvalidValue("this core has no side port: build it with side_port")
        key = exact_bytes(secret_key, self._params.secret_key_bytes, "secret key")
        if config.masked:
            key = b"".join(shares(key, None))
        inputs = {
            "side_key": int.from_bytes(key, "little"),
            "side_slot": whole_number(slot, "the key slot", least=0, most=config.key_slots - 1),
            "side_lock": int(boolean(lock, "lock")),
            "side_valid": 1,
        }
        for port, value in inputs.items():
            session.set_port(port, value)
        limit = self._blueprint.longest_cycle_limit(0)
        for _ in range(limit):
            if session.port("side_ready"):
                break
            session.tick()
        else:
            raise SimulationHung(limit)
        refused = session.port("side_refused")
        session.tick()
        for port in inputs:
            session.set_port(port, 0)
        if refused:
            raise InvalidValue(f"key slot {slot} is locked until the next reset")
