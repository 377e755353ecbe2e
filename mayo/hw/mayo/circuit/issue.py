"""Spreading an operation's columns over the ALUs and banks."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, wire
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.sequencer import Format
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Addend, Vector


def step_layout(config: Config, format: Format) -> data.StructLayout:
    """One cycle of an operation, with physical addresses."""
    return data.StructLayout(
        {"control": format.control, "enabled": config.alus, "source_bank": range(config.banks)}
        | {name: format.pointers[name] for name in ("read", "write", "acc")}
        | {"elements": data.ArrayLayout(format.pointers["element"], config.alus)}
    )


class Issue(wiring.Component):
    """Turn each operation on stream ``i`` into one ``step`` or more.

    Column c belongs to ALU c mod alus. A step serves as many columns as there are ALUs, unless they
    need a word each from a memory that has a single bank; then they take turns.

    Addresses within the first key slot's L move by ``key_offset``.

    Latency: 0. Throughput: 1 step per cycle with ``advance``.
    """

    def __init__(self, config: Config, format: Format) -> None:
        self._config, self._format = config, format
        super().__init__(
            {
                "i": In(stream.Signature(format.operation, always_valid=True)),
                "advance": In(1),
                "key_offset": In(format.pointers["read"]),
                "step": Out(step_layout(config, format)),
            }
        )

    def _locate(self, m: Module, column: Value, name: str) -> tuple[Value, Value]:
        """Return the column's fold and its ALU."""
        alus, columns = self._config.alus, self._format.pointers["target"]
        if alus == 1:
            return column, Const(0)
        folds, lanes = zip(*(divmod(c, alus) for c in columns), strict=True)
        return wire(m, lookup(folds, column), f"{name}_fold"), wire(m, lookup(lanes, column), name)

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, format = self._config, self._format
        alus, operation, step = config.alus, self.i.payload, self.step
        control = operation.control
        cursor = Signal(format.pointers["target"])  # the first column of this step
        offset = Signal(format.pointers["element"])  # of ALU 0's scalar, in this fold

        column = wire(m, Mux(operation.single, operation.target, cursor), "column")
        fold, lane = self._locate(m, column, "lane")
        if config.banked:
            in_turns, slot = Const(0), fold
            source_slot, source_bank = self._locate(m, operation.source, "source_bank")
        else:
            uses_memory = control.own | control.store | (control.addend == Addend.MEMORY)
            in_turns, slot = wire(m, uses_memory, "in_turns"), column
            source_slot, source_bank = operation.source, Const(0)

        def strided(count: int) -> Value:
            return select([Const(count * stride) for stride in format.strides], operation.stride)

        def keyed(address: Value) -> Value:
            if config.key_slots < 2:
                return address
            return address + Mux(address < config.key_words, self.key_offset, 0)

        left = wire(m, (operation.columns - cursor).as_unsigned(), "left")
        alone = wire(m, operation.single | in_turns, "alone")
        m.d.comb += [
            step.control.eq(control),
            step.enabled.eq(Cat(Mux(alone, lane == a, left > a) for a in range(alus))),
            step.source_bank.eq(source_bank),
            step.read.eq(keyed(operation.read) + Mux(control.broadcast, source_slot, slot)),
            step.write.eq(keyed(operation.write) + slot),
            step.acc.eq(operation.acc + fold),
        ]
        element = wire(m, operation.element + offset, "element")
        m.d.comb += [step.elements[a].eq(element + strided(a)) for a in range(alus)]
        with m.If(cursor != 0):
            m.d.comb += [
                step.control.vector.eq(Vector.HELD),
                step.control.broadcast.eq(0),
                step.control.action.eq(Action.NONE),
            ]

        covered = wire(m, Mux(in_turns, 1, alus), "covered")
        finished = wire(m, left <= covered, "finished")
        m.d.comb += self.i.ready.eq(self.advance & finished)
        with m.If(self.i.ready):
            m.d.sync += [cursor.eq(0), offset.eq(0)]
        with m.Elif(self.advance):
            m.d.sync += cursor.eq(cursor + covered)
            with m.If(~in_turns | (lane == alus - 1)):
                m.d.sync += offset.eq(offset + strided(alus))
        return m
