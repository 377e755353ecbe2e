"""Gauss-Jordan elimination on shares, in which not even a pivot's row is known."""

from amaranth import Cat, Const, EnableInserter, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import cut, registered, select, wire
from mayo.hw.lib.masking import SHARES, Masks, Opener, Shares, assign, registers
from mayo.hw.lib.memories import simple_ram, write
from mayo.hw.mayo.circuit.masked.gadgets import Inverse, PivotSearch, Scale, Select
from mayo.hw.mayo.cycles.masked_solver import PRODUCT_LATENCY, SolverShape
from mayo.hw.mayo.isa import ON_A_COLUMN, Action

_READING = Action.SEARCH, Action.CHOOSE, Action.REDUCE, Action.READ_UNKNOWN
_REDUCING = Action.SEARCH, Action.REDUCE


def _turned(ring: Signal, entering: Value) -> Value:
    """Return a ring of slices without its first, and with ``entering`` behind its last."""
    return Cat(ring[len(entering) :], entering)


class MaskedSolver(wiring.Component):
    """Keep the columns of (A | y), and do ``action`` to the one at ``address``, slice by slice.

    - LOAD stores ``bus``, and FORGET stores zeros. After a LOAD there is no pivot.
    - REDUCE applies the pivot's row operations, as the plain ``Solver`` describes them.
    - SEARCH does so too, and then looks for a pivot in the result while other columns are reduced.
    - CHOOSE takes that pivot, and inverts it. A column with none has an inverse of zero.
    - COUNT_RANK looks for an unused row, and OPEN_RANK makes ``solved`` public.
    - READ_UNKNOWN gives the next element of x, from the column that was reduced last.

    Latency: see ``SolverShape``. Throughput: 1 slice per cycle.

    Ports:
        action: In, from a register. It is NONE in all other cycles.
        address: In, a column. For READ_UNKNOWN it is where the element belongs.
        bus: In, two shares of a column. They hold while LOAD takes the slices.
        equations: In, a bit for each row that the system has.
        mask: In, fresh random bits.
        take: Out(1), high in a cycle that uses up ``mask``.
        solved: Out(1), whether every row has a pivot.
        solution: Out(4), two shares of an element of x, with ``valid``.
        unknown: Out, the ``address`` that it belongs at.
    """

    def __init__(self, shape: SolverShape, columns: int, addresses: int) -> None:
        self._shape, self._columns = shape, columns
        super().__init__(
            {
                "action": In(Action),
                "address": In(range(addresses)),
                "bus": In(4 * shape.rows).array(2),
                "equations": In(shape.rows),
                "mask": In(shape.mask_bits),
                "take": Out(1),
                "solved": Out(1),
                "solution": Out(4).array(2),
                "unknown": Out(range(addresses)),
                "valid": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shape = self._shape
        self._masks, self._running = Masks(m, self.mask), Signal(name="running")
        self._stages = stages = self._add_stages(m)
        self._system = [
            simple_ram(m, f"system{d}", 4 * shape.lanes, self._columns * shape.slices)
            for d in SHARES
        ]
        # For each column, a bit for each row, which is set in that of its pivot.
        self._log = [
            simple_ram(m, f"pivots{d}", shape.lanes, self._columns * shape.slices) for d in SHARES
        ]

        column, pivot = self._read(m)
        element = self._select(m, column, pivot)
        reduced = self._reduce(m, column, pivot, element)
        self._write(m, reduced)
        searching = self._search(m, reduced)

        # The gadgets move only while they are needed, so that other units can have the masks. After
        # a reset there are none, and the memories still show shares until they are forgotten.
        under_way = Cat(~stage.action.matches(Action.NONE, Action.FORGET) for stage in stages[:-1])
        m.d.sync += self._running.eq(under_way.any() | searching)
        done = stages[shape.selected]
        m.d.comb += [
            self.take.eq(self._running | (stages[0].action == Action.LOAD)),
            *assign(self.solution, element),
            self.unknown.eq(done.address),
            self.valid.eq((done.action == Action.READ_UNKNOWN) & (done.slice == 0)),
        ]
        return m

    def _apply(self, name: str, gadget: wiring.Component, **operands: Shares) -> Shares:
        return self._masks.apply(name, EnableInserter(self._running)(gadget), **operands)

    def _is_last(self, stage: data.View) -> Value:
        return stage.slice == self._shape.slices - 1

    def _add_stages(self, m: Module) -> list[data.View]:
        """Return the action and the slice that is in each stage, the one that is read first."""
        shape = self._shape
        layout = data.StructLayout(
            {"action": Action, "address": len(self.address), "slice": range(shape.slices)}
        )
        stages = [Signal(layout, name=f"stage{number}") for number in range(shape.inverted + 1)]
        m.d.sync += assign(stages[1:], stages[:-1])
        first, second = stages[:2]
        with m.If(self.action.matches(*ON_A_COLUMN)):
            m.d.comb += [first.action.eq(self.action), first.address.eq(self.address)]
        with m.Elif((second.action != Action.NONE) & ~self._is_last(second)):
            m.d.comb += [first.eq(second), first.slice.eq(second.slice + 1)]
        return stages

    def _read(self, m: Module) -> tuple[Shares, Shares]:
        """Return the slices of a column and of the pivot's row, for stage 1."""
        stage = self._stages[0]
        chosen = Signal(range(self._columns), name="chosen")  # the column whose pivot is in use
        y = Signal.like(chosen, name="y")
        unknown = stage.action == Action.READ_UNKNOWN
        with m.If(stage.action == Action.CHOOSE):
            m.d.sync += chosen.eq(stage.address)
        with m.Elif(unknown & self._is_last(stage)):
            m.d.sync += chosen.eq(chosen + 1)
        with m.Elif(self.action == Action.OPEN_RANK):
            m.d.sync += chosen.eq(0)
        with m.If(stage.action == Action.REDUCE):
            m.d.sync += y.eq(stage.address)

        for memories, number in [
            (self._system, Mux(unknown, y, stage.address)),
            (self._log, Mux(stage.action == Action.CHOOSE, stage.address, chosen)),
        ]:
            for _, reader in memories:
                m.d.comb += reader.addr.eq(Cat(stage.slice, number))
                m.d.comb += reader.en.eq(stage.action.matches(*_READING))
        column, pivot = ([port.data for _, port in each] for each in (self._system, self._log))
        return column, pivot

    def _select(self, m: Module, column: Shares, pivot: Shares) -> Shares:
        """Return the column's element in the pivot's row, from the stage ``selected`` on."""
        in_slice = self._apply("select", Select(self._shape.lanes), a=pivot, b=column)
        if self._shape.slices == 1:
            return in_slice
        stage = self._stages[1 + PRODUCT_LATENCY]
        so_far, element = registers(4, "so_far"), registers(4, "element")
        total = [
            wire(m, in_slice[d] ^ Mux(stage.slice == 0, 0, so_far[d]), f"total{d}") for d in SHARES
        ]
        m.d.sync += assign(so_far, total)
        with m.If(self._is_last(stage)):
            m.d.sync += assign(element, total)
        return element

    def _reduce(self, m: Module, column: Shares, pivot: Shares, element: Shares) -> Shares:
        """Return d + (d[p] / c[p]) (c + e_p), a slice of it in the stage ``stored``."""
        shape, stages, width = self._shape, self._stages, len(column[0])
        reciprocal = registers(4, "reciprocal")
        inverse = self._apply("inverse", Inverse(), x=element)
        inverted = stages[shape.inverted]
        with m.If(stages[0].action == Action.LOAD):
            m.d.sync += [share.eq(0) for share in reciprocal]
        with m.Elif((inverted.action == Action.CHOOSE) & (inverted.slice == 0)):
            m.d.sync += assign(reciprocal, inverse)

        direction = registers(width * shape.slices, "direction")  # c + e_p
        factor = self._apply("factor", Scale(1), a=element, b=reciprocal)
        front = [ring[:width] for ring in direction]
        change = self._apply("scale", Scale(shape.lanes), a=factor, b=front)

        reduced, scaling = [], stages[shape.divided].action
        for d in SHARES:
            delayed = {1: column[d] ^ Mux(stages[1].action == Action.CHOOSE, pivot[d], 0)}
            for stage in range(2, shape.stored + 1):
                delayed[stage] = registered(m, delayed[stage - 1], f"delayed{stage}_{d}")
            with m.If(scaling == Action.CHOOSE):
                m.d.sync += direction[d].eq(_turned(direction[d], delayed[shape.divided]))
            with m.Elif(scaling.matches(*_REDUCING)):
                m.d.sync += direction[d].eq(_turned(direction[d], front[d]))
            reduced.append(wire(m, delayed[shape.stored] ^ change[d], f"reduced{d}"))
        return reduced

    def _write(self, m: Module, reduced: Shares) -> None:
        """Store a slice that is reduced, loaded or forgotten."""
        shape, first, last = self._shape, self._stages[0], self._stages[self._shape.stored]
        width = len(reduced[0])
        refresh = self._masks.take(width)  # the columns of A are sums of the same shared vectors
        reducing = wire(m, last.action.matches(*_REDUCING), "reducing")
        loading = wire(m, first.action == Action.LOAD, "loading")
        for d, (writer, _) in enumerate(self._system):
            padded = Cat(self.bus[d], Const(0, width * shape.slices - len(self.bus[d])))
            elements = wire(m, select(cut(padded, width), first.slice), f"loaded{d}")
            planes = Cat(elements[b::4] for b in range(4))
            write(
                m,
                writer,
                reducing | loading | (first.action == Action.FORGET),
                Mux(reducing, Cat(last.slice, last.address), Cat(first.slice, first.address)),
                Mux(reducing, reduced[d], Mux(loading, planes ^ refresh, 0)),
            )

    def _search(self, m: Module, reduced: Shares) -> Value:
        """Look at each slice of a column in turn, and log its pivot. Return whether it goes on."""
        shape, first, last = self._shape, self._stages[0], self._stages[self._shape.stored]
        searched = registers(4 * shape.lanes * shape.slices, "searched")
        free = registers(shape.lanes * shape.slices, "free")  # the rows without a pivot
        none_yet = registers(1, "none_yet")  # in the slices that were looked at
        gadget = PivotSearch(shape.lanes, continued=shape.slices > 1)
        operands = {
            "column": [ring[: 4 * shape.lanes] for ring in searched],
            "free": [ring[: shape.lanes] for ring in free],
        }
        if shape.slices > 1:
            operands["none_earlier"] = none_yet
        found = self._apply("search", gadget, **operands)

        taking = last.action == Action.SEARCH
        counting = self.action == Action.COUNT_RANK
        searching, anywhere = Signal(name="searching"), Signal(name="anywhere")
        column = Signal(range(self._columns), name="searched_column")
        number = Signal(range(shape.slices), name="searched_slice")
        waited = Signal(range(shape.search_period), name="waited")
        settled = wire(m, waited == shape.search_period - 1, "settled")
        m.d.comb += gadget.anywhere.eq(anywhere)
        m.d.sync += waited.eq(Mux(searching & ~settled, waited + 1, 0))
        with m.If(taking | settled):
            m.d.sync += assign(searched, [_turned(searched[d], reduced[d]) for d in SHARES])
        with m.If(settled):
            m.d.sync += [
                *(free[d].eq(_turned(free[d], operands["free"][d] ^ found[d])) for d in SHARES),
                *assign(none_yet, gadget.none),
                number.eq(number + 1),
                searching.eq(number != shape.slices - 1),
            ]
        with m.If(taking & self._is_last(last) | counting):
            m.d.sync += [searching.eq(1), anywhere.eq(counting), column.eq(last.address)]
            m.d.sync += assign(none_yet, [Const(1), Const(0)])
        with m.If(first.action == Action.LOAD):
            m.d.sync += assign(free, [self.equations, Const(0)])

        forgetting = first.action == Action.FORGET
        address = Mux(forgetting, Cat(first.slice, first.address), Cat(number, column))
        for (writer, _), share in zip(self._log, found, strict=True):
            write(m, writer, forgetting | settled & ~anywhere, address, Mux(forgetting, 0, share))

        m.submodules.opener = opener = Opener(1)
        m.d.comb += [
            *assign(opener.i, none_yet),
            opener.take.eq(self.action == Action.OPEN_RANK),
            self.solved.eq(opener.opened),
        ]
        return searching | counting
