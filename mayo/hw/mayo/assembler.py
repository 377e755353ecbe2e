"""Writing programs for the engine in Python."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Literal, TypedDict, Unpack

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.checks import Checker, LatchChecker, check_place, extremes
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import (
    EMITTING,
    EMITTING_THE_BUS,
    LOOP_DEPTH,
    STREAMED,
    Action,
    Addend,
    Footprint,
    Index,
    Instruction,
    Job,
    Jump,
    Loop,
    Phase,
    Program,
    Scalar,
    Vector,
    index,
)
from mayo.hw.mayo.operands import Crossed, Elements, LatchedRow, Region, Row, Word

# The bus must rest after the last slice of these.
_ON_THE_WHOLE_BUS = (*EMITTING, Action.OPEN, Action.FEED, Action.LOAD)
_FROM_THE_PIVOT = (Scalar.AT_PIVOT, Scalar.INVERSE)


class When(Enum):
    """For a sum that starts afresh, or is stored, whatever the loops' counters are."""

    NEVER = auto()
    ALWAYS = auto()


Loops = Index | Sequence[Index]  # by their counters


class Work(TypedDict, total=False):
    """What an instruction's columns do. ``Assembler.compute`` explains the keys."""

    columns: int
    only: Index | int | None
    scalar: Scalar | Elements
    acc: Index | int | None
    add: Row | None
    reset: Loops | When
    initial: Row | None
    times_z: bool
    store: Row | None
    after: Loops | Literal[When.ALWAYS]


def _mask(loops: Loops | When) -> int:
    """Return a bit for the depth of each of these loops."""
    if isinstance(loops, When):
        return 0
    counters = loops if isinstance(loops, Sequence) else [loops]
    if not all(isinstance(counter, Index) and any(counter.steps) for counter in counters):
        raise TypeError("reset and after take counters that asm.loop has given")
    return sum({1 << counter.depth for counter in counters})


class Assembler:
    """Collects a ``program`` for a configuration. docs/extending-the-core.md has an example.

    What the core cannot do raises ``InvalidValue``. The program has no waits yet:
    ``cycles.waits`` inserts them once it is complete.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.program = Program()
        self.phase = Phase.HASHING
        self._footprint = Footprint()
        self._loops: list[Loop] = []
        self._checker, self._latch = Checker(config), LatchChecker()

    @property
    def here(self) -> int:
        """The address of the next instruction."""
        return len(self.program.instructions)

    @property
    def key(self) -> Region:
        """L of the request's key slot. The engine moves these addresses to that slot."""
        p = self.config.params
        return Region(0, ceil_div(p.o, self.config.banks), (p.v, p.o))

    @property
    def keys_end(self) -> int:
        """The first address of a bank that belongs to no key slot."""
        return self.config.key_slots * self.config.key_words

    @property
    def folds(self) -> int:
        """The columns with accumulators that one ALU serves."""
        return ceil_div(max(self.config.params.k, self.config.params.o), self.config.alus)

    def begin(self, job: Job, phase: Phase) -> None:
        """Mark a job's entry. Jobs do not run at once, so each has all memory but the keys'."""
        self.program.entries[job] = self.here
        self._footprint = self.program.footprints[job] = Footprint(self.keys_end)
        self.phase = phase

    def region(self, rows: int, columns: int) -> Region:
        """Reserve a matrix of vectors in the banks, for the present job."""
        if rows < 0 or columns < 0:
            raise InvalidValue(f"a region cannot have {rows} rows and {columns} columns")
        slots = ceil_div(columns, self.config.banks)
        region = Region(self._footprint.slots, slots, (rows, columns))
        self._footprint.slots += rows * region.slots
        return region

    def loop(self, stop: int, *, start: Index | int = 0) -> Iterator[Index]:
        """Make a hardware loop of the ``for`` body, which Python runs once, or not at all.

        ``start`` may be the outermost loop's counter plus a number, if no pass is left empty.
        """
        start, depth = index(start), len(self._loops)
        if start.base >= stop:
            return
        if depth == LOOP_DEPTH:
            raise InvalidValue(f"loops nest at most {LOOP_DEPTH} deep")
        loop = Loop(self.here, stop - start.base - 1, triangular=any(start.steps))
        if loop.triangular and (
            depth == 0
            or start.steps[0] != 1
            or any(start.steps[1:])
            or loop.limit < self._loops[0].limit
        ):
            raise InvalidValue(
                "a loop may start at the outermost loop's counter plus a number, "
                "and must have a pass every time"
            )
        self._loops.append(loop)
        yield start + Index(0, tuple(int(d == depth) for d in range(LOOP_DEPTH)))
        self._loops.pop()
        if self.here > loop.start:
            self.program.instructions[-1].ends |= 1 << depth

    def latch(self, row: Row, columns: int) -> Row:
        """Keep a row at hand, until the next broadcast from another one.

        An instruction can broadcast a word of the result, and add a row from memory, in one step.
        The latch has a slice of each bank. If the row does not fit, it stays where it is.
        """
        check_place(row, index(columns - 1), self._loops)
        if self.config.sliced or columns > self.config.banks:
            return row
        self._append(Instruction(self.phase, {"read": row.address}, vector=Vector.HELD, latch=True))
        # A word beyond these columns would not be in the latch.
        return LatchedRow(row.address, row.place and row.place._replace(columns=columns))

    def compute(
        self,
        *,
        vector: Vector | Row = Vector.ZERO,
        broadcast: Word | None = None,
        **work: Unpack[Work],
    ) -> None:
        """Add ``scalar * (vector + broadcast)`` to accumulator ``acc``, to row ``add`` or to zero.

        The instruction covers the first ``columns`` columns, or column ``only``. In the first
        pass of the loops ``reset`` the sum starts from ``initial``, or from zero. With ``times_z``
        the accumulator is first multiplied by z. The sum goes to ``store`` in the last pass of the
        loops ``after``.
        """
        if not isinstance(vector, Row):
            self.act(Action.NONE, vector=vector, broadcast=broadcast, **work)
        elif broadcast:
            raise InvalidValue("an instruction multiplies the bus or a row, and not both")
        elif work.get("scalar", Scalar.ONE) is Scalar.ONE and not self._row_read_by(work):
            self._append(self._with_work(Instruction(self.phase, {}), work, also_adding=vector))
        else:  # only the bus is ever multiplied, so each column's word goes there in turn
            only = work.get("only")
            for column in range(work.get("columns", 0)) if only is None else [only]:
                word = Row(*vector).at(column)  # from the memory, even if the row is latched
                self.compute(broadcast=word, **work | {"columns": 0, "only": column})
            self.compute()  # either way the bus is left zero

    def act(
        self,
        action: Action,
        argument: int = 0,
        *,
        vector: Vector = Vector.ZERO,
        broadcast: Word | None = None,
        element: Index | int | None = None,
        ends_packet: bool = False,
        **work: Unpack[Work],
    ) -> None:
        """Add an instruction for its side effect. ``element`` is the address that some need."""
        if self.config.masked and action in EMITTING_THE_BUS:  # the sender reads what is opened
            self.act(Action.OPEN, vector=vector, broadcast=broadcast)
            vector, broadcast = Vector.HELD, None
        instruction = Instruction(
            self.phase, {}, vector=vector, action=action, argument=argument, ends_packet=ends_packet
        )
        if broadcast:
            check_place(broadcast, broadcast.column, self._loops)
            if broadcast.latched:
                self._latch.read(broadcast.address, self._loops)
            instruction.broadcast, instruction.latch = True, not broadcast.latched
            instruction.pointers["source"] = broadcast.column
            if instruction.latch:
                instruction.pointers["read"] = broadcast.address
        if element is not None:
            instruction.pointers["element"] = index(element)
        if work and self._conflict(instruction, work):
            self._append(instruction)
            instruction = Instruction(self.phase, {}, vector=Vector.HELD)
        self._append(self._with_work(instruction, work) if work else instruction)

    def jump(
        self, condition: Jump, address: int = 0, *, action: Action = Action.NONE
    ) -> Instruction:
        """Return the instruction, so that a forward jump can be given its ``argument`` later."""
        if self._loops:
            raise InvalidValue("a jump cannot stand inside a loop")
        self._append(Instruction(self.phase, {}, jump=condition, argument=address, action=action))
        return self.program.instructions[-1]

    @staticmethod
    def _row_read_by(work: Work) -> Row | None:
        add, initial = work.get("add"), work.get("initial")
        if add and initial and add.address != initial.address:
            raise InvalidValue("a bank has one read port, so an instruction adds one row")
        return add or initial

    def _conflict(self, instruction: Instruction, work: Work) -> bool:
        """Return whether the work must follow in an instruction of its own, on the held bus."""
        peeks = work.get("times_z", False) or work.get("scalar") is Scalar.AT_PIVOT
        return (
            (instruction.latch and self._row_read_by(work) is not None)
            or (peeks and self.config.sliced and instruction.vector in STREAMED)
            or instruction.action in _ON_THE_WHOLE_BUS
            or (instruction.action is Action.FIND and work.get("scalar") in _FROM_THE_PIVOT)
            or "element" in instruction.pointers
        )

    def _with_work(
        self, instruction: Instruction, work: Work, also_adding: Row | None = None
    ) -> Instruction:
        """Fill in the fields that tell an instruction's columns what to do, and return it."""
        if unknown := work.keys() - Work.__optional_keys__:
            raise TypeError(f"an instruction has no {', '.join(sorted(unknown))}")
        only, acc, store = work.get("only"), work.get("acc"), work.get("store")
        columns = work.get("columns", 0) if only is None else 0
        reset, scalar = work.get("reset", When.NEVER), work.get("scalar", Scalar.ONE)
        pointers, stride = instruction.pointers, 0

        addend = Addend.MEMORY if work.get("add") else Addend.ZERO if acc is None else Addend.ACC
        restarted = Addend.MEMORY if work.get("initial") else Addend.ZERO
        addends = [addend, addend if reset is When.NEVER else restarted]
        if work.get("times_z") and Addend.MEMORY in addends:
            raise InvalidValue("times_z multiplies an accumulator, and not a row")
        if also_adding:
            addends = [Addend(each.value | Addend.MEMORY.value) for each in addends]
        if row := also_adding or self._row_read_by(work):
            pointers["read"] = row.address
        elif scalar is Scalar.AT_PIVOT:
            raise InvalidValue("AT_PIVOT is an element of the row that is added, so it needs one")

        if work.get("after") is When.NEVER:
            raise InvalidValue("a result that is never stored needs no store")
        last_column = index(max(0, columns - 1) if only is None else only)
        for operand in filter(None, (row, store)):
            check_place(operand, last_column, self._loops)

        if only is not None:
            pointers["target"] = index(only)
        if store:
            pointers["write"] = store.address
        if acc is not None:
            pointers["acc"] = self._accumulator(index(acc), columns, pointers.get("target"))
        if isinstance(scalar, Elements):
            pointers["element"] = scalar.address + pointers.get("target", Index()) * scalar.stride
            stride = scalar.stride if only is None else 0
            scalar = Scalar.CROSSED if isinstance(scalar, Crossed) else Scalar.ELEMENT

        instruction.columns, instruction.single = columns, only is not None
        instruction.scalar, instruction.stride = scalar, stride
        instruction.addend, instruction.first_addend = addends
        instruction.first, instruction.last = _mask(reset), _mask(work.get("after", When.ALWAYS))
        instruction.times_z = work.get("times_z", False)
        instruction.keep, instruction.store = acc is not None, store is not None
        return instruction

    def _highest(self, value: Index) -> int:
        return extremes(value, self._loops)[1]

    def _accumulator(self, number: Index, columns: int, only: Index | None) -> Index:
        """Return an accumulator's first address in an ALU, and reserve all that are covered."""
        if only is not None:
            columns = self._highest(only) + 1
        folds = max(1, ceil_div(columns, self.config.alus))
        if folds > self.folds:
            raise InvalidValue("only the first max(k, o) columns have accumulators")
        needed = self._highest(number) * self.folds + folds
        self._footprint.accumulators = max(self._footprint.accumulators, needed)
        return number * self.folds

    def _append(self, instruction: Instruction) -> None:
        instruction.loops = tuple(self._loops)
        self._checker.check(instruction)
        if instruction.latch:
            row = None if instruction.broadcast else instruction.pointers["read"]
            self._latch.fill(row, self.here, self._loops)
        for name in instruction.pointers.keys() & {"source", "target"}:
            named = self._highest(instruction.pointers[name]) + 1
            self.program.named_columns = max(self.program.named_columns, named)
        self.program.instructions.append(instruction)
