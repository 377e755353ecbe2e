"""From the instructions that emit, to the pieces of a response."""

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import cut, lookup, select
from mayo.hw.lib.memories import Queue
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.circuit.sets import chosen_by_set, set_port
from mayo.hw.mayo.circuit.supply.encoding import encode
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.latencies import BEAT_NIBBLES, PIECE_QUEUED, Stage, pieces
from mayo.hw.mayo.isa import EMITTING, Action
from mayo.hw.mayo.linker import Image

_FLOWING = 1  # the pieces in the queue while the host takes one in every cycle


class Sender(wiring.Component):
    """Read what a step emits, 64 bits in a cycle, into a queue.

    The pipeline cannot stall, so the queue has a place for all that may be on its way when the
    host stops taking pieces.

    Latency: a step's first piece is read in ``EXECUTE``, and offered ``PIECE_QUEUED`` cycles later.
    Throughput: 1 piece per cycle.

    Ports:
        step: In, the one in ``OPERANDS``.
        set: In, the number of the job's set.
        header, public_seed, salt, bus: In, what can be emitted. It holds until it has been read.
        o: Out, a stream of pieces.
        room: Out(1), from a register: an instruction that emits may be issued.
        empty: Out(1), from a register: the queue has been emptied.
    """

    def __init__(
        self, config: Config, program: Image, step: data.StructLayout, piece: data.StructLayout
    ) -> None:
        self._config, self._program, p = config, program, config.params
        super().__init__(
            {
                "step": In(step),
                "set": set_port(config),
                "header": In(64),
                "public_seed": In(8 * p.pk_seed_bytes),
                "salt": In(8 * max(each.salt_bytes for each in config.sets)),
                "bus": In(4 * p.m),
                "o": Out(stream.Signature(piece)),
                "room": Out(1),
                "empty": Out(1),
            }
        )

    def _cleared_bus(self) -> Value:
        """Return the bus, with zeros where a smaller set's last piece reaches past its slices."""
        config, kept = self._config, []
        for view in config.views:
            end, pieces = view.slices * config.elements, ceil_div(view.params.m, BEAT_NIBBLES)
            beyond = range(end, min(pieces * BEAT_NIBBLES, config.params.m))
            kept.append(~sum(0xF << 4 * element for element in beyond))
        if set(kept) == {~0}:
            return self.bus
        return self.bus & select([Const(ones, len(self.bus)) for ones in kept], self.set)

    def _words(self) -> tuple[list[Value], list[int]]:
        """Return all words that the program can emit, and the first of each action."""
        config, bus = self._config, self._cleared_bus()
        encoded = encode(config.params, bus)
        if config.params.encoding != "nibble":  # where each element's place depends on m
            encoded = chosen_by_set(self.set, config.sets, lambda p: encode(p, bus))
        sources = {
            Action.EMIT_STATUS: self.header,
            Action.EMIT_SEED: self.public_seed,
            Action.EMIT_SALT: self.salt,
            Action.EMIT_VECTOR: bus,
            Action.EMIT_M_VECTOR: encoded,
        }
        words: list[Value] = []
        first = dict.fromkeys(Action, 0)
        for action, source in sources.items():
            if self._program.uses(action):
                first[action] = len(words)
                words += cut(source, 64)
        return words, list(first.values())

    def elaborate(self, platform: object) -> Module:
        m = Module()
        control, (words, first) = self.step.control, self._words()
        number, left, last = (
            Signal(range(len(words)), name="number"),
            Signal.like(control.argument, name="left"),
            Signal(),
        )
        ending = left <= BEAT_NIBBLES
        m.d.sync += [number.eq(number + 1), left.eq(left - BEAT_NIBBLES)]
        with m.If(ending):
            m.d.sync += [number.eq(0), left.eq(0)]
        with m.If(self.step.acts & control.action.matches(*EMITTING)):
            m.d.sync += [
                number.eq(lookup(first, control.action)),
                left.eq(control.argument),
                last.eq(control.ends_packet),
            ]

        emitting = [word for word in self._program.instructions if word.action in EMITTING]
        on_their_way = Stage.EXECUTE + self._config.slices + max(map(pieces, emitting))
        depth = _FLOWING + PIECE_QUEUED + 1 + on_their_way
        m.submodules.queue = queue = Queue(self.o.payload.shape(), depth)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        m.d.sync += [
            queue.i.valid.eq(left != 0),
            queue.i.payload.data.eq(select(words, number)),
            queue.i.payload.nibbles.eq(Mux(ending, left, BEAT_NIBBLES)),
            queue.i.payload.last.eq(last & ending),
        ]

        level, taken = Signal(range(depth + 1), name="level"), self.o.valid & self.o.ready
        m.d.sync += [level.eq(level + queue.i.valid - taken), self.room.eq(level <= _FLOWING)]
        m.d.sync += self.empty.eq(~queue.i.valid & ~self.o.valid)
        return m
