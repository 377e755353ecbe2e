"""The program memory, and the addresses that follow from the loops' counters."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, times_constant, wire
from mayo.hw.lib.memories import rom
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.control.loops import Loops
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import LOOP_DEPTH, MOST_PASSES_LEFT, POINTERS, REPEATED_LOOPS
from mayo.hw.mayo.linker import Image


class Sequencer(wiring.Component):
    """Turn the program into operations, in three stages behind ``Loops``.

    The first reads the instruction, the second multiplies the counters by its pointers' steps, and
    the third adds those products.

    Latency: 5 cycles from ``resume`` to a live ``operation``. Throughput: 1 operation per cycle.

    Ports:
        advance, resume, taken, target: In, those of ``Loops``.
        slot: In, the request's key slot, to which the addresses of ``Assembler.key`` move.
        operation: Out, from a register. It is all zero while there is none.
    """

    def __init__(self, config: Config, program: Image, format: Format) -> None:
        self._config, self._program, self._format = config, program, format
        self._is_large = len(config.sets) > 1  # so its program is in block RAM, and not in logic
        super().__init__(
            {
                **dict.fromkeys(("advance", "resume", "taken"), In(1)),
                "target": In(format.address),
                "slot": In(range(config.key_slots)),
                "operation": Out(format.operation),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        format = self._format
        m.submodules.loops = loops = Loops(self._program, format, in_block_ram=self._is_large)
        for port in ("advance", "resume", "taken", "target"):
            m.d.comb += getattr(loops, port).eq(getattr(self, port))

        word = format.instruction(self._fetch(m, loops.flow))
        counters = [self._next(m, each, f"counter{d}") for d, each in enumerate(loops.counters)]
        at_limit = self._next(m, loops.at_limit, "at_limit")
        passes_left = self._next(m, loops.flow.limits[0] - loops.counters[0], "passes_left")

        repeated = wire(m, Cat(counter.any() for counter in counters), "repeated")
        resolved = self._resolve(m, word, repeated, at_limit)
        context = self._context(m, repeated, passes_left[: len(counters[0])])
        offsets = {name: self._offsets(m, word, name, counters) for name in POINTERS}

        with m.If(self.advance):
            for name in ("live", "phase", "control", "columns", "single", "stride"):
                m.d.sync += self.operation[name].eq(resolved[name])
            for name in POINTERS:
                terms = [resolved[name], *offsets[name]]
                m.d.sync += self.operation[name].eq(sum(terms[::2]) + sum(terms[1::2]))
            waits = [lookup(table, context) for table in format.waits]
            m.d.sync += self.operation.wait.eq(select(waits, resolved.waits))
        return m

    def _fetch(self, m: Module, flow: data.View) -> Value:
        """Return, in the next stage, the rest of the present instruction, or zero without one."""
        layout = self._format.instruction
        words = [{}, *map(self._format.encode, self._program.instructions)]
        if self._is_large:
            fetch = rom(m, "program", layout, words, style="block").read_port()
            m.d.comb += [fetch.addr.eq(flow.following), fetch.en.eq(self.advance)]
            return wire(m, Mux(self._next(m, flow.live, "live"), fetch.data, 0), "word")
        fetch = rom(m, "program", layout, words, style="logic").read_port(domain="comb")
        m.d.comb += fetch.addr.eq(flow.following)
        return self._next(m, Mux(flow.live, fetch.data, 0), "word")

    def _next(self, m: Module, value: Value, name: str) -> Signal:
        """Return a register that takes ``value`` into the next stage."""
        register = Signal(len(Value.cast(value)), name=name)
        with m.If(self.advance):
            m.d.sync += register.eq(value)
        return register

    def _resolve(self, m: Module, word: data.View, repeated: Value, at_limit: Value) -> data.View:
        """Return the instruction in the next stage, as it acts in this pass and for this slot."""
        config, resolved = self._config, Signal(self._format.instruction, name="resolved")
        with m.If(self.advance):
            m.d.sync += resolved.eq(word)
            with m.If(~(word.first & repeated).any()):
                m.d.sync += resolved.control.addend.eq(word.first_addend)
            with m.If((word.last & ~at_limit).any()):
                m.d.sync += resolved.control.store.eq(0)
            if config.key_slots > 1:
                offset = times_constant(self.slot, config.key_words * config.slices)
                for name in ("read", "write"):
                    with m.If(word[f"{name}_keyed"]):
                        m.d.sync += resolved[name].eq(word[name] + offset)
        return resolved

    def _context(self, m: Module, repeated: Value, passes_left: Value) -> Value:
        """Return, in the next stage, the index into an instruction's waits."""
        innermost = Signal(range(REPEATED_LOOPS))
        for d in range(LOOP_DEPTH):
            with m.If(repeated[d]):
                m.d.comb += innermost.eq(d + 1)
        left = Signal(range(MOST_PASSES_LEFT + 1))
        m.d.comb += left.eq(Mux(passes_left < MOST_PASSES_LEFT, passes_left, MOST_PASSES_LEFT))
        return self._next(m, times_constant(left, REPEATED_LOOPS) | innermost, "context")

    def _offsets(
        self, m: Module, word: data.View, name: str, counters: list[Signal]
    ) -> list[Value]:
        """Return, in the next stage, what each loop adds to a pointer."""
        offsets: list[Value] = []
        for d, counter in enumerate(counters):
            steps = self._format.steps[name, d]
            if steps != [0]:
                products = [times_constant(counter, step) if step else Const(0) for step in steps]
                offset = Signal.like(word[name], name=f"{name}_offset{d}")
                with m.If(self.advance):
                    m.d.sync += offset.eq(select(products, word[f"{name}_step{d}"]))
                offsets.append(offset)
        return offsets
