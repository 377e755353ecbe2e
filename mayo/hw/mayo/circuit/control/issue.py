"""The one stage that ever waits. It cuts each operation into steps."""

from collections.abc import Callable

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, times_constant, wire
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.sets import chosen_by_set, constant_by_set, set_port
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import EMITTING, WAITING, Action, Addend, Phase, Scalar, Vector

# What an operation may have to wait for, since no program can know when it comes.
CONDITIONS = data.StructLayout(
    dict.fromkeys(("keystream", "P3", "intake_idle", "room_to_send", "all_sent"), 1)
)


class Issue(wiring.Component):
    """Wait for as long as an operation says, and for its conditions. Then give its steps.

    Column c belongs to ALU c mod alus, and lies in *fold* c // alus. The columns are served in
    groups: a fold at a time, or a column at a time if they need a word each from a single bank. A
    group takes a step for each slice. If there are several slices, and an element of one of them
    is needed for all, the group begins with a step that *peeks* at it.

    Latency: 1 cycle from ``operation`` to its first issue, and 1 more to ``step``. Throughput: 1
    step per cycle. Nothing comes between the steps of an operation.

    Ports:
        operation: In, the sequencer's next.
        advance: Out(1), which takes it.
        set: In, the number of the job's set.
        met: In, the ``CONDITIONS`` that hold, each from a register.
        begun: Out, the conditions of an operation whose first step is issued in this cycle.
        pivot_slice: In, the slice that has the pivot.
        phase: Out, that of the operation that is waiting or being issued.
        lacks_keystream: Out(1), high while only the keystream holds it up.
        step: Out, from a register.
    """

    def __init__(self, config: Config, format: Format) -> None:
        self._config, self._format = config, format
        self._most_groups = max(1, ceil_div(format.most_columns, config.banks))
        self._decoded = data.StructLayout(
            {
                "operation": format.operation,
                "conditions": CONDITIONS,
                "peeks": 1,
                "in_turns": 1,
                "last_group": range(self._most_groups),
                "last_enabled": config.alus,  # the ALUs of the last fold
                "source_bank": range(config.banks),
            }
        )
        super().__init__(
            {
                "operation": In(format.operation),
                "advance": Out(1),
                "set": set_port(config),
                "met": In(CONDITIONS),
                "begun": Out(CONDITIONS),
                "pivot_slice": In(range(config.slices)),
                "phase": Out(Phase),
                "lacks_keystream": Out(1),
                "step": Out(format.step),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        slices, current = self._config.slices, Signal(self._decoded, name="current")
        group, number = Signal(range(self._most_groups), name="group"), Signal(range(slices))
        peeked, under_way, resting = Signal(name="peeked"), Signal(name="under_way"), Signal()
        rest = Signal.like(current.operation.wait)

        lacking = CONDITIONS(wire(m, current.conditions.as_value() & ~self.met.as_value(), "lack"))
        free = wire(m, under_way | ~resting & ~lacking.as_value().any(), "free")
        issuing = wire(m, free & current.operation.live, "issuing")
        peeking = wire(m, current.peeks & ~peeked, "peeking") if slices > 1 else Const(0)
        group_ends = wire(m, ~peeking & self._is_last(number), "group_ends")
        last = wire(m, group_ends & (group == current.last_group), "last")
        m.d.comb += [
            self.advance.eq(free & (last | ~current.operation.live)),
            self.begun.eq(Mux(free & ~under_way, current.conditions, 0)),
            self.lacks_keystream.eq(~under_way & ~resting & lacking.keystream),
        ]

        m.d.sync += self.step.eq(0)
        with m.If(issuing):
            self._form_step(m, current, group, number, peeking)
            if slices > 1 or self._most_groups > 1:
                m.d.sync += [under_way.eq(~last), peeked.eq(~group_ends)]
                m.d.sync += number.eq(Mux(group_ends, 0, number + ~peeking))
                m.d.sync += group.eq(Mux(last, 0, group + group_ends))

        with m.If(resting):
            m.d.sync += [rest.eq(rest - 1), resting.eq(rest != 1)]
        with m.If(self.advance):
            m.d.sync += [rest.eq(self.operation.wait), resting.eq(self.operation.wait != 0)]
            self._decode(m, current)
            with m.If(self.operation.live):
                m.d.sync += self.phase.eq(self.operation.phase)
        return m

    def _is_last(self, number: Value) -> Value:
        """Return whether a slice is the last of the set's vectors."""
        return number == constant_by_set(self._config, self.set, lambda view: view.slices - 1)

    def _in_slices(self, given_slices: Callable[[int], Value]) -> Value:
        """Return what a function gives for the slices of the set's vectors."""
        return chosen_by_set(self.set, [view.slices for view in self._config.views], given_slices)

    def _tabulated(self, name: str, values: list[int]) -> Value:
        """Return the entry of ``values`` that a field of the next operation chooses."""
        return lookup(values, self.operation[name])

    def _decode(self, m: Module, current: data.View) -> None:
        """Take the next operation, with all that its steps would be too late to work out."""
        config, operation = self._config, self.operation
        alus, banks, control = config.alus, config.banks, operation.control
        at_pivot = control.scalar == Scalar.AT_PIVOT
        m.d.sync += [
            current.operation.eq(operation),
            current.conditions.keystream.eq(control.vector == Vector.KEYSTREAM),
            current.conditions.P3.eq(control.vector == Vector.P3),
            current.conditions.intake_idle.eq(control.action.matches(*WAITING)),
            current.conditions.room_to_send.eq(control.action.matches(*EMITTING)),
            current.conditions.all_sent.eq(control.action == Action.FINISH),
            current.peeks.eq(control.times_z | at_pivot),
        ]

        # `target` is 0 unless the operation covers a single column, and `columns` is 0 if it does.
        named, covered = self._format.pointers["target"], range(self._format.most_columns + 1)
        last_folds = [max(0, ceil_div(columns, alus) - 1) for columns in covered]
        in_last_fold = [columns - fold * alus for columns, fold in enumerate(last_folds)]
        alone = self._tabulated("target", [1 << c % alus for c in named])
        together = self._tabulated("columns", [(1 << count) - 1 for count in in_last_fold])
        m.d.sync += [
            current.last_group.eq(self._tabulated("columns", last_folds)),
            current.last_enabled.eq(Mux(operation.single, alone, together)),
            current.source_bank.eq(self._tabulated("source", [c % banks for c in named])),
        ]
        if banks < alus:
            uses_memory = control.store | control.addend.matches(Addend.MEMORY, Addend.BOTH)
            in_turns = (uses_memory | at_pivot) & operation.columns.any()
            m.d.sync += current.in_turns.eq(in_turns)
            with m.If(in_turns):
                m.d.sync += current.last_group.eq(operation.columns - 1)

        def first_slice(name: str, at_once: int) -> Value:
            """Return where a named column begins, if so many lie side by side."""
            return self._in_slices(
                lambda slices: self._tabulated(name, [c // at_once * slices for c in named])
            )

        target, source = first_slice("target", banks), first_slice("source", banks)
        in_alu = first_slice("target", alus)
        m.d.sync += [
            current.operation.read.eq(operation.read + Mux(control.latch, source, target)),
            current.operation.write.eq(operation.write + target),
            current.operation.acc.eq(operation.acc + in_alu),
        ]

    def _form_step(
        self, m: Module, current: data.View, group: Value, number: Value, peeking: Value
    ) -> None:
        """Fill in the step for slice ``number`` of a group."""
        config, step, operation = self._config, self.step, current.operation
        alus, groups = config.alus, range(self._most_groups)
        fold, enabled = group, Mux(group == current.last_group, current.last_enabled, -1)
        if config.banks < alus:
            fold = Mux(current.in_turns, lookup([c // alus for c in groups], group), group)
            enabled = Mux(current.in_turns, lookup([1 << c % alus for c in groups], group), enabled)
        in_bank = self._in_slices(lambda slices: lookup([g * slices for g in groups], group))
        in_bank = wire(m, in_bank, "in_bank")
        in_alu = self._in_slices(lambda slices: times_constant(fold, slices))
        top_slice = constant_by_set(
            config, self.set, lambda view: (view.params.m - 1) // config.elements
        )
        skipped = [times_constant(fold, alus * stride) for stride in self._format.strides]
        m.d.sync += [
            step.control.eq(operation.control),
            step.works.eq(~peeking),
            step.peeks.eq(peeking),
            step.slice.eq(number),
            step.acts.eq(~peeking & self._is_last(number) & (group == 0)),
            step.enabled.eq(enabled),
            step.source_bank.eq(current.source_bank),
            step.stride.eq(operation.stride),
            step.read.eq(operation.read + in_bank + Mux(peeking, self.pivot_slice, number)),
            step.write.eq(operation.write + in_bank + number),
            step.acc.eq(operation.acc + in_alu + Mux(peeking, top_slice, number)),
            step.element.eq(operation.element + select(skipped, operation.stride)),
        ]
        with m.If(peeking | (group != 0)):  # the bus is formed, and the action done, once
            m.d.sync += [
                step.control.vector.eq(Vector.HELD),
                step.control.action.eq(Action.NONE),
                Cat(step.control.latch, step.control.broadcast).eq(0),
            ]
        with m.If(peeking):
            m.d.sync += Cat(step.control.keep, step.control.store).eq(0)
