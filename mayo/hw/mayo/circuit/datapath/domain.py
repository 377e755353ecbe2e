"""The scalars, banks, bus and ALUs that work on one share of the secrets."""

from functools import partial

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import record, registered, wire
from mayo.hw.lib.sharing import shared
from mayo.hw.mayo.circuit.control.controller import steps_layout
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.datapath.alu import FACTORS, factors
from mayo.hw.mayo.circuit.datapath.banks import Banks
from mayo.hw.mayo.circuit.datapath.bus import Bus
from mayo.hw.mayo.circuit.datapath.column import Column
from mayo.hw.mayo.circuit.datapath.scalars import Scalars
from mayo.hw.mayo.circuit.field import product
from mayo.hw.mayo.circuit.sets import set_port
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import PUBLIC, Addend, Scalar, Vector
from mayo.hw.mayo.linker import Image


class Domain(wiring.Component):
    """Carry out the steps on share number ``share``. A plain core has share 0 alone.

    The scalars leave on ``elements`` and come back on ``chosen``, so that a masked core can
    exchange them between its domains on the way.

    Latency: that of ``Stage``. Throughput: 1 step per cycle.

    Ports:
        steps: In, those in the pipeline.
        set: In, the number of the job's set.
        sources: In, slices for the bus, for the step in ``OPERANDS``. Each is zero unless wanted.
        write, refreshing, add: In, the scalar memory's.
        elements: Out, each ALU's element of that memory, for the step that is ``FETCHED``.
        chosen: In, the elements for the step in ``OPERANDS``, or zero if it takes none.
        pivot_lane: In, the pivot's place in its slice.
        inverse: In(4), the pivot's, or zero if there is none.
        vector: Out, the bus's slice for the step in ``EXECUTE``.
        bus: Out, all of the bus, which is in order if that step ``acts``.
    """

    def __init__(
        self, config: Config, program: Image, format: Format, *, sources: int, share: int
    ) -> None:
        self._config, self._program, self._share = config, program, share
        self._scalars, width = Scalars(config, format), 4 * config.elements
        members = self._scalars.signature.members
        super().__init__(
            {
                "steps": In(steps_layout(format)),
                "set": set_port(config),
                "sources": In(width).array(sources),
                **{name: members[name] for name in ("write", "refreshing", "add")},
                "elements": Out(4 * config.alus),
                "chosen": In(4 * config.alus),
                "pivot_lane": In(range(config.elements)),
                "inverse": In(4),
                "vector": Out(width),
                "bus": Out(width * config.slices),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, steps = self._config, self.steps
        m.submodules.scalars = scalars = self._scalars
        m.submodules.banks = banks = Banks(config, self._program, steps.shape())
        m.submodules.bus_ring = bus = Bus(config, steps.shape(), len(self.sources) + 1)
        m.submodules.alus = alus = Module()
        terms = [*self.sources, banks.broadcast]
        m.d.comb += [
            scalars.step.eq(steps.ADDRESS),
            scalars.write.eq(self.write),
            scalars.refreshing.eq(self.refreshing),
            scalars.add.eq(self.add),
            self.elements.eq(Cat(scalars.elements)),
            banks.steps.eq(steps),
            banks.pivot_lane.eq(self.pivot_lane),
            bus.steps.eq(steps),
            bus.set.eq(self.set),
            *(port.eq(term) for port, term in zip(bus.terms, terms, strict=True)),
            self.vector.eq(bus.vector),
            self.bus.eq(bus.whole),
        ]

        build = partial(Column, config, self._program.accumulator_slices)
        for a, scalar in enumerate(self._choose_scalars(alus, banks)):
            column = shared(alus, platform, "column", build, clocked=True, instance=f"column{a}")
            self._give_orders(alus, a, column, scalar)
            alus.d.comb += [
                column.word.eq(banks.words[a % config.banks]),
                column.vector.eq(bus.vector),
                column.sums.eq(bus.sums),
                banks.results[a].eq(column.result),
            ]
            if len(config.sets) > 1:
                alus.d.comb += column.set.eq(self.set)
        return m

    def _choose_scalars(self, m: Module, banks: Banks) -> list[Value]:
        """Return each ALU's scalar for the step in ``OPERANDS``."""
        config, control = self._config, self.steps.FETCHED.control
        unit = control.scalar == Scalar.ONE
        if self._share:  # a public vector is added to share 0 alone
            was_public, holds = Signal(name="was_public"), control.vector == Vector.HELD
            public = Mux(holds, was_public, control.vector.matches(*PUBLIC))
            with m.If(self.steps.FETCHED.works):
                m.d.sync += was_public.eq(public)
            unit &= ~public
        one = registered(m, unit | (control.scalar == Scalar.INVERSE), "one")
        scalars = [self.chosen.word_select(a, 4) | one for a in range(config.alus)]
        if not self._program.uses(Scalar.AT_PIVOT, Scalar.INVERSE):
            return scalars

        dividing = control.scalar.matches(Scalar.AT_PIVOT, Scalar.INVERSE)
        factor = registered(m, Mux(dividing, self.inverse, Const(1, 4)), "factor")
        return [
            product(wire(m, scalar | banks.at_pivot[a % config.banks], "undivided"), factor)
            for a, scalar in enumerate(scalars)
        ]

    def _give_orders(self, m: Module, a: int, column: wiring.PureInterface, scalar: Value) -> None:
        """Drive the orders and the scalar of ALU a. One that a step leaves out gets zeros."""
        step, control = self.steps.FETCHED, self.steps.FETCHED.control
        orders = record(
            column.orders.shape(),
            adds_word=control.addend.matches(Addend.MEMORY, Addend.BOTH),
            adds_acc=control.addend.matches(Addend.ACC, Addend.BOTH),
            times_z=control.times_z,
            keep=control.keep,
            works=step.works,
            peeks=step.peeks,
            slice=step.slice,
            acc=step.acc,
        )
        m.d.comb += column.orders.eq(Mux(step.enabled[a], orders, 0))

        step, scalar = self.steps.OPERANDS, wire(m, scalar, f"next_scalar{a}")
        kept = [Signal(4, name=f"scalar{a}"), Signal(FACTORS, name=f"factors{a}")]
        peeked = step.works & (step.control.scalar == Scalar.AT_PIVOT) & (self._config.slices > 1)
        with m.If(~step.enabled[a]):
            m.d.sync += Cat(kept).eq(0)
        with m.Elif(~peeked):  # what a peek found holds for the slices that follow
            m.d.sync += Cat(kept).eq(Cat(scalar, factors(scalar)))
        m.d.comb += Cat(column.scalar, column.factors).eq(Cat(kept))
