"""Small combinational building blocks."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import xor

from amaranth import Array, Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.hdl import ShapeCastable, ValueLike
from amaranth.lib import data


class Choice(ShapeCastable):
    """The shape of a number below ``count``. With a count of 1 it makes no signal at all.

    A signal of no bits would still renumber the names in the Verilog, and so change its digest.
    """

    def __init__(self, count: int) -> None:
        self._shape = Shape.cast(range(count))

    def as_shape(self) -> Shape:
        return self._shape

    def const(self, init: int | None) -> Const:
        return Const(init or 0, self._shape)

    def from_bits(self, raw: int) -> int:
        return raw

    def __call__(self, value: ValueLike) -> Value:
        return Value.cast(value) if self._shape.width else Cat()


def wire(m: Module, value: Value, name: str) -> Signal:
    """Name an expression. Amaranth builds an unnamed one again wherever it is used."""
    signal = Signal(len(value), name=name)
    m.d.comb += signal.eq(value)
    return signal


def apart(m: Module, name: str, values: Sequence[Value]) -> list[Signal]:
    """Return signals for ``values``, which are computed in a module of their own.

    Synthesis that keeps the hierarchy then builds each bit once. Otherwise it copies parts of a
    value into the logic that uses it, to save a level of LUTs.
    """
    m.submodules[name] = inner = Module()
    return [wire(inner, value, f"{name}{j}") for j, value in enumerate(values)]


def registered(m: Module, value: ValueLike, name: str, *, reset_less: bool = False) -> Signal:
    """Return a register that shows ``value`` a cycle later."""
    value = Value.cast(value)
    register = Signal(len(value), name=name, reset_less=reset_less)
    m.d.sync += register.eq(value)
    return register


def cut(value: Value, width: int) -> list[Value]:
    """Return a value in parts of ``width`` bits, the lowest first. The last may be shorter."""
    return [value[start : start + width] for start in range(0, len(value), width)]


def record(layout: data.StructLayout, /, **fields: ValueLike) -> data.View:
    """Join unsigned values, one for each field of ``layout``, cut or extended to its width."""
    if fields.keys() != layout.members.keys():
        raise TypeError(f"the fields are {list(layout.members)}, not {list(fields)}")
    parts = [(Value.cast(fields[name]), field.width) for name, field in layout]
    return layout(Cat(Cat(value, Const(0, width))[:width] for value, width in parts))


def xor_all(values: Iterable[Value]) -> Value:
    """Return the XOR of one value or more."""
    return reduce(xor, values)


def repeated(pattern: int, width: int, count: int) -> Const:
    """Return ``count`` copies of a ``width``-bit pattern."""
    return Const(sum(pattern << width * i for i in range(count)), width * count)


def lookup(table: Sequence[int], index: Value) -> Value:
    """Return ``table[index]`` as logic."""
    if len(set(table)) == 1:
        return Const(table[0])
    width = max(table).bit_length()
    return Array(Const(entry, width) for entry in table)[index]


def times_constant(value: Value, factor: int) -> Value:
    """Multiply by shifts and additions, so that no tool spends a DSP on it."""
    size = abs(factor)
    terms = [value.shift_left(bit) for bit in range(size.bit_length()) if size >> bit & 1]
    product = sum(terms, Const(0))
    return -product if factor < 0 else product


def select(values: Sequence[Value], index: Value) -> Value:
    """Return ``values[index]`` as a tree of multiplexers."""
    if len(values) == 1:
        return values[0]
    bit = (len(values) - 1).bit_length() - 1
    return Mux(index[bit], select(values[1 << bit :], index), select(values[: 1 << bit], index))
