"""The flow of control: which instruction comes next, and the counters of its loops."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.memories import rom
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.isa import LOOP_DEPTH
from mayo.hw.mayo.linker import Image


class Loops(wiring.Component):
    """Walk the program, with loops that cost no cycles. After a reset or a jump, wait.

    The next instruction is the following one, whose word is being read meanwhile, or the first of a
    loop, whose word was kept. So no memory lies behind the decision.

    Latency: 2 cycles from ``resume`` to a live ``flow``. Throughput: 1 instruction per cycle.

    Ports:
        advance: In(1), which moves on by an instruction. It must be high while none is live.
        resume: In(1), which ends a wait.
        taken: In(1), with ``resume``: go on at ``target``, and not behind the jump.
        target: In, an address.
        flow: Out, the present instruction's word.
        counters: Out, one for each depth. Outside its loop a counter is 0.
        at_limit: Out, a bit for each depth: the loop is in its last pass.
    """

    def __init__(self, program: Image, format: Format, *, in_block_ram: bool) -> None:
        self._program, self._format, self._in_block_ram = program, format, in_block_ram
        super().__init__(
            {
                **dict.fromkeys(("advance", "resume", "taken"), In(1)),
                "target": In(format.address),
                "flow": Out(format.flow),
                "counters": Out(data.ArrayLayout(format.counter, LOOP_DEPTH)),
                "at_limit": Out(LOOP_DEPTH),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        format, flow = self._format, self.flow
        words = [format.encode_flow(word, at) for at, word in enumerate(self._program.instructions)]
        style, domain = ("block", "sync") if self._in_block_ram else ("logic", "comb")
        fetch = rom(m, "flows", format.flow, [*words, {}], style=style).read_port(domain=domain)
        m.d.comb += fetch.addr.eq(flow.following)

        def read_ahead(following: Value) -> None:
            """A block RAM needs the address a cycle before ``flow`` has it."""
            if self._in_block_ram:
                m.d.comb += fetch.addr.eq(following)

        repeating = wire(m, flow.ends & ~self.at_limit, "repeating")
        self._count(m, repeating)

        halted = Signal(init=1)
        with m.If(self.advance):
            with m.If(flow.jumps | halted):
                m.d.sync += [flow.eq(0), flow.following.eq(flow.following), halted.eq(1)]
            with m.Else():
                m.d.sync += flow.eq(fetch.data)
                read_ahead(flow.following + 1)
            for d in range(LOOP_DEPTH):  # the innermost that repeats comes last, and wins
                head = Signal(format.flow, name=f"head{d}")
                with m.If(flow.opens[d]):
                    m.d.sync += head.eq(flow)
                with m.If(repeating[d]):
                    m.d.sync += flow.eq(Mux(flow.opens[d], flow, head))
                    read_ahead(Mux(flow.opens[d], flow.following, head.following))
        with m.If(self.resume):
            m.d.sync += halted.eq(0)
            with m.If(self.taken):
                m.d.sync += flow.following.eq(self.target)
                read_ahead(self.target)
        return m

    def _count(self, m: Module, repeating: Signal) -> None:
        """Step the counter of the loop that repeats, and clear those of the loops that end."""
        flow, counters = self.flow, self.counters
        moves = [flow.ends[d] & ~repeating[d + 1 :].any() for d in range(LOOP_DEPTH)]
        following = [Mux(self.at_limit[d], 0, counters[d] + 1) for d in range(LOOP_DEPTH)]
        triangular = {
            d
            for word in self._program.instructions
            for d, loop in enumerate(word.loops)
            if loop.triangular
        }
        for d, counter in enumerate(counters):
            with m.If(self.advance & moves[d]):
                m.d.sync += counter.eq(following[d])
            compared = counter
            if d in triangular:
                # The sum of this counter and the outermost has a register, to save an addition.
                total = Signal(self._format.counter, name=f"total{d}")
                with m.If(self.advance & moves[0]):
                    m.d.sync += total.eq(following[0])
                with m.Elif(self.advance & moves[d]):
                    m.d.sync += total.eq(Mux(self.at_limit[d], counters[0], total + 1))
                compared = Mux(flow.triangular[d], total, counter)
            m.d.comb += self.at_limit[d].eq(compared == flow.limits[d])
