"""An ALU with its accumulators and its registers."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import cut, registered, select, wire
from mayo.hw.lib.memories import ram, write
from mayo.hw.mayo.circuit.datapath.alu import FACTORS, Alu
from mayo.hw.mayo.circuit.field import scaled
from mayo.hw.mayo.circuit.sets import chosen_by_set, set_port
from mayo.hw.mayo.config import Config
from mayo.params import Params


def orders_layout(config: Config, depth: int) -> data.StructLayout:
    """Return what a column needs of a step, given the slices that its accumulators hold."""
    flags = ("adds_word", "adds_acc", "times_z", "keep", "works", "peeks")
    return data.StructLayout(
        dict.fromkeys(flags, 1) | {"slice": range(config.slices), "acc": range(depth)}
    )


def _padded_f(p: Params, length: int) -> tuple[int, ...]:
    """Return f's coefficients. Its leading 1 clears the element past the m-vector, if it fits."""
    f = dict(enumerate(p.f_tail)) | {p.m: 1}
    return tuple(f.get(power, 0) for power in range(length))


class Column(wiring.Component):
    """``result = acc + word + scalar * vector``, where the accumulator may be multiplied by z.

    The accumulators hold ``depth`` slices. They are the only loop in the datapath: the very next
    step can use one. No register has a reset. Without orders, all but the accumulators go to zero.

    Latency: 3 cycles from ``orders`` to ``result``. Throughput: 1 slice per cycle.

    Ports:
        orders: In, those of the step that is ``FETCHED``.
        set: In, the number of the job's set, if the core has several.
        word: In, the bank's, for the step in ``OPERANDS``.
        vector, sums, scalar, factors: In, the ALU's, for the step in ``EXECUTE``.
        result: Out, for the step in ``WRITE``, from a register.
    """

    def __init__(self, config: Config, depth: int) -> None:
        self._config, self._depth, width = config, depth, 4 * config.elements
        super().__init__(
            {
                "orders": In(orders_layout(config, depth)),
                **dict.fromkeys(("word", "vector", "sums"), In(width)),
                **({"set": set_port(config)} if len(config.sets) > 1 else {}),
                "scalar": In(4),
                "factors": In(FACTORS),
                "result": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        layout = self.orders.shape()
        coming = layout(registered(m, self.orders, "coming", reset_less=True))
        orders = layout(registered(m, coming, "present", reset_less=True))
        # The zero is the flip-flops' synchronous reset, and takes no LUT.
        word = registered(m, Mux(coming.adds_word, self.word, 0), "added", reset_less=True)

        m.submodules.alu = alu = (self._config.parts.alu or Alu)(self._config.elements)
        acc = self._accumulator(m, orders, alu.result)
        kept = Mux(orders.times_z, self._times_z(m, orders, acc), acc)
        m.d.comb += [
            alu.vector.eq(self.vector),
            alu.sums.eq(self.sums),
            alu.scalar.eq(self.scalar),
            alu.factors.eq(self.factors),
            alu.addend.eq(Mux(orders.adds_acc, kept, 0) ^ word),
            self.result.eq(registered(m, alu.result, "sum", reset_less=True)),
        ]
        return m

    def _accumulator(self, m: Module, orders: data.View, result: Value) -> Value:
        """Return the slice of an accumulator that the orders name, and keep the result there."""
        if self._depth <= 1:
            acc = Signal(len(result), name="acc", reset_less=True)
            with m.If(orders.keep):
                m.d.sync += acc.eq(result)
            return acc
        memory = ram(m, "accumulators", len(result), self._depth, distributed=True)
        reader = memory.read_port(domain="comb")
        m.d.comb += reader.addr.eq(orders.acc)
        write(m, memory.write_port(), orders.keep, orders.acc, result)
        return reader.data

    def _times_z(self, m: Module, orders: data.View, u: Value) -> Value:
        """Return a slice of z u modulo f: u moved up by an element, plus f times u's top."""
        config, carry = self._config, Const(0, 4)
        number = self.set if len(config.sets) > 1 else Const(0)
        lanes = [(p.m - 1) % config.elements for p in config.sets]
        top = chosen_by_set(number, lanes, lambda lane: u.word_select(lane, 4))
        if config.slices > 1:  # the top is peeked at, and each slice hands an element to the next
            peeked = Signal(4, name="top", reset_less=True)
            with m.If(~orders.works):
                m.d.sync += peeked.eq(Mux(orders.peeks, top, 0))
            carry = registered(m, Mux(orders.works, u[-4:], 0), "carry", reset_less=True)
            top = peeked
        moduli = [_padded_f(p, config.elements * config.slices) for p in config.sets]
        multiple = wire(m, chosen_by_set(number, moduli, lambda f: scaled(top, f)), "reduction")
        reduction = select(cut(multiple, len(u)), orders.slice)
        return Cat(carry, u[:-4]) ^ reduction
