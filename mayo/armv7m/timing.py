"""The cycles that a Cortex-M4 takes with memory that has no wait states.

The rules are those of the Cortex-M4 Technical Reference Manual (ARM DDI 0439D), section 3.3.
An instruction's cost depends on itself, its alignment and the instructions before it, so each way
into each basic block is costed once. Only unaligned data has to be watched as the program runs.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mayo.armv7m.decoding import Instruction, Kind

_CYCLES = {
    Kind.DATA: 1,
    Kind.IF_THEN: 1,
    Kind.DIVIDE: 7,  # 2 to 12, by the operands
    Kind.SPECIAL_REGISTER: 2,  # 1 or 2
    Kind.LOAD: 2,
    Kind.STORE_IMMEDIATE: 1,  # the store overlaps the next instruction
    Kind.STORE_INDEXED: 2,
    Kind.MULTIPLE: 1,  # and one for each word
    Kind.FLOAT_PAIR: 2,
    Kind.FLOAT_MULTIPLY_ADD: 3,
    Kind.FLOAT_DIVIDE: 14,
    Kind.BRANCH: 1,
    Kind.BRANCH_REGISTER: 1,
    Kind.BRANCH_LOAD: 2,
    Kind.BRANCH_TABLE: 3,
}
_PIPELINED_AFTER_A_LOAD = (Kind.LOAD, Kind.STORE_INDEXED)
_SINGLE_TRANSFERS = (*_PIPELINED_AFTER_A_LOAD, Kind.STORE_IMMEDIATE)
_LONGEST_REFILL = 3


class Block(NamedTuple):
    """Instructions that run one after the other, from this address."""

    address: int
    instructions: Sequence[Instruction]

    @property
    def end(self) -> int:
        return self.address + sum(instruction.size for instruction in self.instructions)


def _uses_for_address(instruction: Instruction, registers: tuple[int, ...]) -> bool:
    return any(register in instruction.address_registers for register in registers)


def _overlap(before: Instruction, instruction: Instruction, address: int) -> int:
    """Return the cycles that an instruction gains (-1) or loses (1) by following another."""
    if instruction.kind is Kind.IF_THEN:
        return -1 if before.size == 2 else 0  # it folds onto a 16-bit instruction
    if before.kind is Kind.LOAD and instruction.kind in _PIPELINED_AFTER_A_LOAD:
        straddles_words = instruction.size == 4 and address % 4 != 0
        return 0 if straddles_words or _uses_for_address(instruction, before.results) else -1
    if before.kind is Kind.STORE_IMMEDIATE and instruction.kind in _SINGLE_TRANSFERS:
        return 1  # nothing is pipelined after a store, so it waits for the store's data phase
    return 0


def block_cycles(block: Block, before: Instruction | None) -> int:
    """Return the cycles of a block's instructions, without the refill after its branch.

    ``before`` is the instruction that the block follows, or None after a jump.
    """
    cycles, address = 0, block.address
    # No result of data processing is forwarded to an address. The latest one stalls the first
    # access that needs it, even if other single loads and stores come between the two.
    unforwarded = before.results if before and before.kind is Kind.DATA else ()
    for instruction in block.instructions:
        cycles += _CYCLES[instruction.kind] + instruction.words
        if before:
            cycles += _overlap(before, instruction, address)
        if _uses_for_address(instruction, unforwarded):
            cycles, unforwarded = cycles + 1, ()
        if instruction.kind is Kind.DATA:
            unforwarded = instruction.results
        elif instruction.kind not in _SINGLE_TRANSFERS:
            unforwarded = ()
        before, address = instruction, address + instruction.size
    return cycles


def refill_cycles(source: Block, target: Block | None) -> int:
    """Return P, the cycles that refill the pipeline between two blocks: 0 if there is no jump.

    The manual gives 1 to 3, by whether the address is known early and by the target's alignment.
    A target of None is the caller that the outermost function returns to.
    """
    last = source.instructions[-1]
    always_jumps = last.kind is Kind.BRANCH and not last.conditional
    if target is not None and target.address == source.end and not always_jumps:
        return 0
    if last.kind in (Kind.BRANCH_LOAD, Kind.BRANCH_TABLE):
        return _LONGEST_REFILL
    cycles = 1 if last.kind is Kind.BRANCH else 2
    if target is not None and target.instructions[0].size == 4 and target.address % 4:
        cycles += 1  # the instruction takes two fetches
    return cycles
