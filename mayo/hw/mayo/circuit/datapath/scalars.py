"""The scalar memory, which holds packed elements of GF(16) as the hash or the request gave them."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import registered, select, wire
from mayo.hw.lib.memories import ram, write
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.field import element
from mayo.hw.mayo.circuit.moves import word_write
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.routines import WORD_ELEMENTS, ScalarMemory, scalar_words

_PLACE_BITS = (WORD_ELEMENTS - 1).bit_length()  # of an element in its word
_MOST_BLOCK_READERS = 2  # more would each take a block RAM on an FPGA, and leave it nearly empty


def element_addition(config: Config) -> data.StructLayout:
    """Return the layout of an order to add a value to one element."""
    addresses = range(WORD_ELEMENTS * scalar_words(config))
    return data.StructLayout({"valid": 1, "address": addresses, "value": 4})


def _when_fetched(m: Module, value: Value, name: str) -> Value:
    """Return a value of the step in ``ADDRESS`` when that step is ``FETCHED``."""
    return registered(m, registered(m, value, f"{name}_read"), name)


def _read(m: Module, memory: Memory, address: Value, name: str) -> Value:
    """Return a word two cycles later. A block RAM's read leaves no time for a multiplexer."""
    reader = memory.read_port()
    m.d.comb += reader.addr.eq(address)
    return registered(m, reader.data, name, reset_less=True)


class Scalars(wiring.Component):
    """Give each ALU an element. ``ScalarMap`` says what lies where.

    The ALUs' elements of V, X or S lie far apart, so each ALU has a read port, which on an FPGA
    is a copy of the memory. Those of O are neighbours. So O has a memory of its own, with only
    the ports that a row needs.

    Latency: 2 cycles from ``step`` to ``elements``, and ``SCALAR_ADDED`` from a write or an
    addition to a read. Throughput: all reads, and 1 write or addition, per cycle.

    Ports:
        step: In, the one in ``ADDRESS``.
        elements: Out(4), for each ALU.
        write: In, a word from the intake.
        refreshing: In(1), only in a masked core: that word is added to the one that is there.
        add: In, an ``element_addition`` to X or S. It must not coincide with a write.
    """

    def __init__(self, config: Config, format: Format) -> None:
        self._config, self._format, self._map = config, format, ScalarMemory.of(config)
        super().__init__(
            {
                "step": In(format.step),
                "elements": Out(4).array(config.alus),
                "write": In(word_write(scalar_words(config))),
                "refreshing": In(1),
                "add": In(element_addition(config)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, scalars = self._config, self._map
        word = self._incoming(m)
        words = scalars.vector_words if config.sees_secrets else scalars.signature_words
        adds = "sign" in config.operations or config.masked
        vectors = self._add_memory(m, "vectors", words, word, in_O=False, adds=adds)
        elements = [self._read_element(m, vectors, a) for a in range(config.alus)]
        if config.sees_secrets:
            O = self._add_memory(m, "O", scalars.O_words, word, in_O=True, adds=config.masked)
            in_O = _when_fetched(m, self._in_O(self.step.element[_PLACE_BITS:]), "in_O")
            row = self._read_row(m, O, self.step.element)
            elements = [Mux(in_O, *pair) for pair in zip(row, elements, strict=True)]
        m.d.comb += [port.eq(value) for port, value in zip(self.elements, elements, strict=True)]
        return m

    def _in_O(self, word_address: Value) -> Value:
        return word_address[self._map.O_address.bit_length() - 1 :].any()

    def _within_O(self, word_address: Value) -> Value:
        """Return a word's address in O's own memory."""
        if self._map.O_words <= self._map.O_address:  # so the low bits are enough
            return word_address[: self._map.O_address.bit_length() - 1]
        return word_address - self._map.O_address

    def _incoming(self, m: Module) -> data.View:
        """Return the write, or the addition as a word that is zero but for its element."""
        add, word = self.add, Signal.like(self.write, name="incoming")
        place = add.address[:_PLACE_BITS]
        m.d.comb += word.eq(self.write)
        with m.If(add.valid):
            m.d.comb += [
                word.valid.eq(1),
                word.address.eq(add.address[_PLACE_BITS:]),
                word.data.eq(Cat(Mux(place == j, add.value, 0) for j in range(WORD_ELEMENTS))),
            ]
        return word

    def _add_memory(
        self, m: Module, name: str, depth: int, word: data.View, *, in_O: bool, adds: bool
    ) -> Memory:
        """Add one of the two memories, and write it a cycle after ``word``."""
        distributed = self._config.alus > _MOST_BLOCK_READERS
        memory = ram(m, name, 64, max(2, depth), distributed=distributed, collisions=adds)
        writer = memory.write_port()
        address = self._within_O(word.address) if in_O else word.address
        written = registered(m, word.data, f"{name}_written")
        if adds:
            old = memory.read_port(transparent_for=[writer])
            m.d.comb += old.addr.eq(address)
            adding = registered(m, self.add.valid | self.refreshing, f"{name}_adding")
            written = written ^ Mux(adding, old.data, 0)
        enabled = registered(m, word.valid & (self._in_O(word.address) == in_O), f"{name}_enabled")
        write(m, writer, enabled, registered(m, address, f"{name}_address"), written)
        return memory

    def _read_element(self, m: Module, memory: Memory, a: int) -> Value:
        """Return ALU a's element of V, X or S."""
        offset = select([Const(a * stride) for stride in self._format.strides], self.step.stride)
        address = wire(m, self.step.element + offset, f"address{a}")
        word = _read(m, memory, address[_PLACE_BITS:], f"word{a}")
        return element(word, _when_fetched(m, address[:_PLACE_BITS], f"place{a}"))

    def _read_row(self, m: Module, memory: Memory, address: Value) -> list[Value]:
        """Return each ALU's element of O: those from ``address`` on, or with no stride that one."""
        alus, first = self._config.alus, self._within_O(address[_PLACE_BITS:])
        words = ceil_div(alus + WORD_ELEMENTS - 1, WORD_ELEMENTS)
        row = Cat(_read(m, memory, first + number, f"row_word{number}") for number in range(words))
        place = _when_fetched(m, address[:_PLACE_BITS], "place")
        for b in reversed(range(_PLACE_BITS)):  # each stage keeps what the later ones can need
            needed = 4 * (alus + (1 << b) - 1)
            row = wire(m, Mux(place[b], row[4 << b :][:needed], row[:needed]), f"row{b}")
        strided = _when_fetched(m, self.step.stride != 0, "strided")
        return [Mux(strided, row.word_select(a, 4), row[:4]) for a in range(alus)]
