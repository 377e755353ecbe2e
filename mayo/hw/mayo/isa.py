"""The instruction set of the core's engine.

An instruction computes, for each column c that it covers,

    result = accumulator(c) + word(c) + scalar(c) * bus

and keeps the result in the accumulator, stores it in memory, or both. Either addend may be left
out, and the accumulator may first be multiplied by z. The bus, the words and the accumulators are
m-vectors. Programs speak of columns only: the issue stage spreads an instruction over the ALUs of
a core, and over the slices in which they take a vector, in as many steps as that needs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import add

LOOP_DEPTH = 3
POINTERS = ("read", "write", "acc", "element", "source", "target")

# An instruction's wait may depend on how it is reached, which is its *context*: on the loop that
# has last repeated, if any, and on the passes that the outermost loop has left. The latter matters
# because the rows of a triangle get short. All passes but the last few count as one.
REPEATED_LOOPS = LOOP_DEPTH + 1
MOST_PASSES_LEFT = 5
CONTEXTS = REPEATED_LOOPS * (MOST_PASSES_LEFT + 1)


class Code(Enum):
    """Members are numbered from 0, which is what a register holds after a reset."""

    __hash__ = object.__hash__  # Enum's own is written in Python, which slows the assembler

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


class Phase(Code):
    """What the core is doing, as shown on its ``phase`` port."""

    HASHING = auto()
    KEYSTREAM = auto()
    P1 = auto()
    P2 = auto()
    P3 = auto()
    L = auto()
    M = auto()
    LINEAR_TERM = auto()
    EMULSIFY_A = auto()
    EMULSIFY_Y = auto()
    TRANSPOSE = auto()
    ELIMINATE = auto()
    SIGNATURE = auto()
    OUTPUT = auto()
    WIPE = auto()
    CHECK = auto()  # a protected core checks its own work

    @property
    def label(self) -> str:
        words = self.name.split("_")
        return " ".join(word if len(word) <= 2 and word != "Y" else word.lower() for word in words)


class Vector(Code):
    """What goes on the bus that all ALUs share. A word from memory may be added to it."""

    ZERO = auto()
    HELD = auto()  # the last instruction's
    KEYSTREAM = auto()
    P3 = auto()
    T = auto()
    ONE = auto()
    TRANSPOSED = auto()
    MASK = auto()  # fresh, and the same in both of a masked core's domains


class Scalar(Code):
    """What a vector is multiplied by."""

    ZERO = auto()
    ONE = auto()
    ELEMENT = auto()  # from the scalar memory
    AT_PIVOT = auto()  # the column's own word at the pivot's position, divided by the pivot
    INVERSE = auto()  # of the pivot
    CROSSED = auto()  # from the other domain's scalar memory


class Addend(Code):
    """What a product is added to. Each of the two has a bit."""

    ZERO = auto()
    ACC = auto()
    MEMORY = auto()
    BOTH = auto()


class Action(Code):
    """Side effects. The first four wait until the intake is idle."""

    NONE = auto()
    JOIN = auto()
    CALL = auto()  # start the intake's routine `argument`
    STREAM_P = auto()  # start the keystream of P1 and P2
    STREAM_LAMBDA = auto()
    FEED = auto()  # the bus to the transposer
    FIND = auto()  # a pivot on the bus
    NORMALISE = auto()  # accept that pivot
    SOLVE = auto()  # add an element of the solution to r
    RETRY = auto()
    FAIL = auto()
    COMPARE = auto()  # the signature is invalid unless the bus is zero
    EMIT_STATUS = auto()  # each EMIT sends `argument` nibbles
    EMIT_SEED = auto()
    EMIT_SALT = auto()
    EMIT_VECTOR = auto()
    EMIT_M_VECTOR = auto()
    FINISH = auto()
    # A masked core's. All but the last are its solver's, which says what they do.
    LOAD = auto()
    SEARCH = auto()
    CHOOSE = auto()
    REDUCE = auto()
    READ_UNKNOWN = auto()
    FORGET = auto()
    COUNT_RANK = auto()
    OPEN_RANK = auto()
    OPEN = auto()  # unmask the bus, for the sender


WAITING = (Action.JOIN, Action.CALL, Action.STREAM_P, Action.STREAM_LAMBDA)
EMITTING = tuple(action for action in Action if action.name.startswith("EMIT"))
EMITTING_THE_BUS = (Action.EMIT_VECTOR, Action.EMIT_M_VECTOR)
ON_A_COLUMN = (  # of a masked core's solver
    *(Action.LOAD, Action.SEARCH, Action.CHOOSE),
    *(Action.REDUCE, Action.READ_UNKNOWN, Action.FORGET),
)
STREAMED = (Vector.KEYSTREAM, Vector.P3)
PUBLIC = (*STREAMED, Vector.T, Vector.ONE)  # a masked core has the same in both domains


class Jump(Code):
    """When to go to the address in ``argument``."""

    NEVER = auto()
    ALWAYS = auto()
    IF_SOLVED = auto()
    IF_LAST_ATTEMPT = auto()


class Job(Code):
    """The entries of the program. A command's job has the name of its ``ordinary`` command."""

    WIPE = auto()
    KEYGEN = auto()
    SIGN = auto()
    VERIFY = auto()
    REFUSE = auto()
    LOAD_KEY = auto()
    GENERATE_KEY = auto()
    SIGN_WITH_SLOT = auto()
    ZEROISE = auto()
    LOCK = auto()
    SIDE_LOAD = auto()  # expand the key that the side port has put in a slot
    DIGEST = auto()  # hash the message for a guard


@dataclass(frozen=True)
class Index:
    """``base`` plus a multiple of each loop's counter, the outermost first."""

    base: int = 0
    steps: tuple[int, ...] = (0,) * LOOP_DEPTH

    def __add__(self, other: "Index | int") -> "Index":
        if not isinstance(other, Index):
            return Index(self.base + other, self.steps)
        return Index(self.base + other.base, tuple(map(add, self.steps, other.steps)))

    def __mul__(self, factor: int) -> "Index":
        if factor == 1:
            return self
        return Index(self.base * factor, tuple([step * factor for step in self.steps]))

    def __rsub__(self, other: int) -> "Index":
        return -self + other

    def __sub__(self, other: "Index | int") -> "Index":
        return self + -index(other)

    def __neg__(self) -> "Index":
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def depth(self) -> int:
        """The innermost loop that the index depends on."""
        return max(d for d, step in enumerate(self.steps) if step)


def index(value: Index | int) -> Index:
    return value if isinstance(value, Index) else Index(value)


@dataclass(frozen=True)
class Loop:
    """A loop that costs no cycles. Its counter runs from 0 to ``limit``."""

    start: int
    limit: int
    triangular: bool  # the outermost counter is taken off the limit


@dataclass
class Instruction:
    """One word of a program. A *mask* of loops has bit d for the loop at depth d."""

    phase: Phase
    pointers: dict[str, Index]
    loops: tuple[Loop, ...] = ()
    ends: int = 0  # a mask of the loops that this instruction closes
    columns: int = 0
    single: bool = False  # covers the column `target` alone
    vector: Vector = Vector.ZERO
    latch: bool = False  # copies the part of row `read` that has column `source` to the row latch
    broadcast: bool = False  # adds the word in column `source` of the row latch to the bus
    scalar: Scalar = Scalar.ZERO
    stride: int = 0  # between the elements that neighbouring columns read
    addend: Addend = Addend.ZERO  # a word from memory is the column's own in row `read`
    first: int = 0  # a mask of loops: in their first pass, `first_addend` serves instead
    first_addend: Addend = Addend.ZERO
    times_z: bool = False
    keep: bool = False
    store: bool = False
    last: int = 0  # a mask of loops: `store` holds only in their last pass
    action: Action = Action.NONE
    jump: Jump = Jump.NEVER
    argument: int = 0
    ends_packet: bool = False
    waits: tuple[int, ...] = (0,) * CONTEXTS  # the idle cycles before it, in each context


def uses(instructions: Iterable[Instruction], codes: Sequence[Vector | Scalar | Action]) -> bool:
    """Return whether any of the instructions has one of the codes."""
    return any(
        code in codes
        for instruction in instructions
        for code in (instruction.vector, instruction.scalar, instruction.action)
    )


@dataclass
class Footprint:
    """The vectors that a job keeps in each bank, and in each ALU's accumulators."""

    slots: int = 0
    accumulators: int = 0


@dataclass
class Program:
    """The instructions of all jobs for one set, where each job begins, and the memory it uses."""

    instructions: list[Instruction] = field(default_factory=list)
    entries: dict[Job, int] = field(default_factory=dict)
    footprints: dict[Job, Footprint] = field(default_factory=dict)
    named_columns: int = 1  # a bound on the columns that instructions name one by one

    @property
    def slots(self) -> int:
        """The vectors that each bank must hold."""
        return max(footprint.slots for footprint in self.footprints.values())

    @property
    def accumulators(self) -> int:
        """The accumulators that each ALU must have."""
        return max(footprint.accumulators for footprint in self.footprints.values())
