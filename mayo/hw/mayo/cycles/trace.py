"""A program with its loops unrolled, as arrays with an entry for each instruction that runs."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mayo.errors import InvalidValue
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.latencies import REFILL
from mayo.hw.mayo.isa import (
    LOOP_DEPTH,
    MOST_PASSES_LEFT,
    REPEATED_LOOPS,
    Addend,
    Index,
    Instruction,
    Jump,
    Scalar,
)

Numbers = NDArray[np.signedinteger]
Flags = NDArray[np.bool_]
LONGEST_TRACE = 10_000_000  # instructions, for which the arrays take about 1.5 GB
_ORIGIN = Index()
_FROM_MEMORY = (Addend.MEMORY, Addend.BOTH)


def _columns(word: Instruction) -> int:
    return 1 if word.single else word.columns


class _Nest(NamedTuple):
    """For each address, the loop at one depth around it. Without one, it is a loop of one pass.

    A *block* is such a loop as a whole. ``blocks`` has the address where each begins, and the end.
    """

    limit: Numbers
    triangular: Flags
    blocks: Numbers

    @classmethod
    def at(cls, depth: int, code: Sequence[Instruction]) -> "_Nest":
        """Return the loops at this depth, where 0 is the outermost."""
        limit, triangular = np.zeros(len(code), np.int32), np.zeros(len(code), bool)
        begins = np.ones(len(code) + 1, bool)
        for address, word in enumerate(code):
            if depth < len(word.loops):
                loop = word.loops[depth]
                limit[address], triangular[address] = loop.limit, loop.triangular
                begins[address] = loop.start == address
        return cls(limit, triangular, np.flatnonzero(begins))

    def last_pass(self, address: Numbers, outermost: Numbers | int) -> Numbers:
        """Return the counter's last value at each address, given the outermost loop's counter."""
        return self.limit[address] - self.triangular[address] * outermost


def _unroll(nests: Sequence[_Nest]) -> tuple[Numbers, list[Numbers]]:
    """Return each entry's address and counters. Depth by depth, a loop becomes its blocks."""
    address = nests[0].blocks[:-1]
    counters: list[Numbers] = []
    for nest, inner in pairwise(nests):
        # By the address of a block: the first of the blocks inside it, and how many those are.
        first_inner = np.searchsorted(inner.blocks, np.arange(len(nest.limit)))
        in_a_pass = np.zeros(len(nest.limit), np.int32)
        in_a_pass[nest.blocks[:-1]] = np.diff(np.searchsorted(inner.blocks, nest.blocks))

        blocks = in_a_pass[address]
        sizes = blocks * (nest.last_pass(address, counters[0] if counters else 0) + np.int64(1))
        if (entries := sizes.sum()) > LONGEST_TRACE:
            raise InvalidValue(f"a core's program may run {LONGEST_TRACE:,} instructions")
        parent = np.repeat(np.arange(len(address)), sizes)
        place = (
            np.arange(entries, dtype=np.int32) - (np.cumsum(sizes) - sizes).astype(np.int32)[parent]
        )
        counter, child = np.divmod(place, blocks[parent])
        counters = [*(outer[parent] for outer in counters), counter]
        address = inner.blocks[first_inner[address][parent] + child]
    return address, counters


class Words(NamedTuple):
    """The words of the banks that each instruction reads, or those that it stores.

    Word w is at address w // banks of bank w % banks. They run from ``start`` to before ``stop``.
    The first is touched ``delay`` steps after the instruction's first, and each further address
    ``Trace.steps_per_group`` later.
    """

    start: Numbers
    stop: Numbers
    delay: Numbers


class Trace:
    """Every pass of every loop, in the order of the addresses. A jump counts as not taken.

    No jump is inside a loop, so whatever a job runs is a sequence of pieces of this trace.

    An instruction's columns are served in groups, as many at once as there are ALUs or banks. A
    group takes a step for each slice, and one more if it first *peeks* at an element of another.

    Attributes:
        address: the instruction's place in the program.
        context: how it was reached, which chooses among its ``waits``.
        steps_per_group: the cycles in which it serves a group.
        steps: the cycles in which it serves all.
        cycles: those, and after a jump the cycles in which the sequencer has nothing to issue.
    """

    def __init__(self, config: Config, code: Sequence[Instruction]) -> None:
        self._config, self._code = config, code
        nests = [_Nest.at(depth, code) for depth in range(LOOP_DEPTH + 1)]  # the last has no loops
        self.address, self._counters = _unroll(nests)

        # Masks of the loops that are past their first pass, and of those before their last.
        repeated, unfinished = np.zeros((2, len(self)), np.uint8)
        innermost_repeated = np.zeros(len(self), np.int32)
        passes_left = [
            nest.last_pass(self.address, self._counters[0]) - counter
            for nest, counter in zip(nests, self._counters, strict=False)
        ]
        for depth, counter in enumerate(self._counters):
            repeated |= (counter != 0) * np.uint8(1 << depth)
            unfinished |= (passes_left[depth] != 0) * np.uint8(1 << depth)
            innermost_repeated[counter != 0] = depth + 1
        outermost_left = np.minimum(passes_left[0], MOST_PASSES_LEFT)
        self.context = outermost_left * REPEATED_LOOPS + innermost_repeated

        self._at_pivot = self.flag(lambda word: word.scalar is Scalar.AT_PIVOT)
        starting = self.field(lambda word: word.first) & repeated == 0
        self._reading = (
            self._at_pivot
            | starting & self.flag(lambda word: word.first_addend in _FROM_MEMORY)
            | ~starting & self.flag(lambda word: word.addend in _FROM_MEMORY)
        )
        ending = self.field(lambda word: word.last) & unfinished == 0
        self._storing = ending & self.flag(lambda word: word.store)

        self._peeks = (self._at_pivot | self.flag(lambda word: word.times_z)) & config.sliced
        self.steps_per_group = np.int32(config.slices) + self._peeks
        groups = np.where(
            self._reading | self._storing, self._groups(config.banks), self._groups(config.alus)
        )
        self.steps = groups * self.steps_per_group
        jumps = self.flag(lambda word: word.jump is not Jump.NEVER)
        self.cycles = self.steps + np.int32(REFILL) * jumps

    def __len__(self) -> int:
        return len(self.address)

    def field(self, value: Callable[[Instruction], int]) -> Numbers:
        """Return a function of the instruction, for each entry."""
        return np.array(list(map(value, self._code)), np.int32)[self.address]

    def flag(self, holds: Callable[[Instruction], bool]) -> Flags:
        """Return a property of the instruction, for each entry."""
        return np.array(list(map(holds, self._code)), bool)[self.address]

    def stores(self) -> Words:
        """Return the words of the banks that each entry stores."""
        start = self._word("write", lambda _: "target")
        stop = start + self.field(_columns) * self._storing
        return Words(start, stop, self._peeks.astype(np.int32))

    def reads(self) -> Words:
        """Return the words of the banks that each entry reads."""
        banks, slices = self._config.banks, self._config.slices
        start = self._word("read", lambda word: "source" if word.latch else "target")
        latched = self.field(lambda word: word.latch * (1 if word.broadcast else banks))
        stop = start + np.where(latched, latched, self.field(_columns) * self._reading)
        # A peek at the pivot may read the last slice, and does so before the first slice's step.
        delay = self._peeks - np.int32(slices) * (self._at_pivot & self._peeks)
        return Words(start, stop, delay)

    def _groups(self, at_once: int) -> Numbers:
        """Return the groups of each entry, if so many columns are served at once."""
        columns = np.array(list(map(_columns, self._code)), np.int32)
        groups: Numbers = np.maximum(1, -(-columns // at_once))[self.address]
        return groups

    def _word(self, row: str, column: Callable[[Instruction], str]) -> Numbers:
        """Return the word at which each entry's pointers to a row and to a column meet."""

        def terms(pointers: list[Index]) -> Numbers:
            return np.array([(pointer.base, *pointer.steps) for pointer in pointers], np.int32)

        rows = terms([word.pointers.get(row, _ORIGIN) for word in self._code])
        columns = terms([word.pointers.get(column(word), _ORIGIN) for word in self._code])
        base, *steps = (rows * self._config.banks + columns).T
        word: Numbers = base[self.address]
        for step, counter in zip(steps, self._counters, strict=True):
            word += step[self.address] * counter
        return word
