"""Where a masked core's masks come from: a true source, through a pool that outlasts requests."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.trivium import MaskGenerator
from mayo.hw.mayo.protocol import ENTROPY_PORT_BITS, ENTROPY_PORT_WORDS


class MaskSource(wiring.Component):
    """Key a generator from a pool of 128 bits, anew for each request.

    Everything that enters the pool is added to it, so no input can make it known. The generator's
    first output is added too. So two requests never have the same masks, whatever the host sends.
    With ``off`` the key is always zero.

    Latency: 1 cycle. Throughput: all of ``o`` in each cycle.

    Ports:
        entropy: In, a word from the true source, with ``entropy_valid``. One that equals the word
            before it is ignored, so a source that is stuck gives nothing. No other defect is seen.
        seeded: Out(1), from a register: enough of those have come since the reset.
        word: In(64), which ``stir`` adds to the pool.
        load: In(1), which keys the generator.
        ratchet: In(1), with ``take``: the masks that are replaced are added to the pool.
        take: In(1), which replaces ``o``.
        o: Out(``width``), the masks.
    """

    def __init__(self, width: int, *, off: bool) -> None:
        self._off = off
        super().__init__(
            {
                "entropy": In(ENTROPY_PORT_BITS),
                "word": In(64),
                **dict.fromkeys(("entropy_valid", "stir", "load", "ratchet", "take"), In(1)),
                "seeded": Out(1, init=off),
                "o": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.generator = generator = MaskGenerator(len(self.o))
        m.d.comb += [
            generator.load.eq(self.load),
            generator.take.eq(self.take),
            self.o.eq(generator.o),
        ]
        if self._off:
            return m

        pool, previous = Signal.like(generator.seed, name="pool"), Signal.like(self.entropy)
        counted = Signal(range(ENTROPY_PORT_WORDS), name="counted")
        m.d.comb += generator.seed.eq(pool)
        with m.If(self.stir | self.ratchet):
            word = Mux(self.stir, self.word, generator.o[:64])
            m.d.sync += pool.eq(Cat(pool[64:], pool[:64] ^ word))
        with m.Elif(self.entropy_valid & (self.entropy != previous)):
            oldest = pool[:ENTROPY_PORT_BITS].rotate_left(1)  # or a seed given twice would cancel
            m.d.sync += [
                pool.eq(Cat(pool[ENTROPY_PORT_BITS:], oldest ^ self.entropy)),
                previous.eq(self.entropy),
                counted.eq(counted + 1),
            ]
            with m.If(counted == ENTROPY_PORT_WORDS - 1):
                m.d.sync += self.seeded.eq(1)
        return m
