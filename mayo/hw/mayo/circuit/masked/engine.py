"""The masked engine, joined up."""

from typing import Any

from amaranth import Cat, EnableInserter, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.masking import SHARES, Crossing, Opener, assign
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.trivium import MaskGenerator
from mayo.hw.mayo.circuit.alu import element
from mayo.hw.mayo.circuit.coefficients import Keystream, P3Buffer
from mayo.hw.mayo.circuit.control import Engine
from mayo.hw.mayo.circuit.datapath import Datapath
from mayo.hw.mayo.circuit.issue import Issue
from mayo.hw.mayo.circuit.masked.intake import MaskedIntake
from mayo.hw.mayo.circuit.masked.solver import MaskedSolver
from mayo.hw.mayo.circuit.memories import Banks, Scalars
from mayo.hw.mayo.circuit.sequencer import Sequencer
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import EMITTING, WAITING, Action, Phase, Scalar, Vector
from mayo.hw.mayo.routines import ScalarMap, scalar_words

_PUBLIC = Vector.KEYSTREAM, Vector.P3, Vector.T, Vector.ONE


class _ShareDatapath(Datapath):
    """A ``Datapath`` with ``mask`` in the place of the plain solver's inputs."""

    def __init__(self, config: Config, step: data.StructLayout, accumulators: int) -> None:
        super().__init__(config, step, accumulators, mask=In(4 * config.elements))

    def _solver_vectors(self, result: Value) -> dict[Vector, Value]:
        return {Vector.MASK: self.mask}

    def _solver_scalars(self, m: Module) -> list[dict[Scalar, Value]]:
        return [{Scalar.CROSSED: x} for x in self.elements]


def _pair(m: Module, name: str, blocks: list[wiring.Component]) -> list[wiring.Component]:
    m.submodules[name] = holder = Module()
    for d, block in enumerate(blocks):
        holder.submodules[f"share{d}"] = block
    return blocks


class MaskedEngine(Engine):
    """The wide engine with its scalars, banks and ALUs once for each share.

    Both domains do every instruction, which is enough for whatever is linear in the secrets. For a
    product of two secrets the program makes a second pass with the scalars crossed.

    ``alarm`` rises if a signature fails its check, or if a twin of the sequencer and of the
    pipeline's control disagrees with them. Nothing more is sent then.

    Latency and throughput: the wide engine's.
    """

    _INTAKE = MaskedIntake

    def __init__(self, config: Config, field: data.StructLayout) -> None:
        super().__init__(config, field, alarm=Out(1))

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, p = self._config, self._config.params
        advance = Signal(name="advance")
        issue, selecting, executing = self._add_pipeline(m, advance)
        early, late = selecting.control, executing.control
        action = Signal(Action, name="action")  # what is done in this cycle
        m.d.comb += action.eq(Mux(advance, late.action, Action.NONE))

        sequencer, intake = self._add_control(m, action == Action.RETRY)
        wiring.connect(m, sequencer.o, issue.i)
        m.submodules.keystream = keystream = Keystream(config)
        m.submodules.P3 = P3 = P3Buffer(p, opened=True)
        wiring.connect(m, intake.P3, P3.i)
        solver = MaskedSolver(p) if "sign" in config.operations else None
        m.submodules.masks = masks = MaskGenerator(
            max(len(intake.mask), len(solver.mask) if solver else 4 * p.m)
        )
        scalars, alus = self._add_domains(m, advance, issue.step, selecting, executing)
        bus = [x.bus for x in alus]

        astray = self._add_twin(m, advance, sequencer, Cat(selecting, executing))
        with m.If(astray | (late.action == Action.CHECK) & bus[0].any()):
            m.d.sync += self.alarm.eq(1)
        sound = wire(m, ~astray & ~self.alarm, "sound")

        emitting = wire(m, late.action.matches(*EMITTING), "emitting")
        starved = (early.vector == Vector.KEYSTREAM) & ~keystream.o.valid
        starved |= (early.vector == Vector.P3) & ~P3.o.valid
        starved = wire(m, starved | early.action.matches(*WAITING) & intake.busy, "starved")
        solving = late.phase == Phase.ELIMINATE
        m.d.comb += [
            advance.eq(~starved & (~emitting | self.response.ready)),
            self.phase.eq(Mux(keystream.starting, Phase.KEYSTREAM, early.phase)),
            self.finished.eq(sound & (late.action == Action.FINISH)),
            self.response.valid.eq(sound & emitting & ~starved),
            keystream.o.ready.eq(advance & (early.vector == Vector.KEYSTREAM)),
            P3.o.ready.eq(advance & (early.vector == Vector.P3)),
            masks.seed.eq(self.request.payload.data),
            masks.load.eq(intake.load),
            masks.take.eq(intake.take | advance & (solving | (early.vector == Vector.MASK))),
            intake.mask.eq(masks.o),
            *(x.write.eq(intake.scalars) for x in scalars),
            *(x.refreshing.eq(intake.refreshing) for x in scalars),
            scalars[1].write.data.eq(intake.word1),
        ]
        for x in alus:
            m.d.comb += [x.keystream.eq(keystream.o.payload), x.P3.eq(P3.o.payload)]
            m.d.comb += [x.t.eq(intake.target[: 4 * p.m]), x.mask.eq(masks.o)]
        if config.key_slots:
            m.d.comb += intake.key1.eq(self.key[len(intake.key) :])
            m.d.comb += self.seed.eq(Cat(intake.seed, intake.seed1))
        self._start(m, advance, early, intake, keystream)
        self._respond(m, late, bus[0], bus[0].any(), intake)

        if solver:
            m.submodules.solver = solver
            m.d.comb += [
                solver.running.eq(advance & solving),
                solver.action.eq(action),
                solver.address.eq(executing.elements[0]),
                solver.mask.eq(masks.o),
                *assign(solver.bus, bus),
                sequencer.solved.eq(solver.solved),
            ]
            for x, share in zip(scalars, solver.solution, strict=True):
                m.d.comb += [x.add.valid.eq(solver.valid), x.add.value.eq(share)]
                m.d.comb += x.add.address.eq(solver.unknown + ScalarMap(p).X.base)
        self._add_opener(m, action, executing.elements[0], bus, P3, scalars[0])
        return m

    def _add_pipeline(self, m: Module, advance: Value) -> tuple[Issue, data.View, data.View]:
        m.submodules.issue = issue = Issue(self._config, self._format)
        selecting = Signal.like(issue.step, name="selecting")
        executing = Signal.like(issue.step, name="executing")
        m.d.comb += issue.advance.eq(advance)
        with m.If(advance):
            m.d.sync += [selecting.eq(issue.step), executing.eq(selecting)]
        return issue, selecting, executing

    def _add_twin(self, m: Module, advance: Value, first: Sequencer, steps: Value) -> Value:
        """Run the program a second time, and return whether its ``steps`` differ."""
        m.submodules.twin = twin = Module()
        twin.submodules.second = second = Sequencer(self._program, self._format)
        issue, *own_steps = self._add_pipeline(twin, advance)
        wiring.connect(twin, second.o, issue.i)
        twin.d.comb += [
            getattr(second, x).eq(getattr(first, x)) for x in ("job", "solved", "last_attempt")
        ]
        return wire(twin, Cat(own_steps) != steps, "astray")

    def _add_domains(
        self, m: Module, advance: Value, issued: data.View, early: data.View, late: data.View
    ) -> tuple[list[Scalars], list[Datapath]]:
        config, program = self._config, self._program
        words, width = scalar_words(config), 4 * config.elements
        scalars = _pair(m, "scalars", [Scalars(config.alus, words, refreshed=True) for _ in SHARES])
        banks = _pair(m, "banks", [Banks(config.banks, width, program.slots) for _ in SHARES])
        alus = _pair(
            m, "alus", [_ShareDatapath(config, early.shape(), program.accumulators) for _ in SHARES]
        )
        # The crossing has a register, so the scalars are read a stage earlier than usual.
        m.submodules.crossing = crossing = EnableInserter(advance)(Crossing(4 * config.alus))
        m.d.comb += [
            *assign(crossing.i, [Cat(x.elements) for x in scalars]),
            crossing.own.eq(issued.control.scalar == Scalar.ELEMENT),
            crossing.crossed.eq(issued.control.scalar == Scalar.CROSSED),
        ]
        for d in SHARES:
            m.d.comb += [
                *assign(scalars[d].addresses, list(issued.elements)),
                banks[d].advance.eq(advance),
                banks[d].read.eq(issued.read),
                banks[d].write.eq(late.write),
                banks[d].enabled.eq(Mux(late.control.store, late.enabled, 0)),
                *assign(banks[d].results, alus[d].results),
                *assign(alus[d].words, banks[d].words),
                Cat(alus[d].elements).eq(crossing.o[d]),
                alus[d].advance.eq(advance),
                alus[d].selecting.eq(early),
                alus[d].executing.eq(late),
            ]
        # A public vector is added to share 0 alone.
        with m.If((early.control.scalar == Scalar.ONE) & early.control.vector.matches(*_PUBLIC)):
            m.d.comb += alus[1].selecting.control.scalar.eq(Scalar.ZERO)
        return scalars, alus

    def _add_opener(
        self, m: Module, action: Value, address: Value, bus: list[Value], P3: Any, scalars: Scalars
    ) -> None:
        """Open a word of P3 into its buffer, or a piece of s into domain 0's scalars."""
        m.submodules.opener = opener = Opener(len(bus[0]))
        for_P3, place = Signal(2, name="for_P3"), Signal(range(self._config.elements), name="place")
        m.d.sync += for_P3.eq(Cat(action == Action.OPEN_P3, for_P3[0]))
        m.d.comb += [
            *assign(opener.i, bus),
            opener.take.eq(action.matches(Action.OPEN, Action.OPEN_P3)),
            P3.word.eq(opener.opened),
            P3.push.eq(for_P3[1]),
        ]
        with m.If(action == Action.OPEN):
            m.d.sync += place.eq(0)
        with m.If(action == Action.SPELL):
            m.d.sync += place.eq(place + 1)
            m.d.comb += [scalars.add.valid.eq(1), scalars.add.address.eq(address)]
            m.d.comb += scalars.add.value.eq(element(opener.opened, place))
