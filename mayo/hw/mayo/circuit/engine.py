"""The wide engine, whose ALUs each take a whole m-vector in a cycle."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring

from mayo.hw.lib.expressions import times_constant, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.coefficients import Keystream, P3Buffer
from mayo.hw.mayo.circuit.control import Engine
from mayo.hw.mayo.circuit.datapath import Datapath
from mayo.hw.mayo.circuit.issue import Issue
from mayo.hw.mayo.circuit.memories import Banks, Scalars
from mayo.hw.mayo.circuit.solver import Solver
from mayo.hw.mayo.circuit.transposer import ElementTransposer, ShiftTransposer
from mayo.hw.mayo.isa import EMITTING, WAITING, Action, Phase, Vector
from mayo.hw.mayo.routines import scalar_words


class WideEngine(Engine):
    """An ``Engine`` with a pipeline of four stages, which forwards every result.

    The whole pipeline stops while a step waits for the keystream, for the intake or for
    ``response``. None of these depends on a secret.

    Latency: an instruction is fetched, issued, selects its operands and executes, a cycle each.
    Throughput: 1 step per cycle.
    """

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, p, program = self._config, self._config.params, self._program
        m.submodules.issue = issue = Issue(config, self._format)
        selecting = Signal.like(issue.step, name="selecting")
        executing = Signal.like(issue.step, name="executing")
        early, late, advance = selecting.control, executing.control, Signal(name="advance")
        retry = wire(m, advance & (late.action == Action.RETRY), "retry")

        sequencer, intake = self._add_control(m, retry)
        m.submodules.keystream = keystream = Keystream(config)
        m.submodules.scalars = scalars = Scalars(config.alus, scalar_words(config))
        m.submodules.banks = banks = Banks(config.banks, 4 * config.elements, program.slots)
        m.submodules.alus = alus = Datapath(config, issue.step.shape(), program.accumulators)
        wiring.connect(m, sequencer.o, issue.i)

        emitting = wire(m, late.action.matches(*EMITTING), "emitting")
        starved = (early.vector == Vector.KEYSTREAM) & ~keystream.o.valid
        starved |= early.action.matches(*WAITING) & intake.busy
        if "verify" in config.operations:
            m.submodules.P3 = P3 = P3Buffer(p)
            wiring.connect(m, intake.P3, P3.i)
            m.d.comb += alus.P3.eq(P3.o.payload)
            m.d.comb += P3.o.ready.eq(advance & (early.vector == Vector.P3))
            starved |= (early.vector == Vector.P3) & ~P3.o.valid
        starved = wire(m, starved, "starved")
        with m.If(advance):
            m.d.sync += [selecting.eq(issue.step), executing.eq(selecting)]

        m.d.comb += [
            advance.eq(~starved & (~emitting | self.response.ready)),
            self.phase.eq(Mux(keystream.starting, Phase.KEYSTREAM, early.phase)),
            self.finished.eq(late.action == Action.FINISH),
            self.response.valid.eq(emitting & ~starved),
            issue.advance.eq(advance),
            issue.key_offset.eq(times_constant(self.slot, config.key_words)),
            keystream.o.ready.eq(advance & (early.vector == Vector.KEYSTREAM)),
            scalars.write.eq(intake.scalars),
            *(port.eq(x) for port, x in zip(scalars.addresses, selecting.elements, strict=True)),
            banks.advance.eq(advance),
            banks.read.eq(issue.step.read),
            banks.write.eq(executing.write),
            banks.enabled.eq(Mux(late.store, executing.enabled if config.banked else 1, 0)),
            *(port.eq(x) for port, x in zip(banks.results, alus.results, strict=True)),
            *(port.eq(x) for port, x in zip(alus.words, banks.words, strict=True)),
            *(port.eq(x) for port, x in zip(alus.elements, scalars.elements, strict=True)),
            alus.advance.eq(advance),
            alus.selecting.eq(selecting),
            alus.executing.eq(executing),
            alus.keystream.eq(keystream.o.payload),
            alus.t.eq(intake.target[: 4 * p.m]),
        ]
        self._start(m, advance, early, intake, keystream)
        self._respond(m, late, alus.bus, alus.bus.any(), intake)
        if "sign" in config.operations:
            solver = self._add_solver(m, alus)
            m.d.comb += [solver.retry.eq(retry), sequencer.solved.eq(solver.solved)]
            m.d.comb += scalars.add.eq(solver.solution)
        return m

    def _add_solver(self, m: Module, alus: Datapath) -> Solver:
        config, p, advance = self._config, self._config.params, alus.advance
        early, late = alus.selecting.control, alus.executing.control
        m.submodules.solver = solver = Solver(config, scalar_words(config))
        m.d.comb += [
            alus.pivot.eq(solver.position),
            alus.inverse.eq(solver.inverse),
            alus.correction.eq(solver.correction),
            solver.bus.eq(alus.bus),
            solver.address.eq(alus.executing.elements[0]),
            solver.find.eq(advance & (late.action == Action.FIND)),
            solver.normalise.eq(advance & (early.action == Action.NORMALISE)),
            solver.solve.eq(advance & (late.action == Action.SOLVE)),
        ]
        if config.by_rows:
            shape = p.m, p.k * p.o + 1
            m.submodules.transposer = transposer = (
                ShiftTransposer(*shape, config.tau) if config.tau else ElementTransposer(*shape)
            )
            m.d.comb += [
                transposer.column.eq(alus.bus),
                transposer.feed.eq(advance & (late.action == Action.FEED)),
                transposer.take.eq(advance & (early.vector == Vector.TRANSPOSED)),
                alus.transposed.eq(transposer.row),
            ]
        return solver
