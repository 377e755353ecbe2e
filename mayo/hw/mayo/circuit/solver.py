"""The pivot logic of the elimination. The ALUs do its arithmetic."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lowest_set, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.alu import element, inverse
from mayo.hw.mayo.circuit.memories import element_addition
from mayo.hw.mayo.config import Config


def pivot_log(m: Module, pivot: data.View, words: int, shift: Value) -> data.View:
    """Keep the last so many pivots, and return the oldest."""
    log = Signal(data.ArrayLayout(pivot.shape(), words))
    with m.If(shift):
        m.d.sync += log.eq(Cat(log.as_value()[len(pivot.as_value()) :], pivot))
    return log[0]


class Solver(wiring.Component):
    """Choose a pivot in each word of the system, and read off the solution at the end.

    - ``find``: ``position`` becomes the first non-zero element of ``bus`` that can be a pivot.
    - ``normalise``, a cycle or more later and with the same ``bus``: ``inverse`` is the pivot's,
      or zero if there was none, and ``correction`` is to be added to the word before scaling.
    - ``solve``, once for each word and in the same order: ``solution`` is an element of x. In
      back-substitution it follows the word's own ``find`` instead.
    - ``retry``: forget the rank, of which ``solved`` says whether it is m.

    On a column c with its pivot in row p, the row operations add d[p] (c + e_p) / c[p] to every
    other column d, hence the correction e_p. On a row there is none. Either way the pivots fall in
    the leftmost independent columns, as the specification's do.

    Latency: 1 cycle for ``position``, 2 for ``solved``, else 0. Throughput: 1 order per cycle.
    """

    def __init__(self, config: Config, scalar_words: int) -> None:
        self._config = config
        width = 4 * config.elements
        super().__init__(
            dict.fromkeys(("find", "normalise", "solve", "retry"), In(1))
            | {
                "bus": In(width),
                "address": In(range(16 * scalar_words)),  # of x's element; by rows, of its first
                "position": Out(range(config.elements)),
                "inverse": Out(4),
                "correction": Out(width),
                "solution": Out(element_addition(scalar_words)),
                "solved": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        p, by_rows = self._config.params, self._config.by_rows
        unknowns = p.k * p.o
        words, positions = (p.m, unknowns) if by_rows else (unknowns, p.m)

        pivot = Signal(data.StructLayout({"found": 1, "position": range(self._config.elements)}))
        used = Signal(positions)  # stays zero by rows, where a used position holds a zero
        candidates = [self.bus.word_select(j, 4).any() & ~used[j] for j in range(positions)]
        found, position = lowest_set(m, wire(m, Cat(candidates), "candidates"))
        with m.If(self.find):
            m.d.sync += [pivot.found.eq(found), pivot.position.eq(position)]

        value = wire(m, element(self.bus, pivot.position), "value")
        m.d.comb += [
            self.position.eq(pivot.position),
            self.inverse.eq(Mux(pivot.found, inverse(value), 0)),
        ]
        rank = Signal(range(p.m + 1))
        with m.If(self.normalise):
            m.d.sync += rank.eq(rank + pivot.found)
        if not by_rows:
            unit = wire(m, Cat(pivot.position == j for j in range(positions)), "unit")
            m.d.comb += self.correction.eq(Cat(Cat(bit, Const(0, 3)) for bit in unit))
            with m.If(self.normalise & pivot.found):
                m.d.sync += used.eq(used | unit)
        with m.If(self.retry):
            m.d.sync += [rank.eq(0), used.eq(0)]
        m.d.sync += self.solved.eq(rank == p.m)

        x = self.solution
        if self._config.solver == "echelon":
            oldest = pivot
        else:
            oldest = pivot_log(m, pivot, words, self.normalise | self.solve)
        m.d.comb += x.valid.eq(self.solve & oldest.found)
        if by_rows:
            y = self.bus.word_select(unknowns, 4)
            m.d.comb += [x.address.eq(self.address + oldest.position), x.value.eq(y)]
        else:
            m.d.comb += [x.address.eq(self.address), x.value.eq(element(self.bus, oldest.position))]
        return m
