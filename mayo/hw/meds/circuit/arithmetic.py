"""Arithmetic modulo the primes q = 2^b - c of a build."""

from itertools import pairwise

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.memories import rom
from mayo.hw.lib.sharing import Platform
from mayo.hw.meds.circuit.parts import Block, delayed
from mayo.hw.meds.config import ADD_LATENCY, INVERSE_LATENCY, Config
from mayo.hw.meds.folding import fold_bounds

_LOGIC_TABLE_BITS = 8  # the inverses of a longer prime take too many LUTs, and go to block RAM


class Field:
    """Reduction inside ``block``, modulo the prime of its present set."""

    def __init__(self, m: Module, block: Block) -> None:
        self._m, self._config = m, block.config
        self.prime = block.constant(m, lambda p: block.config.primes.index(p.q))
        self.q = wire(m, select([Const(q) for q in block.config.primes], self.prime), "q")

    def _fold(self, x: Value, bounds: dict[int, int]) -> Value:
        """Return low + c high, where x = low + 2^b high. It equals x modulo q, and is shorter.

        ``bounds`` has the most that x can be for each prime. The primes share the adders, one for
        each bit of c.
        """
        terms = []
        for q, bound in bounds.items():
            b = q.bit_length()
            c, high = (1 << b) - q, x[b : max(b, bound.bit_length())]
            terms.append([x[:b], *(high.shift_left(i) for i in range(b) if c >> i & 1)])
        chosen = [
            select([row[i] if i < len(row) else Const(0) for row in terms], self.prime)
            for i in range(max(map(len, terms)))
        ]
        return sum(chosen[1:], chosen[0])

    def reduce(self, x: Value, bounds: list[dict[int, int]]) -> Value:
        """Return x mod q after ``len(bounds)`` cycles: one for each fold, and one to subtract."""
        m = self._m
        for before, after in pairwise(bounds):
            x = delayed(m, self._fold(x, before)[: max(after.values()).bit_length()], 1, "fold")
        less = wire(m, x - self.q, "less")
        return delayed(m, Mux(less[-1], x, less)[: self._config.bits], 1, "reduced")

    def multiply(self, a: Value, b: Value, addend: Value | None = None) -> Value:
        """Return a b + addend after ``multiply_latency`` cycles, with one DSP."""
        total = a * b if addend is None else a * b + addend
        product = delayed(self._m, total[: 2 * self._config.bits], 1, "product")
        return self.reduce(product, self._config.product_bounds)


class Adder(Block):
    """Add modulo q. The core itself adds inside its DSPs, so this is only for measuring the area.

    - ``a``, ``b`` (in, an entry each): taken in every cycle.
    - ``o`` (out, an entry): their sum, after the latency.

    Latency: 1 cycle. Throughput: 1 sum per cycle.
    """

    latency = ADD_LATENCY

    def __init__(self, config: Config) -> None:
        bits = config.bits
        super().__init__(config, {"a": In(bits), "b": In(bits), "o": Out(bits)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        bounds = fold_bounds(self.config.primes, lambda q: 2 * q - 2)
        m.d.comb += self.o.eq(Field(m, self).reduce(wire(m, self.a + self.b, "total"), bounds))
        return m


class Multiplier(Block):
    """Multiply modulo q, with one DSP.

    - ``a``, ``b`` (in, an entry each): taken in every cycle.
    - ``c`` (in, an entry): what is added to the product. The port exists only with ``add``.
    - ``o`` (out, an entry): the result, after the latency.

    Latency: ``latency`` cycles, 4 for the official primes. Throughput: 1 product per cycle.
    """

    def __init__(self, config: Config, *, add: bool = False) -> None:
        self.latency, self._add = config.multiply_latency, add
        operands = {"a": In(config.bits), "b": In(config.bits)}
        if add:
            operands["c"] = In(config.bits)
        super().__init__(config, {**operands, "o": Out(config.bits)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        addend = self.c if self._add else None
        m.d.comb += self.o.eq(Field(m, self).multiply(self.a, self.b, addend))
        return m


class Inverter(Block):
    """Invert modulo q, with a table for each prime.

    A block RAM has two ports, so two lanes cost as much as one.

    - ``a`` (in, an entry for each lane): taken in every cycle.
    - ``o`` (out, an entry for each lane): the inverses, or 0 for 0, after the latency.

    Latency: 2 cycles. Throughput: 1 inverse per lane and cycle.
    """

    latency = INVERSE_LATENCY

    def __init__(self, config: Config, lanes: int = 2) -> None:
        self._lanes = lanes
        super().__init__(config, {"a": In(lanes * config.bits), "o": Out(lanes * config.bits)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        bits, prime = self.config.bits, Field(m, self).prime
        tables = []
        for q in self.config.primes:
            b, inverses = q.bit_length(), [0, *(pow(element, -1, q) for element in range(1, q))]
            style = "block" if b > _LOGIC_TABLE_BITS else None  # so that the lanes share it
            tables.append(rom(m, f"modulo{q}", b, inverses + [0] * ((1 << b) - q), style=style))
        for lane in range(self._lanes):
            ports = [table.read_port() for table in tables]
            m.d.comb += [port.addr.eq(self.a.word_select(lane, bits)) for port in ports]
            inverse = Signal(bits, name=f"inverse{lane}")
            m.d.sync += inverse.eq(select([port.data for port in ports], prime))
            m.d.comb += self.o.word_select(lane, bits).eq(inverse)
        return m
