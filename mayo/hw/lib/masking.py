"""Gadgets for first-order Boolean masking. A shared value is the XOR of an array of two.

Products are domain-oriented (Gross, Mangard and Korak, "Domain-Oriented Masking", ePrint 2016/486).
Each needs operands whose sharings are independent, and gives a fresh sharing from registers. So any
two results of gadgets may meet in the next.
"""

from collections.abc import Sequence

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

SHARES = (0, 1)
Shares = Sequence[Value]


def registers(width: int, name: str) -> list[Signal]:
    """Return a signal for each share, whose number ends its name."""
    return [Signal(width, name=f"{name}{d}") for d in SHARES]


def assign(targets: Shares, values: Shares) -> list[object]:
    """Return the statements that give each target its value."""
    return [target.eq(value) for target, value in zip(targets, values, strict=True)]


def complement(x: Shares) -> Shares:
    """Return the shares of NOT x."""
    return ~x[0], x[1]


class Product(wiring.Component):
    """A bilinear function of two shared values, which a subclass gives as ``multiply``.

    Latency: 2 cycles. Throughput: 1 product per cycle.

    Ports:
        a: In, two shares of ``a`` bits.
        b: In, two shares of ``b`` bits, shared independently of the first operand.
        mask: In(``o``), fresh random bits in each cycle.
        o: Out, two shares of ``o`` bits.
    """

    def __init__(self, a: int, b: int, o: int) -> None:
        super().__init__(
            {"a": In(a).array(2), "b": In(b).array(2), "mask": In(o), "o": Out(o).array(2)}
        )

    def multiply(self, m: Module, a: Value, b: Value) -> Value:
        """Return the product of one share of each operand, as logic."""
        raise NotImplementedError

    def elaborate(self, platform: object) -> Module:
        m = Module()
        own, crossed = (registers(len(self.mask), name) for name in ("own", "crossed"))
        for d in SHARES:
            m.d.sync += [
                own[d].eq(self.multiply(m, self.a[d], self.b[d])),
                crossed[d].eq(self.multiply(m, self.a[d], self.b[1 - d]) ^ self.mask),
                self.o[d].eq(own[d] ^ crossed[d]),
            ]
        return m


class And(Product):
    """The product of two words, bit by bit."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, width)

    def multiply(self, m: Module, a: Value, b: Value) -> Value:
        return a & b


class Masks:
    """Deals the bits of ``source`` to the gadgets of a module, no bit twice."""

    def __init__(self, m: Module, source: Value) -> None:
        self._m, self._source, self._dealt = m, source, 0

    def take(self, width: int) -> Value:
        """Return the next bits that no gadget has yet."""
        self._dealt += width
        assert self._dealt <= len(self._source)
        return self._source[self._dealt - width : self._dealt]

    def apply(self, name: str, gadget: wiring.Component, **operands: Shares) -> Shares:
        """Add a gadget to the module, with masks of its own, and return its output ``o``."""
        self._m.submodules[name] = gadget
        self._m.d.comb += gadget.mask.eq(self.take(len(gadget.mask)))
        for port, shares in operands.items():
            self._m.d.comb += assign(getattr(gadget, port), shares)
        return gadget.o


class Opener(wiring.Component):
    """Unmask a value. This is the only gadget in which a value's two shares meet.

    They pass registers that are otherwise zero, so that no glitch opens anything else.

    Latency: 2 cycles. Throughput: 1 value per cycle.

    Ports:
        i: In, two shares of ``width`` bits, with ``take``.
        take: In(1), which unmasks ``i``.
        busy: Out(1), high in the two cycles after ``take``.
        valid: Out(1), high in the second of them, when ``opened`` is new.
        opened: Out(``width``), which holds the last value.
    """

    def __init__(self, width: int) -> None:
        ports = {"i": In(width).array(2), "take": In(1), "busy": Out(1), "valid": Out(1)}
        super().__init__(ports | {"opened": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        gated, taken = registers(len(self.opened), "gated"), Signal(name="taken")
        m.d.sync += assign(gated, [Mux(self.take, share, 0) for share in self.i])
        m.d.sync += [taken.eq(self.take), self.valid.eq(taken)]
        m.d.comb += self.busy.eq(taken | self.valid)
        with m.If(taken):
            m.d.sync += self.opened.eq(gated[0] ^ gated[1])
        return m


class Crossing(wiring.Component):
    """Give each domain its own share of a value, or the other domain's, or zero.

    A multiplexer would see both shares, so each choice has a register. A cycle with neither must
    separate the two.

    Latency: 1 cycle. Throughput: 1 value per cycle.

    Ports:
        i: In, two shares of ``width`` bits.
        own: In(1), which passes the shares as they are.
        crossed: In(1), which exchanges them.
        o: Out, two shares of ``width`` bits. Both are zero after a cycle with neither choice.
    """

    def __init__(self, width: int) -> None:
        ports = {"i": In(width).array(2), "own": In(1), "crossed": In(1)}
        super().__init__(ports | {"o": Out(width).array(2)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        kept, swapped = (registers(len(self.o[0]), name) for name in ("kept", "swapped"))
        for d in SHARES:
            m.d.sync += kept[d].eq(Mux(self.own, self.i[d], 0))
            m.d.sync += swapped[d].eq(Mux(self.crossed, self.i[1 - d], 0))
            m.d.comb += self.o[d].eq(kept[d] ^ swapped[d])
        return m
