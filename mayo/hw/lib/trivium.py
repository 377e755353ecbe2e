"""A generator of masks: copies of the stream cipher Trivium, each unrolled 64 times."""

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.timing import MASKS_AT_ONCE, ceil_div

_REGISTER_BITS = {"a": 93, "b": 84, "c": 111}  # the newest bit of each is its highest


def _s(register: Signal, i: int) -> Value:
    """Return a register's bit i, counted from 1, in each of the next cycle's steps."""
    return register[len(register) - i :][:MASKS_AT_ONCE]


class MaskGenerator(wiring.Component):
    """Expand a seed of 16 bytes into ``width`` fresh bits a cycle, or more.

    The seed's first 10 bytes are every copy's key. The other 6 begin its IV, which the copy's
    number ends.

    Latency: 1 cycle. Throughput: all of ``o`` in each cycle.

    Ports:
        seed: In(128).
        load: In(1), which takes the seed and zeroes ``o``.
        take: In(1), which replaces ``o``.
        o: Out, ``width`` bits rounded up to a multiple of 64. After a seed, its first
            ``TRIVIUM_WARM_UP`` values are to be thrown away.
    """

    def __init__(self, width: int) -> None:
        ports = {"seed": In(128), "load": In(1), "take": In(1)}
        super().__init__(ports | {"o": Out(MASKS_AT_ONCE * ceil_div(width, MASKS_AT_ONCE))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for number in range(len(self.o) // MASKS_AT_ONCE):
            a, b, c = (
                Signal(bits, name=f"{name}{number}") for name, bits in _REGISTER_BITS.items()
            )
            # The specification's taps, each counted from the start of its own register.
            t1 = wire(m, _s(a, 66) ^ a[:MASKS_AT_ONCE], "t")
            t2 = wire(m, _s(b, 69) ^ b[:MASKS_AT_ONCE], "t")
            t3 = wire(m, _s(c, 66) ^ c[:MASKS_AT_ONCE], "t")
            z = Signal(MASKS_AT_ONCE, name=f"z{number}")
            m.d.comb += self.o.word_select(number, MASKS_AT_ONCE).eq(z)
            # The key fills the top 80 bits of a, and the IV those of b.
            with m.If(self.load):
                m.d.sync += [
                    z.eq(0),
                    a.eq(Cat(Const(0, 13), self.seed[:80])),
                    b.eq(Cat(Const(0, 4), self.seed[80:], Const(number, 32))),
                    c.eq(0b111),
                ]
            with m.Elif(self.take):
                m.d.sync += [
                    z.eq(t1 ^ t2 ^ t3),
                    a.eq(Cat(a[MASKS_AT_ONCE:], t3 ^ _s(c, 109) & _s(c, 110) ^ _s(a, 69))),
                    b.eq(Cat(b[MASKS_AT_ONCE:], t1 ^ _s(a, 91) & _s(a, 92) ^ _s(b, 78))),
                    c.eq(Cat(c[MASKS_AT_ONCE:], t2 ^ _s(b, 82) & _s(b, 83) ^ _s(c, 87))),
                ]
        return m
