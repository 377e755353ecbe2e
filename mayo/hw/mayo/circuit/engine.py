"""The engine: its control, its supplies, its datapath and its units, joined up."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import record, registered
from mayo.hw.lib.framing import REQUEST_WORD, RESPONSE_HEADER
from mayo.hw.mayo.circuit.control.controller import Controller
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.datapath.domain import Domain
from mayo.hw.mayo.circuit.intake import Intake
from mayo.hw.mayo.circuit.masked.masking import Masking
from mayo.hw.mayo.circuit.moves import DIGEST_WORD
from mayo.hw.mayo.circuit.sender import Sender
from mayo.hw.mayo.circuit.sets import chosen_by_set, set_port, within_vector
from mayo.hw.mayo.circuit.solver import Solver
from mayo.hw.mayo.circuit.sources import chosen_source, slice_of
from mayo.hw.mayo.circuit.supply.keystream import Keystream
from mayo.hw.mayo.circuit.supply.p3 import P3Supply
from mayo.hw.mayo.circuit.transposer import Transposer
from mayo.hw.mayo.circuit.verdict import Verdict
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.latencies import Stage
from mayo.hw.mayo.isa import Action, Job, Phase, Scalar, Vector
from mayo.hw.mayo.linker import Image

_SOURCES = 3  # of the bus: the keystream, P3, and one for all other vectors


class Engine(wiring.Component):
    """Run one job of a program, from reset until it has finished.

    Only the issue stage waits: for the keystream, P3, the intake or the host, none of which depends
    on a secret. Behind it, a step passes one ``Stage`` in every cycle. A unit is built only if the
    program uses it.

    Latency: see ``cycles.prediction``. Throughput: 1 step per cycle.

    Ports:
        job: In, which is read in the first cycle.
        set: In, the number of the job's set, from a register.
        request: In, a stream of the request's words after its header.
        response: Out, a stream of the response's pieces.
        command: In(8), for the response's header.
        prehashed: In(1), whether the request has a digest in the place of its message.
        refusal: In(8), that header's status unless it is 0.
        phase: Out, that of the instruction in the issue stage, a cycle later.
        finished: Out(1), high once the job is over and its response has left.
        slot: In, the request's key slot.
        key_hash, receiving, key: In, the intake's.
        commit, seed: Out, likewise.

    Under a guard, which keeps the slots itself, it has these in the place of the last four:
        digest: Out, the intake's ``digest_word``.
        working: Out(1), high in each cycle that has a step of an unfinished job.
        alarm: Out(1), high in the cycle after two controllers have had different steps.
        twin_finished: Out(1), the second controller's ``finished``.
        mask: In, fresh random bits, if it is masked.
        take_mask: Out(1), high in a cycle that uses those up.
    """

    def __init__(self, config: Config, program: Image, piece: data.StructLayout) -> None:
        self._config, self._program, self._format = config, program, Format(config, program)
        self._controller = Controller(config, program, self._format)
        self._domains = [
            Domain(config, program, self._format, sources=_SOURCES, share=share)
            for share in range(config.shares)
        ]
        self._masking = None
        if config.masked:
            self._masking = Masking(config, program, self._controller, self._domains)
        self._intake = self._masking.intake if self._masking else Intake(config)
        key_bits = len(self._intake.key)
        further = {"receiving": In(1), "key": In(key_bits), "commit": Out(1), "seed": Out(key_bits)}
        if config.guarded:
            further = {"digest": Out(DIGEST_WORD), "working": Out(1), "twin_finished": Out(1)}
        if self._masking:
            further |= {"mask": In(self._masking.mask_bits), "take_mask": Out(1)}
        super().__init__(
            {
                "job": In(Job),
                "set": set_port(config),
                "request": In(stream.Signature(REQUEST_WORD)),
                "response": Out(stream.Signature(piece)),
                "command": In(8),
                "prehashed": In(1),
                "refusal": In(8),
                "key_hash": In(len(self._intake.key_hash)),
                "phase": Out(Phase),
                "finished": Out(1),
                "alarm": Out(1),
                "slot": In(range(max(2, config.key_slots))),
            }
            | further
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, controller, steps = self._config, self._controller, self._controller.steps
        m.submodules.controller = controller
        m.d.comb += [controller.job.eq(self.job), controller.slot.eq(self.slot)]
        units: list[wiring.Component] = [controller, self._intake, *self._domains]
        m.d.comb += [unit.set.eq(self.set) for unit in units]
        m.d.sync += self.finished.eq(self._orders(Action.FINISH))
        self._add_intake(m)
        keystream, P3 = self._add_keystream(m), self._add_P3(m)

        t = within_vector(config, self.set, self._intake.target[: 4 * config.params.m])
        slices = {
            Vector.T: slice_of(config, t, steps.FETCHED),
            Vector.ONE: steps.FETCHED.slice == 0,
        }
        if config.sealed:  # or one flip could add t to the map's value, and make them equal
            wanted = steps.FETCHED.control.action == Action.COMPARE
            if config.guarded:
                wanted |= self.job != Job.VERIFY
            slices[Vector.T] = Mux(wanted, slices[Vector.T], 0)
        if config.guarded:
            self._serve_guard(m)
        correction: Value = Const(0)
        sent = self._domains[0].bus
        if self._masking:
            sent = self._masking.add(m, self.mask, self.take_mask)
            slices[Vector.MASK] = self.mask[: 4 * config.elements]
        else:
            taken = steps.FETCHED.control.scalar == Scalar.ELEMENT
            (domain,) = self._domains
            m.d.comb += domain.chosen.eq(registered(m, Mux(taken, domain.elements, 0), "elements"))
            if self._program.uses(Action.FIND):
                correction = self._add_solver(m)
            if self._program.uses(Vector.TRANSPOSED):
                slices[Vector.TRANSPOSED] = self._add_transposer(m)
        used = {code: value for code, value in slices.items() if self._program.uses(code)}
        sources = [keystream.o, P3.o if P3 else 0, chosen_source(m, steps, used, correction)]

        for share, domain in enumerate(self._domains):
            m.submodules[f"share{share}"] = domain
            m.d.comb += domain.steps.eq(steps)
            m.d.comb += [port.eq(term) for port, term in zip(domain.sources, sources, strict=True)]
        self._add_sender(m, sent)
        return m

    def _orders(self, action: Action) -> Value:
        """Return whether the step in ``ADDRESS`` does this action."""
        step = self._controller.steps.ADDRESS
        return step.acts & (step.control.action == action)

    def _add_intake(self, m: Module) -> None:
        """Add the intake, and count the attempts at signing."""
        controller = self._controller
        m.submodules.intake = intake = self._intake
        wiring.connect(m, wiring.flipped(self.request), intake.request)
        m.d.comb += [
            intake.start.eq(self._orders(Action.CALL)),
            intake.routine.eq(controller.steps.ADDRESS.control.argument),
            intake.prehashed.eq(self.prehashed),
            intake.key_hash.eq(self.key_hash),
            controller.met.intake_idle.eq(~intake.busy),
            self._domains[0].write.eq(intake.scalars),
        ]
        if self._program.uses(Action.RETRY):
            with m.If(self._orders(Action.RETRY)):
                m.d.sync += intake.ctr.eq(intake.ctr + 1)
            m.d.sync += controller.last_attempt.eq(intake.ctr.all())
        if self._config.slots_in_engine:
            m.d.comb += [
                intake.receiving.eq(self.receiving),
                intake.key.eq(self.key),
                self.commit.eq(intake.commit),
                self.seed[: len(intake.seed)].eq(intake.seed),
            ]

    def _add_keystream(self, m: Module) -> Keystream:
        """Add the keystream, and show as a phase of its own the wait for its first vector."""
        sets, controller, intake = self._config.sets, self._controller, self._intake
        m.submodules.keystream = keystream = Keystream(self._config, Stage.OPERANDS)
        m.d.comb += [
            keystream.set.eq(self.set),
            keystream.claim.eq(controller.begun.keystream),
            keystream.start_P.eq(self._orders(Action.STREAM_P)),
            keystream.public_seed.eq(intake.public_seed),
            controller.met.keystream.eq(keystream.available),
        ]
        if with_lambda := [p for p in sets if p.linear_term]:
            starts = [(p if p.linear_term else with_lambda[0]).m_bytes for p in sets]
            key_and_iv = chosen_by_set(self.set, starts, lambda at: intake.target[8 * at :][:256])
            m.d.comb += [
                keystream.start_lambda.eq(self._orders(Action.STREAM_LAMBDA)),
                keystream.lambda_key.eq(key_and_iv),
                keystream.lambda_iv.eq(key_and_iv[128:]),
            ]
        starting = Signal(name="starting")
        m.d.sync += starting.eq(
            keystream.start_P | keystream.start_lambda | starting & ~keystream.claim
        )
        lacking = starting & controller.lacks_keystream
        m.d.sync += self.phase.eq(Mux(lacking, Phase.KEYSTREAM, controller.phase))
        return keystream

    def _add_P3(self, m: Module) -> P3Supply | None:
        config, controller = self._config, self._controller
        if "verify" not in config.operations:
            return None
        m.submodules.P3 = P3 = P3Supply(config, Stage.OPERANDS, buffered=not config.folded)
        wiring.connect(m, self._intake.P3, P3.i)
        m.d.comb += P3.set.eq(self.set)
        m.d.comb += [P3.claim.eq(controller.begun.P3), controller.met.P3.eq(P3.available)]
        return P3

    def _add_solver(self, m: Module) -> Value:
        """Add a plain core's solver, and return its correction of the bus."""
        controller, (domain,) = self._controller, self._domains
        m.submodules.solver = solver = Solver(self._config, controller.steps.shape())
        m.d.comb += [
            solver.steps.eq(controller.steps),
            solver.set.eq(self.set),
            solver.vector.eq(domain.vector),
            controller.solved.eq(solver.solved),
            controller.pivot_slice.eq(solver.pivot.slice),
            domain.pivot_lane.eq(solver.pivot.lane),
            domain.inverse.eq(solver.inverse),
            domain.add.eq(solver.solution),
        ]
        return solver.correction

    def _add_transposer(self, m: Module) -> Value:
        """Add the transposer, and return the slice of its row for the step that is ``FETCHED``."""
        steps = self._controller.steps
        m.submodules.transposer = transposer = Transposer.of(self._config)
        feeding, taking = steps.EXECUTE, steps.FETCHED
        m.d.comb += [
            transposer.column.eq(self._domains[0].bus),
            transposer.feed.eq(feeding.acts & (feeding.control.action == Action.FEED)),
            transposer.take.eq(taking.acts & (taking.control.vector == Vector.TRANSPOSED)),
        ]
        return slice_of(self._config, transposer.row, taking)

    def _serve_guard(self, m: Module) -> None:
        """Add a second controller, and drive the ports that only a guard needs.

        Two runs need not differ if one has skipped a refresh or a wipe, so the steps are compared.
        """
        controller, steps = self._controller, self._controller.steps
        m.submodules.twin = holder = Module()
        holder.submodules.second = twin = Controller(self._config, self._program, self._format)
        for port in Controller.INPUTS:
            holder.d.comb += getattr(twin, port).eq(getattr(controller, port))
        last = twin.steps.ADDRESS
        holder.d.sync += self.twin_finished.eq(last.acts & (last.control.action == Action.FINISH))
        differences = Cat(twin.steps[stage] != steps[stage] for stage, _ in steps.shape())
        m.d.comb += [
            self.alarm.eq(registered(holder, differences, "differences").any()),
            self.digest.eq(self._intake.digest_word),
            self.working.eq(steps.ADDRESS.works & (steps.ADDRESS.control.action != Action.FINISH)),
        ]

    def _add_sender(self, m: Module, vector: Value) -> None:
        """Add the sender, which can emit ``vector``, and the status that it reports."""
        controller, intake, steps = self._controller, self._intake, self._controller.steps
        m.submodules.verdict = verdict = Verdict(self._config, self._program, steps.shape())
        m.d.comb += [
            verdict.steps.eq(steps),
            verdict.vector.eq(self._domains[0].vector),
            verdict.key_matches.eq(intake.key_matches),
            verdict.refusal.eq(self.refusal),
        ]
        if self._config.guarded:
            m.d.comb += verdict.verifying.eq(self.job == Job.VERIFY)

        piece = self.response.payload.shape()
        m.submodules.sender = sender = Sender(self._config, self._program, self._format.step, piece)
        header = record(
            RESPONSE_HEADER,
            status=verdict.status,
            command=self.command,
            restarts=intake.ctr,
        )
        m.d.comb += [
            sender.step.eq(steps.OPERANDS),
            sender.set.eq(self.set),
            sender.header.eq(Cat(header, verdict.seal)),
            sender.public_seed.eq(intake.public_seed),
            sender.salt.eq(intake.salt),
            sender.bus.eq(vector),
            controller.met.room_to_send.eq(sender.room),
            controller.met.all_sent.eq(sender.empty),
            self.response.payload.eq(sender.o.payload),
            self.response.valid.eq(sender.o.valid & ~self.alarm),
            sender.o.ready.eq(self.response.ready),
        ]
