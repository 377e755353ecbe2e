"""Writing programs for the vector engine in Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import (
    LOOP_DEPTH,
    Action,
    Addend,
    Index,
    Instruction,
    Job,
    Jump,
    Loop,
    Phase,
    Scalar,
    Vector,
    index,
)


class Word(NamedTuple):
    address: Index
    column: Index


class Row(NamedTuple):
    """A word of memory for each column."""

    address: Index

    def at(self, column: Index | int) -> Word:
        return Word(self.address, index(column))


@dataclass(frozen=True)
class Region:
    """A matrix of vectors in the banks. Each row takes ``slots`` addresses of every bank."""

    base: int
    slots: int

    def __getitem__(self, row: Index | int) -> Row:
        return Row(index(row) * self.slots + self.base)


class Elements(NamedTuple):
    """Column c's scalar is nibble ``address + c * stride`` of the scalar memory."""

    address: Index
    stride: int = 0


class Crossed(Elements):
    """The same scalars, of which each of a masked core's domains gets the other's share."""


class Matrix(NamedTuple):
    """A matrix over GF(16) in the scalar memory, where it lies packed as the bytes came."""

    base: int
    row_stride: int
    column_stride: int
    columns: int

    def row(self, r: Index | int) -> Elements:
        """Give each column its own element of row r."""
        return Elements(index(r) * self.row_stride + self.base, self.column_stride)

    def entry(self, r: Index | int, c: Index | int) -> Elements:
        """Give every column the same element."""
        return Elements(self.row(r).address + index(c) * self.column_stride)


@dataclass
class Footprint:
    """The addresses that a job uses in each bank and in each ALU's accumulators."""

    slots: int = 0
    accumulators: int = 0


@dataclass
class Program:
    instructions: list[Instruction] = field(default_factory=list)
    entries: dict[Job, int] = field(default_factory=dict)
    footprints: dict[Job, Footprint] = field(default_factory=dict)

    @property
    def slots(self) -> int:
        return max(x.slots for x in self.footprints.values())

    @property
    def accumulators(self) -> int:
        return max(x.accumulators for x in self.footprints.values())


class When(Enum):
    """For a sum that starts afresh, or is stored, whatever the loops' counters are."""

    NEVER = auto()
    ALWAYS = auto()


Loops = Index | Sequence[Index]  # by their counters


def _mask(loops: Loops | When) -> int:
    if isinstance(loops, When):
        return 0
    return sum(1 << x.depth for x in ([loops] if isinstance(loops, Index) else loops))


class Assembler:
    """Collects a ``program`` for a configuration. docs/extending-the-core.md has an example."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.program = Program()
        self.phase = Phase.HASHING
        self._footprint = Footprint()
        self._loops: list[Loop] = []

    @property
    def here(self) -> int:
        return len(self.program.instructions)

    @property
    def key(self) -> Region:
        """L of the request's key slot. The engine moves these addresses to that slot."""
        return Region(0, ceil_div(self.config.params.o, self.config.banks))

    @property
    def keys_end(self) -> int:
        return self.config.key_slots * self.config.key_words

    def begin(self, job: Job, phase: Phase) -> None:
        """Mark a job's entry. Jobs do not run at once, so each has all memory but the keys'."""
        self.program.entries[job] = self.here
        self._footprint = self.program.footprints[job] = Footprint(self.keys_end)
        self.phase = phase

    def region(self, rows: int, columns: int) -> Region:
        """Reserve a matrix of vectors in the banks, for the present job."""
        region = Region(self._footprint.slots, ceil_div(columns, self.config.banks))
        self._footprint.slots += rows * region.slots
        return region

    def loop(self, stop: int, *, start: Index | int = 0) -> Iterator[Index]:
        """Make a hardware loop of the ``for`` body, which Python runs once, or not at all.

        ``start`` may move with the outermost loop, provided that no pass is left empty.
        """
        start, depth = index(start), len(self._loops)
        if start.base >= stop:
            return
        if depth == LOOP_DEPTH:
            raise InvalidValue(f"loops nest at most {LOOP_DEPTH} deep")
        self._loops.append(Loop(self.here, stop - start.base - 1, triangular=any(start.steps)))
        yield start + Index(0, tuple(int(d == depth) for d in range(LOOP_DEPTH)))
        self._loops.pop()
        self.program.instructions[-1].ends |= 1 << depth

    def compute(
        self,
        *,
        columns: int = 0,
        only: Index | int | None = None,
        scalar: Scalar | Elements = Scalar.ONE,
        vector: Vector | Row = Vector.ZERO,
        broadcast: Word | None = None,
        acc: Index | int | None = None,
        add: Row | None = None,
        reset: Loops | When = When.NEVER,
        initial: Row | None = None,
        store: Row | None = None,
        after: Loops | Literal[When.ALWAYS] = When.ALWAYS,
        **fields: Any,
    ) -> None:
        """Add ``scalar * vector`` to accumulator ``acc``, to row ``add`` or to nothing.

        The instruction covers the first ``columns`` columns, or column ``only``. In the first
        pass of the loops ``reset`` the sum starts from ``initial``, or from zero. It goes to
        ``store`` in the last pass of the loops ``after``.
        """
        pointers = {}
        reads = {x.address for x in (vector, broadcast, add, initial) if isinstance(x, Row | Word)}
        if len(reads) > 1 or (broadcast and (add or initial or isinstance(vector, Row))):
            raise InvalidValue("a bank has one read port, so an instruction reads one row or word")
        if (
            self.config.narrow
            and fields.get("times_z")
            and scalar in (Scalar.AT_PIVOT, Scalar.INVERSE)
        ):
            raise InvalidValue(
                "a narrow engine cannot multiply by z and by a pivot's scalar at once"
            )
        if reads:
            (pointers["read"],) = reads
        if broadcast:
            pointers["source"] = broadcast.column
        if only is not None:
            pointers["target"] = index(only)
        if store:
            pointers["write"] = store.address
        if isinstance(scalar, Elements):
            pointers["element"], fields["stride"] = scalar
            scalar = Scalar.CROSSED if isinstance(scalar, Crossed) else Scalar.ELEMENT
        if acc is not None:
            pointers["acc"] = self._accumulator(index(acc), columns)

        addend = Addend.MEMORY if add else Addend.ZERO if acc is None else Addend.ACC
        restarted = Addend.MEMORY if initial else Addend.ZERO
        self._append(
            pointers,
            columns=columns,
            single=only is not None,
            vector=Vector.ZERO if isinstance(vector, Row) else vector,
            own=isinstance(vector, Row),
            broadcast=broadcast is not None,
            scalar=scalar,
            addend=addend,
            first=_mask(reset),
            first_addend=addend if reset is When.NEVER else restarted,
            keep=acc is not None,
            store=store is not None,
            last=_mask(after),
            **fields,
        )

    def act(self, action: Action, argument: int = 0, **fields: Any) -> None:
        """Add an instruction for its side effect."""
        self.compute(action=action, argument=argument, **fields)

    def jump(self, condition: Jump, address: int = 0, **fields: Any) -> Instruction:
        """Return the instruction, so that a forward jump can be given its ``argument`` later."""
        return self._append({}, jump=condition, argument=address, **fields)

    def _accumulator(self, number: Index, columns: int) -> Index:
        folds = max(1, ceil_div(columns, self.config.alus))
        reach = sum(x.limit * step for x, step in zip(self._loops, number.steps, strict=False))
        needed = (number.base + reach + 1) * folds
        self._footprint.accumulators = max(self._footprint.accumulators, needed)
        return number * folds

    def _append(self, pointers: dict[str, Index], **fields: Any) -> Instruction:
        instruction = Instruction(self.phase, pointers, tuple(self._loops), **fields)
        self.program.instructions.append(instruction)
        return instruction
