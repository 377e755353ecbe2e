"""The ALUs and what feeds them."""

from functools import partial

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.memories import ram, write
from mayo.hw.lib.sharing import Platform, shared
from mayo.hw.mayo.circuit.alu import Alu, element
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Scalar, Vector


class Datapath(wiring.Component):
    """The bus and the ALUs, in two stages that move together on ``advance``.

    ``selecting`` is the step whose ``words`` the banks have read. It picks ``bus`` from those and
    from ``keystream``, ``P3``, ``t``, ``transposed`` and ``correction``; and each ALU's scalar from
    ``elements``, ``inverse`` or its word's element at ``pivot``. ``executing`` is the step before
    it, whose ``results`` are ready for the banks.

    Latency: 1 cycle from ``words`` to ``results``. Throughput: 1 step per cycle.
    """

    def __init__(
        self, config: Config, step: data.StructLayout, accumulators: int, **ports: wiring.Member
    ) -> None:
        self._config, self._accumulators = config, accumulators
        width = 4 * config.elements
        super().__init__(
            {
                "advance": In(1),
                "selecting": In(step),
                "executing": In(step),
                "words": In(width).array(config.banks),
                "elements": In(4).array(config.alus),
                "pivot": In(range(config.elements)),
                "inverse": In(4),
                "bus": Out(width),
                "results": Out(width).array(config.banks),
            }
            | dict.fromkeys(("keystream", "P3", "t", "transposed", "correction"), In(width))
            | ports
        )

    def _solver_vectors(self, result: Value) -> dict[Vector, Value]:
        """Return the vectors that the solver has a part in. ``result`` is the first ALU's."""
        normalised = self.executing.control.action == Action.NORMALISE
        correction = Mux(self.selecting.control.action == Action.NORMALISE, self.correction, 0)
        held = Mux(normalised, result, self.bus ^ correction)
        return {Vector.HELD: held, Vector.TRANSPOSED: self.transposed}

    def _solver_scalars(self, m: Module) -> list[dict[Scalar, Value]]:
        """Return the same of each ALU's scalars."""
        at_pivot = [wire(m, element(word, self.pivot), "at_pivot") for word in self.words]
        return [
            {Scalar.AT_PIVOT: at_pivot[a % len(at_pivot)], Scalar.INVERSE: 0 if a else self.inverse}
            for a in range(self._config.alus)
        ]

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config = self._config
        words = [Signal.like(word, name=f"word{b}") for b, word in enumerate(self.words)]
        scalars = [Signal(4, name=f"scalar{a}") for a in range(config.alus)]
        results = [
            self._execute(m, platform, a, words[a % config.banks], scalar)
            for a, scalar in enumerate(scalars)
        ]
        if config.banked:
            m.d.comb += [port.eq(x) for port, x in zip(self.results, results, strict=True)]
        else:
            for a, result in enumerate(results):
                with m.If(self.executing.enabled[a]):
                    m.d.comb += self.results[0].eq(result)

        control = self.selecting.control
        vector = Signal.like(self.bus)
        with m.Switch(control.vector):
            for choice, value in {
                Vector.HELD: self.bus,
                Vector.KEYSTREAM: self.keystream,
                Vector.P3: self.P3,
                Vector.T: self.t,
                Vector.ONE: 1,
                **self._solver_vectors(results[0]),
            }.items():
                with m.Case(choice):
                    m.d.comb += vector.eq(value)
        broadcast = Mux(control.broadcast, select(self.words, self.selecting.source_bank), 0)
        for_solver = self._solver_scalars(m)

        with m.If(self.advance):
            m.d.sync += self.bus.eq(vector ^ broadcast)
            m.d.sync += [kept.eq(word) for kept, word in zip(words, self.words, strict=True)]
            for a, scalar in enumerate(scalars):
                with m.Switch(control.scalar):
                    for kind, value in {
                        Scalar.ONE: 1,
                        Scalar.ELEMENT: self.elements[a],
                        **for_solver[a],
                    }.items():
                        with m.Case(kind):
                            m.d.sync += scalar.eq(value)
                    with m.Default():
                        m.d.sync += scalar.eq(0)
        return m

    def _execute(
        self, m: Module, platform: Platform | None, a: int, word: Signal, scalar: Signal
    ) -> Signal:
        """Build ALU ``a`` with its accumulators, and return its result."""
        config, step = self._config, self.executing
        p, control = config.params, step.control
        alu = shared(
            m, platform, "alu", partial(config.parts.alu or Alu, config.elements, p.m, p.f_tail)
        )
        accumulators = ram(m, f"accumulators{a}", 4 * p.m, self._accumulators, distributed=True)
        reader, writer = accumulators.read_port(domain="comb"), accumulators.write_port()
        m.d.comb += [
            reader.addr.eq(step.acc),
            alu.bus.eq(self.bus),
            alu.word.eq(word),
            alu.acc.eq(reader.data),
            alu.scalar.eq(scalar),
            alu.own.eq(control.own),
            alu.addend.eq(control.addend),
            alu.times_z.eq(control.times_z),
        ]
        write(m, writer, self.advance & control.keep & step.enabled[a], step.acc, alu.result)
        return alu.result
