"""Simulating a core with Amaranth's own simulator, which needs no compiler and is far slower."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from amaranth import Value
from amaranth.sim import Simulator
from tqdm import tqdm

from mayo.hw.flow.design import Design, Exchange, SimulationHung
from mayo.hw.lib.timing import BEAT_BYTES


async def drive(
    ctx: Any, core: Any, packet: bytes, limit: int, on_cycle: Callable[[], object] = lambda: None
) -> Exchange:
    """Send one packet and take the response, with no stalls, from inside a testbench."""
    s, m = core.s_axis, core.m_axis
    ctx.set(m.tready, 1)
    phases: Counter[int] = Counter()
    sent, response, recovery, answered = 0, bytearray(), 0, False
    for _ in range(limit):
        beat = packet[sent : sent + BEAT_BYTES]
        ctx.set(s.tdata, int.from_bytes(beat, "little"))
        ctx.set(s.tkeep, (1 << len(beat)) - 1)
        ctx.set(s.tlast, sent + BEAT_BYTES >= len(packet))
        ctx.set(s.tvalid, bool(beat))
        if ctx.get(s.tready):
            if answered:
                return Exchange(bytes(response), dict(sorted(phases.items())), recovery)
            sent += len(beat)
        if answered:
            recovery += 1
        elif sent:
            phases[ctx.get(Value.cast(core.phase))] += 1
            on_cycle()
        if ctx.get(m.tvalid):
            length = ctx.get(m.tkeep).bit_length()
            response += ctx.get(m.tdata).to_bytes(BEAT_BYTES, "little")[:length]
            answered = bool(ctx.get(m.tlast))
        await ctx.tick()
    raise SimulationHung(limit)


def exchange(
    design: Design, packet: bytes, limit: int, expected: int, vcd: Path | None = None
) -> Exchange:
    core, results = design.build(), []
    simulator = Simulator(core)
    simulator.add_clock(10e-9)
    with tqdm(total=expected, desc=design.label, unit="cycle", leave=False, delay=1) as progress:

        async def testbench(ctx: Any) -> None:
            results.append(await drive(ctx, core, packet, limit, progress.update))

        simulator.add_testbench(testbench)
        with simulator.write_vcd(str(vcd)) if vcd else nullcontext():
            simulator.run()
    return results[0]
