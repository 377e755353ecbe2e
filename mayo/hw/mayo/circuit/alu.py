"""Arithmetic in GF(16) = GF(2)[x] / (x^4 + x + 1), on whole vectors at once."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, repeated, select, wire, xor_all
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.isa import Addend


def _inverses() -> list[int]:
    powers = [1]
    while len(powers) < 15:
        powers.append(powers[-1] << 1 ^ (0b10011 if powers[-1] & 8 else 0))
    return [0] + [powers[-powers.index(a)] for a in range(1, 16)]


def inverse(a: Value) -> Value:
    """1 / a, and 0 for 0."""
    return lookup(_inverses(), a)


def element(vector: Value, position: Value) -> Value:
    return select([vector.word_select(j, 4) for j in range(len(vector) // 4)], position)


def _multiples(m: Module, vector: Value) -> list[Value]:
    """Return the vector times 1, x, x^2 and x^3."""
    count, multiples = len(vector) // 4, [vector]
    for b in range(1, 4):
        carries = wire(m, multiples[-1].shift_right(3) & repeated(1, 4, count), f"carries{b}")
        shifted = (multiples[-1] & repeated(7, 4, count)).shift_left(1)
        times_x = shifted ^ carries ^ carries.shift_left(1)
        multiples.append(wire(m, times_x[: len(vector)], f"times_x{b}"))
    return multiples


def reduction(m: Module, top: Value, f_tail: Sequence[int]) -> Value:
    """Return top z^m modulo f."""
    multiples = _multiples(m, top)
    return Cat(
        xor_all([Const(0, 4), *(multiples[b] for b in range(4) if coefficient >> b & 1)])
        for coefficient in f_tail
    )


def _times_z(m: Module, u: Value, f_tail: Sequence[int]) -> Value:
    return Cat(Const(0, 4), u[:-4]) ^ reduction(m, u[-4:], f_tail)


class Alu(wiring.Component):
    """``result = addend + scalar * vector``, with ``elements`` multipliers.

    The vector is ``bus``, or ``word`` if ``own``. ``addend`` chooses zero, ``acc`` or ``word``, and
    with ``times_z`` that is an m-vector which the emulsifier first multiplies by z modulo f.

    Latency: 0. Throughput: 1 vector per cycle.
    """

    def __init__(self, elements: int, m: int, f_tail: Sequence[int]) -> None:
        self._m, self._f_tail = m, f_tail
        vectors = {name: In(4 * elements) for name in ("bus", "word", "acc")}
        controls = {"scalar": In(4), "own": In(1), "addend": In(Addend), "times_z": In(1)}
        super().__init__(vectors | controls | {"result": Out(4 * elements)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        vector = wire(m, Mux(self.own, self.word, self.bus), "vector")
        product = xor_all(Mux(self.scalar[b], x, 0) for b, x in enumerate(_multiples(m, vector)))
        kept = Mux(self.addend == Addend.ACC, self.acc, 0)
        addend = wire(m, Mux(self.addend == Addend.MEMORY, self.word, kept), "chosen")
        emulsified = _times_z(m, addend[: 4 * self._m], self._f_tail)
        m.d.comb += self.result.eq(Mux(self.times_z, emulsified, addend) ^ product)
        return m
