"""A generator of masks: copies of the stream cipher Trivium, each unrolled 64 times."""

from typing import Any

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.timing import ceil_div


def _s(register: Signal, i: int) -> Value:
    """Return a register's bit i, counted from 1, in each of the next 64 steps."""
    return register[len(register) - i :][:64]


class MaskGenerator(wiring.Component):
    """``o`` has ``width`` fresh bits or more, and ``take`` replaces them.

    The two bits of ``load`` take the halves of 16 bytes from ``seed``. The first 10 bytes are every
    copy's key, and the others begin its IV, which its number ends. The first ``TRIVIUM_WARM_UP``
    values of ``o`` are to be thrown away.

    Latency: 1 cycle. Throughput: all of ``o`` in each cycle.
    """

    def __init__(self, width: int) -> None:
        ports = {"seed": In(64), "load": In(2), "take": In(1)}
        super().__init__(ports | {"o": Out(64 * ceil_div(width, 64))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for number in range(len(self.o) // 64):
            a, b, c = (
                Signal(bits, name=f"{name}{number}")
                for name, bits in {"a": 93, "b": 84, "c": 111}.items()
            )
            t1, t2, t3 = (wire(m, _s(x, i) ^ x[:64], "t") for x, i in ((a, 66), (b, 69), (c, 66)))
            z = Signal(64, name=f"z{number}")
            m.d.comb += self.o.word_select(number, 64).eq(z)
            with m.If(self.load[0]):
                m.d.sync += a.eq(Cat(Const(0, 13), self.seed))
            with m.Elif(self.load[1]):
                m.d.sync += [
                    a[77:].eq(self.seed[:16]),
                    b.eq(Cat(Const(0, 4), self.seed[16:], Const(number, 32))),
                    c.eq(0b111),
                ]
            with m.Elif(self.take):
                m.d.sync += [
                    z.eq(t1 ^ t2 ^ t3),
                    a.eq(Cat(a[64:], t3 ^ _s(c, 109) & _s(c, 110) ^ _s(a, 69))),
                    b.eq(Cat(b[64:], t1 ^ _s(a, 91) & _s(a, 92) ^ _s(b, 78))),
                    c.eq(Cat(c[64:], t2 ^ _s(b, 82) & _s(b, 83) ^ _s(c, 87))),
                ]
        return m
