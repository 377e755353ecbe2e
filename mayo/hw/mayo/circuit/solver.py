"""The pivot logic of the elimination. The ALUs do its arithmetic."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import cut, registered, select, times_constant, wire
from mayo.hw.mayo.circuit.datapath.scalars import element_addition
from mayo.hw.mayo.circuit.field import inverse, picked
from mayo.hw.mayo.circuit.sets import chosen_by_set, constant_by_set, set_port
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action

_SEARCHED_AT_ONCE = 8  # elements, in the first of the search's two cycles


def _first_found(m: Module, candidates: Sequence[tuple[Value, Value]]) -> tuple[Value, Value]:
    """Each candidate is whether it is found, and its payload. Return the first that is found.

    Its number follows its payload. The tree has logarithmic depth.
    """
    if len(candidates) == 1:
        return candidates[0]
    half = 1 << (len(candidates) - 1).bit_length() - 1
    low_found, low = _first_found(m, candidates[:half])
    high_found, high = _first_found(m, candidates[half:])
    return wire(m, low_found | high_found, "found"), Cat(Mux(low_found, low, high), ~low_found)


class Solver(wiring.Component):
    """Choose a pivot in each word of the system, and read off the solution at the end.

    - FIND takes the first non-zero element of the bus that can be a pivot.
    - NORMALISE counts that pivot, and logs it. On a column, it also adds e_p to the bus.
    - SOLVE, once for each word and in the same order, gives an element of x. In back-substitution
      it follows the word's own FIND instead.
    - RETRY forgets the rank.

    On a column c with its pivot in row p, the row operations add (d[p] / c[p]) (c + e_p) to every
    other column d. On a row they add (d[p] / c[p]) c. Either way the pivots fall in the leftmost
    independent columns, as the specification's do.

    Latency: ``PIVOT_FOUND``, ``PIVOT_INVERTED``, ``RANK_COUNTED`` and ``ELEMENT_SOLVED``.
    Throughput: 1 step per cycle.

    Ports:
        steps: In, those in the pipeline.
        set: In, the number of the job's set.
        vector: In, the bus's slice for the step in ``EXECUTE``.
        pivot: Out, whether the last FIND has ``found`` one, its ``slice``, and its ``lane`` there.
        inverse: Out(4), the pivot's, or zero if there is none.
        correction: Out, the slice of e_p for the step that is ``FETCHED``, or zero.
        solution: Out, an addition to r in the scalar memory.
        solved: Out(1), whether the rank is m.
    """

    def __init__(self, config: Config, steps: data.StructLayout) -> None:
        self._config, width = config, 4 * config.elements
        place = {"found": 1, "slice": range(config.slices), "lane": range(config.elements)}
        super().__init__(
            {
                "steps": In(steps),
                "set": set_port(config),
                "vector": In(width),
                "pivot": Out(data.StructLayout(place)),
                "inverse": Out(4),
                "correction": Out(width),
                "solution": Out(element_addition(config)),
                "solved": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p, step = self._config.params, self.steps.EXECUTE
        self._search(m, self._rows_left(m) if self._config.by_rows else self._unused(m))

        rank = Signal(range(p.m + 1))
        normalising = step.acts & (step.control.action == Action.NORMALISE)
        full = rank == constant_by_set(self._config, self.set, lambda view: view.params.m)
        m.d.sync += [rank.eq(rank + (normalising & self.pivot.found)), self.solved.eq(full)]
        with m.If(step.control.action == Action.RETRY):
            m.d.sync += rank.eq(0)

        if self._config.solver == "echelon":
            self._solve(m, self.pivot)
        else:
            words = [x.m if self._config.by_rows else x.k * x.o for x in self._config.sets]
            log = Signal(data.ArrayLayout(self.pivot.shape(), max(words)))
            with m.If(normalising | step.acts & (step.control.action == Action.SOLVE)):
                m.d.sync += log.eq(Cat(log[1:], self.pivot))
            oldest = chosen_by_set(self.set, words, lambda logged: log[max(words) - logged])
            self._solve(m, self.pivot.shape()(oldest))
        return m

    def _rows_left(self, m: Module) -> Value:
        """Return the lanes that can be a pivot in a row. A used one holds a zero, and y is none."""
        config, p = self._config, self._config.params
        unknowns = Const((1 << p.k * p.o) - 1, config.elements * config.slices)
        return select(cut(unknowns, config.elements), self.steps.EXECUTE.slice)

    def _unused(self, m: Module) -> Value:
        """Return the lanes that can be a pivot in a column, and mark those that have been one."""
        config, pivot, step = self._config, self.pivot, self.steps.FETCHED
        coming = registered(m, self.steps.READ.control.action == Action.NORMALISE, "marking")
        here = wire(m, coming & pivot.found & (pivot.slice == step.slice), "here")
        unit = wire(m, Cat(here & (pivot.lane == j) for j in range(config.elements)), "unit")
        m.d.comb += self.correction.eq(Cat(Cat(bit, Const(0, 3)) for bit in unit))

        used = [Signal(config.elements, name=f"used{j}") for j in range(config.slices)]
        for number, lanes in enumerate(used):
            with m.If(self.steps.OPERANDS.control.action == Action.RETRY):
                m.d.sync += lanes.eq(0)
            with m.Elif(step.slice == number):
                m.d.sync += lanes.eq(lanes | unit)
        return ~registered(m, select(used, self.steps.OPERANDS.slice), "taken")

    def _search(self, m: Module, allowed: Value) -> None:
        """Find the pivot: in one cycle the first of each group, and in the next the first group."""
        candidates = [
            (value.any() & free, value)
            for value, free in zip(cut(self.vector, 4), allowed, strict=True)
        ]
        groups = []
        for start in range(0, len(candidates), _SEARCHED_AT_ONCE):
            found, payload = _first_found(m, candidates[start : start + _SEARCHED_AT_ONCE])
            groups.append((registered(m, found, "in_group"), registered(m, payload, "of_group")))
        found, payload = _first_found(m, groups)

        pivot, step, value = self.pivot, self.steps.WRITE, Signal(4)
        finding = registered(m, self.steps.EXECUTE.control.action == Action.FIND, "finding")
        with m.If(finding & ((step.slice == 0) | ~pivot.found)):
            m.d.sync += [pivot.found.eq(found), pivot.slice.eq(step.slice)]
            m.d.sync += Cat(value, pivot.lane).eq(payload)
        m.d.sync += self.inverse.eq(Mux(pivot.found, inverse(value), 0))

    def _solve(self, m: Module, pivot: data.View) -> None:
        """Give the unknown that has this pivot. It is an element of y, which is on the bus."""
        config, p, step = self._config, self._config.params, self.steps.EXECUTE
        if config.by_rows:  # the pivot numbers the unknown, and y ends the row
            in_slice, lane = (Const(number) for number in divmod(p.k * p.o, config.elements))
            lane = Cat(lane, Const(0, len(pivot.lane)))
            address = step.element + times_constant(pivot.slice, config.elements) + pivot.lane
        else:
            in_slice, lane, address = pivot.slice, pivot.lane, step.element
        solving = (step.control.action == Action.SOLVE) & pivot.found & (step.slice == in_slice)
        m.d.sync += [
            self.solution.valid.eq(registered(m, solving, "solving")),
            self.solution.address.eq(registered(m, address, "unknown")),
            self.solution.value.eq(picked(m, self.vector, lane, Const(1))),
        ]
