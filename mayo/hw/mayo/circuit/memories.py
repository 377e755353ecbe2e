"""The banks of vectors and the memory of scalars."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire
from mayo.hw.lib.memories import ram, write
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.alu import element


class Banks(wiring.Component):
    """Memories of vectors that share a read address and a write address.

    The banks that are ``enabled`` store their ``results`` at ``write``. ``words`` answers ``read``,
    and includes every write up to the present cycle's, so that an operation can use the result of
    the one just before it.

    Latency: 1 cycle. Throughput: 1 read and 1 write per cycle. Both count cycles with ``advance``.
    """

    def __init__(self, count: int, width: int, depth: int) -> None:
        self._width, self._depth = width, depth
        super().__init__(
            {
                "advance": In(1),
                "read": In(range(depth)),
                "words": Out(width).array(count),
                "write": In(range(depth)),
                "enabled": In(count),
                "results": In(width).array(count),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        was_read = Signal.like(self.read)
        with m.If(self.advance):
            m.d.sync += was_read.eq(self.read)
        overtaken = wire(m, Mux(was_read == self.write, self.enabled, 0), "overtaken")
        for b, (word, result) in enumerate(zip(self.words, self.results, strict=True)):
            bank = ram(m, f"bank{b}", self._width, self._depth)
            writer = bank.write_port()
            reader = bank.read_port(transparent_for=[writer])  # flow/mapping.py relies on this
            write(m, writer, self.advance & self.enabled[b], self.write, result)
            m.d.comb += [
                reader.addr.eq(self.read),
                reader.en.eq(self.advance),
                word.eq(Mux(overtaken[b], result, reader.data)),
            ]
        return m


def word_write(words: int) -> data.StructLayout:
    return data.StructLayout({"valid": 1, "address": range(words), "data": 64})


def element_addition(words: int) -> data.StructLayout:
    return data.StructLayout({"valid": 1, "address": range(16 * words), "value": 4})


class Scalars(wiring.Component):
    """Packed GF(16) elements. Each ALU reads one of ``elements``, at its one of ``addresses``.

    ``write`` stores 16 elements. ``add`` adds to a single one, a cycle later, and must not coincide
    with ``write``. If they are ``refreshed``, a write adds its word while ``refreshing``.

    Latency: 0 for a read. Throughput: all reads, and 1 write or addition, per cycle.
    """

    def __init__(self, readers: int, words: int, *, refreshed: bool = False) -> None:
        self._words, self._refreshed = words, refreshed
        super().__init__(
            {
                "write": In(word_write(words)),
                "add": In(element_addition(words)),
                "addresses": In(range(16 * words)).array(readers),
                "elements": Out(4).array(readers),
            }
            | ({"refreshing": In(1)} if refreshed else {})
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        words = ram(m, "words", 64, self._words, distributed=True)
        for address, value in zip(self.addresses, self.elements, strict=True):
            reader = words.read_port(domain="comb")
            m.d.comb += [reader.addr.eq(address[4:]), value.eq(element(reader.data, address))]

        add = Signal.like(self.add, name="adding")
        m.d.sync += add.eq(self.add)
        writer, old = words.write_port(), words.read_port(domain="comb")
        changed = old.data ^ add.value << Cat(Const(0, 2), add.address[:4])
        m.d.comb += [
            writer.addr.eq(Mux(add.valid, add.address[4:], self.write.address)),
            writer.data.eq(Mux(add.valid, changed, self.write.data)),
            writer.en.eq(add.valid | self.write.valid),
            old.addr.eq(add.address[4:]),
        ]
        if self._refreshed:
            with m.If(self.refreshing):
                m.d.comb += old.addr.eq(self.write.address)
                m.d.comb += writer.data.eq(old.data ^ self.write.data)
        return m
