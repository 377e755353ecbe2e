"""The board's end of the serial protocol."""

from amaranth import Cat, Module, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.expressions import record
from mayo.hw.lib.memories import Queue
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.soc.board.protocol import LAST, MOST_BYTES, RESET, TAKEN
from mayo.hw.soc.board.uart import Receiver, Transmitter

# A byte of a request, in the queue between the line and the core.
_ITEM = data.StructLayout({"byte": 8, "ends_chunk": 1, "in_last_chunk": 1})


class Link(wiring.Component):
    """Turn chunks on a serial line into a core's packets, and back. A bit is ``divisor`` cycles.

    - ``rx`` (in, 1): the line from the host.
    - ``tx`` (out, 1): the line to the host.
    - ``core_reset`` (out, 1): high in reset, and for a cycle when the host asks for it.
    - ``requests`` (out, AXI4-Stream): to the core.
    - ``responses`` (in, AXI4-Stream): from the core.

    Latency: a byte's time each way. Throughput: the line's, less a header for each chunk.
    """

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__(
            {
                "rx": In(1),
                "tx": Out(1),
                "core_reset": Out(1, init=1),
                "requests": Out(AXI_STREAM),
                "responses": In(AXI_STREAM),
            }
        )

    def _unpack(self, m: Module) -> stream.Interface:
        """Return the stream of the requests' bytes. Headers are read even if the core stalls."""
        m.submodules.receiver = receiver = Receiver(self._divisor)
        queue = Queue(_ITEM, MOST_BYTES)
        m.submodules.queue = ResetInserter(self.core_reset)(queue)
        left, last = Signal(range(LAST), name="left"), Signal(name="last")  # a header
        item = record(_ITEM, byte=receiver.byte, ends_chunk=left == 1, in_last_chunk=last)
        m.d.comb += [receiver.rx.eq(self.rx), queue.i.payload.eq(item)]
        m.d.sync += self.core_reset.eq(0)
        with m.If(receiver.valid):
            with m.If(left != 0):
                m.d.comb += queue.i.valid.eq(1)
                m.d.sync += left.eq(left - 1)
            with m.Elif(receiver.byte == RESET):
                m.d.sync += self.core_reset.eq(1)
            with m.Else():
                m.d.sync += Cat(left, last).eq(receiver.byte)
        return queue.o

    def _gather(self, m: Module, items: stream.Interface, owed: Signal) -> None:
        """Join the bytes into beats. A ``TAKEN`` is ``owed`` after every chunk but the last."""
        o, item = self.requests, items.payload
        lane = Signal(range(BEAT_BYTES), name="lane")
        m.d.comb += items.ready.eq(~o.tvalid)
        with m.If(items.valid & items.ready):
            ends = item.ends_chunk & item.in_last_chunk
            m.d.sync += [
                o.tdata.word_select(lane, 8).eq(item.byte),
                o.tkeep.eq(o.tkeep << 1 | 1),
                o.tlast.eq(ends),
                o.tvalid.eq(ends | lane.all()),
                lane.eq(lane + 1),
            ]
            with m.If(item.ends_chunk & ~item.in_last_chunk):
                m.d.sync += owed.eq(1)
        with m.If(o.tvalid & o.tready | self.core_reset):
            m.d.sync += [register.eq(0) for register in (o.tkeep, o.tvalid, lane)]

    def _answer(self, m: Module, owed: Signal) -> None:
        """Send each beat as a chunk, and a ``TAKEN`` when it is ``owed``. Never are both due."""
        m.submodules.transmitter = transmitter = Transmitter(self._divisor)
        i, line = self.responses, transmitter.i
        # `due` has a bit for each byte of `chunk` that is still to be sent, its header included.
        chunk, due = Signal(8 + 8 * BEAT_BYTES, name="chunk"), Signal(1 + BEAT_BYTES, name="due")
        m.d.comb += [self.tx.eq(transmitter.tx), line.payload.eq(chunk), line.valid.eq(due[0])]
        m.d.comb += i.tready.eq(~due[0] & ~owed)
        with m.If(due[0]):
            with m.If(line.ready):
                m.d.sync += [chunk.eq(chunk >> 8), due.eq(due >> 1)]
        with m.Elif(owed):
            m.d.sync += [chunk[:8].eq(TAKEN), due.eq(1), owed.eq(0)]
        with m.Elif(i.tvalid):
            header = sum(i.tkeep, i.tlast * LAST)[:8]
            m.d.sync += [chunk.eq(Cat(header, i.tdata)), due.eq(i.tkeep << 1 | 1)]

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        owed = Signal()
        self._answer(m, owed)
        self._gather(m, self._unpack(m), owed)
        return m
