"""The intake, with a second share of the seed, of SHAKE256 and of the scalars."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select
from mayo.hw.lib.masked_keccak import MaskedShake256
from mayo.hw.mayo.circuit.intake import Intake, Transfer
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.routines import MaskedRoutine, Routine, Sink, Source

_PUBLIC = Sink.DIGEST, Sink.SALT, Sink.PUBLIC_SEED, Sink.TARGET


class MaskedIntake(Intake):
    """An ``Intake`` whose own ports carry share 0. ``key1``, ``seed1`` and ``word1`` carry share 1.

    ``load`` gives the request's word to the generator of ``mask``, and ``take`` uses that up. With
    ``refreshing``, the word for the scalars is to be added to what they hold.
    """

    _CODES = (*Routine, *MaskedRoutine)

    def __init__(self, config: Config) -> None:
        bits = 8 * config.params.secret_key_bytes
        shares = {"key1": In(bits), "seed1": Out(bits), "word1": Out(64), "refreshing": Out(1)}
        super().__init__(config, **shares, mask=In(1600), load=Out(2), take=Out(1))

    def _hash(self) -> wiring.Component:
        return MaskedShake256()

    def _extend(self, m: Module, shake: wiring.Component, transfer: Transfer) -> None:
        move, number, word, moved, wanted = transfer
        mask, incoming = self.mask[:64], self.request.payload.data
        randomizer = Signal.like(self.salt, name="randomizer")

        def part(register: Value) -> Value:
            return select([register.word_select(j, 64) for j in range(len(register) // 64)], number)

        def shift(register: Signal, value: Value) -> None:
            m.d.sync += register.eq(Cat(register[64:], value))

        masking = (move.source == Source.MASK) | (move.sink == Sink.FIRST_SHARE)
        m.d.comb += [
            shake.mask.eq(self.mask),
            shake.opening.eq((move.source == Source.SHAKE) & move.sink.matches(*_PUBLIC)),
            self.take.eq(shake.take | moved & masking),
            self.load.eq(Mux(moved & (move.sink == Sink.ENTROPY), Cat(~number[0], number[0]), 0)),
        ]
        with m.Switch(move.source):
            with m.Case(Source.RANDOMIZER):
                m.d.comb += word.eq(part(randomizer))
            with m.Case(Source.SEED):
                m.d.comb += shake.i1.eq(part(self.seed1))
            with m.Case(Source.SHAKE):
                m.d.comb += self.word1.eq(shake.o1)
            with m.Case(Source.MASK):
                m.d.comb += [word.eq(mask), self.word1.eq(mask)]

        # `word` is a multiplexer of domain 0, so share 1 takes the request's word directly. Share 0
        # is masked anew before the bus, which both domains see, carries share 1.
        from_slot = move.source == Source.SLOT
        with m.If(moved):
            with m.Switch(move.sink):
                with m.Case(Sink.RANDOMIZER):
                    shift(randomizer, word)
                with m.Case(Sink.FIRST_SHARE):
                    shift(self.seed, word ^ mask)
                    shift(self.seed1, Mux(from_slot, part(self.key1), 0) ^ mask)
                with m.Case(Sink.SECOND_SHARE):
                    shift(self.seed1, self.seed1[:64] ^ incoming)
                with m.Case(Sink.REFRESH):
                    m.d.comb += [self.scalars.valid.eq(1), self.refreshing.eq(1)]
        with m.If(from_slot & (move.sink == Sink.SLOT)):  # the same key, whatever the request is
            m.d.comb += wanted.eq(self.busy)
