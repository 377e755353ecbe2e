"""Joining the programs of a core's sets into the one image that its ROM holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mayo.hw.mayo.checks import extremes
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Instruction, Job, Jump, Program, Scalar, Vector, uses
from mayo.hw.mayo.routines import WORD_ELEMENTS, ScalarMap, ScalarMemory

MEMORY_POINTERS = ("read", "write", "acc")


@dataclass(frozen=True)
class Image:
    """All of a core's instructions. Their ``MEMORY_POINTERS`` count slices, and not vectors.

    Attributes:
        entries: For each set, the address at which each of its jobs begins.
        bank_slices: The slices that each bank must hold.
        accumulator_slices: Those that each ALU's accumulators must.
        named_columns: A bound on the columns that instructions name one by one.
    """

    instructions: list[Instruction]
    entries: list[dict[Job, int]]
    bank_slices: int
    accumulator_slices: int
    named_columns: int

    def uses(self, *codes: Vector | Scalar | Action) -> bool:
        """Return whether any instruction has one of these codes. What none has is not built."""
        return uses(self.instructions, codes)


def _moved(view: Config, instruction: Instruction, start: int) -> Instruction:
    """Return an instruction of a set's program, if that begins at address ``start``."""
    pointers = {
        name: pointer * view.slices if name in MEMORY_POINTERS else pointer
        for name, pointer in instruction.pointers.items()
    }
    own = ScalarMap(view.params).O.base
    if "element" in pointers and extremes(pointers["element"], instruction.loops)[0] >= own:
        pointers["element"] += WORD_ELEMENTS * ScalarMemory.of(view).O_address - own
    return replace(
        instruction,
        pointers=pointers,
        loops=tuple(replace(loop, start=loop.start + start) for loop in instruction.loops),
        argument=instruction.argument + (0 if instruction.jump is Jump.NEVER else start),
    )


def link(config: Config, programs: Sequence[Program]) -> Image:
    """Return the image of a program for each of the core's sets."""
    instructions: list[Instruction] = []
    entries, sized = [], list(zip(config.views, programs, strict=True))
    for view, program in sized:
        start = len(instructions)
        entries.append({job: start + address for job, address in program.entries.items()})
        instructions += [_moved(view, instruction, start) for instruction in program.instructions]
    return Image(
        instructions,
        entries,
        bank_slices=max(program.slots * view.slices for view, program in sized),
        accumulator_slices=max(program.accumulators * view.slices for view, program in sized),
        named_columns=max(program.named_columns for program in programs),
    )
