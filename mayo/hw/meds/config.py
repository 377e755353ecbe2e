"""What is fixed when a MEDS core is generated, and the shapes that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mayo.errors import InvalidParameters
from mayo.hw.host.options import Limit, OptionValue, checked, option
from mayo.hw.host.sets import distinct_sets
from mayo.hw.lib.commands import Command
from mayo.hw.lib.timing import BEAT_BYTES, ceil_div
from mayo.hw.meds.folding import can_fold, fold_bounds
from mayo.meds.params import Params

OPERATIONS = ("sign", "verify")
WORD_BITS = 8 * BEAT_BYTES  # of the streams, of Keccak, and of the memories of seeds and keys
WORD_NIBBLES = 2 * BEAT_BYTES
ADD_LATENCY = 1
INVERSE_LATENCY = 2  # the table, and a register after it


class Widths(NamedTuple):
    """The performance parameters of "Unified MEDS Accelerator", section 4.10."""

    s1: int
    s2: int
    s3: int
    s4: int
    s_mat: int

    @property
    def dsps(self) -> int:
        """The multipliers of the two systolic arrays and of pi."""
        return self.s1 * (self.s1 + 1) + self.s2 * self.s_mat + self.s3 * (self.s3 + 1)


# The paper's Table 8, by the dimension of levels 1, 3 and 5; None is its unified design. Level 1's
# high-performance S_mat is the 3 of Table 9, which that table's DSP count confirms.
PRESETS: dict[str, dict[int | None, Widths]] = {
    "balanced": {
        14: Widths(1, 7, 6, 6, 3),
        22: Widths(1, 11, 8, 9, 5),
        30: Widths(1, 10, 10, 12, 5),
        None: Widths(1, 10, 10, 12, 5),
    },
    "high-performance": {
        14: Widths(2, 14, 14, 14, 3),
        22: Widths(2, 11, 22, 22, 8),
        30: Widths(2, 15, 14, 15, 8),
        None: Widths(2, 14, 14, 14, 4),
    },
}


def checked_sets(sets: object) -> tuple[Params, ...]:
    """Return the sets of one build, or say why no core can serve them."""
    distinct = distinct_sets(sets, Params, "meds.Params")
    for p in distinct:
        if not can_fold(p.q):
            raise InvalidParameters(
                f"folding needs a prime of at least 2/3 of the next power of two, not {p.q}"
            )
        if p.tree_seed_bytes % BEAT_BYTES or p.digest_bytes % BEAT_BYTES:
            raise InvalidParameters(
                "the core needs tree seeds and digests of whole 64-bit words, "
                f"not of {p.tree_seed_bytes} and {p.digest_bytes} bytes"
            )
    return distinct


def official_sets() -> list[Params]:
    """Return the six sets of round 1, in the order of the paper's tables."""
    return [p for p in map(Params.named, Params.names()) if p.level]


def _preset(sets: tuple[Params, ...], preset: str) -> Widths:
    """Return the widths of the lowest level that holds the sets, or else the unified design's."""
    by_dimension, dimensions = PRESETS[preset], {p.n for p in sets}
    n = max(dimensions)
    large_enough = [dimension for dimension in by_dimension if dimension and dimension >= n]
    widths = by_dimension[min(large_enough) if large_enough and len(dimensions) == 1 else None]
    return Widths(*(min(width, n) for width in widths))


def _width(meaning: str) -> int:
    """Declare one of the ``Widths`` as an option."""
    return option(int, f"{meaning} (default: the preset's)", limit=Limit("n", lambda p: p.n))


@dataclass(frozen=True)
class Config:
    """The parameter sets and the design-time options, with the preset's widths filled in."""

    sets: tuple[Params, ...]
    preset: str = option(
        str,
        "the widths of the MEDS paper's Table 8: those for the sets' level, "
        "or its unified design's if their dimensions differ",
        choices=tuple(PRESETS),
        default="balanced",
    )
    s1: int = _width("the side of stage 1's systolic array, which tests A and B")
    s2: int = _width("the multipliers in each of pi's units")
    s3: int = _width("the side of stage 3's systolic array, which systemizes a code")
    s4: int = _width("the entries compressed in a cycle")
    s_mat: int = _width("pi's units")
    operations: tuple[str, ...] = option(
        tuple,
        "build this operation without the other",
        choices=OPERATIONS,
        default=OPERATIONS,
        flag_name="only",
    )

    def __post_init__(self) -> None:
        vars(self)["sets"] = checked_sets(self.sets)  # the class is frozen
        given = checked(self, self.sets)
        vars(self).update(_preset(self.sets, self.preset)._asdict() | given)

    @cached_property
    def widths(self) -> Widths:
        return Widths(*(getattr(self, name) for name in Widths._fields))

    @property
    def options(self) -> dict[str, OptionValue]:
        """The keyword arguments that make this configuration. The widths stand for the preset."""
        return self.widths._asdict() | {"operations": self.operations}

    @property
    def commands(self) -> tuple[Command, ...]:
        """The requests that the core knows."""
        return tuple(map(Command.of, self.operations))

    def most(self, quantity: Callable[[Params], int]) -> int:
        """Return the largest value that a quantity has in any of the sets."""
        return max(map(quantity, self.sets))

    @property
    def signs(self) -> bool:
        return "sign" in self.operations

    @property
    def verifies(self) -> bool:
        return "verify" in self.operations

    @property
    def primes(self) -> tuple[int, ...]:
        """The sets' primes q, each once and in rising order."""
        return tuple(sorted({p.q for p in self.sets}))

    @property
    def bits(self) -> int:
        """The width of a field element."""
        return self.most(lambda p: p.element_bits)

    @property
    def n(self) -> int:
        """The largest dimension of a matrix."""
        return self.most(lambda p: p.n)

    @property
    def product_bounds(self) -> list[dict[int, int]]:
        """The ``fold_bounds`` of a b + c. Here b may be q, as the systemizer negates 0 to q."""
        return fold_bounds(self.primes, lambda q: q * q - 1)

    @property
    def sum_bounds(self) -> list[dict[int, int]]:
        """The ``fold_bounds`` of an entry of a matrix product, which is reduced only once."""
        return fold_bounds(
            self.primes, lambda q: max(p.n for p in self.sets if p.q == q) * (q - 1) ** 2
        )

    @property
    def multiply_latency(self) -> int:
        """The cycles of a product modulo q: one for the DSP, each fold and the subtraction."""
        return 1 + len(self.product_bounds)

    @property
    def processor_latency(self) -> int:
        """The cycles in which a row passes one processor of a systemizer."""
        factor = INVERSE_LATENCY + self.multiply_latency + 1  # with the register after it
        held_back = 1  # the row in which the processor looks for its pivot
        return factor + self.multiply_latency + held_back

    @property
    def product_latency(self) -> int:
        """The cycles from the last address of a matrix product's entry to its value.

        The memory, the operands' registers, the DSP and the output chain take one each, and then
        comes the reduction.
        """
        return 4 + len(self.sum_bounds)

    @property
    def piece(self) -> int:
        """The entries that stage 4 packs in a cycle. Keccak takes no more than a word."""
        return min(self.widths.s4, self.widths.s3, WORD_BITS // self.bits)

    def groups(self, p: Params) -> int:
        """Return the passes in which pi takes the k rows of a code, S_mat at a time."""
        return ceil_div(p.k, self.widths.s_mat)

    def vectors(self, p: Params) -> int:
        """Return the words of S2 entries in a row of an n x n matrix."""
        return ceil_div(p.n, self.widths.s2)

    def products_overlap(self, p: Params) -> bool:
        """Return whether A P is stored in time for (A P) B to start without a pause."""
        return self.vectors(p) * p.n > self.product_latency

    def left_blocks(self, p: Params) -> int:
        """Return the words of S3 entries that hold a code's first k columns."""
        return ceil_div(p.k, self.widths.s3)

    def blocks(self, p: Params) -> int:
        """Return the words in a row of a code. Column k starts a word, as the commitment does."""
        return self.left_blocks(p) + ceil_div(p.n**2 - p.k, self.widths.s3)
