"""The registers, between any bus and a core's two streams."""

from amaranth import Cat, Const, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.expressions import record, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.soc import registers as reg
from mayo.hw.soc.registers import PHASE_BITS, WORD_BITS, WORD_BYTES

# One access to a register, as the bus's side sees it.
ACCESS = wiring.Signature(
    {
        "valid": Out(1),  # the access happens in this cycle
        "write": Out(1),
        "address": Out(reg.ADDRESS_BITS),
        "strobes": Out(WORD_BYTES),  # a write must have all four
        "written": Out(WORD_BITS),
        "read": In(WORD_BITS),
        "refused": In(1),
    }
)


def _layout(register: reg.Register) -> data.StructLayout:
    return data.StructLayout({field.name: field.width for field in register.fields})


def _fields(register: reg.Register, word: Value) -> data.View:
    """Return a word as the fields of a register."""
    layout = _layout(register)
    return layout(word[: layout.size])


def _strobes(prefix: str, access: str) -> dict[reg.Register, Signal]:
    """Return a signal for each register that allows this access, "r" or "w"."""
    return {
        register: Signal(name=f"{prefix}_{register.name}")
        for register in reg.REGISTERS
        if access in register.access
    }


class Bridge(wiring.Component):
    """Serve accesses to the registers. None waits for the core.

    - ``access`` (in): one that cannot be served is ``refused``, reads as zero, and changes nothing
      but the error bit.
    - ``requests`` (out, AXI4-Stream): the words written, to the core.
    - ``responses`` (in, AXI4-Stream): the words to be read, from the core.
    - ``phase`` (in, 8): the core's, which STATUS shows.
    - ``core_reset`` (out, 1): high in reset, and for a cycle when CONTROL asks for it.
    - ``irq`` (out, 1): high while a bit is set in both STATUS and INTERRUPTS.

    Latency: 0 to ``read`` and ``refused``, and 1 cycle to ``requests`` and ``irq``. Throughput: 1
    access per cycle.
    """

    def __init__(self, identity: int) -> None:
        self._identity = identity
        super().__init__(
            {
                "access": In(ACCESS),
                "requests": Out(AXI_STREAM),
                "responses": In(AXI_STREAM),
                "phase": In(PHASE_BITS),
                "core_reset": Out(1),
                "irq": Out(1),
            }
        )

    def _send(self, m: Module, word: Value, tail: Value) -> Value:
        """Gather two writes into a beat, and return whether there is room for one.

        ``word`` is high with a write to REQUEST, and ``tail`` with one to TAIL.
        """
        o, written = self.requests, self.access.written
        full, upper = Signal(name="full"), Signal(name="upper_half")
        ending = _fields(reg.TAIL, written)
        keep = wire(m, Cat(word | (ending.bytes > byte) for byte in range(WORD_BYTES)), "keep")
        m.d.comb += o.tvalid.eq(full & ~self.core_reset)
        with m.If(word | tail):
            with m.If(upper):
                m.d.sync += [o.tdata[WORD_BITS:].eq(written), o.tkeep[WORD_BYTES:].eq(keep)]
            with m.Else():
                m.d.sync += [o.tdata[:WORD_BITS].eq(written), o.tkeep[:WORD_BYTES].eq(keep)]
            m.d.sync += [o.tlast.eq(tail), full.eq(upper | tail), upper.eq(1)]
        with m.If(full & o.tready | self.core_reset):  # the beat may be part of a secret key
            m.d.sync += [register.eq(0) for register in (o.tdata, o.tkeep, full, upper)]
        return ~full & ~self.core_reset

    def _receive(self, m: Module, take: Value) -> tuple[Value, Value, Value]:
        """Return the next word, its number of bytes, and whether it is the last."""
        i, upper = self.responses, Signal(name="second_word")
        keep = wire(m, Mux(upper, i.tkeep[WORD_BYTES:], i.tkeep[:WORD_BYTES]), "kept")
        ends_beat = wire(m, upper | ~i.tkeep[WORD_BYTES], "ends_beat")
        m.d.comb += i.tready.eq(take & ends_beat & ~self.core_reset)
        with m.If(take | self.core_reset):
            m.d.sync += upper.eq(~ends_beat & ~self.core_reset)
        word = Mux(upper, i.tdata[WORD_BITS:], i.tdata[:WORD_BITS])
        mask = Cat(bit.replicate(8) for bit in keep)
        return word & mask, sum(keep, Const(0)), i.tlast & ends_beat

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        access, readable = self.access, self.responses.tvalid
        error, resetting = Signal(name="error"), Signal(name="resetting")
        enabled = Signal(_layout(reg.INTERRUPTS).size, name="enabled")
        writes, reads = _strobes("write", "w"), _strobes("read", "r")

        # A request is `pending` from its first word, and has `ended` from its tail.
        pending, ended = Signal(name="pending"), Signal(name="ended")
        room = self._send(m, writes[reg.REQUEST], writes[reg.TAIL])
        writable = wire(m, room & ~ended, "writable")
        word, count, last = self._receive(m, reads[reg.RESPONSE])
        with m.If(reads[reg.RESPONSE] & last | self.core_reset):
            m.d.sync += [pending.eq(0), ended.eq(0)]
        with m.Elif(writes[reg.REQUEST] | writes[reg.TAIL]):
            m.d.sync += [pending.eq(1), ended.eq(writes[reg.TAIL])]
        status = record(
            _layout(reg.STATUS),
            writable=writable,
            readable=readable,
            error=error,
            pending=pending,
            last=last & readable,
            bytes=Mux(readable, count, 0),
            phase=self.phase,
        ).as_value()

        possible = {reg.REQUEST: writable, reg.TAIL: writable, reg.RESPONSE: readable}
        for strobes, wanted in (
            (writes, access.write & access.strobes.all()),
            (reads, ~access.write),
        ):
            for register, strobe in strobes.items():
                chosen = access.valid & wanted & (access.address == register.offset)
                m.d.comb += strobe.eq(chosen & possible.get(register, 1))
        m.d.comb += access.refused.eq(access.valid & ~Cat(*writes.values(), *reads.values()).any())
        values = {reg.ID: self._identity, reg.STATUS: status, reg.INTERRUPTS: enabled}
        for register, value in (values | {reg.RESPONSE: word}).items():
            with m.If(reads[register]):
                m.d.comb += access.read.eq(value)

        control = _layout(reg.CONTROL)(
            Mux(writes[reg.CONTROL], _fields(reg.CONTROL, access.written).as_value(), 0)
        )
        m.d.comb += self.core_reset.eq(resetting | ResetSignal())
        m.d.sync += [
            resetting.eq(control.reset),
            error.eq(error & ~control.clear | access.refused),
            self.irq.eq((enabled & status).any()),
        ]
        with m.If(writes[reg.INTERRUPTS]):
            m.d.sync += enabled.eq(access.written)
        return m
