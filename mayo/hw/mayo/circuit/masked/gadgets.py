"""Masked arithmetic in GF(16). A vector is four planes here: every element's bit 0, and so on."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import wire, xor_all
from mayo.hw.lib.masking import And, Masks, Product, Shares, assign, complement, registers
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.cycles.masked_solver import INVERSE_MASK_BITS, search_mask_bits, search_shifts


def _planes(vector: Value) -> list[Value]:
    return [vector.word_select(b, len(vector) // 4) for b in range(4)]


def _square(x: Value) -> Value:
    return Cat(x[0] ^ x[2], x[2], x[1] ^ x[3], x[3])


class Scale(Product):
    """The product of the element ``a`` and the vector ``b``."""

    def __init__(self, elements: int) -> None:
        super().__init__(4, 4 * elements, 4 * elements)

    def multiply(self, m: Module, a: Value, b: Value) -> Value:
        multiples = [_planes(b)]
        for _ in range(3):
            low, second, third, top = multiples[-1]
            multiples.append([top, wire(m, low ^ top, "times_x"), second, third])
        return xor_all(Mux(bit, Cat(x), 0) for bit, x in zip(a, multiples, strict=True))


class Select(Product):
    """The element of the vector ``b`` at the one bit that is set in ``a``, or zero."""

    def __init__(self, elements: int) -> None:
        super().__init__(elements, 4 * elements, 4)

    def multiply(self, m: Module, a: Value, b: Value) -> Value:
        return Cat((a & plane).xor() for plane in _planes(b))


class Inverse(wiring.Component):
    """``o`` is ``x`` to the 14th: its inverse, or 0 for 0. ``x`` must hold its value meanwhile.

    Latency: 5 cycles.
    """

    def __init__(self) -> None:
        super().__init__({"x": In(4).array(2), "mask": In(INVERSE_MASK_BITS), "o": Out(4).array(2)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        masks, square = Masks(m, self.mask), registers(4, "square")
        refresh = masks.take(4)  # x^2 is linear in x, and so its sharing is not independent
        m.d.sync += assign(square, [_square(x) ^ refresh for x in self.x])
        cube = masks.apply("cube", Scale(1), a=self.x, b=square)
        twelfth = [_square(wire(m, _square(x), "sixth")) for x in cube]
        m.d.comb += assign(self.o, masks.apply("last", Scale(1), a=twelfth, b=square))
        return m


class PivotSearch(wiring.Component):
    """``o`` marks the first row that is ``free`` and not zero in ``column``, if there is one.

    ``none`` says that there is not. With ``anywhere``, a zero counts too. The inputs must hold
    their values meanwhile. A search that is ``continued`` from an earlier slice has that one's
    ``none`` on ``none_earlier``, which counts as a further row.

    Latency: 2 cycles for each of 3 + ceil(log2(rows)) levels.
    """

    def __init__(self, rows: int, *, continued: bool = False) -> None:
        self._continued = continued
        super().__init__(
            {
                **({"none_earlier": In(1).array(2)} if continued else {}),
                "column": In(4 * rows).array(2),
                "free": In(rows).array(2),
                "anywhere": In(1),
                "mask": In(search_mask_bits(rows, continued=continued)),
                "o": Out(rows).array(2),
                "none": Out(1).array(2),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        masks, rows = Masks(m, self.mask), len(self.free[0])

        def both(name: str, a: Shares, b: Shares) -> Shares:
            return masks.apply(name, And(len(a[0])), a=a, b=b)

        zero = complement(self.column)
        for half in (2 * rows, rows):
            zero = both(f"zero{half}", [x[:half] for x in zero], [x[half:] for x in zero])
        wanted = complement([Mux(self.anywhere, 0, x) for x in zero])
        none = complement(both("candidates", wanted, self.free))  # in this row, then up to it
        if self._continued:
            none = [Cat(pair) for pair in zip(self.none_earlier, none, strict=True)]
        for shift in search_shifts(len(none[0])):
            joined = both(f"prefix{shift}", [x[shift:] for x in none], [x[:-shift] for x in none])
            none = [wire(m, Cat(x[:shift], y), "none") for x, y in zip(none, joined, strict=True)]
        before = [Cat(Const(1 - d, 1), x[:-1]) for d, x in enumerate(none)]
        m.d.comb += assign(self.o, [(x ^ y)[-rows:] for x, y in zip(none, before, strict=True)])
        m.d.comb += assign(self.none, [x[-1] for x in none])
        return m
