"""A generator of masks: copies of the stream cipher Trivium, each unrolled 64 times."""

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.timing import ceil_div

_STEPS = 64  # of the cipher in one cycle, and so the bits that one copy gives
_REGISTER_BITS = {"a": 93, "b": 84, "c": 111}  # the newest bit of each is its highest


def _s(register: Signal, i: int) -> Value:
    """Return a register's bit i, counted from 1, in each of the next cycle's steps."""
    return register[len(register) - i :][:_STEPS]


class MaskGenerator(wiring.Component):
    """Expand a seed of 16 bytes into ``width`` fresh bits a cycle, or more.

    The seed's first 10 bytes are every copy's key. The other 6 begin its IV, which the copy's
    number ends.

    Latency: 1 cycle. Throughput: all of ``o`` in each cycle.

    Ports:
        seed: In(64), half of the seed.
        load: In(2). Bit 0 takes the first half, and then bit 1 the second.
        take: In(1), which replaces ``o``.
        o: Out, ``width`` bits rounded up to a multiple of 64. After a seed, its first
            ``TRIVIUM_WARM_UP`` values are to be thrown away.
    """

    def __init__(self, width: int) -> None:
        ports = {"seed": In(64), "load": In(2), "take": In(1)}
        super().__init__(ports | {"o": Out(_STEPS * ceil_div(width, _STEPS))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for number in range(len(self.o) // _STEPS):
            a, b, c = (
                Signal(bits, name=f"{name}{number}") for name, bits in _REGISTER_BITS.items()
            )
            # The specification's taps, each counted from the start of its own register.
            t1 = wire(m, _s(a, 66) ^ a[:_STEPS], "t")
            t2 = wire(m, _s(b, 69) ^ b[:_STEPS], "t")
            t3 = wire(m, _s(c, 66) ^ c[:_STEPS], "t")
            z = Signal(_STEPS, name=f"z{number}")
            m.d.comb += self.o.word_select(number, _STEPS).eq(z)
            # The key fills the top 80 bits of a, and the IV those of b.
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
                    a.eq(Cat(a[_STEPS:], t3 ^ _s(c, 109) & _s(c, 110) ^ _s(a, 69))),
                    b.eq(Cat(b[_STEPS:], t1 ^ _s(a, 91) & _s(a, 92) ^ _s(b, 78))),
                    c.eq(Cat(c[_STEPS:], t2 ^ _s(b, 82) & _s(b, 83) ^ _s(c, 87))),
                ]
        return m
