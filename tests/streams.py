"""Driving an Amaranth component's streams in Amaranth's simulator."""

import random
from typing import NamedTuple

from amaranth.sim import Simulator


class Traffic(NamedTuple):
    outputs: list
    times: list  # the cycle in which each output was taken


def simulate(dut, *testbenches):
    simulator = Simulator(dut)
    simulator.add_clock(1e-8, if_exists=True)
    for testbench in testbenches:
        simulator.add_testbench(testbench)
    simulator.run()


async def exchange(ctx, i, o, inputs, count, *, stall_rate=0.0, seed=1, before=None):
    """Offer ``inputs`` on ``i`` and take ``count`` outputs from ``o``, both with random stalls."""
    rng, pending, traffic, offering = random.Random(seed), list(inputs), Traffic([], []), False
    for cycle in range(20_000):
        if len(traffic.outputs) == count:
            ctx.set(o.ready, 0)
            return traffic
        if i is not None:
            offering = bool(pending) and (offering or rng.random() >= stall_rate)
            ctx.set(i.valid, offering)
            if offering:
                ctx.set(i.payload, pending[0])
        ctx.set(o.ready, rng.random() >= stall_rate)
        if before:
            before(len(traffic.outputs))
        if ctx.get(o.valid & o.ready):
            traffic.outputs.append(ctx.get(o.payload))
            traffic.times.append(cycle)
        if offering and ctx.get(i.ready):
            pending.pop(0)
            offering = False
        await ctx.tick()
    raise TimeoutError(f"only {len(traffic.outputs)} of {count} outputs came")
