"""The engine's pipeline, and the latencies that its units declare.

Nothing in the engine stalls or forwards. Each unit says here when an instruction *needs* what
earlier ones leave in it, and when it *gives* what later ones may need. The circuits are built from
these numbers, and ``waits`` spaces the instructions by them.
"""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.mayo.isa import (
    EMITTING,
    EMITTING_THE_BUS,
    ON_A_COLUMN,
    WAITING,
    Action,
    Instruction,
    Jump,
    Scalar,
    Vector,
)

BEAT_NIBBLES = 16


class Stage(IntEnum):
    """The cycles of a step, from the one in which it is issued."""

    ISSUE = 0
    ADDRESS = 1  # the memories get their addresses, and the intake and the AES their orders
    READ = 2  # the memories give their words
    FETCHED = 3  # the words are in registers, and the bus's source is chosen
    OPERANDS = 4  # the bus and the scalars are formed
    EXECUTE = 5  # the ALUs multiply and add, and other units read the bus
    WRITE = 6  # the banks get the results


# The sequencer fetches a word, reads its fields, multiplies the counters, and adds the products.
# The issue stage then decodes it. It has nothing to issue meanwhile after a jump, or after a reset.
REFILL = Stage.ADDRESS + 5

BANK_LATENCY = Stage.WRITE + 1 - Stage.ADDRESS  # from a step that stores to one that can read it
PIVOT_FOUND = Stage.EXECUTE + 2  # among eight elements, and then among those groups
PIVOT_INVERTED = PIVOT_FOUND + 1  # and its position has reached the banks
RANK_COUNTED = Stage.EXECUTE + 2  # and compared with m
ELEMENT_SOLVED = Stage.EXECUTE + 2  # picked from the bus in two steps
SCALAR_ADDED = 2  # from an addition to the scalar memory until it can be read
COMPARED = Stage.EXECUTE + 2
PIECE_QUEUED = 2  # from the cycle in which the sender reads a piece until its queue offers it
OPENER_LATENCY = 2  # from the cycle of the action


class Resource(Enum):
    """What one instruction leaves for another. The banks are judged word by word instead."""

    PIPELINE = auto()  # all of an instruction's steps are over
    INTAKE = auto()  # it shows that it is busy
    KEYSTREAM = auto()  # it shows that the new stream is not there yet
    LAST_VECTOR = auto()  # the keystream has given all slices of the last vector
    BUS = auto()  # the sender has read all its pieces
    RESPONSE = auto()  # they count as being in the sender's queue
    VERDICT = auto()
    PIVOT = auto()
    INVERSE = auto()
    RANK = auto()
    SCALARS = auto()
    TRANSPOSER = auto()
    COLUMN_TAKEN = auto()  # from here on, a masked core's; its solver has read all slices
    COLUMN_STORED = auto()
    MASKS = auto()  # the solver takes no more
    OPENED = auto()
    OWN_SHARES = auto()  # the scalars' registers have been zero since they held those
    CROSSED_SHARES = auto()


class Latencies(NamedTuple):
    """An instruction's demands and promises, in cycles.

    ``needs`` count from its first step. ``gives`` count from the step that ends its first pass
    over the bus, in which its action happens, or for the resources ``AFTER_ALL_STEPS`` from its
    last.
    """

    needs: dict[Resource, int]
    gives: dict[Resource, int]


AFTER_ALL_STEPS = (Resource.PIPELINE, Resource.OWN_SHARES, Resource.CROSSED_SHARES)


def pieces(instruction: Instruction) -> int:
    """Return the cycles in which the sender reads what an instruction emits."""
    return ceil_div(instruction.argument, BEAT_NIBBLES)


def _supplies(instruction: Instruction, declared: Latencies) -> None:
    """Declare the latencies of the intake and of the keystream."""
    action = instruction.action
    if action in WAITING:
        declared.needs[Resource.INTAKE] = Stage.ISSUE
    if action is Action.CALL:
        declared.needs[Resource.SCALARS] = Stage.ADDRESS
        declared.gives[Resource.INTAKE] = Stage.ADDRESS + 1
    if action in (Action.STREAM_P, Action.STREAM_LAMBDA):
        declared.needs[Resource.LAST_VECTOR] = Stage.ADDRESS
        declared.gives[Resource.KEYSTREAM] = Stage.ADDRESS + 1
    if instruction.vector is Vector.KEYSTREAM:
        declared.needs[Resource.KEYSTREAM] = Stage.ISSUE
        declared.gives[Resource.LAST_VECTOR] = Stage.OPERANDS + 1


def _sender(instruction: Instruction, declared: Latencies) -> None:
    declared.needs[Resource.BUS] = Stage.EXECUTE  # when any instruction's own vector is on it
    if instruction.action in EMITTING:
        declared.gives[Resource.BUS] = Stage.EXECUTE + pieces(instruction)
        declared.gives[Resource.RESPONSE] = Stage.EXECUTE + pieces(instruction) + PIECE_QUEUED
    if instruction.action is Action.EMIT_STATUS:
        declared.needs[Resource.VERDICT] = Stage.EXECUTE
    if instruction.action in (Action.COMPARE, Action.FAIL):
        declared.gives[Resource.VERDICT] = COMPARED


def _solver(config: Config, instruction: Instruction, declared: Latencies) -> None:
    """Declare the latencies of the plain core's pivot unit and transposer."""
    action = instruction.action
    if action is Action.FIND:
        declared.gives[Resource.PIVOT] = PIVOT_FOUND
        declared.gives[Resource.INVERSE] = PIVOT_INVERTED
    if action is Action.NORMALISE:
        declared.needs[Resource.PIVOT] = Stage.FETCHED
        declared.gives[Resource.RANK] = RANK_COUNTED
    if action is Action.SOLVE:
        declared.needs[Resource.PIVOT] = Stage.EXECUTE
        declared.gives[Resource.SCALARS] = ELEMENT_SOLVED + SCALAR_ADDED
    if instruction.scalar in (Scalar.AT_PIVOT, Scalar.INVERSE):
        declared.needs[Resource.INVERSE] = Stage.FETCHED
    if instruction.scalar is Scalar.AT_PIVOT and config.sliced:
        declared.needs[Resource.PIVOT] = Stage.ISSUE  # its slice is part of the address
    if action is Action.FEED:
        declared.gives[Resource.TRANSPOSER] = Stage.EXECUTE + 1
    if instruction.vector is Vector.TRANSPOSED:
        declared.needs[Resource.TRANSPOSER] = Stage.FETCHED


def _masked_solver(config: Config, action: Action, declared: Latencies) -> None:
    """Declare the latencies of a masked core's solver, which acts when a step is executed."""
    shape, needs, gives = SolverShape.of(config), {}, {}
    if action in ON_A_COLUMN:
        needs[Resource.COLUMN_TAKEN], gives[Resource.COLUMN_TAKEN] = 0, shape.slices
        gives[Resource.MASKS] = shape.slices + shape.inverted
    if action is Action.LOAD:
        gives[Resource.BUS] = shape.slices
    if action in (Action.SEARCH, Action.REDUCE):
        # A column is reduced once for each pivot, so one of these needs nothing of the last.
        needs[Resource.INVERSE] = shape.selected
        gives[Resource.COLUMN_STORED] = shape.stored + shape.slices
    if action in (Action.LOAD, Action.FORGET, Action.READ_UNKNOWN):
        needs[Resource.COLUMN_STORED] = 0
    if action in (Action.SEARCH, Action.CHOOSE, Action.COUNT_RANK, Action.OPEN_RANK):
        needs[Resource.PIVOT] = 0
    if action is Action.SEARCH:
        gives[Resource.PIVOT] = shape.found
    if action is Action.CHOOSE:
        gives[Resource.INVERSE] = shape.inverted + 1
    if action is Action.COUNT_RANK:
        gives[Resource.PIVOT] = 1 + shape.slices * shape.search_period
    if action is Action.OPEN_RANK:
        needs[Resource.COLUMN_TAKEN], gives[Resource.RANK] = 0, OPENER_LATENCY
    if action is Action.READ_UNKNOWN:
        gives[Resource.SCALARS] = shape.selected + SCALAR_ADDED
    declared.needs.update({resource: Stage.EXECUTE + at for resource, at in needs.items()})
    declared.gives.update({resource: Stage.EXECUTE + at for resource, at in gives.items()})


def _masked_units(config: Config, instruction: Instruction, declared: Latencies) -> None:
    """Declare the latencies of the masked solver, the opener and the crossing of scalars."""
    action = instruction.action
    if action in (*ON_A_COLUMN, Action.COUNT_RANK, Action.OPEN_RANK):
        _masked_solver(config, action, declared)
    if action is Action.CALL or instruction.vector is Vector.MASK:
        declared.needs[Resource.MASKS] = declared.needs[Resource.PIVOT] = Stage.READ
    if action is Action.OPEN:
        declared.gives[Resource.OPENED] = Stage.EXECUTE + OPENER_LATENCY
    if action in EMITTING_THE_BUS:
        declared.needs[Resource.OPENED] = Stage.EXECUTE
    # A register must not go from one share of an element to the other, so a zero comes between.
    if instruction.scalar is Scalar.ELEMENT:
        declared.needs[Resource.CROSSED_SHARES], declared.gives[Resource.OWN_SHARES] = 0, 2
    if instruction.scalar is Scalar.CROSSED:
        declared.needs[Resource.OWN_SHARES], declared.gives[Resource.CROSSED_SHARES] = 0, 2


def latencies(config: Config, instruction: Instruction) -> Latencies:
    """Return what all units declare for an instruction."""
    declared = Latencies({}, {Resource.PIPELINE: Stage.WRITE + 1})
    _supplies(instruction, declared)
    _sender(instruction, declared)
    if instruction.scalar in (Scalar.ELEMENT, Scalar.CROSSED):
        declared.needs[Resource.SCALARS] = Stage.ADDRESS
    if config.masked:
        _masked_units(config, instruction, declared)
    else:
        _solver(config, instruction, declared)
    if instruction.action is Action.RETRY:
        declared.gives[Resource.RANK] = RANK_COUNTED  # and the count of attempts
    if instruction.jump is not Jump.NEVER:
        # All must be over when the target issues, so that it does not matter how that is reached.
        declared.needs.update(dict.fromkeys(Resource, 1 + REFILL))
        declared.needs[Resource.RANK] = Stage.ADDRESS
    if instruction.action is Action.FINISH:
        declared.needs.update(dict.fromkeys(Resource, Stage.ISSUE))
    return declared
