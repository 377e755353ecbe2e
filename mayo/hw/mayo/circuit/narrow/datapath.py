"""The bus, the one ALU, and the registers between them and the memories."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.alu import Alu, element, inverse, reduction
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Addend, Scalar, Vector


class Datapath(wiring.Component):
    """Work on the step ``selecting``, given the memories' ``word``, ``acc`` and ``element``.

    ``bus`` is a ring that turns by a slice in each step, and so is in order after each column. The
    step ``addressing``, a cycle earlier, may load it from ``collected`` or ``t``. Its newest slice
    is the ``operand``. A peek fetches ``at_pivot`` from ``pivot_lane``, as zero unless ``found``,
    for the ``scalar`` of its column.

    Latency: 1 cycle to ``operand``, ``scalar`` and ``at_pivot``, and 2 to ``result``. Throughput:
    1 step per cycle.
    """

    def __init__(self, config: Config, step: data.StructLayout) -> None:
        self._config, width = config, 4 * config.elements
        super().__init__(
            dict.fromkeys(("addressing", "selecting"), In(step))
            | dict.fromkeys(("word", "acc", "correction"), In(width))
            | dict.fromkeys(("collected", "t"), In(4 * config.params.m))
            | {"element": In(4), "pivot_lane": In(range(max(2, config.elements))), "found": In(1)}
            | dict.fromkeys(("operand", "result"), Out(width))
            | {"bus": Out(width * config.slices), "scalar": Out(4), "at_pivot": Out(4)}
        )

    def _turn(self, m: Module) -> None:
        step, control, width = self.selecting, self.selecting.control, len(self.operand)
        kept = Mux(
            control.vector.matches(Vector.ZERO, Vector.ONE) | control.own, 0, self.bus[:width]
        )
        one = (control.vector == Vector.ONE) & (step.slice == 0)
        operand = kept ^ Mux(control.own | control.broadcast, self.word, 0) ^ one ^ self.correction
        loading = Mux(self.addressing.first, self.addressing.control.vector, Vector.ZERO)
        with m.If(step.works):
            m.d.sync += self.bus.eq(Cat(self.bus[width:], operand))
        with m.Elif(loading.matches(Vector.KEYSTREAM, Vector.P3, Vector.T)):
            m.d.sync += self.bus.eq(Mux(loading == Vector.T, self.t, self.collected))
        m.d.comb += self.operand.eq(self.bus[-width:])

    def _times_z(self, m: Module, u: Value) -> Value:
        """A slice of z u takes an element from the one before, and all need u's last."""
        p, lanes, step = self._config.params, self._config.elements, self.selecting
        top, carry = Signal(4, name="top"), Signal(4, name="carry")
        m.d.sync += carry.eq(u[-4:])
        with m.If(step.peek):
            m.d.sync += [top.eq(u.word_select((p.m - 1) % lanes, 4)), carry.eq(0)]
        shifted, tail = Cat(carry, u[:-4]), reduction(m, top, p.f_tail)
        for number, start in enumerate(range(0, len(tail), len(u))):
            shifted ^= Mux(step.slice == number, tail[start:][: len(u)], 0)
        return shifted

    def _choose_scalar(self, m: Module) -> None:
        step, control = self.selecting, self.selecting.control
        solving = control.action == Action.SOLVE
        if "sign" in self._config.operations:
            # A memory's word comes late in the cycle, so its element is picked in two steps.
            groups = [self.word[start:][:16] for start in range(0, len(self.word), 16)]
            group, lane, peeked = Signal(16, name="group"), Signal(2, name="lane"), Signal()
            m.d.sync += [
                group.eq(Mux(self.found, select(groups, self.pivot_lane[2:]), 0)),
                lane.eq(self.pivot_lane),
                peeked.eq(step.peek),
            ]
            m.d.comb += self.at_pivot.eq(element(group, lane))
            with m.If(peeked):
                inverting = control.scalar == Scalar.INVERSE
                m.d.sync += self.scalar.eq(Mux(inverting, inverse(self.at_pivot), self.at_pivot))
        with m.If(control.scalar.matches(Scalar.ZERO, Scalar.ONE)):
            m.d.sync += self.scalar.eq(control.scalar == Scalar.ONE)
        with m.Elif((control.scalar == Scalar.ELEMENT) & ~solving):
            m.d.sync += self.scalar.eq(self.element)

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, control = self._config, self.selecting.control
        self._turn(m)
        self._choose_scalar(m)
        kept = Mux(control.addend == Addend.ACC, self.acc, 0)
        chosen = wire(m, Mux(control.addend == Addend.MEMORY, self.word, kept), "chosen")

        # The ALU's own choices stay fixed, since a slice alone cannot be multiplied by z.
        m.submodules.alu = alu = (config.parts.alu or Alu)(config.elements, config.elements, (0,))
        m.d.sync += alu.acc.eq(Mux(control.times_z, self._times_z(m, chosen), chosen))
        m.d.comb += [
            alu.bus.eq(self.operand),
            alu.scalar.eq(self.scalar),
            alu.addend.eq(Addend.ACC),
        ]
        m.d.sync += self.result.eq(alu.result)
        return m
