"""Collecting m-vectors from 64-bit words: those of P3, and then those of the keystream."""

from math import gcd

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.mayo.circuit.coefficients import KEYS, add_aes, decode
from mayo.hw.mayo.config import Config


class Feeder(wiring.Component):
    """The m-vectors of stream ``P3`` on stream ``o``, until a start turns to the keystream.

    The starts and keys are those of ``Keystream``.

    Latency: a cycle for each 8 bytes of an m-vector, once they are there. Throughput: the next
    m-vector begins in the cycle after one is taken.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        streams = {"P3": In(stream.Signature(64)), "o": Out(stream.Signature(4 * config.params.m))}
        super().__init__(KEYS | streams)

    def _words(self, m: Module, aes: wiring.Component) -> stream.Interface:
        words = stream.Signature(64).create(path=("words",))
        parts = [aes.o.payload.word_select(j, 64) for j in range(2 * self._config.aes_cores)]
        part, streaming = Signal(range(len(parts))), Signal(name="streaming")
        m.d.comb += [words.payload.eq(select(parts, part)), words.valid.eq(aes.o.valid)]
        with m.If(aes.o.valid & words.ready):
            m.d.comb += aes.o.ready.eq(part == len(parts) - 1)
            m.d.sync += part.eq(Mux(aes.o.ready, 0, part + 1))
        with m.If(aes.start):
            m.d.sync += [part.eq(0), streaming.eq(1)]
        if "verify" in self._config.operations:
            with m.If(~streaming):
                m.d.comb += [words.payload.eq(self.P3.payload), words.valid.eq(self.P3.valid)]
                m.d.comb += self.P3.ready.eq(words.ready)
        return words

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        p = self._config.params
        aes, pieces = add_aes(m, self._config, self), beats(p.m_bytes)
        words = self._words(m, aes)
        collected, count = Signal(64 * pieces), Signal(range(pieces))
        piece, hungry, ending = words.payload, 1, wire(m, count == pieces - 1, "ending")
        moving = Signal()

        # An m-vector that ends within a word leaves the next one its remaining bytes.
        if rest := p.m_bytes % BEAT_BYTES:
            unit = gcd(rest, BEAT_BYTES)
            held, left = Signal(64), Signal(range(BEAT_BYTES // unit))
            both = Cat(held, words.payload)
            choices = [both[64 - 8 * x :][:64] for x in range(0, BEAT_BYTES, unit)]
            piece, hungry = select(choices, left), ~ending | (left < rest // unit)
            with m.If(moving & hungry):
                m.d.sync += held.eq(words.payload)
            with m.If(aes.start):
                m.d.sync += left.eq(0)
            with m.Elif(moving & ending):
                m.d.sync += left.eq(left - rest // unit)

        m.d.comb += [
            words.ready.eq(~self.o.valid & hungry),
            moving.eq(~self.o.valid & (words.valid | (hungry == 0))),
            self.o.payload.eq(decode(p, collected)),
        ]
        with m.If(moving):
            m.d.sync += collected.eq(Cat(collected[64:], piece))
            m.d.sync += [count.eq(Mux(ending, 0, count + 1)), self.o.valid.eq(ending)]
        with m.If(self.o.ready | aes.start):
            m.d.sync += [count.eq(0), self.o.valid.eq(0)]
        return m
