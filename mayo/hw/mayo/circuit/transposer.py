"""Two ways from the columns of (A | y) to its rows."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.alu import element


class _Transposer(wiring.Component):
    """``column`` in and ``row`` out, which ``feed`` and ``take`` move on."""

    def __init__(self, rows: int, columns: int) -> None:
        self._rows, self._columns = rows, columns
        ports = {"column": In(4 * rows), "feed": In(1), "row": Out(4 * columns), "take": In(1)}
        super().__init__(ports)

    def _count(self, m: Module, enable: Signal, passes: int) -> tuple[Signal, Signal]:
        """Count the columns, and the passes over them."""
        column, current = Signal(range(self._columns)), Signal(range(passes))
        with m.If(enable):
            m.d.sync += column.eq(column + 1)
            with m.If(column == self._columns - 1):
                m.d.sync += [column.eq(0), current.eq(Mux(current == passes - 1, 0, current + 1))]
        return column, current


class ShiftTransposer(_Transposer):
    """tau shift registers. After a ``feed`` of every ``column`` they hold the next tau rows.

    Those leave on ``row``, one for each ``take``. The whole matrix takes ceil(rows / tau) passes.

    Latency: 1 cycle from the last ``feed``. Throughput: 1 column or 1 row per cycle.
    """

    def __init__(self, rows: int, columns: int, tau: int) -> None:
        self._tau = tau
        super().__init__(rows, columns)

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        width = 4 * self._tau
        groups = [self.column[start:][:width] for start in range(0, 4 * self._rows, width)]
        _, group = self._count(m, self.feed, len(groups))
        elements = wire(m, select(groups, group), "elements")
        registers = [Signal(4 * self._columns, name=f"row{t}") for t in range(self._tau)]
        for t, (register, behind) in enumerate(zip(registers, [*registers[1:], 0], strict=True)):
            with m.If(self.feed):
                m.d.sync += register.eq(Cat(register[4:], elements.word_select(t, 4)))
            with m.Elif(self.take):
                m.d.sync += register.eq(behind)
        m.d.comb += self.row.eq(registers[0])
        return m


class ElementTransposer(_Transposer):
    """No storage: ``row`` is one element of ``column``, in its place in an otherwise zero row.

    Each ``take`` moves on to the next element, in row-major order.

    Latency: 0. Throughput: 1 element per cycle.
    """

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        column, row = self._count(m, self.take, self._rows)
        value = wire(m, element(self.column, row), "value")
        m.d.comb += self.row.eq(Cat(Mux(column == c, value, 0) for c in range(self._columns)))
        return m
