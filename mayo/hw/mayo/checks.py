"""Refusing the instructions that a core could not carry out as they are written."""

from collections.abc import Sequence
from itertools import pairwise

from mayo.errors import InvalidValue
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import (
    EMITTING,
    ON_A_COLUMN,
    PUBLIC,
    WAITING,
    Action,
    Code,
    Index,
    Instruction,
    Job,
    Jump,
    Loop,
    Program,
    Scalar,
    Vector,
)
from mayo.hw.mayo.operands import Row, Word
from mayo.hw.mayo.routines import WORD_ELEMENTS, ScalarMap, routines

STATUS_NIBBLES = 16
_MASKED_SOLVER = *ON_A_COLUMN, Action.COUNT_RANK, Action.OPEN_RANK
_ONLY_MASKED = Vector.MASK, Scalar.CROSSED, *_MASKED_SOLVER, Action.OPEN
_NEED_A_PIVOT = Scalar.AT_PIVOT, Scalar.INVERSE, Action.NORMALISE, Action.SOLVE, Jump.IF_SOLVED
_PLAIN_SOLVER = Action.FIND, Scalar.AT_PIVOT, Scalar.INVERSE, Action.NORMALISE, Action.SOLVE
_SHARED_SCALARS = {Scalar.ELEMENT, Scalar.CROSSED}
_STREAMS = Action.STREAM_P, Action.STREAM_LAMBDA


def extremes(value: Index, loops: Sequence[Loop]) -> tuple[int, int]:
    """Return the lowest and the highest value that an index takes inside these loops."""
    if any(value.steps[len(loops) :]):
        raise InvalidValue("a loop's counter is used outside its loop")
    if not any(value.steps):
        return value.base, value.base
    outermost, *inner = loops
    lows, highs = [], []
    for outer in (0, outermost.limit):  # both are linear in the outermost counter
        reaches = [
            step * (loop.limit - outer if loop.triangular else loop.limit)
            for loop, step in zip(inner, value.steps[1:], strict=False)
        ]
        start = value.base + outer * value.steps[0]
        lows.append(start + sum(reach for reach in reaches if reach < 0))
        highs.append(start + sum(reach for reach in reaches if reach > 0))
    return min(lows), max(highs)


def _check_below(size: int, value: Index, loops: Sequence[Loop], name: str) -> None:
    for number in extremes(value, loops):
        if not 0 <= number < size:
            raise InvalidValue(f"the region's {name}s are 0 to {size - 1}, so it has no {number}")


def check_place(operand: Row | Word, column: Index, loops: Sequence[Loop]) -> None:
    """Refuse a row or a column that lies outside its region."""
    if place := operand.place:
        _check_below(place.rows, place.row, loops, "row")
        _check_below(place.columns, column, loops, "column")


def _lacking(config: Config) -> dict[Code, str]:
    """Return the codes that a core has no unit for, each with what it would need."""
    lacking: dict[Code, str] = {}
    if config.masked:
        lacking |= dict.fromkeys(_PLAIN_SOLVER, "a core that is not masked")
    else:
        lacking |= dict.fromkeys(_ONLY_MASKED, "a masked core")
    if not config.by_rows:
        lacking |= dict.fromkeys((Action.FEED, Vector.TRANSPOSED), "a core with a transposer")
    if "verify" not in config.operations:
        lacking[Vector.P3] = "a core that verifies"
    if "sign" not in config.operations:
        lacking |= dict.fromkeys((Action.SOLVE, Action.READ_UNKNOWN), "a core that signs")
    if not config.params.linear_term:
        lacking[Action.STREAM_LAMBDA] = "a set with a linear term"
    return lacking


class Checker:
    """Is shown a program's instructions in order, and raises ``InvalidValue`` at a faulty one."""

    def __init__(self, config: Config) -> None:
        self._config, self._scalars = config, ScalarMap(config.params)
        self._lacking = _lacking(config)
        self._routines = [routine.value for routine in routines(config)]
        self._seen: set[Code] = set()

    def check(self, instruction: Instruction) -> None:
        """Check the next instruction."""
        self._check_codes(instruction)
        if instruction.action in EMITTING:
            self._check_emission(instruction)
        if instruction.action is Action.CALL and instruction.argument not in self._routines:
            raise InvalidValue(f"this core's intake has no routine {instruction.argument}")
        if (instruction.first | instruction.last) >> len(instruction.loops):
            raise InvalidValue("a loop's counter is used outside its loop")
        if instruction.columns < 0:
            raise InvalidValue(f"an instruction cannot cover {instruction.columns} columns")
        for name, pointer in instruction.pointers.items():
            if extremes(pointer, instruction.loops)[0] < 0:
                raise InvalidValue(f"an instruction's {name} index goes below 0")
        if "element" in instruction.pointers:
            self._check_elements(instruction)

    def _check_codes(self, instruction: Instruction) -> None:
        codes = instruction.vector, instruction.scalar, instruction.action, instruction.jump
        for code, kind in zip(codes, (Vector, Scalar, Action, Jump), strict=True):
            if not isinstance(code, kind):
                raise TypeError(f"{code!r} is no {kind.__name__}")
            if code in self._lacking:
                raise InvalidValue(f"{code.name} needs {self._lacking[code]}")
            if code in _NEED_A_PIVOT and self._seen.isdisjoint((Action.FIND, Action.SEARCH)):
                raise InvalidValue(f"{code.name} needs a pivot, so a FIND must come before it")
        if instruction.vector is Vector.KEYSTREAM and (
            instruction.action in _STREAMS or self._seen.isdisjoint(_STREAMS)
        ):
            raise InvalidValue("an earlier instruction must start the KEYSTREAM")
        if instruction.jump is not Jump.NEVER and instruction.action in (Action.CALL, *EMITTING):
            raise InvalidValue(f"a jump and {instruction.action.name} cannot share one argument")
        reads_an_element = instruction.scalar in (Scalar.ELEMENT, Scalar.CROSSED)
        if "element" not in instruction.pointers and (
            reads_an_element or instruction.action is Action.SOLVE
        ):
            raise InvalidValue("the instruction must say which element of the scalars it means")
        self._seen.update(codes)

    def _check_emission(self, instruction: Instruction) -> None:
        p, action, nibbles = self._config.params, instruction.action, instruction.argument
        most = {
            Action.EMIT_STATUS: STATUS_NIBBLES,
            Action.EMIT_SEED: 2 * p.pk_seed_bytes,
            Action.EMIT_SALT: 2 * p.salt_bytes,
            Action.EMIT_VECTOR: p.m,
            Action.EMIT_M_VECTOR: 2 * p.m_bytes,
        }[action]
        if not 1 <= nibbles <= most:
            raise InvalidValue(f"{action.name} sends 1 to {most} nibbles, not {nibbles}")
        if not self._config.sees_secrets and not (
            nibbles == STATUS_NIBBLES and instruction.ends_packet
        ):
            raise InvalidValue(
                f"a core that only verifies sends packets of {STATUS_NIBBLES} nibbles, "
                "each with one instruction"
            )

    def _check_elements(self, instruction: Instruction) -> None:
        """All the elements that an instruction names must lie in one part of the scalar memory."""
        scalars = self._scalars
        low, high = extremes(instruction.pointers["element"], instruction.loops)
        high += instruction.stride * max(0, instruction.columns - 1)
        parts = [range(scalars.signature_words)]
        if self._config.sees_secrets:
            parts = [range(scalars.vector_words), range(scalars.O_address, scalars.words)]
        if not any(
            low // WORD_ELEMENTS in part and high // WORD_ELEMENTS in part for part in parts
        ):
            raise InvalidValue(f"this core's scalar memory lacks some of elements {low} to {high}")
        if low >= scalars.O.base and instruction.stride > 1:
            raise InvalidValue("O is kept by rows, so columns can take a row of it or one entry")


class LatchChecker:
    """Refuses a word of the row latch if another row may have taken the place of its own."""

    def __init__(self) -> None:
        self._row: Index | None = None
        self._filled = 0  # the address of the instruction that has put it there
        self._needed_by: Loop | None = None  # the outermost later loop that reads it in every pass

    def fill(self, row: Index | None, address: int, loops: Sequence[Loop]) -> None:
        """Note an instruction that writes the latch: with a whole ``row``, or else with a word."""
        if self._needed_by in loops:
            raise InvalidValue("a loop overwrites the latched row that its next pass needs")
        self._row, self._filled, self._needed_by = row, address, None

    def read(self, row: Index, loops: Sequence[Loop]) -> None:
        """Note an instruction that broadcasts a word of a latched row."""
        if row != self._row:
            raise InvalidValue("a latched row is lost once a word of another row is broadcast")
        self._needed_by = next((loop for loop in loops if loop.start > self._filled), None)


def check_jumps(program: Program) -> None:
    """Refuse a jump that leaves a complete program, or lands in the middle of a loop."""
    code = program.instructions
    for target in {word.argument for word in code if word.jump is not Jump.NEVER}:
        if not 0 <= target < len(code):
            raise InvalidValue(f"a jump goes to address {target}, which the program lacks")
        if any(loop.start != target for loop in code[target].loops):
            raise InvalidValue(f"a jump goes to address {target}, which is inside a loop")


def check_shares(program: Program) -> None:
    """Refuse what a masked core would compute wrongly, or with masks that another unit has too."""
    starts = sorted(program.entries.items(), key=lambda entry: entry[1])
    for (job, start), (_, stop) in pairwise([*starts, (Job.WIPE, len(program.instructions))]):
        has_secrets, is_public, is_hashing = job is not Job.VERIFY, False, False
        on_shared_vectors: set[Scalar] = set()
        for word in program.instructions[start:stop]:
            if word.vector is not Vector.HELD:
                is_public = word.vector in PUBLIC
            if not is_public:
                on_shared_vectors.add(word.scalar)
            elif word.action in (Action.OPEN, Action.LOAD) or (word.broadcast and has_secrets):
                raise InvalidValue(
                    "a public vector is the same in both domains, and so no sharing: store it in a "
                    "row before it is sent or added to a broadcast"
                )
            if word.action in WAITING:
                is_hashing = word.action is Action.CALL
            if is_hashing and (word.vector is Vector.MASK or word.action is Action.LOAD):
                raise InvalidValue("the intake takes masks too, so a JOIN must come before this")
        if has_secrets and on_shared_vectors & _SHARED_SCALARS == {Scalar.ELEMENT}:
            raise InvalidValue(
                "a product of two secrets needs a second pass on a masked core: see parts.passes"
            )
