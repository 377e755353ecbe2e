"""A core in a running simulation, which takes one request after another."""

from typing import Any, Generic

from mayo._support.inputs import as_bytes, exact_bytes
from mayo.errors import InvalidValue
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.failures import raise_failure
from mayo.hw.host.packets import Packets
from mayo.hw.host.protocol import Header, Response, response, result_bytes
from mayo.hw.host.results import FaultDetected, Run
from mayo.hw.host.side_ports import entropy_inputs, fresh_entropy, key_inputs
from mayo.hw.lib.commands import Command, Status
from mayo.hw.sim.simulation import Session
from mayo.hw.verilog.design import SimulationHung


class BaseDevice(Generic[P]):
    """A core in a running simulation. Its state lasts from one request to the next."""

    def __init__(self, blueprint: Blueprint[P], session: Session) -> None:
        self._blueprint, self._session = blueprint, session

    def for_set(self, p: P) -> "Device[P]":
        """Return the same running core, with methods whose requests are for one of its sets."""
        self._blueprint.require(p)
        return Device(self._blueprint, self._session, p)

    def supply_entropy(self, entropy: bytes | None = None) -> None:
        """Give the port ``entropy`` one word in each cycle, as a true random source would.

        The default is enough to seed the core, from the system's generator. Bytes of your own make
        a simulation repeatable. The core counts a word only if it differs from the one before.
        """
        if not self._blueprint.entropy_words:
            raise InvalidValue("this core has no port for entropy: only a masked one needs it")
        if entropy is None:
            entropy = fresh_entropy(self._blueprint.entropy_words)
        for inputs in entropy_inputs(entropy):
            self._session.set_ports(inputs)
            self._session.tick()

    def exchange(self, packet: bytes) -> Response:
        """Send any bytes as one packet, and return the core's answer, whatever its status."""
        packet = as_bytes(packet, "the packet")
        limit = self._blueprint.longest_cycle_limit(len(packet))
        return response(self._session.exchange(packet, expected=0, limit=limit).packet)

    def run(self, p: P, packet: bytes) -> Run[Any]:
        """Send a well-formed request for the set ``p``. Return its run, or raise its failure."""
        blueprint, header = self._blueprint, Header.of(packet)
        operation = header.command.operation
        exchange = self._session.exchange(
            packet,
            expected=blueprint.expected_cycles(p, operation, header.message_bytes),
            limit=blueprint.cycle_limit(p, operation, len(packet)),
        )
        answer = response(exchange.packet)
        raise_failure(answer.status, header)
        verifies = header.command.ordinary is Command.VERIFY
        if answer.status is Status.OK and blueprint.protection != "none":
            if not exchange.packet.endswith(blueprint.seal_of(header.command)):
                raise FaultDetected("the core's verdict lacks its seal, so it has suffered a fault")
            if len(answer.payload) < result_bytes(p, header.command):
                raise FaultDetected("the core detected a fault, and cut its response short")
        run = Run(
            operation=operation.removesuffix("_with_slot"),
            output=answer.status is Status.OK if verifies else answer.payload,
            cycles=sum(exchange.phases.values()),
            phases={},
            restarts=answer.restarts,
            recovery_cycles=exchange.recovery,
        )
        return blueprint.with_phases(run, exchange.phases)


class Device(BaseDevice[P]):
    """A running core with a method for each command, which sends it and returns its ``Run``.

    The requests are for the set ``p``, which a core of one set need not be told.
    """

    def __init__(self, blueprint: Blueprint[P], session: Session, p: P | None = None) -> None:
        super().__init__(blueprint, session)
        self._set, self._packets = p, Packets(blueprint, p)

    @property
    def params(self) -> P:
        """The set that the requests name."""
        return self._packets.params

    def keygen(self, seed: bytes) -> Run[bytes]:
        """Derive the public key of a secret seed, which is the run's ``output``."""
        return self.run(self.params, self._packets.keygen(seed))

    def sign(self, key: bytes | int, message: bytes, randomizer: bytes) -> Run[bytes]:
        """Sign with a secret key, or with a slot's.

        A slot that is empty, or that holds a key of another set, raises ``InvalidValue``.
        """
        return self.run(self.params, self._packets.sign(key, message, randomizer))

    def sign_digest(self, key: bytes | int, digest: bytes, randomizer: bytes) -> Run[bytes]:
        """Give the same signature as ``sign``, from the message's SHAKE256 digest."""
        return self.run(self.params, self._packets.sign_digest(key, digest, randomizer))

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> Run[bool]:
        """Check a signature. The run's ``output`` says whether it is valid."""
        return self.run(self.params, self._packets.verify(public_key, signature, message))

    def verify_digest(self, public_key: bytes, signature: bytes, digest: bytes) -> Run[bool]:
        """Give the same verdict as ``verify``, from the message's SHAKE256 digest."""
        return self.run(self.params, self._packets.verify_digest(public_key, signature, digest))

    def load_key(self, slot: int, secret_key: bytes) -> Run[bytes]:
        """Put a secret key in a slot, in the place of any that is there."""
        return self.run(self.params, self._packets.load_key(slot, secret_key))

    def generate_key(self, slot: int, seed: bytes) -> Run[bytes]:
        """Put the key of a seed in a slot. The run's ``output`` is the public key."""
        return self.run(self.params, self._packets.generate_key(slot, seed))

    def zeroise(self, slot: int) -> Run[bytes]:
        """Empty a slot, whatever the set of its key."""
        return self.run(self._set or self._blueprint.sets[0], self._packets.zeroise(slot))

    def lock(self, slot: int) -> Run[bytes]:
        """Keep a slot's key from being replaced or zeroised until the next reset."""
        return self.run(self.params, self._packets.lock(slot))

    def pin(self, key_hash: bytes) -> None:
        """Put ``hw.key_hash(public_key)`` on the port of a pinned key, as fuses would.

        Until then the port is zero, and no signature verifies.
        """
        port = self._blueprint.side_ports.get("key_hash")
        if port is None:
            raise InvalidValue("this core has no port for a key's hash: build it with pinned_key")
        key_hash = exact_bytes(key_hash, port.bits // 8, "key hash")
        self._session.set_port("key_hash", int.from_bytes(key_hash, "little"))

    def side_load(self, slot: int, secret_key: bytes, *, lock: bool = False) -> None:
        """Put a secret key in a slot through the side port, as a key manager would."""
        session = self._session
        inputs = key_inputs(self._blueprint, self.params, slot, secret_key, lock=lock, rng=None)
        inputs["side_valid"] = 1
        session.set_ports(inputs)
        limit = self._blueprint.longest_cycle_limit(0)
        for _ in range(limit):
            if session.port("side_ready"):
                break
            session.tick()
        else:
            raise SimulationHung(limit)
        refused = session.port("side_refused")
        session.tick()
        session.set_ports(dict.fromkeys(inputs, 0))
        if refused:
            raise InvalidValue(f"key slot {slot} is locked until the next reset")
