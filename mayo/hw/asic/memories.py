"""SRAM macros in the place of a circuit's RAMs."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Shape, Signal, Value
from amaranth.lib.memory import Memory, ReadPort, WritePort

from mayo.hw.asic.cells import Library, Sram
from mayo.hw.lib.timing import ceil_div

_LARGEST_IN_FLIP_FLOPS = 1024  # bits, where the library has no macros
_GATES_A_BIT = 4  # that a flip-flop needs to be written and read


class Tile(NamedTuple):
    """The shape of a macro, or of a RAM that is left out."""

    depth: int
    width: int

    @property
    def module(self) -> str:
        return f"sram_{self.depth}x{self.width}"

    @property
    def address_bits(self) -> int:
        return max(1, (self.depth - 1).bit_length())

    def black_box(self) -> str:
        """Return the module's ports in Verilog. ``netlist.Register`` says what they are."""
        return (
            f"(* blackbox *) module {self.module} (input clk, we, re, "
            f"input [{self.address_bits - 1}:0] wa, ra, "
            f"input [{self.width - 1}:0] d, output [{self.width - 1}:0] q);\nendmodule\n"
        )


class Tiler:
    """Call it with each RAM, for the circuit that replaces it. ``used`` has each tile's macro.

    A library without macros leaves the large RAMs out: their tiles have None.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self.used: dict[Tile, Sram | None] = {}

    def __call__(self, ram: Memory) -> Module | None:
        """A RAM that is read without latency, or written by two ports, stays flip-flops."""
        if len(ram.write_ports) != 1 or len(ram.write_ports[0].en) != 1:
            return None
        if any(reader.domain == "comb" for reader in ram.read_ports):
            return None
        tile = self._choose(ram.depth, Shape.cast(ram.shape).width)
        if not tile:
            return None
        m, writer = Module(), ram.write_ports[0]
        for reader in ram.read_ports:
            word = _tiled_copy(m, writer, reader, ceil_div(ram.depth, tile.depth), tile)
            if reader.transparent_for:
                word = _bypassed(m, writer, reader, word)
            m.d.comb += Value.cast(reader.data).eq(word)
        return m

    def _choose(self, depth: int, width: int) -> Tile | None:
        """Return the tile for a RAM, or None if flip-flops are smaller."""
        library = self._library
        if not library.srams:
            if depth * width <= _LARGEST_IN_FLIP_FLOPS:
                return None
            self.used[Tile(depth, width)] = None
            return Tile(depth, width)

        def area_with(macro: Sram) -> float:
            return macro.area * ceil_div(depth, macro.depth) * ceil_div(width, macro.width)

        macro = min(library.fast_srams, key=area_with)
        bit_area = library.flip_flop.area + _GATES_A_BIT * library.nand2_area
        if bit_area * depth * width < area_with(macro):
            return None
        self.used[Tile(macro.depth, macro.width)] = macro
        return Tile(macro.depth, macro.width)


def _bypassed(m: Module, writer: WritePort, reader: ReadPort, word: Value) -> Value:
    """Return the new word where one is read as it is written."""
    written = Value.cast(writer.data)
    same = Signal(name="same", reset_less=True)
    new = Signal(len(written), reset_less=True)
    with m.If(reader.en):
        m.d.sync += [same.eq(writer.en & (writer.addr == reader.addr)), new.eq(written)]
    return Mux(same, new, word)


def _low_bits(value: Value, count: int) -> Value:
    return Cat(value, Const(0, count))[:count]


def _tiled_copy(m: Module, writer: WritePort, reader: ReadPort, rows: int, tile: Tile) -> Value:
    """Build the copy of a RAM that serves one reader, and return what that reads."""
    bits, written, words = tile.address_bits, Value.cast(writer.data), []
    for row in range(rows):
        writing = writer.en & (writer.addr[bits:] == row)
        reading = reader.en & (reader.addr[bits:] == row)
        chosen, parts = Signal(name="chosen", reset_less=True), []
        with m.If(reader.en):
            m.d.sync += chosen.eq(reading)
        for start in range(0, len(written), tile.width):
            parts.append(Signal(tile.width, name="read"))
            m.submodules += Instance(
                tile.module,
                i_clk=ClockSignal(),
                i_we=writing,
                i_re=reading,
                o_q=parts[-1],
                i_wa=_low_bits(writer.addr, bits),
                i_ra=_low_bits(reader.addr, bits),
                i_d=_low_bits(written[start:], tile.width),
            )
        words.append(Mux(chosen, Cat(parts), 0) if rows > 1 else Cat(parts))
    return reduce(or_, words)
