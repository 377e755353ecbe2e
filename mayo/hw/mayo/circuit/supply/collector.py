"""Building m-vectors from a few bytes a cycle, so that every multiplexer is narrow."""

from collections.abc import Sequence
from math import gcd

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import Choice, cut, lookup, select, wire
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.circuit.sets import chosen_by_set
from mayo.hw.mayo.circuit.supply.encoding import decode
from mayo.hw.mayo.circuit.supply.outlet import Outlet, Supply
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.supply import COLLECTOR_LATENCY, PIECE_BYTES, filled_slices


class Splitter(wiring.Component):
    """Hold a word, and give it as pieces of ``PIECE_BYTES``, the low ones first.

    Latency: 1 cycle. Throughput: 1 piece per cycle, and a further cycle for each word.

    Ports:
        i: In, a stream of words of ``word_bytes``. ``i.ready`` is a register.
        o: Out, a stream of pieces.
    """

    def __init__(self, word_bytes: int) -> None:
        words, pieces = stream.Signature(8 * word_bytes), stream.Signature(8 * PIECE_BYTES)
        super().__init__({"i": In(words), "o": Out(pieces)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        word, width = Signal(len(self.i.payload), reset_less=True, name="word"), len(self.o.payload)
        pieces = [word.word_select(j, width) for j in range(len(word) // width)]
        index, empty = Signal(range(len(pieces)), name="index"), Signal(init=1)  # the index wraps
        m.d.comb += [
            self.i.ready.eq(empty),
            self.o.valid.eq(~empty),
            self.o.payload.eq(select(pieces, index)),
        ]
        with m.If(empty):
            m.d.sync += [word.eq(self.i.payload), empty.eq(~self.i.valid)]
        with m.Elif(self.o.ready):
            m.d.sync += [index.eq(index + 1), empty.eq(index == len(pieces) - 1)]
        return m


class Collector(wiring.Component):
    """Regroup pieces of ``piece_bytes``, a power of two, as words of ``word_bytes``.

    A word takes ceil(``word_bytes`` / ``piece_bytes``) steps of a cycle. Each aligns a piece and
    shifts it in. The last takes no new piece if enough is left over from the one before.

    ``word_bytes`` has a length for each parameter set. Where they differ, each piece is written to
    a place of its own, so that every word begins at the low end. What is above it means nothing.

    Latency: 2 cycles from a step to ``o``.

    Ports:
        set: In, a place in ``word_bytes``. It holds from the first piece after a reset.
        i: In, a stream of pieces. ``i.ready`` does not depend on ``i.valid``.
        pause: In(1). No step is taken while it is high.
        last_step: Out(1), high in a word's last step.
        o: Out, the word, from 2 cycles after that until 1 after the next step.
    """

    def __init__(self, piece_bytes: int, word_bytes: Sequence[int]) -> None:
        self._piece_bytes, self._word_bytes = piece_bytes, word_bytes
        self._steps = [ceil_div(length, piece_bytes) for length in word_bytes]
        super().__init__(
            {
                "set": In(Choice(len(word_bytes))),
                "i": In(stream.Signature(8 * piece_bytes)),
                "o": Out(8 * max(word_bytes)),
                "pause": In(1),
                "last_step": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, steps = 8 * self._piece_bytes, max(self._steps)
        last = lookup([count - 1 for count in self._steps], self.set)
        needs_piece = Signal(init=1)
        step = wire(m, ~self.pause & (self.i.valid | ~needs_piece), "step")
        count = Signal(range(steps))
        m.d.comb += [
            self.i.ready.eq(~self.pause & needs_piece),
            self.last_step.eq(step & (count == last)),
        ]
        with m.If(step):
            m.d.sync += count.eq(Mux(count == last, 0, count + 1))

        # The data follow a cycle behind the handshake, so that their enables are registers.
        piece, shift = Signal(width, reset_less=True, name="piece"), Signal()
        m.d.sync += [piece.eq(self.i.payload), shift.eq(step)]
        if any(length % self._piece_bytes for length in self._word_bytes):
            piece = self._align(m, piece, step, count, needs_piece)
        collected = Signal(steps * width, reset_less=True)
        if len(set(self._steps)) == 1:
            with m.If(shift):
                m.d.sync += collected.eq(Cat(collected[width:], piece))
        else:
            piece, writing = wire(m, piece, "aligned"), Signal(steps, name="writing")
            m.d.sync += writing.eq(Cat(step & (count == j) for j in range(steps)))
            for place, written in zip(cut(collected, width), writing, strict=True):
                with m.If(written):
                    m.d.sync += place.eq(piece)
        m.d.comb += self.o.eq(collected)
        return m

    def _align(
        self, m: Module, piece: Signal, step: Signal, count: Signal, needs_piece: Signal
    ) -> Value:
        """Return ``piece`` behind the bytes that the last word left over. Drive ``needs_piece``."""
        unit = gcd(self._piece_bytes, *self._word_bytes)  # sizes are counted in so many bytes
        size = self._piece_bytes // unit
        rests = [(length // unit - 1) % size + 1 for length in self._word_bytes]
        rest = lookup(rests, self.set)  # what a word takes of its last step's piece
        left = Signal(range(size))  # it wraps
        left_next = wire(m, (left - rest)[: len(left)], "left_next")
        with m.If(self.last_step):
            m.d.sync += left.eq(left_next)

        def next_needs_piece(steps: int) -> Value:
            return left_next < rest if steps == 1 else (count != steps - 2) | (left < rest)

        with m.If(step):
            m.d.sync += needs_piece.eq(chosen_by_set(self.set, self._steps, next_needs_piece))

        previous, taken, offset = (
            Signal.like(piece, name="previous"),
            Signal(name="taken"),
            Signal.like(left),
        )
        m.d.sync += [taken.eq(step & needs_piece), offset.eq(left)]
        with m.If(taken):
            m.d.sync += previous.eq(piece)
        both, width = Cat(previous, piece), len(piece)
        return select([both[width - 8 * unit * j :][:width] for j in range(size)], offset)


class OneVector(Supply):
    """Collect one m-vector from a stream of words, and begin the next when it has been read.

    Latency: ``available`` rises in the cycle after the collector's last step. Its next step may be
    in the cycle in which the last slice is read, which is the one before that slice is on ``o``.

    Ports, besides those of ``Supply``:
        i: In, a stream of words of ``word_bytes``. ``i.ready`` is a register.
    """

    def __init__(self, config: Config, lead: int, word_bytes: int) -> None:
        self._word_bytes = word_bytes
        super().__init__(config, lead, i=In(stream.Signature(8 * word_bytes)))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, p = self._config, self._config.params
        outlet = Outlet(m, self, config, self._lead)
        m.submodules.splitter = splitter = Splitter(self._word_bytes)
        wiring.connect(m, wiring.flipped(self.i), splitter.i)

        slices_are_whole_pieces = (
            p.encoding == "nibble"
            and all(other.m == p.m for other in config.sets)
            and p.m % config.elements == 0
            and config.elements % (2 * PIECE_BYTES) == 0
        )
        if slices_are_whole_pieces and filled_slices(config) > 1:
            collector = Collector(PIECE_BYTES, [config.elements // 2])
            complete = self._chain_slices(m, collector, outlet)
        else:
            collector = Collector(PIECE_BYTES, [each.m_bytes for each in config.sets])
            m.d.comb += collector.set.eq(self.set)
            complete = collector.last_step
            outlet.show_vector(decode(config, self.set, collector.o))
        m.submodules.collector = collector
        wiring.connect(m, splitter.o, collector.i)

        m.d.sync += [
            self.available.eq(complete | self.available & ~self.claim),
            collector.pause.eq(complete | collector.pause & ~outlet.ending),
        ]
        return m

    def _chain_slices(self, m: Module, collector: Collector, outlet: Outlet) -> Value:
        """Pass collected slices down a chain of registers to the outlet, with no multiplexer.

        The last slice stays in the collector. The result is high in its last step.
        """
        slices, width = filled_slices(self._config), len(collector.o)
        count = Signal(range(slices))
        last = wire(m, count == slices - 1, "last_slice")
        with m.If(collector.last_step):
            m.d.sync += count.eq(Mux(last, 0, count + 1))

        arriving = Signal(COLLECTOR_LATENCY)
        m.d.sync += arriving.eq(Cat(collector.last_step & ~last, arriving))
        chain = Signal((slices - 1) * width, reset_less=True)
        with m.If(arriving[-1] | ~outlet.idle):
            m.d.sync += chain.eq(Cat(chain[width:], collector.o))
        outlet.show_slices(chain[:width])
        return wire(m, collector.last_step & last, "complete")
