"""Circuits small enough to check by eye, for the tests of the flow."""

from amaranth import Module, Signal
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.verilog.design import Design


class Echo(wiring.Component):
    """Returns each beat a cycle later, unless its first byte is 0xff: then it never answers."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)
    phase: Out(1)

    def elaborate(self, platform):
        m, s, o = Module(), self.s_axis, self.m_axis
        m.d.comb += [s.tready.eq(1), self.phase.eq(o.tvalid)]
        m.d.sync += [o.tdata.eq(s.tdata), o.tkeep.eq(s.tkeep), o.tlast.eq(s.tlast)]
        m.d.sync += o.tvalid.eq(s.tvalid & (s.tdata[:8] != 0xFF))
        return m


class Tally(wiring.Component):
    """Answers a packet with the sum of all beats since reset, and then rests for two cycles."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)
    phase: Out(1)

    def elaborate(self, platform):
        m, s, o = Module(), self.s_axis, self.m_axis
        total = Signal(72)
        busy = Signal(3)
        m.submodules.adder = adder = Module()
        with adder.If(s.tvalid & s.tready):
            adder.d.sync += total.eq(total + s.tdata)
        m.d.sync += busy.eq(busy << 1 | s.tvalid & s.tready & s.tlast)
        m.d.comb += [s.tready.eq(busy == 0), self.phase.eq(o.tvalid)]
        m.d.comb += [o.tvalid.eq(busy[0]), o.tdata.eq(total), o.tkeep.eq(0xFF), o.tlast.eq(1)]
        return m


class Summer(wiring.Component):
    """A 64-bit accumulator, and a submodule with 512 words of 64 bits."""

    s_axis: In(AXI_STREAM)
    m_axis: Out(AXI_STREAM)

    def elaborate(self, platform):
        m, total = Module(), Signal(64)
        m.d.sync += total.eq(total + self.s_axis.tdata)
        m.submodules.store = store = Module()
        store.submodules.words = words = memory.Memory(shape=64, depth=512, init=[])
        writer, reader = words.write_port(), words.read_port()
        store.d.comb += [writer.addr.eq(total), writer.data.eq(total), writer.en.eq(1)]
        store.d.comb += [reader.addr.eq(self.s_axis.tdata), self.m_axis.tdata.eq(reader.data)]
        return m


ECHO, TALLY, SUMMER = Design("echo", Echo), Design("tally", Tally), Design("summer", Summer)


def send(simulation, packet, vcd=None, force=False):
    return simulation.exchange(packet, expected=4, limit=100, vcd=vcd, force=force)
