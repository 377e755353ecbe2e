"""A MAYO core in the instrumented simulator."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mayo.hw import Accelerator, Response, SimulationHung, decode_response
from mayo.hw.host.side_ports import ENTROPY_WORD_BYTES, entropy_inputs
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.protocol import key_hash
from mayo.hw.mayo.script import Op
from mayo.hw.sim import instrumented
from mayo.hw.sim.instrumented import Answer, Instrument
from mayo.hw.verilog.blocks import OTHER_BLOCK, block_of
from mayo.physical.faults import Fault
from mayo.physical.targets import core_places, responses
from mayo.physical.targets.base import (
    FROM_SLOT,
    PATIENCE,
    Group,
    Instrumented,
    Measured,
    Released,
    Request,
    Verification,
    Windows,
)
from mayo.physical.targets.core_places import named

# From these phases on, an unmasked core makes P3 or the signature in the registers of its secrets.
_OUTPUT_PHASES = {"keygen": ("P2",), "sign": ("transpose", "eliminate")}
_RECEIVING = Op.RECEIVE, Op.RECEIVE_SECOND, Op.RECEIVE_DIGEST
_SLOT = 0  # from which a core signs


class Log(NamedTuple):
    """What one run of a masked core has opened, and what it gave."""

    opened: dict[tuple[int, str], tuple[int, int]]  # width and value, by cycle and register
    output: bytes
    restarts: int


def _from_slot(request: Request | Verification) -> Request:
    """Return the signing that shows whether a slot has survived a fault in a request."""
    if isinstance(request, Verification):
        return request.signing._replace(operation=FROM_SLOT)
    return request._replace(operation=FROM_SLOT)


class InstrumentedCore(Instrumented):
    """A sample is a cycle, and counts the bits that change in registers and on memory ports."""

    unit = "cycle"

    def __init__(self, core: Accelerator) -> None:
        self._core = core
        self._cycle_limit = cache(core.blueprint.longest_cycle_limit)
        self.params, config = core.params, core.blueprint.config
        self.masked, self.masks_off = config.masked, config.masks_off
        self.pinned, self._guarded = config.pinned_key, config.guarded
        kind = config.protection if config.hardened else "plain"
        self.label = f"the {kind} core for {self.params.name}"

    @cached_property
    def program(self) -> Path:
        """The simulator's executable."""
        return instrumented.program(self._core.design)

    @cached_property
    def digest(self) -> str:
        return self._core.design.digest

    @cached_property
    def _listing(self) -> instrumented.Listing:
        with instrumented.start(self.program) as simulator:
            return simulator.listing()

    @property
    def places(self) -> dict[str, instrumented.Place]:
        return self._listing.places

    @cached_property
    def _watched(self) -> dict[str, str]:
        """The block of each register and memory port."""
        registers = [name for name, place in self.places.items() if not place.depth]
        blocks = self._core.blueprint.blocks
        return {name: block_of(name, blocks) for name in [*registers, *self._listing.ports]}

    @cached_property
    def blocks(self) -> tuple[str, ...]:
        order = dict.fromkeys([*self._core.blueprint.blocks.values(), OTHER_BLOCK])
        return tuple(block for block in order if block in self._watched.values())

    def _packets(self, request: Request | Verification) -> list[bytes]:
        """Return a request's packet, behind any that prepares for it."""
        if isinstance(request, Verification):
            public_key, signature, _, signing = request
            return [self._core.packets.verify(public_key, signature, signing.message)]
        rng = bytes if request.masks is None else random.Random(request.masks).randbytes
        packets, key = self._core.packets.masked_by(rng), request.secret_key
        if request.operation == "keygen":
            return [packets.keygen(key)]
        if request.operation == FROM_SLOT:
            loading = packets.load_key(_SLOT, key)
            return [loading, packets.sign(_SLOT, request.message, request.randomizer)]
        return [packets.sign(key, request.message, request.randomizer)]

    @contextmanager
    def started(self, request: Request | Verification) -> Iterator[Instrument]:
        """Yield a new simulation, with the pinned key and the entropy that a request needs."""
        blueprint = self._core.blueprint
        blueprint.require(self.params, request.operation)  # before anything is built
        with instrumented.start(self.program) as simulator:
            if isinstance(request, Verification) and self.pinned:
                simulator.drive("key_hash", key_hash(request.trusted_key))
            if blueprint.entropy_words:
                source = random.Random(f"the true source for {request}")
                entropy = source.randbytes(ENTROPY_WORD_BYTES * blueprint.entropy_words)
                for ports in entropy_inputs(entropy):
                    for port, value in ports.items():
                        simulator.drive(port, value.to_bytes(ENTROPY_WORD_BYTES, "little"))
                    simulator.tick()
            yield simulator

    def _watch(self, simulator: Instrument) -> None:
        """Count the changing bits of every block."""
        for name, block in self._watched.items():
            simulator.watch(self._listing.numbers[name], self.blocks.index(block))

    def _send(self, simulator: Instrument, packet: bytes) -> tuple[Response, int]:
        """Return a packet's response and its cycles."""
        limit = self._cycle_limit(len(packet))
        response, cycles = simulator.send(packet, limit)
        if not cycles:
            raise SimulationHung(limit)
        return decode_response(response), cycles

    def _run(self, simulator: Instrument, request: Request | Verification) -> tuple[Response, int]:
        """Return a request's response and its cycles."""
        unmasked = isinstance(request, Request) and request.masks is None
        for packet in self._packets(request):
            if unmasked and self._core.blueprint.entropy_words:  # no port can turn the masks off
                self.strike(simulator, Fault("zero", 0, core_places.POOL))
            answered = self._send(simulator, packet)
        return answered

    def phases(self, request: Request, *, comparable: bool = False) -> np.ndarray:
        with self.started(request) as simulator:
            _, cycles = self._run(simulator, request)
            numbers, _ = simulator.trace(cycles)
        # Wiping begins while the response is still on its way.
        labels = [(Phase.OUTPUT if phase is Phase.WIPE else phase).label for phase in Phase]
        phases = np.array(labels)[numbers]
        if comparable and not self.masked:
            operation = "keygen" if request.operation == "keygen" else "sign"
            return phases[: np.isin(phases, _OUTPUT_PHASES[operation]).argmax()]
        return phases

    def measure(
        self, requests: Sequence[Request], samples: int, public: Request | None = None
    ) -> Measured:
        measured = Measured(np.empty((len(requests), len(self.blocks), samples), np.uint16), [], [])
        with self.started(requests[0]) as simulator:
            self._watch(simulator)
            if public:
                pattern = core_places.OPENED if self.masked else core_places.PUBLIC
                for name in named(self.places, pattern):
                    simulator.pin(self._listing.numbers[name])
                self._run(simulator, public)
            for number, request in enumerate(requests):
                response, _ = self._run(simulator, request)
                _, measured.counts[number] = simulator.trace(samples)
                measured.outputs.append(response.payload)
                measured.restarts.append(response.restarts)
        return measured

    def log(self, requests: Sequence[Request]) -> list[Log]:
        """Run a masked core, and note every value in the registers that ``measure`` pins."""
        logs = []
        with self.started(requests[0]) as simulator:
            numbers = self._listing.numbers
            openers = {numbers[name]: name for name in named(self.places, core_places.OPENED)}
            for number, name in openers.items():
                simulator.log(number, strobe=numbers[name.removesuffix("opened") + "valid"])
            for request in requests:
                response, _ = self._run(simulator, request)
                opened = {
                    (cycle, openers[number]): (self.places[openers[number]].width, value)
                    for cycle, number, value in simulator.logged()
                }
                logs.append(Log(opened, response.payload, response.restarts))
        return logs

    def groups(self) -> dict[str, Group]:
        return core_places.groups(self.places, self.params)

    def samples(self, request: Request | Verification) -> int:
        with self.started(request) as simulator:
            return self._run(simulator, request)[1]

    def windows(self, request: Request | Verification) -> Windows | None:
        if not self._guarded or isinstance(request, Verification):
            return None
        with self.started(request) as simulator:
            simulator.log(self._listing.numbers[core_places.GUARD_STEP])
            _, cycles = self._run(simulator, request)
            steps = simulator.logged()

        def cycles_of(*ops: Op) -> list[int]:
            return [cycle for cycle, _, step in steps if any(step >> op.value & 1 for op in ops)]

        received, sending = max(cycles_of(*_RECEIVING)), min(cycles_of(Op.SEND))
        return Windows(arriving=range(received + 1), leaving=range(sending, cycles))

    def verdict(self, request: Verification) -> Released:
        """Verify without a fault."""
        (packet,) = self._packets(request)
        with self.started(request) as simulator:
            response, _ = simulator.send(packet, self._cycle_limit(len(packet)))
        return responses.verdict(response, self._core.blueprint.seal or b"")

    def strike(self, simulator: Instrument, fault: Fault) -> None:
        """Give a simulator a fault for its next request or replay."""
        numbers = self._listing.numbers
        if fault.place:
            bit = fault.bit if fault.kind == "flip" else None
            simulator.fault(fault.at, numbers[fault.place], fault.word, bit)
        else:
            for name in self._instruction:
                simulator.fault(fault.at, numbers[name], 0, None)

    @cached_property
    def _instruction(self) -> list[str]:
        return named(self.places, core_places.INSTRUCTION)

    def disturb(
        self, request: Request | Verification, faults: Sequence[Fault], limit: int
    ) -> list[Released]:
        ways, numbers = self.disturb_repeatedly(request, faults, limit, times=1)
        return [ways[number] for number in numbers[:, 0]]

    def disturb_repeatedly(
        self, request: Request | Verification, faults: Sequence[Fault], limit: int, times: int
    ) -> tuple[list[Released], np.ndarray]:
        """Run a request with each fault at its own cycle, and at the next ``times - 1``.

        Return what the runs released, and each one's place in that list, as (fault, time). If the
        core has key slots, one is full meanwhile, and it signs afterwards.
        """
        packets = self._packets(request)[-1:]
        with self.started(request) as simulator:
            if self._core.blueprint.key_slots and "sign" in self._core.operations:
                loading, signing = self._packets(_from_slot(request))
                self._send(simulator, loading)
                packets += responses.FOLLOWING_REQUESTS * [signing]
                cycles = self._core.blueprint.expected_cycles(self.params, "sign")
                limit = max(limit, PATIENCE * cycles)
            simulator.rehearse(packets, limit)
            for fault in faults:
                self.strike(simulator, fault)
                simulator.replay(times)
            ways, numbers = simulator.replayed()
        released = [self._released(request, answers, right=ways[0]) for answers in ways]
        return released, numbers.reshape(len(faults), times)

    def _released(
        self, request: Request | Verification, answers: list[Answer], right: list[Answer]
    ) -> Released:
        answer, *later = answers
        if isinstance(request, Verification):
            released = responses.verdict(answer.data, self._core.blueprint.seal or b"")
        else:
            released = responses.result(answer, right[0].data)
        return responses.with_later(released, later, right[-1].data, guarded=self._guarded)
