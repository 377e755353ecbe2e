"""A key or signature as it arrived, and Decompress."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.commands import Command
from mayo.hw.lib.expressions import wire
from mayo.hw.lib.memories import write
from mayo.hw.lib.timing import beats
from mayo.hw.meds.circuit.parts import Block, count, elements, index, job
from mayo.hw.meds.config import Config
from mayo.hw.meds.protocol import field_beats


def store_words(config: Config) -> int:
    """A secret key with its randomness; or a public key, and later a signature in its place."""
    signing = config.most(lambda p: field_beats(p, Command.SIGN))
    verifying = config.most(lambda p: beats(max(p.public_key_bytes, p.signature_bytes)))
    return max(signing * config.signs, verifying * config.verifies)


def offset_bits(config: Config) -> int:
    return index(store_words(config)) + 2


def seek_job(config: Config) -> stream.Signature:
    """``offset`` counts pairs of bytes: a response has two matrices of equal length."""
    return job(offset=offset_bits(config))


class Store(Block):
    """Keep ``load.words`` words of stream ``i``, and read them back from any even byte.

    ``seek`` is taken at once. Entries then come on ``unpacked``, or words on ``words``, whose
    ``ready`` must not wait for ``valid``. ``closing`` costs a cycle, which skips the padding.
    ``malformed`` pulses after an entry of q or more, or padding not 0.

    Latency: 4 cycles from ``seek``. Throughput: 1 word per cycle in; 1 entry per cycle, or 1 word
    per 4 cycles, out.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(
            config,
            {
                "load": In(job(words=range(store_words(config) + 1))),
                "i": In(stream.Signature(64)),
                "seek": In(seek_job(config)),
                "unpacked": Out(elements(config)),
                "words": Out(stream.Signature(64)),
                "malformed": Out(1),
            },
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        store, load = self.wiped_ram(m, "packet", 64, store_words(self.config))
        loaded = Signal.like(self.load.payload.words)
        arriving = wire(m, self.load.valid & self.i.valid, "arriving")
        write(m, store, arriving, loaded, self.i.payload)
        m.d.comb += [self.i.ready.eq(self.load.valid), self.seek.ready.eq(1)]
        with m.If(arriving):
            m.d.comb += self.load.ready.eq(loaded + 1 == self.load.payload.words)
            count(m, loaded, self.load.ready)

        offset, quarter = Signal(offset_bits(self.config)), Signal(2)
        pair, primed = Signal(16), Signal(2)
        buffer, fill = Signal(47), Signal(6)
        hungry = ~fill[5]
        m.d.comb += [load.addr.eq(offset[2:]), load.en.eq(hungry)]
        with m.If(hungry):
            m.d.sync += [offset.eq(offset + 1), quarter.eq(offset), primed.eq(Cat(1, primed))]
            m.d.sync += pair.eq(load.data.word_select(quarter, 16))
        pushing = wire(m, hungry & primed[1], "pushing")
        merged = wire(m, buffer | Mux(pushing, pair, 0) << fill[:5], "merged")

        o, aligning = self.unpacked, Signal()
        enough = wire(m, fill[4:].any() & ~aligning, "enough")
        partial, pairs = Signal(48), Signal(2)
        m.d.comb += [
            o.value.eq(self.by_set(m, lambda p: p.element_bits, lambda b: buffer[:b])),
            o.valid.eq(enough),
            self.words.payload.eq(Cat(partial, buffer[:16])),
            self.words.valid.eq(enough & pairs.all()),
        ]
        m.d.sync += [aligning.eq(0), self.malformed.eq(0)]

        b, q = self.constant(m, lambda p: p.element_bits), self.constant(m, lambda p: p.q)
        after_entry = self.by_set(m, lambda p: p.element_bits, lambda b: merged[b:])

        def consume(bits: Any, rest: Any) -> None:
            m.d.sync += [buffer.eq(rest), fill.eq(fill + pushing.shift_left(4) - bits)]

        with m.If(aligning):
            padding = fill[:3]
            consume(padding, merged >> padding)
            m.d.sync += self.malformed.eq(Cat(buffer[i] & (padding > i) for i in range(7)).any())
        with m.Elif(enough & o.ready):
            consume(b, after_entry)
            m.d.sync += [aligning.eq(o.closing), self.malformed.eq(o.value >= q)]
        with m.Elif(enough & self.words.ready):
            consume(16, merged[16:])
            m.d.sync += [partial.eq(self.words.payload[16:]), pairs.eq(pairs + 1)]
        with m.Else():
            consume(0, merged)

        with m.If(self.seek.valid):
            m.d.sync += [offset.eq(self.seek.payload.offset), primed.eq(0)]
            m.d.sync += [buffer.eq(0), fill.eq(0)]
        return m
