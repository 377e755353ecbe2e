"""A byte stream, cut into words of another length."""

from math import gcd

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire


class Gearbox(wiring.Component):
    """Regroup words of ``in_bytes`` as words of ``out_bytes``. Low bytes come first.

    Latency: 0; an output word is valid together with the input word that completes it, and the two
    are taken in one cycle. Throughput: 1 word per cycle on the narrower side.

    Ports:
        i: In, a stream of words of ``in_bytes``.
        o: Out, a stream of words of ``out_bytes``.
        flush: In(1), which drops the bytes that are left over.
    """

    def __init__(self, in_bytes: int, out_bytes: int) -> None:
        self._in_bytes, self._out_bytes = in_bytes, out_bytes
        super().__init__(
            {
                "i": In(stream.Signature(8 * in_bytes)),
                "o": Out(stream.Signature(8 * out_bytes)),
                "flush": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if self._in_bytes == self._out_bytes:
            wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
            return m

        # Sizes are counted in the largest unit that divides both words.
        unit = gcd(self._in_bytes, self._out_bytes)
        size_in, size_out, bits = self._in_bytes // unit, self._out_bytes // unit, 8 * unit
        capacity = max(size_in, size_out) - 1
        history = Signal(capacity * bits)  # the latest units that have come in
        spent = Signal(range(capacity + 1), init=capacity)  # units of it that have been sent

        # A shifter drops the spent units. Each stage keeps only what later stages can need.
        window = wire(m, Cat(history, self.i.payload), "window")
        shifted = window
        for b in reversed(range(len(spent))):
            needed = (size_out + (1 << b) - 1) * bits
            moved = Mux(spent[b], shifted.shift_right(bits << b), shifted)
            shifted = wire(m, moved[:needed], f"shifted{b}")

        enough = wire(m, spent + size_out <= capacity, "enough")  # without the input word
        completes = wire(m, spent + size_out <= capacity + size_in, "completes")  # with it
        m.d.comb += [
            self.o.payload.eq(shifted),
            self.o.valid.eq(enough | completes & self.i.valid),
            self.i.ready.eq(~completes | ~enough & self.o.ready),
        ]
        push, pop = self.i.valid & self.i.ready, self.o.valid & self.o.ready
        with m.If(self.flush):
            m.d.sync += spent.eq(capacity)
        with m.Elif(push):
            m.d.sync += history.eq(window[size_in * bits :])
            m.d.sync += spent.eq(Mux(completes, spent + (size_out - size_in), spent - size_in))
        with m.Elif(pop):
            m.d.sync += spent.eq(spent + size_out)
        return m
