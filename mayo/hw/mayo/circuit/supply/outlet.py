"""How the engine takes m-vectors: it claims one, and gets its slices a fixed time later."""

from itertools import pairwise

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select
from mayo.hw.mayo.circuit.sets import chosen_by_set, set_port
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.supply import FETCH_CYCLES, check_lead, filled_slices


class Supply(wiring.Component):
    """A unit that gives m-vectors to a pipeline that cannot stall. A subclass adds ``ports``.

    Latency: ``lead`` cycles, at least 3, from a claim to the first slice.

    Ports:
        set: In, the number of the parameter set, whose m and ``slices`` are meant below. It changes
            only between a reset and the first stream.
        available: Out(1), from a flip-flop. An m-vector may be claimed in this cycle.
        claim: In(1), only while ``available``, and ``config.slices`` cycles or more after the last.
            It may come late in its cycle.
        o: Out(4 elements), from a register. Slice j of the m-vector that is claimed in cycle t is
            here in cycle t + ``lead`` + j. Elements beyond m are zero, and so is every other cycle.
    """

    def __init__(self, config: Config, lead: int, **ports: wiring.Member) -> None:
        check_lead(lead)
        self._config, self._lead = config, lead
        claiming = {"available": Out(1), "claim": In(1), "o": Out(4 * config.elements)}
        super().__init__({"set": set_port(config)} | claiming | ports)

    def _delegate(self, m: Module, inner: "Supply") -> None:
        """Let the submodule ``inner`` answer the claims."""
        m.d.comb += [
            inner.set.eq(self.set),
            self.available.eq(inner.available),
            inner.claim.eq(self.claim),
            self.o.eq(inner.o),
        ]


class Outlet:
    """The last register of ``supply``, and the count of cycles from a claim, added to ``m``.

    Attributes:
        claimed: High in the cycle after a claim.
        fetch: High 2 cycles before the first slice is on ``o``.
        idle: Low in the cycles in which the slices are read, each a cycle before it is on ``o``.
        ending: High in the cycle before the last of those.
    """

    def __init__(self, m: Module, supply: Supply, config: Config, lead: int) -> None:
        self._m, self._o, self._slices = m, supply.o, filled_slices(config)
        self._config, self._set = config, supply.set
        self._lasts = [filled_slices(view) - 1 for view in config.views]

        claims = Signal(lead - FETCH_CYCLES)  # bit t: there was a claim t + 1 cycles ago
        m.d.sync += claims.eq(claims << 1 | supply.claim)
        self.claimed, self.fetch = claims[0], claims[-1]

        self.idle = Signal(init=1, name="idle")
        self._index = Signal(range(self._slices), init=self._slices - 1, name="slice_index")
        self.ending = chosen_by_set(
            self._set, self._lasts, lambda last: self._index == last - 1 if last else self.fetch
        )
        self._resting = self._index == lookup(self._lasts, self._set)
        if len(set(self._lasts)) > 1:  # a reset leaves the index at the longest vector's end
            self._resting |= self.idle
        with m.If(self.fetch):
            m.d.sync += [self.idle.eq(0), self._index.eq(0)]
        with m.Elif(self._resting):
            m.d.sync += self.idle.eq(1)
        with m.Else():
            m.d.sync += self._index.eq(self._index + 1)

    def show_vector(self, vector: Value) -> None:
        """Drive ``o`` from an m-vector, which holds still while ``idle`` is low."""
        width = len(self._o)
        slices = [vector[width * j :][:width] for j in range(self._slices)]
        self.show_slices(select(slices, self._index))

    def show_slices(self, slices: Value) -> None:
        """Drive ``o`` from a value that is each slice in turn while ``idle`` is low."""
        m, shown = self._m, Signal(len(slices), reset_less=True, name="shown")
        with m.If(self.idle):  # this is the flip-flops' synchronous reset, and takes no LUT
            m.d.sync += shown.eq(0)
        with m.Else():
            m.d.sync += shown.eq(slices)
        m.d.comb += self._o.eq(shown)
        if len({p.m for p in self._config.sets}) > 1:
            self._clear_beyond_m(shown)

    def _clear_beyond_m(self, shown: Signal) -> None:
        """Give zeros for the rest of a set's last slice, by the flip-flops' reset too."""
        m, elements = self._m, self._config.elements
        ends = [(p.m - 1) % elements + 1 for p in self._config.sets]
        for start, stop in pairwise(sorted({*ends, elements})):
            with m.If(self._resting & lookup([int(end <= start) for end in ends], self._set)):
                m.d.sync += shown[4 * start : 4 * stop].eq(0)
