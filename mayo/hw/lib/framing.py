"""The circuit that reads the requests of every core, and the layout of a packet's first beat."""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth import Cat, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.commands import LENGTH_BITS, MOST_KEY_SLOTS, SLOT_BITS, Command, Status
from mayo.hw.lib.expressions import record, select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES

_BYTE_INDEX_BITS = 3  # of a byte's place in its beat

# The first beats of a request and of a response.
REQUEST_HEADER = data.StructLayout({"command": 8, "set": 8, "message_bytes": LENGTH_BITS})
RESPONSE_HEADER = data.StructLayout({"status": 8, "command": 8, "restarts": 16})
# A later beat. Where it is `short` of 8 bytes, `bytes` says how many are left, whatever `valid` is.
REQUEST_WORD = data.StructLayout({"data": 64, "bytes": _BYTE_INDEX_BITS, "short": 1})


class Form(NamedTuple):
    """A request that a core knows: its header, and the padded length of the fields after that."""

    command: Command
    set: int
    field_bytes: int
    has_message: bool = True
    needs_key: bool = False  # `set` then has that key's slot, and above it the key's set
    replaces_key: bool = False  # likewise
    needs_masks: bool = False


class _Countdown(NamedTuple):
    """The bytes that are left of a request, and the statements that keep their count."""

    remaining: Signal
    short: Signal  # less than a beat is left
    final: Signal  # at most a beat is left
    on_header: Sequence[object]
    on_beat: Sequence[object]


class RequestReader(wiring.Component):
    """Check each request against its header, and pass on what follows the header.

    - ``i`` (in, AXI4-Stream): the requests.
    - ``o`` (out, a stream of ``REQUEST_WORD``): the beats after the header, even one that is
      refused.
    - ``listening`` (in, 1): a header may be taken.
    - ``occupied`` (in, a bit for each key slot): a form that needs a key is refused without it.
    - ``locked`` (in, likewise, only if a form replaces a key): such a form is refused with it.
    - ``slot_sets`` (in, only with slots and several sets): for each slot, the number of its key's
      set. A form that needs that key under another set is refused.
    - ``seeded`` (in, 1, only if a form needs masks): such a form is refused without it.
    - ``accepted`` (out, 1): pulses with a good header.
    - ``refused`` (out, 1): pulses with the first beat that is wrong. The rest of the packet is
      dropped.
    - ``busy`` (out, 1): the packet's ``tlast`` is still to come, so it must not be answered yet.
      Beats with no bytes may follow the last byte.
    - ``command``, ``set`` (out, 8 each): the fields of the last header, good or not, from the cycle
      after it.
    - ``status`` (out, 8): from the cycle after ``refused``, why. It is 0 after ``accepted``.

    Latency: 0. Throughput: 1 beat per cycle. ``i.tready`` is low in reset, and otherwise depends
    combinationally on ``listening`` and ``o.ready`` only.
    """

    def __init__(self, forms: list[Form]) -> None:
        self._forms, slots = forms, max(form.set % MOST_KEY_SLOTS for form in forms) + 1
        self._key_sets = max(form.set >> SLOT_BITS for form in forms) + 1
        slot_sets = In(data.ArrayLayout(range(self._key_sets), slots))
        self._locks = any(form.replaces_key for form in forms)
        self._needing_masks = sorted({form.command for form in forms if form.needs_masks})
        super().__init__(
            {
                **({"locked": In(slots)} if self._locks else {}),
                **({"slot_sets": slot_sets} if self._key_sets > 1 else {}),
                **({"seeded": In(1)} if self._needing_masks else {}),
                "i": In(AXI_STREAM),
                "o": Out(stream.Signature(REQUEST_WORD)),
                "listening": In(1),
                "occupied": In(slots),
                "accepted": Out(1),
                "refused": Out(1),
                "busy": Out(1),
                "command": Out(8),
                "set": Out(8),
                "status": Out(8),
            }
        )

    def _look_up(self, m: Module, header: data.View) -> tuple[Signal, Signal, Signal]:
        """Return whether the core knows this header, its fields' length, and if it lacks a key."""
        known, keyless = Signal(name="known"), Signal(name="keyless")
        field_bytes = Signal(range(max(form.field_bytes for form in self._forms) + 1))
        with m.Switch(Cat(header.command, header.set)):
            for form in self._forms:
                with m.Case(form.command | form.set << len(header.command)):
                    m.d.comb += known.eq(form.has_message or header.message_bytes == 0)
                    m.d.comb += field_bytes.eq(form.field_bytes)
                    if form.needs_key:
                        m.d.comb += keyless.eq(~self.occupied[form.set % MOST_KEY_SLOTS])
        return known, field_bytes, keyless

    def _is_locked_out(self, header: data.View) -> Value:
        """Return whether a known header would replace the key of a locked slot."""
        commands = {form.command for form in self._forms if form.replaces_key}
        return header.command.matches(*sorted(commands)) & select(list(self.locked), header.set)

    def _is_of_another_set(self, header: data.View) -> Value:
        """Return whether a known header would use a slot's key under a set that is not its own."""
        commands = {form.command for form in self._forms if form.needs_key}
        differs = select(list(self.slot_sets), header.set) != header.set[SLOT_BITS:]
        return header.command.matches(*sorted(commands)) & differs

    def _count(self, m: Module, message_bytes: Value, field_bytes: Signal) -> _Countdown:
        remaining = Signal(LENGTH_BITS + 1)
        short = wire(m, ~remaining[_BYTE_INDEX_BITS:].any(), "short")
        final = wire(m, short | (remaining == BEAT_BYTES), "final")
        on_header = remaining.eq(message_bytes + field_bytes)
        on_beat = remaining.eq(Mux(final, 0, remaining - BEAT_BYTES))
        return _Countdown(remaining, short, final, [on_header], [on_beat])

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        i, header = self.i, REQUEST_HEADER(self.i.tdata)
        known, field_bytes, keyless = self._look_up(m, header)
        remaining, short, final, on_header, on_beat = self._count(
            m, header.message_bytes, field_bytes
        )
        odd_bytes = remaining[:_BYTE_INDEX_BITS]
        keep = Cat(~short | (odd_bytes > byte) for byte in range(BEAT_BYTES))
        due = wire(m, keep, "due")  # what tkeep must be
        ready = Signal(name="ready")
        bare = Signal(name="bare")  # the header is the whole request
        if any(form.field_bytes == 0 for form in self._forms):
            m.d.comb += bare.eq((field_bytes == 0) & (header.message_bytes == 0))
        m.d.comb += [
            self.o.payload.eq(record(REQUEST_WORD, data=i.tdata, bytes=remaining, short=short)),
            i.tready.eq(ready & ~ResetSignal(allow_reset_less=True)),
        ]

        def unless_last(state: str) -> None:
            """Go to a state, unless this beat ends the packet."""
            with m.If(i.tlast):
                m.next = "HEADER"
            with m.Else():
                m.next = state

        def refuse(status: Status) -> None:
            m.d.comb += self.refused.eq(1)
            m.d.sync += self.status.eq(status)
            unless_last("DISCARD")

        with m.FSM() as fsm:
            with m.State("HEADER"):
                m.d.comb += ready.eq(self.listening)
                with m.If(i.tvalid & ready):
                    m.d.sync += [self.command.eq(header.command), self.set.eq(header.set)]
                    m.d.sync += on_header
                    with m.If(~i.tkeep.all()):
                        refuse(Status.SHORT_PACKET)
                    with m.Elif(~known):
                        refuse(Status.BAD_COMMAND)
                    with m.Elif(keyless):
                        refuse(Status.EMPTY_SLOT)
                    if self._key_sets > 1:
                        with m.Elif(self._is_of_another_set(header)):
                            refuse(Status.WRONG_SET)
                    if self._locks:
                        with m.Elif(self._is_locked_out(header)):
                            refuse(Status.LOCKED_SLOT)
                    if self._needing_masks:
                        with m.Elif(header.command.matches(*self._needing_masks) & ~self.seeded):
                            refuse(Status.UNSEEDED)
                    with m.Elif(i.tlast & ~bare):
                        refuse(Status.SHORT_PACKET)
                    with m.Else():
                        m.d.comb += self.accepted.eq(1)
                        m.d.sync += self.status.eq(Status.OK)
                        with m.If(bare):
                            unless_last("AWAIT_LAST")
                        with m.Else():
                            m.next = "BODY"

            with m.State("BODY"):
                m.d.comb += [self.o.valid.eq(i.tvalid), ready.eq(self.o.ready)]
                with m.If(i.tvalid & ready):
                    m.d.sync += on_beat
                    with m.If((due & ~i.tkeep).any() | i.tlast & ~final):
                        refuse(Status.SHORT_PACKET)
                    with m.Elif(i.tkeep != due):
                        refuse(Status.LONG_PACKET)
                    with m.Elif(final):
                        unless_last("AWAIT_LAST")

            with m.State("AWAIT_LAST"):
                m.d.comb += ready.eq(1)
                with m.If(i.tvalid & i.tkeep.any()):
                    refuse(Status.LONG_PACKET)
                with m.Elif(i.tvalid & i.tlast):
                    m.next = "HEADER"

            with m.State("DISCARD"):
                m.d.comb += ready.eq(1)
                with m.If(i.tvalid & i.tlast):
                    m.next = "HEADER"
        m.d.comb += self.busy.eq(~fsm.ongoing("HEADER"))
        return m


class LookaheadReader(RequestReader):
    """A ``RequestReader`` whose ``o.payload.short`` comes from a register, for a faster clock.

    It sees the end of a request a beat ahead. So the fields of a request must take two beats or
    more, unless it is a header alone.
    """

    def __init__(self, forms: list[Form]) -> None:
        for form in forms:
            if form.field_bytes < 2 * BEAT_BYTES and (form.field_bytes or form.has_message):
                raise ValueError(f"{form.field_bytes} bytes of fields are less than two beats")
        super().__init__(forms)

    def _count(self, m: Module, message_bytes: Value, field_bytes: Signal) -> _Countdown:
        remaining, short, final = (
            Signal(LENGTH_BITS + 1, name="remaining"),
            Signal(name="short"),
            Signal(),
        )
        # Fields are whole beats, so one adder serves both the header and the later beats.
        odd_bytes, beats = remaining[:_BYTE_INDEX_BITS], remaining[_BYTE_INDEX_BITS:]
        before = Mux(self.busy, beats, message_bytes[_BYTE_INDEX_BITS:])
        counted = wire(m, before + Mux(self.busy, -1, field_bytes[_BYTE_INDEX_BITS:]), "counted")
        length = Cat(message_bytes[:_BYTE_INDEX_BITS], counted)
        on_header = [remaining.eq(length), short.eq(0), final.eq(0)]
        below_four = wire(m, ~beats[2:].any(), "below_four")
        below_two = below_four & ~beats[1]
        on_beat = [
            beats.eq(counted),
            odd_bytes.eq(Mux(final, 0, odd_bytes)),
            short.eq(below_two),
            final.eq(below_two | below_four & ~beats[0] & ~odd_bytes.any()),
        ]
        return _Countdown(remaining, short, final, on_header, on_beat)
