"""SRAM macros in the place of a circuit's RAMs."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Shape, Signal, Value
from amaranth.lib.memory import Memory

from mayo.hw.asic.cells import Clocked, Library
from mayo.hw.lib.timing import ceil_div

_SLOWEST = 1.1  # of a macro that is used, over the library's fastest
_LARGEST_IN_FLIP_FLOPS = 1024  # bits, where the library has no macros
_GATES_A_BIT = 4  # that a flip-flop needs to be written and read


def module_name(depth: int, width: int) -> str:
    return f"sram_{depth}x{width}"


def _tiles(macro: Clocked, depth: int, width: int) -> int:
    return ceil_div(depth, macro.depth) * ceil_div(width, macro.width)


@dataclass
class Tiler:
    """Call it with each RAM. ``used`` then has the shape of each module, and its macro.

    A library without macros leaves the large RAMs out: their modules have None.
    """

    library: Library

    def __post_init__(self) -> None:
        self.used: dict[tuple[int, int], Clocked | None] = {}

    def _shape(self, depth: int, width: int) -> tuple[int, int] | None:
        """Return the tiles' shape, or None if flip-flops are smaller."""
        library = self.library
        if not library.srams:
            if depth * width <= _LARGEST_IN_FLIP_FLOPS:
                return None
            self.used[depth, width] = None
            return depth, width
        fastest = min(x.access_ns for x in library.srams)
        fast = [x for x in library.srams if x.access_ns <= _SLOWEST * fastest]
        macro = min(fast, key=lambda x: x.area * _tiles(x, depth, width))
        bit = library.flip_flop.area + _GATES_A_BIT * library.nand2_area
        if bit * depth * width < macro.area * _tiles(macro, depth, width):
            return None
        self.used[macro.depth, macro.width] = macro
        return macro.depth, macro.width

    def __call__(self, ram: Memory) -> Module | None:
        """A RAM that is read without latency, or written by two ports, stays flip-flops."""
        readers, width = ram.read_ports, Shape.cast(ram.shape).width
        if len(ram.write_ports) != 1 or len(ram.write_ports[0].en) != 1:
            return None
        if any(x.domain == "comb" for x in readers):
            return None
        if not (shape := self._shape(ram.depth, width)):
            return None
        m = Module()
        for reader in readers:
            word = _copy(m, ram.write_ports[0], reader, ceil_div(ram.depth, shape[0]), *shape)
            if reader.transparent_for:
                word = _bypassed(m, ram.write_ports[0], reader, word)
            m.d.comb += Value.cast(reader.data).eq(word)
        return m


def _bypassed(m: Module, writer: Any, reader: Any, word: Value) -> Value:
    """Return the new word where one is read as it is written."""
    written = Value.cast(writer.data)
    same, new = Signal(name="same", reset_less=True), Signal(len(written), reset_less=True)
    with m.If(reader.en):
        m.d.sync += [same.eq(writer.en & (writer.addr == reader.addr)), new.eq(written)]
    return Mux(same, new, word)


def _copy(m: Module, writer: Any, reader: Any, rows: int, depth: int, width: int) -> Value:
    """Tile one copy of a RAM, and return what it reads."""
    bits, written, words = (depth - 1).bit_length(), Value.cast(writer.data), []

    def low(value: Value, count: int) -> Value:
        return Cat(value, Const(0, count))[:count]

    for row in range(rows):
        writing, reading = (x.en & (x.addr[bits:] == row) for x in (writer, reader))
        chosen, parts = Signal(name="chosen", reset_less=True), []
        with m.If(reader.en):
            m.d.sync += chosen.eq(reading)
        for start in range(0, len(written), width):
            parts.append(Signal(width, name="read"))
            m.submodules += Instance(
                module_name(depth, width),
                i_clk=ClockSignal(),
                i_we=writing,
                i_re=reading,
                o_q=parts[-1],
                i_wa=low(writer.addr, bits),
                i_ra=low(reader.addr, bits),
                i_d=low(written[start:], width),
            )
        words.append(Mux(chosen, Cat(parts), 0) if rows > 1 else Cat(parts))
    return reduce(or_, words)


def black_box(depth: int, width: int) -> str:
    return (
        f"(* blackbox *) module {module_name(depth, width)} (input clk, we, re, "
        f"input [{(depth - 1).bit_length() - 1}:0] wa, ra, "
        f"input [{width - 1}:0] d, output [{width - 1}:0] q);\nendmodule\n"
    )
