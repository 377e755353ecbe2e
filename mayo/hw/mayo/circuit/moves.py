"""A move of the intake as the circuit has it, and the ports and registers of its 64-bit words."""

from dataclasses import dataclass

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data

from mayo.hw.lib.expressions import cut, select
from mayo.hw.mayo.routines import Move, Sink, Source

FROM_REQUEST = Source.REQUEST, Source.MESSAGE, Source.KEY, Source.KEY_END

DIGEST_WORD = data.StructLayout({"valid": 1, "data": 64})


def word_write(words: int) -> data.StructLayout:
    """Return the layout of a write port of a scalar memory of so many words."""
    return data.StructLayout({"valid": 1, "address": range(words), "data": 64})


def encode(moves: list[Move], multiplexed: list[Source]) -> list[dict[str, int]]:
    """Return a routine's words of the ROM. ``multiplexed`` are the sources that have data."""
    words = []
    for move, after in zip(moves, [*moves[1:], None], strict=False):
        origin = Source.REQUEST if move.source in FROM_REQUEST else move.source
        words.append(
            {
                "source": 1 << move.source.value,
                "sink": 1 << move.sink.value,
                "choice": multiplexed.index(origin) if origin in multiplexed else 0,
                "address": move.address,
                "running": 1,
                "single": move.words == 1,
                "last_but_one": max(0, move.words - 2),  # the number of that word
                "ends_hash": after is None or after.source != Source.SHAKE,
                "ends_routine": after is None,
            }
        )
    return words


@dataclass(frozen=True)
class Transfer:
    """The intake's present move, and the word that is on its way."""

    move: data.View  # a word of the ROM, or zero between routines
    number: Signal  # of the word in its move
    word: Signal
    moved: Signal  # the source gives the word and the sink takes it

    def reads(self, *sources: Source) -> Value:
        """Return whether the move has one of these sources."""
        return Cat(self.move.source[source.value] for source in sources).any()

    def writes(self, *sinks: Sink) -> Value:
        """Return whether the move has one of these sinks."""
        return Cat(self.move.sink[sink.value] for sink in sinks).any()


def word_of(register: Value, number: Value) -> Value:
    """Return a register's 64-bit word of that number."""
    return select([register.word_select(j, 64) for j in range(len(register) // 64)], number)


def replace_word(m: Module, register: Signal, number: Value, word: Value) -> None:
    """Replace a register's 64-bit word of that number."""
    places = cut(register, 64)
    for j, place in enumerate(places):
        with m.If(number[: (len(places) - 1).bit_length()] == j):
            m.d.sync += place.eq(word)
