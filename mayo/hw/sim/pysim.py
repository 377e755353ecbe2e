"""Simulating a core with Amaranth's own simulator, which needs no compiler and is far slower."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from amaranth import Value
from amaranth.sim import Simulator

from mayo._support.notices import progress_bar
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.sim.probe import Hook, Probe
from mayo.hw.verilog.design import Design, Exchange, SimulationHung
from mayo.hw.verilog.netlist import prefer_port_names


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
        valid = bool(beat) or not sent  # an empty packet is one empty beat
        ctx.set(s.tdata, int.from_bytes(beat, "little"))
        ctx.set(s.tkeep, (1 << len(beat)) - 1)
        ctx.set(s.tlast, sent + BEAT_BYTES >= len(packet))
        ctx.set(s.tvalid, valid)
        if answered and ctx.get(s.tready):
            return Exchange(bytes(response), dict(sorted(phases.items())), recovery)
        on_cycle()
        if valid and ctx.get(s.tready):
            sent += BEAT_BYTES
        if answered:
            recovery += 1
        elif sent:
            phases[ctx.get(Value.cast(core.phase))] += 1
        if ctx.get(m.tvalid):
            length = ctx.get(m.tkeep).bit_length()
            response += ctx.get(m.tdata).to_bytes(BEAT_BYTES, "little")[:length]
            answered = bool(ctx.get(m.tlast))
        await ctx.tick()
    raise SimulationHung(limit)


class Testbench:
    """Advances a simulation only while a packet is on its way."""

    def __init__(self, design: Design, hook: Hook | None) -> None:
        self._label, self._core = design.label, design.build()
        self._probe = Probe(self, hook) if hook else None
        self._request: tuple[bytes, int]
        self._response: Exchange | None = None
        self.simulator = Simulator(self._core)
        self.simulator.add_clock(10e-9)
        self.simulator.add_testbench(self._serve)
        prefer_port_names(self.simulator._design)  # as the Verilog has them
        self._signals = {
            ".".join([*part.name[1:], name]): signal
            for part in self.simulator._design.fragments.values()
            for signal, name in part.signal_names.items()
        }

    async def _serve(self, ctx: Any) -> None:
        self._ctx = ctx
        while True:
            packet, limit = self._request
            self._response = await drive(ctx, self._core, packet, limit, self._on_cycle)
            await ctx.delay(0)  # back to `exchange`, within the same cycle

    def _on_cycle(self) -> None:
        self._progress.update()
        if self._probe:
            self._probe.visit()

    def read(self, name: str) -> tuple[int, int] | None:
        signal = self._signals.get(name)
        return None if signal is None else (len(signal), self._ctx.get(signal.as_unsigned()))

    def write(self, name: str, value: int) -> None:
        self._ctx.set(self._signals[name], value)

    def exchange(self, packet: bytes, expected: int, limit: int) -> Exchange:
        self._request, self._response = (packet, limit), None
        with progress_bar(True, total=expected, unit="cycle", label=self._label) as self._progress:
            while self._response is None:
                self.simulator.advance()
        return self._response


@contextmanager
def start(design: Design, vcd: Path | None, hook: Hook | None) -> Iterator[Testbench]:
    bench = Testbench(design, hook)
    with bench.simulator.write_vcd(str(vcd)) if vcd else nullcontext():
        yield bench
