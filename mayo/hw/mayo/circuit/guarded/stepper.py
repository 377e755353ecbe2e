"""The guard's script as a table, and the counter that walks through it."""

from collections.abc import Sequence

from amaranth import Module, Signal, Value
from amaranth.lib import data

from mayo.hw.lib.expressions import lookup, select, wire
from mayo.hw.lib.memories import rom
from mayo.hw.mayo import script
from mayo.hw.mayo.circuit.sets import constant_by_set
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.script import Length, Op, Page, Step

Fields = dict[str, object]


class _Table:
    """Steps, each with the address of the next. Scripts that end alike share those steps."""

    def __init__(self) -> None:
        self._addresses: dict[tuple[Step, int], int] = {}

    def add(self, steps: Sequence[Step]) -> int:
        """Add a script, and return the address of its first step."""
        address = 0  # a script's last step chooses the next itself
        for step in reversed(steps):
            address = self._addresses.setdefault((step, address), len(self._addresses))
        return address

    @property
    def words(self) -> list[Fields]:
        """The fields of each step, by its address."""
        return [
            step._asdict()
            | {
                "op": 1 << step.op.value,
                "stopped": step.job is None,
                "job": step.job or Job.WIPE,
                "shows_engine": step.phase is None,
                "phase": step.phase or Phase.HASHING,
                "following": following,
            }
            for step, following in self._addresses
        ]


class Stepper:
    """Adds to a guard's module the registers that say where in the script it is.

    Attributes:
        step: The present one. Its ``op`` has a bit for each ``Op``.
        number: Of the word in that step.
        moved: For the guard to drive: that word is done, or what the step awaits has come.
    """

    def __init__(self, m: Module, config: Config, escrow_beats: int, set_number: Value) -> None:
        self._m, table = m, _Table()
        start, self._refusal = table.add(script.START), table.add(script.REFUSAL)
        self._entries: dict[int, int] = {
            command: table.add(script.script(config, command)) for command in config.commands
        }
        if config.side_port:
            self._side_entries = [
                table.add(script.side_load(config)),
                table.add(script.SIDE_REFUSAL),
            ]
        words = table.words
        layout = data.StructLayout(
            {
                "op": len(Op),
                "length": Length,
                **dict.fromkeys(("source", "target"), Page),
                **dict.fromkeys(("masks", "stopped", "refusable", "shows_engine"), 1),
                "job": Job,
                "recorded_by": 2,
                "phase": Phase,
                "following": range(len(words)),
            }
        )
        self._fetch = rom(m, "script", layout, words, style="logic").read_port(domain="comb")
        self.step = Signal(layout, init=words[start], name="step")

        def last_word(length: Length) -> Value:
            return Value.cast(
                constant_by_set(
                    config, set_number, lambda view: script.words(view, length, escrow_beats) - 1
                )
            )

        lengths = [each for each in Length if each is not Length.PAGE or len(config.sets) > 1]
        last = wire(m, select(list(map(last_word, lengths)), self.step.length), "last")
        self.number, self.moved = Signal.like(last, name="number"), Signal(name="moved")
        m.d.comb += self._fetch.addr.eq(self.step.following)
        with m.If(self.moved):
            m.d.sync += self.number.eq(self.number + 1)
            with m.If(self.number == last):
                self._take_next()

    def does(self, *ops: Op) -> Value:
        """Return whether the step has one of these."""
        return (self.step.op & sum(1 << op.value for op in ops)).any()

    def _take_next(self) -> None:
        self._m.d.sync += [self.step.eq(self._fetch.data), self.number.eq(0)]

    def _go_to(self, address: Value | int) -> None:
        self._m.d.comb += self._fetch.addr.eq(address)
        self._take_next()

    def dispatch(self, command: Value) -> None:
        """Go on with the script of a command that the core knows."""
        entries = [self._entries.get(number, 0) for number in range(max(self._entries) + 1)]
        self._go_to(lookup(entries, command[: max(self._entries).bit_length()]))

    def refuse(self) -> None:
        """Go on with the script for a request that is refused."""
        self._go_to(self._refusal)

    def serve_side_port(self, refused: Value) -> None:
        """Go on with the script that takes the side port's key, or with the one that does not."""
        self._go_to(lookup(self._side_entries, refused))
