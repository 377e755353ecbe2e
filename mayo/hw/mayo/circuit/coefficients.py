"""The m-vectors of P1, P2, P3 and lambda, as streams."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.aes import CounterMode
from mayo.hw.lib.gearbox import Gearbox
from mayo.hw.lib.memories import Queue, simple_ram, write
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES, ceil_div
from mayo.hw.lib.tower_aes import TowerCounterMode
from mayo.hw.mayo.config import Config
from mayo.params import Params


def decode(p: Params, packed: Value) -> Value:
    """From an m-vector's bytes to its m elements. Both encodings are only wiring."""
    if p.encoding == "nibble":
        return packed[: 4 * p.m]
    return Cat(packed[plane * p.m + j] for j in range(p.m) for plane in range(4))


def encode(p: Params, vector: Value) -> Value:
    if p.encoding == "nibble":
        return Cat(vector[: 4 * p.m], Const(0, 4 * (p.m % 2)))
    return Cat(vector[4 * j + plane] for plane in range(4) for j in range(p.m))


KEYS = {
    **dict.fromkeys(("public_seed", "lambda_key", "lambda_iv"), In(128)),
    **dict.fromkeys(("start_P", "start_lambda"), In(1)),
}


def _build_aes(config: Config) -> wiring.Component:
    p, cores = config.params, config.aes_cores
    blocks = ceil_div(max(p.P1_bytes + p.P2_bytes, p.n * p.m_bytes), 16)
    if config.aes == "tower" and not config.parts.aes:
        return TowerCounterMode(cores=cores, blocks=blocks)
    tables = {"tables": True} if config.aes == "tables" else {}
    build = config.parts.aes or CounterMode
    return build(cores=cores, blocks=blocks, pipelined=config.aes != "iterative", **tables)


def add_aes(m: Module, config: Config, ports: wiring.Component) -> wiring.Component:
    """Add the AES cores to a component that has the ports ``KEYS``."""
    m.submodules.aes = aes = _build_aes(config)
    m.d.comb += [
        aes.start.eq(ports.start_P | ports.start_lambda),
        aes.key.eq(Mux(ports.start_lambda, ports.lambda_key, ports.public_seed)),
        aes.iv.eq(Mux(ports.start_lambda, ports.lambda_iv, 0)),
    ]
    return aes


class Keystream(wiring.Component):
    """The m-vectors of P1 and P2, or of lambda, on stream ``o``.

    ``start_P`` takes ``public_seed``, and ``start_lambda`` takes ``lambda_key`` and ``lambda_iv``.
    ``starting`` is high from then until the first word is valid. Unless the core makes its
    coefficients on the fly, the first ``start_P`` stores all of P1 and P2 before any is offered.

    Latency: that of the AES cores, or 2 cycles from the store. Throughput: 1 m-vector per cycle,
    or at least 1 in 10 cycles from iterative AES.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__(
            KEYS | {"o": Out(stream.Signature(4 * config.params.m)), "starting": Out(1)}
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, p = self._config, self._config.params
        aes = add_aes(m, config, self)
        m.submodules.gearbox = gearbox = Gearbox(16 * config.aes_cores, p.m_bytes)
        wiring.connect(m, aes.o, gearbox.i)
        words = stream.Signature(4 * p.m).create(path=("words",))
        m.d.comb += [
            gearbox.flush.eq(aes.start),
            words.payload.eq(decode(p, gearbox.o.payload)),
            words.valid.eq(gearbox.o.valid),
            gearbox.o.ready.eq(words.ready),
        ]
        if config.on_the_fly:
            wiring.connect(m, words, wiring.flipped(self.o))
        else:
            self._store(m, words)

        started = Signal()
        m.d.sync += started.eq(aes.start | self.starting)
        m.d.comb += self.starting.eq(started & ~self.o.valid)
        return m

    def _store(self, m: Module, words: stream.Interface) -> None:
        p = self._config.params
        depth = (p.P1_bytes + p.P2_bytes) // p.m_bytes
        writer, reader = simple_ram(m, "matrices", 4 * p.m, depth)
        address = Signal(range(depth))
        full, replaying, bypassing, fetched = Signal(), Signal(), Signal(), Signal()
        write(m, writer, words.valid & ~full & ~bypassing, address, words.payload)
        m.d.comb += [
            reader.addr.eq(address),
            reader.en.eq(replaying & (~fetched | self.o.ready)),
            words.ready.eq(Mux(bypassing, self.o.ready, ~full)),
            self.o.valid.eq(Mux(bypassing, words.valid, fetched)),
            self.o.payload.eq(Mux(bypassing, words.payload, reader.data)),
        ]
        with m.If(writer.en | reader.en):
            m.d.sync += [address.eq(address + 1), fetched.eq(reader.en)]
            with m.If(address == depth - 1):
                m.d.sync += [address.eq(0), full.eq(1), replaying.eq(1)]
        with m.If(self.start_P | self.start_lambda):
            m.d.sync += [
                address.eq(0),
                fetched.eq(0),
                bypassing.eq(self.start_lambda),
                replaying.eq(full & self.start_P),
            ]


class P3Buffer(wiring.Component):
    """Take P3 as 64-bit words on stream ``i``, and give its m-vectors on ``o``.

    It holds all of P3, so that the message behind it is hashed while P1 and P2 stream. If P3 may be
    ``opened`` in the core, ``push`` adds the m-vector ``word``.

    Latency: 1 cycle. Throughput: 1 m-vector per cycle out, and 1 word per cycle in if an m-vector
    has at least 8 bytes.
    """

    def __init__(self, p: Params, *, opened: bool = False) -> None:
        self._params, self._opened = p, opened
        ports = {"i": In(stream.Signature(64)), "o": Out(stream.Signature(4 * p.m))}
        super().__init__(ports | ({"word": In(4 * p.m), "push": In(1)} if opened else {}))

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        p = self._params
        m.submodules.gearbox = gearbox = Gearbox(BEAT_BYTES, p.m_bytes)
        m.submodules.queue = queue = Queue(4 * p.m, depth=p.P3_bytes // p.m_bytes)
        wiring.connect(m, wiring.flipped(self.i), gearbox.i)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        m.d.comb += [
            queue.i.payload.eq(decode(p, gearbox.o.payload)),
            queue.i.valid.eq(gearbox.o.valid),
            gearbox.o.ready.eq(queue.i.ready),
        ]
        if self._opened:
            with m.If(self.push):
                m.d.comb += [queue.i.payload.eq(self.word), queue.i.valid.eq(1)]
        return m
