"""Requests of all of a core's sets and commands in a random order, with the answers that are due.

The answers come from the reference, and from a model of the key slots that never sees the circuit.
"""

import hashlib
import random
from itertools import product
from typing import NamedTuple

from core_bench import signing

from mayo import Params, hw, reference
from mayo.hw import Status
from mayo.hw.host.protocol import Header, Operands, Response
from mayo.hw.lib.commands import REPLACING_SLOT, USING_SLOT, WITH_SLOT, Command

SIGNING = Command.SIGN, Command.SIGN_WITH_SLOT


class Request(NamedTuple):
    p: Params
    packet: bytes
    due: Response
    public_key: bytes  # that a core with a pinned key must be tied to

    @property
    def served(self):
        return self.due.status in (Status.OK, Status.INVALID_SIGNATURE)

    def predicted(self, core):
        """Return the cycles of each phase, for a request that is served."""
        header = Header.of(self.packet)
        operation = header.command.operation
        return core.blueprint.predict(
            self.p, operation, header.message_bytes, self.due.restarts
        ).phases


class Host:
    """Makes requests for a core that has just been reset, and follows what its slots hold."""

    def __init__(self, core, seed):
        self.core, self.rng = core, random.Random(seed)
        self.keys, self.locked = {}, set()

    def request(self, p, command, slot=0, *, restarts=0, forged=False):
        """Return a request with new operands. ``restarts`` is a wish, which needs ko = m."""
        rng, status = self.rng, self._refusal(p, command, slot)
        message = rng.randbytes(rng.choice([0, 5, 136, 150]))
        stored = self.keys[slot][1] if command in USING_SLOT and not status else None
        secret_key, randomizer, trace = signing(p, rng, message, restarts, stored)
        public_key, signature = reference.compact_key_gen(p, secret_key)[0], trace.signature
        due = Response(status, command, 0, b"")
        if not status:
            self._change_slot(p, command, slot, secret_key)
            if command in (Command.KEYGEN, Command.GENERATE_KEY):
                due = due._replace(payload=public_key)
            elif command.ordinary in SIGNING:
                due = due._replace(restarts=len(trace.attempts) - 1, payload=signature)
            elif command.ordinary is Command.VERIFY and forged:
                signature = bytes([signature[0] ^ 1]) + signature[1:]
                if not reference.verify(p, reference.expand_pk(p, public_key), signature, message):
                    due = due._replace(status=Status.INVALID_SIGNATURE)
        digest = hashlib.shake_256(message).digest(p.digest_bytes)
        operands = Operands(secret_key, public_key, randomizer, signature, digest)
        blueprint = self.core.blueprint
        packet = blueprint.request(p, command, operands, message, slot=slot, rng=rng.randbytes)
        return Request(p, packet, due, public_key)

    def mixed(self, commands=None):
        """Yield each command for each set. One that needs a key in its slot gets that first."""
        rng, blueprint = self.rng, self.core.blueprint
        commands = commands or [each for each in blueprint.commands if each is not Command.LOCK]
        pairs = list(product(blueprint.sets, commands))
        for p, command in rng.sample(pairs, len(pairs)):
            slot = rng.randrange(blueprint.key_slots) if command in WITH_SLOT else 0
            if self._refusal(p, command, slot) in (Status.EMPTY_SLOT, Status.WRONG_SET):
                yield self.request(p, command, slot)
                yield self.request(p, Command.LOAD_KEY, slot)
                yield self.request(rng.choice(blueprint.sets), commands[0])
            yield self.request(p, command, slot, restarts=rng.randrange(2))
            if command is Command.VERIFY:
                yield self.request(p, command, forged=True)

    def _refusal(self, p, command, slot):
        if command in REPLACING_SLOT and slot in self.locked:
            return Status.LOCKED_SLOT
        if command in USING_SLOT and slot not in self.keys:
            return Status.EMPTY_SLOT
        if command in USING_SLOT and self.keys[slot][0] != p:
            return Status.WRONG_SET
        return Status.OK

    def _change_slot(self, p, command, slot, secret_key):
        if command is Command.LOCK:
            self.locked.add(slot)
        elif command is Command.ZEROISE:
            self.keys.pop(slot, None)
        elif command in REPLACING_SLOT:
            self.keys[slot] = p, secret_key


def check(core, device, request):
    """Send a request to a running core, and hold it to the answer and the predicted cycles."""
    if core.options["pinned_key"]:
        device.pin(hw.key_hash(request.public_key))
    if not request.served:
        assert device.exchange(request.packet) == request.due
        return
    run, due = device.run(request.p, request.packet), request.due
    verifies = Command(due.command).ordinary is Command.VERIFY
    about = request.p.name, Command(due.command).name
    assert run.output == (due.status is Status.OK if verifies else due.payload), about
    assert (run.restarts, run.phases) == (due.restarts, request.predicted(core)), about
