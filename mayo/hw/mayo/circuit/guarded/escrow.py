"""A response that is held back until it has been compared with a second computation of it."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.memories import simple_ram, write

BEAT = data.StructLayout({"data": 64, "keep": 8, "last": 1})


class Escrow(wiring.Component):
    """Record the beats of one response, and give them as often as they are wanted.

    Latency: 1 cycle from ``reading`` to the first beat. Throughput: 1 beat per cycle.

    Ports:
        i: In, a stream of ``BEAT`` that is always ready.
        rewind: In(1). The next beat on ``i`` is a response's first.
        recording: In(1). Without it, the beats on ``i`` are only counted.
        complete: Out(1), from a register: a last beat has come since ``rewind``.
        reading: In(1), which gives the response on ``o``, and after its last beat once more.
        o: Out, a stream of ``BEAT``.
        sweeping: In(1), which zeroes the beat at ``swept``, and reads the one that is zeroed first.
        swept: In, a beat's number.
    """

    def __init__(self, depth: int) -> None:
        self._depth = depth
        super().__init__(
            {
                "i": In(stream.Signature(BEAT, always_ready=True)),
                **dict.fromkeys(("rewind", "recording", "reading", "sweeping"), In(1)),
                "complete": Out(1),
                "o": Out(stream.Signature(BEAT)),
                "swept": In(range(depth)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        writer, reader = simple_ram(m, "beats", BEAT.size, self._depth)
        written, read = Signal.like(writer.addr, name="written"), Signal.like(reader.addr)
        arriving = self.i.valid & ~self.complete
        write(
            m,
            writer,
            self.sweeping | arriving & self.recording,
            Mux(self.sweeping, self.swept, written),
            Mux(self.sweeping, 0, self.i.payload),
        )
        with m.If(self.rewind):
            m.d.sync += [written.eq(0), self.complete.eq(0)]
        with m.Elif(arriving):
            m.d.sync += [written.eq(written + 1), self.complete.eq(self.i.payload.last)]

        advance = ~self.o.valid | self.o.ready
        m.d.comb += [
            reader.addr.eq(read),
            reader.en.eq(self.reading & advance | self.sweeping),
            self.o.payload.eq(reader.data),
        ]
        with m.If(~self.reading | advance & self.o.valid & self.o.payload.last):
            m.d.sync += [read.eq(0), self.o.valid.eq(0)]
        with m.Elif(advance):
            m.d.sync += [read.eq(read + 1), self.o.valid.eq(1)]
        return m
