"""The m-vectors of P1, P2 and lambda, from AES-128 in counter mode."""

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In

from mayo.hw.lib.aes import CounterMode
from mayo.hw.lib.expressions import wire
from mayo.hw.lib.gearbox import Gearbox
from mayo.hw.lib.timing import ceil_div
from mayo.hw.lib.tower_aes import TowerCounterMode
from mayo.hw.mayo.circuit.supply.buffers import MatrixStore, OnDemand, VectorQueue
from mayo.hw.mayo.circuit.supply.collector import OneVector
from mayo.hw.mayo.circuit.supply.encoding import decode
from mayo.hw.mayo.circuit.supply.outlet import Supply
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.supply import AES_BLOCK_BYTES, Buffering, buffering, queue_depth


def _build_aes(config: Config) -> wiring.Component:
    longest = max(max(p.P1_bytes + p.P2_bytes, p.n * p.m_bytes) for p in config.sets)
    cores, blocks = config.aes_cores, ceil_div(longest, AES_BLOCK_BYTES)
    if config.aes == "tower" and not config.parts.aes:
        return TowerCounterMode(cores=cores, blocks=blocks)
    tables = {"tables": True} if config.aes == "tables" else {}
    build = config.parts.aes or CounterMode
    return build(cores=cores, blocks=blocks, pipelined=config.aes != "iterative", **tables)


class Keystream(Supply):
    """The m-vectors of P1 and P2, or the n of lambda. ``Buffering`` lists the ways to keep them.

    A start comes with no claim, and when all earlier claims have been shown. ``available`` is low
    from the next cycle until the new stream's first m-vector. ``KeystreamModel`` has the timing.

    Ports, besides those of ``Supply``:
        start_P: In(1), which begins P1 and P2.
        public_seed: In(128), their key, with ``start_P``.
        start_lambda: In(1), which begins lambda. It is ignored if no set has a linear term.
        lambda_key: In(128), with ``start_lambda``.
        lambda_iv: In(128), with ``start_lambda``.
    """

    def __init__(self, config: Config, lead: int) -> None:
        keys = dict.fromkeys(("public_seed", "lambda_key", "lambda_iv"), In(128))
        super().__init__(config, lead, start_P=In(1), start_lambda=In(1), **keys)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, lead = self._config, self._lead
        m.submodules.aes = aes = _build_aes(config)
        start, of_lambda = self._start_aes(m, aes)
        restart = wire(m, start | aes.start, "restart")  # the old stream is valid in both cycles

        kind = buffering(config)
        buffer: Supply
        if kind is Buffering.ONE_VECTOR:
            buffer = OneVector(config, lead, AES_BLOCK_BYTES)
            wiring.connect(m, aes.o, buffer.i)
        else:
            if kind is Buffering.ON_DEMAND:
                buffer = OnDemand(config, lead)
            elif kind is Buffering.QUEUE:
                buffer = VectorQueue(config, lead, queue_depth(lead))
            else:
                buffer = MatrixStore(config, lead)
            self._regroup(m, aes, buffer.i)

        if kind is Buffering.STORE:
            m.submodules.buffer = buffer
            m.d.comb += [
                buffer.stop.eq(start),
                buffer.start_P.eq(aes.start & ~of_lambda),
                buffer.start_lambda.eq(aes.start & of_lambda),
            ]
        else:
            m.submodules.buffer = ResetInserter(restart)(buffer)
        self._delegate(m, buffer)
        return m

    def _start_aes(self, m: Module, aes: wiring.Component) -> tuple[Signal, Signal]:
        """Start the AES from registers, a cycle late.

        Return the pulse of either start, and whether the AES's own start is for lambda.
        """
        start, of_lambda = Signal(name="start"), Signal()
        key, iv = Signal(128, reset_less=True, name="key"), Signal(128, reset_less=True)
        m.d.comb += [start.eq(self.start_P), aes.key.eq(key)]
        m.d.sync += [aes.start.eq(start), key.eq(self.public_seed)]
        if any(p.linear_term for p in self._config.sets):
            m.d.comb += aes.iv.eq(iv)
            # The zero is the flip-flops' synchronous reset, and takes no LUT.
            m.d.sync += [iv.eq(Mux(self.start_P, 0, self.lambda_iv)), of_lambda.eq(~self.start_P)]
            with m.If(self.start_lambda):
                m.d.comb += start.eq(1)
                m.d.sync += key.eq(self.lambda_key)
        return start, of_lambda

    def _regroup(self, m: Module, aes: wiring.Component, vectors: stream.Interface) -> None:
        """Cut the AES's blocks into m-vectors, with no loss of rate."""
        config, word_bytes = self._config, AES_BLOCK_BYTES * self._config.aes_cores
        gearbox = Gearbox(word_bytes, *(p.m_bytes for p in config.sets), public=True)
        m.submodules.gearbox = gearbox
        wiring.connect(m, aes.o, gearbox.i)
        m.d.comb += [
            gearbox.flush.eq(aes.start),
            gearbox.length.eq(self.set),
            vectors.payload.eq(decode(config, self.set, gearbox.o.payload)),
            vectors.valid.eq(gearbox.o.valid),
            gearbox.o.ready.eq(vectors.ready),
        ]
