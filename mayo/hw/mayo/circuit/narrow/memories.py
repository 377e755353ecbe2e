"""The narrow engine's memories, all of which can be block RAM."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import times_constant
from mayo.hw.lib.memories import simple_ram, write
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.alu import element
from mayo.hw.mayo.circuit.memories import word_write
from mayo.hw.mayo.circuit.narrow.pacer import slice_number
from mayo.hw.mayo.config import Config


class Vectors(wiring.Component):
    """``word`` is a ``slice`` of vector ``read``. With ``store``, ``write``'s takes ``result``.

    Latency: 1 cycle to ``word``. ``result`` is due 3 cycles after its orders, and a read in the
    cycle after that sees it. Throughput: 1 read and 1 write per cycle.
    """

    def __init__(self, config: Config, depth: int) -> None:
        self._slices, self._depth, width = config.slices, depth, 4 * config.elements
        super().__init__(
            dict.fromkeys(("read", "write"), In(range(max(2, depth))))
            | {"slice": In(slice_number(config)), "store": In(1)}
            | {"result": In(width), "word": Out(width)}
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        writer, reader = simple_ram(m, "slices", len(self.word), self._depth * self._slices)
        read, written = (
            times_constant(x, self._slices) + self.slice for x in (self.read, self.write)
        )
        m.d.comb += [reader.addr.eq(read), self.word.eq(reader.data)]
        orders = Cat(self.store, written)
        for cycle in range(3):
            later = Signal(1 + len(writer.addr), name=f"orders{cycle}")
            m.d.sync += later.eq(orders)
            orders = later
        write(m, writer, orders[0], orders[1:], self.result)
        return m


class Scalars(wiring.Component):
    """Packed GF(16) elements, of which ``write`` stores 16. ``element`` is the one at ``address``.

    With ``add``, the element that is now shown has ``value`` added to it.

    Latency: 1 cycle. Throughput: 1 read, and 1 write or addition, per cycle.
    """

    def __init__(self, words: int) -> None:
        self._words = words
        super().__init__(
            {"write": In(word_write(words)), "address": In(range(16 * words)), "element": Out(4)}
            | {"add": In(1), "value": In(4)}
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        writer, reader = simple_ram(m, "words", 64, self._words)
        shown = Signal.like(self.address)
        m.d.sync += shown.eq(self.address)
        m.d.comb += [reader.addr.eq(self.address[4:]), self.element.eq(element(reader.data, shown))]
        changed = reader.data ^ Cat(Mux(shown[:4] == j, self.value, 0) for j in range(16))
        write(m, writer, self.write.valid, self.write.address, self.write.data)
        with m.If(self.add):
            write(m, writer, 1, shown[4:], changed)
        return m
