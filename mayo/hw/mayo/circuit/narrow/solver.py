"""The pivot logic of the elimination by columns, a slice at a time."""

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lowest_set, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.narrow.pacer import slice_number
from mayo.hw.mayo.circuit.solver import pivot_log
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action


class Solver(wiring.Component):
    """The wide ``Solver``'s choices, from the ``operand`` of each step that is ``executing``.

    ``pivot`` is the last that FIND chose, and ``oldest`` is the one for the next SOLVE.
    ``correction`` is e_p, for the slice that NORMALISE is ``selecting``.

    Latency: 1 cycle from FIND's last slice to ``pivot``. Throughput: 1 slice per cycle.
    """

    def __init__(self, config: Config, step: data.StructLayout) -> None:
        self._config, width = config, 4 * config.elements
        place = {"found": 1, "slice": slice_number(config), "lane": range(max(2, config.elements))}
        super().__init__(
            dict.fromkeys(("selecting", "executing"), In(step))
            | dict.fromkeys(("pivot", "oldest"), Out(data.StructLayout(place)))
            | {"operand": In(width), "correction": Out(width), "solved": Out(1)}
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        p, lanes, pivot = self._config.params, self._config.elements, self.pivot
        early, late, action = self.selecting, self.executing, self.executing.control.action
        # A ring like the bus. The lanes past m count as used from the start.
        size = lanes * self._config.slices
        used, rank = Signal(size, init=(1 << size) - (1 << p.m)), Signal(range(p.m + 1))

        candidates = Cat(self.operand.word_select(j, 4).any() & ~used[j] for j in range(lanes))
        found, lane = lowest_set(m, wire(m, candidates, "candidates"))
        with m.If((action == Action.FIND) & (late.first | ~pivot.found)):
            m.d.sync += [pivot.found.eq(found), pivot.slice.eq(late.slice), pivot.lane.eq(lane)]

        here = (early.control.action == Action.NORMALISE) & (early.slice == pivot.slice)
        unit = wire(m, Cat(here & pivot.found & (pivot.lane == j) for j in range(lanes)), "unit")
        m.d.comb += self.correction.eq(Cat(Cat(bit, Const(0, 3)) for bit in unit))
        marking = early.works & (early.control.action == Action.NORMALISE)
        with m.If(marking | (action == Action.FIND)):
            m.d.sync += used.eq(Cat(used[lanes:], used[:lanes] | unit))

        normalised = late.first & (action == Action.NORMALISE)
        m.d.sync += [rank.eq(rank + (normalised & pivot.found)), self.solved.eq(rank == p.m)]
        with m.If(action == Action.RETRY):
            m.d.sync += [rank.eq(0), used.eq(used.init)]
        logging = normalised | late.first & (action == Action.SOLVE)
        m.d.comb += self.oldest.eq(pivot_log(m, pivot, p.k * p.o, logging))
        return m
