"""A byte stream, cut into words of another length."""

from collections.abc import Sequence
from math import gcd

from amaranth import Array, Cat, Const, Module, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import Choice, select, wire


class Gearbox(wiring.Component):
    """Regroup words of ``in_bytes`` as words of ``out_bytes``. Low bytes come first.

    ``out_bytes`` may be several lengths, of which ``length`` chooses one. A shorter word is in the
    low bytes of ``o``, and the bytes above it mean nothing.

    A reset also wipes the bytes that are left over, unless they are ``public``.

    Latency: 0; an output word is valid together with the input word that completes it, and the two
    are taken in one cycle. Throughput: 1 word per cycle on the narrower side. Each side's handshake
    is one gate from the other's.

    Ports:
        i: In, a stream of words of ``in_bytes``.
        o: Out, a stream of words of ``out_bytes``.
        flush: In(1), which drops the bytes that are left over.
        length: In, a place in ``out_bytes``. If there are several, a stream begins with ``flush``,
            and this holds from then on.
    """

    def __init__(self, in_bytes: int, *out_bytes: int, public: bool = False) -> None:
        self._in_bytes, self._out_bytes, self._public = in_bytes, out_bytes, public
        super().__init__(
            {
                "i": In(stream.Signature(8 * in_bytes)),
                "o": Out(stream.Signature(8 * max(out_bytes))),
                "flush": In(1),
                "length": In(Choice(len(out_bytes))),
            }
        )

    def _chosen(self, constants: Sequence[int]) -> Value | int:
        """Return the one of these constants that belongs to the present length."""
        return (
            constants[0] if len(set(constants)) == 1 else Array(constants)[self.length].as_value()
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if set(self._out_bytes) == {self._in_bytes}:
            wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
            return m

        # Sizes are counted in the largest unit that divides all words.
        unit = gcd(self._in_bytes, *self._out_bytes)
        size_in, bits = self._in_bytes // unit, 8 * unit
        sizes = [length // unit for length in self._out_bytes]
        capacity = max(size_in, *sizes) - 1
        history = Signal(capacity * bits, reset_less=self._public)  # the latest units to come in
        spent = Signal(range(capacity + 1), init=capacity)  # units of it that have been sent
        window = wire(m, Cat(history, self.i.payload), "window")
        # Whenever a word is sent, the history holds all of it but at most an input word.
        limit = capacity + 1 - max(0, min(sizes) - size_in)
        m.d.comb += self.o.payload.eq(_shift(m, window, spent, limit, bits, max(sizes)))

        enough = Signal()  # the history holds a word to send
        completes = Signal(init=size_in > sizes[0])  # it does so together with the input word
        m.d.comb += [
            self.o.valid.eq(enough | completes & self.i.valid),
            self.i.ready.eq(~completes | ~enough & self.o.ready),
        ]

        def spend(units: Sequence[int]) -> None:
            m.d.sync += spent.eq(spent + self._chosen(units))
            most = [capacity - size - more for size, more in zip(sizes, units, strict=True)]
            if size_in > min(sizes):
                m.d.sync += enough.eq(spent <= self._chosen(most))
            if size_in <= max(sizes):
                m.d.sync += completes.eq(spent <= self._chosen([size_in + x for x in most]))

        push, pop = self.i.valid & self.i.ready, self.o.valid & self.o.ready
        with m.If(push):
            m.d.sync += history.eq(window[size_in * bits :])
        with m.If(self.flush):
            m.d.sync += [spent.eq(capacity), enough.eq(0)]
            m.d.sync += completes.eq(self._chosen([size_in >= size for size in sizes]))
        with m.Elif(pop & enough):
            spend(sizes)
        with m.Elif(pop):
            spend([size - size_in for size in sizes])
        with m.Elif(push):
            spend([-size_in] * len(sizes))
        return m


def _shift(m: Module, window: Value, amount: Value, limit: int, bits: int, size: int) -> Value:
    """Return ``size`` units of ``window``, each of ``bits``, from unit ``amount`` < ``limit``."""
    reach = (limit - 1 + size) * bits
    window = Cat(window, Const(0, reach))[:reach]
    for b in reversed(range(0, (limit - 1).bit_length(), 2)):
        step = 1 << b
        shifted = Signal((step - 1 + size) * bits, name=f"shifted{b}")  # no later stage reads more
        choices = [window[start * bits :][: len(shifted)] for start in range(0, limit, step)]
        choices[-1] = Cat(choices[-1], choices[0][len(choices[-1]) :])  # the rest is never read
        # A choice among four fills a six-input LUT. Yosys finds that only in a module of its own.
        m.submodules[f"shifter{b}"] = stage = Module()
        stage.d.comb += shifted.eq(select(choices, amount[b:]))
        window, limit = shifted, step
    return window
