"""The vector memory."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import registered, select
from mayo.hw.lib.memories import ram, write
from mayo.hw.mayo.circuit.field import picked
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Addend, Scalar
from mayo.hw.mayo.linker import Image


class Banks(wiring.Component):
    """Memories of slices that share a read address and a write address.

    Nothing is forwarded: a step reads what was stored ``BANK_LATENCY`` cycles before it or
    earlier. The data registers have no reset, and follow what was last read.

    Throughput: 1 read and 1 write per cycle.

    Ports:
        steps: In, those in the pipeline.
        pivot_lane: In, the pivot's place in its slice.
        results: In, each ALU's, for the step in ``WRITE``.
        words: Out, each bank's word for the step in ``OPERANDS``, from a register.
        at_pivot: Out(4), each of those words' element at the pivot, or zero if it is not wanted.
        broadcast: Out, the word that this step adds to the bus, or zero, from a register.
    """

    def __init__(self, config: Config, program: Image, steps: data.StructLayout) -> None:
        self._config, self._program, width = config, program, 4 * config.elements
        super().__init__(
            {
                "steps": In(steps),
                "pivot_lane": In(range(config.elements)),
                "results": In(width).array(config.alus),
                "words": Out(width).array(config.banks),
                "at_pivot": Out(4).array(config.banks),
                "broadcast": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        steps, code = self.steps, self._program.instructions
        # Unless a program keeps a row in the latch, the register behind the memory serves as one.
        keeps_rows = any(word.broadcast and not word.latch for word in code)
        latching = registered(m, steps.ADDRESS.control.latch, "latching")
        picking = registered(m, steps.READ.control.scalar == Scalar.AT_PIVOT, "picking")
        lane = registered(m, self.pivot_lane, "lane")

        row = []
        for b, word in enumerate(self._add_memories(m)):
            latched = fetched = registered(m, word, f"fetched{b}", reset_less=True)
            if keeps_rows:
                latched = Signal(len(word), name=f"latched{b}", reset_less=True)
                with m.If(latching):
                    m.d.sync += latched.eq(word)
            row.append(latched)
            m.d.comb += self.words[b].eq(registered(m, fetched, f"word{b}", reset_less=True))
            if self._program.uses(Scalar.AT_PIVOT):
                m.d.comb += self.at_pivot[b].eq(picked(m, fetched, lane, picking))

        chosen = Mux(steps.FETCHED.control.broadcast, select(row, steps.FETCHED.source_bank), 0)
        m.d.comb += self.broadcast.eq(registered(m, chosen, "chosen", reset_less=True))
        return m

    def _add_memories(self, m: Module) -> list[Signal]:
        """Return the word that each gives for the step in ``READ``."""
        config, reading, writing = self._config, self.steps.ADDRESS, self.steps.WRITE
        control, coming = reading.control, self.steps.EXECUTE
        reads = control.latch | control.addend.matches(Addend.MEMORY, Addend.BOTH)
        reads |= control.scalar == Scalar.AT_PIVOT
        storing = Mux(coming.control.store, coming.enabled, 0)
        if config.banks == config.alus:
            results = list(self.results)
        else:  # the ALUs take turns
            storing, results = storing.any(), [Signal.like(self.broadcast, name="result")]
            for enabled, result in zip(writing.enabled, self.results, strict=True):
                with m.If(enabled):
                    m.d.comb += results[0].eq(result)
        stores = registered(m, storing, "stores")

        words, depth = [], max(2, self._program.bank_slices)
        for b, result in enumerate(results):
            bank = ram(m, f"bank{b}", len(result), depth, collisions=False)
            write(m, bank.write_port(), stores[b], writing.write, result)
            reader = bank.read_port()
            m.d.comb += [reader.addr.eq(reading.read), reader.en.eq(reads)]
            words.append(reader.data)
        return words
