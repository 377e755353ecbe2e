"""The m-vectors of P3, from the request."""

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In

from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.mayo.circuit.supply.buffers import VectorQueue
from mayo.hw.mayo.circuit.supply.collector import Collector, OneVector
from mayo.hw.mayo.circuit.supply.encoding import decode
from mayo.hw.mayo.circuit.supply.outlet import Supply
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.supply import COLLECTOR_LATENCY


class P3Supply(Supply):
    """The m-vectors of one P3, after which it needs a reset. ``P3Model`` has the timing.

    If it is ``buffered`` it holds all of P3, so that the message behind it can be hashed while P1
    and P2 stream. Otherwise it holds one m-vector, and pushes back.

    Ports, besides those of ``Supply``:
        i: In, a stream of P3's 64-bit words, the last one padded. ``i.ready`` is a register.
    """

    def __init__(self, config: Config, lead: int, *, buffered: bool) -> None:
        self._buffered = buffered
        super().__init__(config, lead, i=In(stream.Signature(8 * BEAT_BYTES)))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        if self._buffered:
            self._delegate(m, self._add_queue(m))
        else:
            m.submodules.buffer = buffer = OneVector(self._config, self._lead, BEAT_BYTES)
            wiring.connect(m, wiring.flipped(self.i), buffer.i)
            self._delegate(m, buffer)
        return m

    def _add_queue(self, m: Module) -> VectorQueue:
        """Add a queue that never fills, and what writes to it."""
        config, sets = self._config, self._config.sets
        # Tiny m-vectors also fit the last word's padding.
        depth = max(BEAT_BYTES * beats(p.P3_bytes) // p.m_bytes for p in sets)
        m.submodules.buffer = queue = VectorQueue(config, self._lead, depth)
        m.submodules.collector = collector = Collector(BEAT_BYTES, [p.m_bytes for p in sets])
        m.d.comb += collector.set.eq(self.set)
        wiring.connect(m, wiring.flipped(self.i), collector.i)
        arriving = Signal(COLLECTOR_LATENCY)
        m.d.sync += arriving.eq(Cat(collector.last_step, arriving))
        vector = decode(config, self.set, collector.o)
        m.d.comb += [queue.i.valid.eq(arriving[-1]), queue.i.payload.eq(vector)]
        return queue
