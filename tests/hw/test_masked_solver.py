"""The masked solver alone: its solutions against galois's, and the latencies that it declares."""

import random
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest
from amaranth import Fragment
from leftovers import Places
from streams import simulate

from mayo import Params
from mayo.hw.mayo.circuit.masked.solver import MaskedSolver
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.latencies import SCALAR_ADDED, Resource, Stage, latencies
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.mayo.isa import Action, Instruction, Phase
from mayo.reference import GF16

MASKED = Config(Params(n=5, m=4, o=2, k=2, revision="r3"), protection="masked")


class Outcome(NamedTuple):
    solved: bool
    x: list | None  # only of a system that is solved


def due(system):
    """Return the outcome by galois's reduced form, with the free unknowns zero."""
    rows, unknowns = len(system), system.shape[1] - 1
    reduced, x = system.row_reduce(ncols=unknowns), [0] * unknowns
    if not reduced[rows - 1, :unknowns].any():
        return Outcome(False, None)
    for row in reduced:
        x[np.flatnonzero(row)[0]] = int(row[unknowns])
    return Outcome(True, x)


def systems(rows, unknowns, seed):
    """Return a dense (A | y) of full rank, then some that lack it, then awkward ones with it."""
    rng = np.random.default_rng(seed)

    def drawn(density=1.0, zero_columns=0):
        while True:
            values = rng.integers(1, 16, (rows, unknowns + 1))
            values[:, :unknowns] *= rng.random((rows, unknowns)) < density
            values[:, :zero_columns] = 0
            if due(GF16(values)).solved:
                return GF16(values)

    dependent, last_row_zero, reversed_pivots = drawn(), drawn(), drawn()
    dependent[0] = GF16(7) * dependent[1:].sum(axis=0)  # so it has solutions all the same
    last_row_zero[-1, :unknowns] = 0
    reversed_pivots[:, :rows] = GF16(9) * GF16.Identity(rows)[::-1]
    sparse = drawn(density=0.4, zero_columns=min(1, unknowns - rows))
    return [drawn(), dependent, last_row_zero, reversed_pivots, sparse]


class Driver:
    """Gives each action in the first cycle that the declared latencies allow."""

    def __init__(self, shape, unknowns, shortened=None):
        self.dut = MaskedSolver(shape, unknowns + 1, unknowns + 1)
        self.design = Fragment.get(self.dut, None)
        self._rng, self._cycle, self._ready, self._unknowns = random.Random(0), 0, {}, {}
        with mock.patch.object(SolverShape, "of", return_value=shape):
            self._declared = {
                action: latencies(MASKED, Instruction(Phase.ELIMINATE, {}, action=action))
                for action in Action
            }
        if shortened:
            action, resource = shortened
            self._declared[action].gives[resource] -= 1

    def _put_on_the_bus(self, ctx, value):
        share = self._rng.getrandbits(len(self.dut.bus[0]))
        ctx.set(self.dut.bus[0], share)
        ctx.set(self.dut.bus[1], share ^ value)

    async def _tick(self, ctx):
        dut = self.dut
        if ctx.get(dut.valid):
            self._unknowns[ctx.get(dut.unknown)] = ctx.get(dut.solution[0] ^ dut.solution[1])
        ctx.set(dut.mask, self._rng.getrandbits(len(dut.mask)))
        await ctx.tick()
        self._cycle += 1
        ctx.set(dut.action, Action.NONE)
        if self._cycle == self._ready.get(Resource.BUS):
            self._put_on_the_bus(ctx, self._rng.getrandbits(len(dut.bus[0])))

    async def wait(self, ctx, resource, lead=0):
        """Wait until a resource is there in so many cycles."""
        while self._cycle + lead < self._ready.get(resource, 0):
            await self._tick(ctx)

    async def act(self, ctx, action, address=0, column=None):
        needs, gives = self._declared[action]
        for resource, cycle in needs.items():
            await self.wait(ctx, resource, cycle - Stage.EXECUTE)
        for resource, cycle in gives.items():
            self._ready[resource] = self._cycle + cycle - Stage.EXECUTE
        ctx.set(self.dut.action, action)
        ctx.set(self.dut.address, address)
        if column is not None:
            self._put_on_the_bus(ctx, sum(int(x) << 4 * row for row, x in enumerate(column)))
        await self._tick(ctx)

    async def solve(self, ctx, system):
        """Return the outcome. The rank is opened early, so that nothing hides a later latency."""
        y, self._unknowns = system.shape[1] - 1, {}
        ctx.set(self.dut.equations, (1 << len(system)) - 1)
        for c in range(y + 1):
            await self.act(ctx, Action.LOAD, c, system[:, c])
        await self.act(ctx, Action.SEARCH, 0)
        for c in range(y - 1):
            await self.act(ctx, Action.CHOOSE, c)
            await self.act(ctx, Action.SEARCH, c + 1)
            for later in range(c + 2, y + 1):
                await self.act(ctx, Action.REDUCE, later)
        await self.act(ctx, Action.COUNT_RANK)
        await self.act(ctx, Action.OPEN_RANK)
        await self.wait(ctx, Resource.RANK)
        if not ctx.get(self.dut.solved):
            return Outcome(False, None)

        await self.act(ctx, Action.CHOOSE, y - 1)
        await self.act(ctx, Action.REDUCE, y)
        await self.act(ctx, Action.OPEN_RANK)  # which also turns to the first unknown
        for c in range(y):
            await self.act(ctx, Action.READ_UNKNOWN, c)
        await self.wait(ctx, Resource.SCALARS, SCALAR_ADDED - 1)
        return Outcome(True, [self._unknowns.get(c) for c in range(y)])

    def run(self, problems, then=None):
        """Return the outcome of each system, solved one after another. Then await ``then``."""
        outcomes = []

        async def testbench(ctx):
            for system in problems:
                outcomes.append(await self.solve(ctx, system))
            if then:
                await then(ctx)

        simulate(self.design, testbench)
        return outcomes


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("rows", "slices", "unknowns"),
    [
        (3, 1, 4),
        (3, 2, 3),  # with a row of padding
        full(2, 1, 2),
        full(4, 2, 7),
        full(5, 4, 6),  # its last slice is all padding
        full(8, 4, 8),
        full(7, 8, 9),  # a slice is one row
        full(13, 1, 15),
        full(9, 16, 9),
    ],
)
def test_it_finds_galois_s_rank_and_solution(rows, slices, unknowns):
    problems = systems(rows, unknowns, seed=rows)
    outcomes = Driver(SolverShape(rows, slices), unknowns).run(problems)
    assert outcomes == [due(system) for system in problems]
    assert [outcome.solved for outcome in outcomes] == [True, False, False, True, True]


def test_a_system_may_have_fewer_rows_and_columns_than_the_solver():
    problems = [systems(4, 4, seed=1)[0], *systems(2, 3, seed=1)[:2], systems(3, 3, seed=1)[3]]
    assert Driver(SolverShape(4, 2), 4).run(problems) == [due(system) for system in problems]


@pytest.mark.parametrize(
    ("slices", "action", "resource"),
    [
        (1, Action.SEARCH, Resource.PIVOT),
        *(
            full(slices, action, resource)
            for slices in (1, 4)
            for action, resource in [
                (Action.CHOOSE, Resource.INVERSE),
                (Action.COUNT_RANK, Resource.PIVOT),
                (Action.OPEN_RANK, Resource.RANK),
                (Action.READ_UNKNOWN, Resource.SCALARS),
            ]
        ),
        full(1, Action.REDUCE, Resource.COLUMN_STORED),
        full(2, Action.LOAD, Resource.BUS),
        *(
            full(2, Action[name], Resource.COLUMN_TAKEN)
            for name in ("SEARCH", "REDUCE", "READ_UNKNOWN")
        ),
    ],
    ids=str,
)
def test_each_declared_latency_is_needed(slices, action, resource):
    """With several slices, PIVOT after SEARCH and COLUMN_STORED have cycles to spare here."""
    problems = systems(4, 4, seed=2)[:4]
    outcomes = Driver(SolverShape(4, slices), 4, shortened=(action, resource)).run(problems)
    assert outcomes != [due(system) for system in problems]


@pytest.mark.parametrize("slices", [full(1), 2])
def test_it_forgets_the_system_and_then_takes_no_more_masks(slices):
    driver = Driver(SolverShape(3, slices), 3)
    places = Places(driver.design)
    memories = [f"{name}{share}" for name in ("system", "pivots") for share in (0, 1)]

    def holding(ctx):
        return [name for name in memories if any(map(ctx.get, places.under((name,))))]

    async def forget(ctx):
        assert holding(ctx) == memories
        for c in range(4):
            await driver.act(ctx, Action.FORGET, c)
        await driver.act(ctx, Action.CHOOSE, 0)
        assert ctx.get(driver.dut.take)
        await driver.wait(ctx, Resource.MASKS)
        assert (holding(ctx), ctx.get(driver.dut.take)) == ([], 0)

    driver.run(systems(3, 3, seed=3)[:1], then=forget)
