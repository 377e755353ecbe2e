"""The intake, with a second share of the seed, of SHAKE256 and of the scalars."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import cut
from mayo.hw.lib.masked_keccak import MaskedShake256
from mayo.hw.lib.masked_serial_keccak import MaskedSerialShake256
from mayo.hw.lib.timing import SERIAL_KECCAK_WIDTH
from mayo.hw.mayo.circuit.intake import Intake
from mayo.hw.mayo.circuit.moves import Transfer, word_of
from mayo.hw.mayo.circuit.sets import shifted
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.routines import PUBLIC_SINKS, Sink, Source


class MaskedIntake(Intake):
    """An ``Intake`` whose own ports carry share 0 of every secret.

    Further ports:
        word1: Out(64), share 1 of ``scalars.data``, from a register.
        refreshing: Out(1), from a register: both words are to be added to what the scalars hold.
        mask: In, fresh random bits, as many as the hash needs.
        take: Out(1), high in a cycle that uses up ``mask``.
    """

    def __init__(self, config: Config) -> None:
        serial = config.keccak_width == SERIAL_KECCAK_WIDTH
        self._kind = MaskedSerialShake256 if serial else MaskedShake256
        masks = {"mask": In(self._kind.mask_bits), "take": Out(1)}
        super().__init__(config, word1=Out(64), refreshing=Out(1), **masks)

    def _hash(self) -> wiring.Component:
        return self._kind()

    def _further_sources(self) -> dict[Source, Value]:
        return {Source.MASK: self.mask[:64]}

    def _extend(self, m: Module, transfer: Transfer) -> None:
        shake, reads, writes, mask = self._shake, transfer.reads, transfer.writes, self.mask[:64]
        seed1 = Signal.like(self.seed, name="seed1")
        first_share = transfer.moved & writes(Sink.FIRST_SHARE)
        m.d.comb += [
            shake.mask.eq(self.mask),
            shake.opening.eq(reads(Source.SHAKE) & writes(*PUBLIC_SINKS)),
            shake.i1.eq(Mux(reads(Source.SEED), word_of(seed1, transfer.number), 0)),
            self.take.eq(shake.take | reads(Source.MASK) | first_share),
        ]
        m.d.sync += [self.refreshing.eq(writes(Sink.REFRESH)), self.word1.eq(0)]
        with m.If(writes(Sink.REFRESH)):
            m.d.sync += self.word1.eq(mask)
        with m.Elif(reads(Source.SHAKE) & writes(Sink.SCALARS)):
            m.d.sync += self.word1.eq(shake.o1)

        # `word` is a multiplexer of domain 0, so share 1 takes the request's word directly. Share 0
        # is masked anew before the bus, which both domains see, carries share 1.
        with m.If(first_share):
            masked = transfer.word ^ mask
            m.d.sync += self.seed.eq(shifted(self.set, self.seed, masked, self._seed_words))
        for number, word in enumerate(cut(seed1, 64)):
            with m.If(transfer.number == number):
                with m.If(first_share):
                    m.d.sync += word.eq(mask)
                with m.Elif(transfer.moved & writes(Sink.SECOND_SHARE)):
                    m.d.sync += word.eq(word ^ self.request.payload.data)
