"""Cutting an operation into steps, and spacing them so that no step ever has to wait."""

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.sequencer import Format
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Scalar, Vector
from mayo.hw.mayo.latency.narrow import LONG_GAP, short_gap


def slice_number(config: Config) -> range:
    return range(max(2, config.slices))


def step_layout(config: Config, format: Format) -> data.StructLayout:
    """A slice of a column. A pause is all zero. A ``peek`` only fetches an element.

    ``first`` and ``last`` mark an operation's ends, and ``opening`` its first column.
    """
    return data.StructLayout(
        {"control": format.control, "slice": slice_number(config)}
        | dict.fromkeys(("works", "peek", "opening", "first", "last"), 1)
        | {name: format.pointers[name] for name in ("read", "write", "acc", "element")}
    )


class Pacer(wiring.Component):
    """Turn each operation on stream ``i`` into a ``step`` for each slice of each of its columns.

    A column begins with a peek if it needs an element out of turn: its last, to multiply by z, or
    that in ``pivot_slice``. An operation is ``starting`` once it is ``allowed``, and a gap after
    the one before, which lets that one's results reach the memories.

    Latency: 1 cycle. Throughput: 1 step per cycle within an operation.
    """

    def __init__(self, config: Config, format: Format) -> None:
        self._config, self._format = config, format
        super().__init__(
            {
                "i": In(stream.Signature(format.operation, always_valid=True)),
                "allowed": In(1),
                "pivot_slice": In(slice_number(config)),
                "starting": Out(1),
                "step": Out(step_layout(config, format)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        format, slices, step = self._format, self._config.slices, self.step
        operation, control = self.i.payload, self.i.payload.control
        cursor, offset = Signal(format.pointers["target"]), Signal(format.pointers["element"])
        number, idle = Signal.like(step.slice), Signal(range(LONG_GAP + 1))
        begun, peeked = Signal(name="begun"), Signal(name="peeked")

        at_pivot = control.scalar.matches(Scalar.AT_PIVOT, Scalar.INVERSE)
        peeks = wire(m, control.times_z | at_pivot | (control.action == Action.SOLVE), "peeks")
        # Every gap is a cycle or more, so a register may decode the operation.
        hasty = Signal()
        m.d.sync += hasty.eq(~peeks & (control.action == Action.NONE))
        rested = (idle == LONG_GAP) | hasty & (idle >= short_gap(slices))
        m.d.comb += self.starting.eq(~begun & rested & self.allowed)

        moving = wire(m, begun | self.starting, "moving")
        peek = wire(m, peeks & ~peeked, "peek")
        column_ends = wire(m, ~peek & (number == slices - 1), "column_ends")
        last = wire(m, column_ends & (cursor + 1 >= operation.columns), "last")
        column = wire(m, Mux(operation.single, operation.target, cursor), "column")
        opening, writes = cursor == 0, ~peek & (operation.single | (operation.columns != 0))
        m.d.comb += self.i.ready.eq(moving & last)
        m.d.sync += [
            step.control.eq(control),
            step.control.keep.eq(control.keep & writes),
            step.control.store.eq(control.store & writes),
            step.slice.eq(Mux(peek, Mux(control.times_z, slices - 1, self.pivot_slice), number)),
            step.works.eq(~peek),
            step.peek.eq(peek),
            step.opening.eq(opening),
            step.first.eq(opening & ~peek & (number == 0)),
            step.last.eq(last),
            step.read.eq(operation.read + Mux(control.broadcast, operation.source, column)),
            step.write.eq(operation.write + column),
            step.acc.eq(operation.acc + column),
            step.element.eq(operation.element + offset),
        ]
        with m.If(~opening):
            m.d.sync += [step.control.vector.eq(Vector.HELD), step.control.broadcast.eq(0)]

        with m.If(~moving):
            m.d.sync += [step.eq(0), idle.eq(idle + (idle != LONG_GAP))]
        with m.Elif(last):
            m.d.sync += [x.eq(0) for x in (cursor, offset, number, idle, begun, peeked)]
        with m.Elif(column_ends):
            stride = select([Const(x) for x in format.strides], operation.stride)
            m.d.sync += [cursor.eq(cursor + 1), offset.eq(offset + stride)]
            m.d.sync += [number.eq(0), begun.eq(1), peeked.eq(0)]
        with m.Else():
            m.d.sync += [number.eq(number + ~peek), begun.eq(1), peeked.eq(1)]
        return m
