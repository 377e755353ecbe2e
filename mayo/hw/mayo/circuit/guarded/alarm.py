"""The last gate before the core's ports, and what they do once a fault has been detected."""

from amaranth import Cat, Const, Module, Mux, ResetSignal, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.commands import Status
from mayo.hw.lib.expressions import wire
from mayo.hw.mayo.circuit.guarded.escrow import BEAT


class Alarm(wiring.Component):
    """Pass responses on until a fault. Then drop the rest of the request, and answer it alone.

    The answer is a header with ``FAULT_DETECTED``. A response that has begun is ended by a beat of
    no bytes instead, so that it is too short. Without a request there is no answer.

    Latency: 1 cycle. Throughput: 1 beat per cycle.

    Ports:
        s_axis: In, the core's requests. Only their handshake and their command are read here.
        accepting: In(1), the guard's ``tready``.
        i: In, a stream of ``BEAT``: those that both copies of the guard release.
        m_axis: Out, the core's responses, from a register. Its data are zero between beats.
        fault: In(1), from registers.
        progress: In(1). Without it for ``patience`` cycles, the core has hung, which is a fault.
        raised: Out(1), from a register: from the cycle after a fault until it has been answered.
    """

    def __init__(self, patience: int) -> None:
        self._patience = patience
        super().__init__(
            {
                "s_axis": In(AXI_STREAM),
                "i": In(stream.Signature(BEAT)),
                "m_axis": Out(AXI_STREAM),
                **dict.fromkeys(("accepting", "fault", "progress"), In(1)),
                "raised": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, response = self.s_axis, self.m_axis
        running = ~ResetSignal(allow_reset_less=True)
        receiving = Signal(name="receiving")  # a request's last beat is still to come
        owing = Signal(name="owing")  # and so is that of its response
        begun = Signal(name="begun")  # but not its first
        command = Signal(8, name="command")
        m.d.comb += request.tready.eq(Mux(self.raised, receiving, self.accepting) & running)
        with m.If(request.tvalid & request.tready):
            m.d.sync += receiving.eq(~request.tlast)
            with m.If(~receiving):
                m.d.sync += [owing.eq(1), command.eq(request.tdata)]

        beat, full = Signal(BEAT, name="beat"), Signal(name="full")
        free = wire(m, ~full | response.tready, "free")
        m.d.comb += [
            self.i.ready.eq(free),
            Cat(response.tdata, response.tkeep, response.tlast).eq(beat),
            response.tvalid.eq(full & running),
        ]
        with m.If(free):
            m.d.sync += [beat.eq(0), full.eq(0)]
            with m.If(self.i.valid & ~self.fault & ~self.raised):
                m.d.sync += [beat.eq(self.i.payload), full.eq(1), begun.eq(~self.i.payload.last)]
                with m.If(self.i.payload.last):
                    m.d.sync += owing.eq(0)
            with m.Elif(self.raised & owing & ~receiving):
                m.d.sync += [beat.last.eq(1), full.eq(1), owing.eq(0), begun.eq(0)]
                with m.If(~begun):
                    header = Cat(Const(Status.FAULT_DETECTED, 8), command)
                    m.d.sync += [beat.data.eq(header), beat.keep.eq(-1)]

        idle = Signal(self._patience.bit_length() + 1, name="idle")
        m.d.sync += idle.eq(Mux(self.progress | self.raised, 0, idle + 1))
        m.d.sync += self.raised.eq(Mux(self.raised, owing | receiving, self.fault | idle[-1]))
        return m
