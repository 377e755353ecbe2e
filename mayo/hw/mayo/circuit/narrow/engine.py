"""The narrow engine, joined up."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring

from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.control import Engine
from mayo.hw.mayo.circuit.narrow.datapath import Datapath
from mayo.hw.mayo.circuit.narrow.feeder import Feeder
from mayo.hw.mayo.circuit.narrow.memories import Scalars, Vectors
from mayo.hw.mayo.circuit.narrow.pacer import Pacer
from mayo.hw.mayo.circuit.narrow.solver import Solver
from mayo.hw.mayo.isa import EMITTING, WAITING, Action, Vector
from mayo.hw.mayo.routines import scalar_words


class NarrowEngine(Engine):
    """An ``Engine`` whose pipeline never stops, and forwards nothing.

    An operation waits, before its first step, for all that it will need: the keystream, the intake,
    ``response`` and earlier results. None of these depends on a secret.

    Latency: a step is issued, addresses the memories, selects its operands, executes and is stored,
    a cycle each. Throughput: see ``Pacer``.
    """

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, p, program = self._config, self._config.params, self._program
        m.submodules.pacer = pacer = Pacer(config, self._format)
        addressing = pacer.step
        selecting = Signal.like(addressing, name="selecting")
        executing = Signal.like(addressing, name="executing")
        m.d.sync += [selecting.eq(addressing), executing.eq(selecting)]
        upcoming, late = pacer.i.payload.control, executing.control

        sequencer, intake = self._add_control(m, executing.first & (late.action == Action.RETRY))
        m.submodules.keystream = feeder = Feeder(config)
        m.submodules.scalars = scalars = Scalars(scalar_words(config))
        m.submodules.banks = bank = Vectors(config, program.slots)
        m.submodules.accumulators = accumulators = Vectors(config, program.accumulators)
        m.submodules.alus = alu = Datapath(config, addressing.shape())
        wiring.connect(m, sequencer.o, pacer.i)
        wiring.connect(m, intake.P3, feeder.P3)

        streamed = Vector.KEYSTREAM, Vector.P3
        starved = upcoming.vector.matches(*streamed) & ~feeder.o.valid
        starved |= upcoming.action.matches(*WAITING) & intake.busy
        starved |= upcoming.action.matches(*EMITTING) & ~self.response.ready
        m.d.comb += [
            pacer.allowed.eq(~starved),
            feeder.o.ready.eq(addressing.first & addressing.control.vector.matches(*streamed)),
            scalars.write.eq(intake.scalars),
            scalars.address.eq(addressing.element),
            alu.addressing.eq(addressing),
            alu.selecting.eq(selecting),
            alu.word.eq(bank.word),
            alu.acc.eq(accumulators.word),
            alu.element.eq(scalars.element),
            alu.collected.eq(feeder.o.payload),
            alu.t.eq(intake.target[: 4 * p.m]),
            self.phase.eq(upcoming.phase),
            self.finished.eq(late.action == Action.FINISH),
            self.response.valid.eq(executing.last & late.action.matches(*EMITTING)),
        ]
        for memory, read, write, store in [
            (bank, addressing.read, addressing.write, addressing.control.store),
            (accumulators, addressing.acc, addressing.acc, addressing.control.keep),
        ]:
            m.d.comb += [memory.read.eq(read), memory.write.eq(write), memory.store.eq(store)]
            m.d.comb += [memory.slice.eq(addressing.slice), memory.result.eq(alu.result)]

        # Multiplying by z leaves anything in the last slice's lanes past m.
        last_lanes = alu.operand[: 4 * ((p.m - 1) % config.elements + 1)]
        differs = Mux(executing.slice == config.slices - 1, last_lanes.any(), alu.operand.any())
        self._start(m, pacer.starting, upcoming, intake, feeder)
        self._respond(m, late, alu.bus, differs, intake)

        if "sign" in config.operations:
            m.submodules.solver = solver = Solver(config, addressing.shape())
            pivot, oldest = solver.pivot, solver.oldest
            solving = selecting.control.action == Action.SOLVE
            m.d.comb += [
                solver.selecting.eq(selecting),
                solver.executing.eq(executing),
                solver.operand.eq(alu.operand),
                sequencer.solved.eq(solver.solved),
                pacer.pivot_slice.eq(
                    Mux(upcoming.action == Action.SOLVE, oldest.slice, pivot.slice)
                ),
                alu.pivot_lane.eq(Mux(solving, oldest.lane, pivot.lane)),
                alu.found.eq(Mux(solving, oldest.found, pivot.found)),
                alu.correction.eq(solver.correction),
                scalars.add.eq(selecting.first & solving),
                scalars.value.eq(alu.at_pivot),
            ]
        return m
