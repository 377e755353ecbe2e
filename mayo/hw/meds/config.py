"""What is fixed when a MEDS core is generated, and the shapes that follow from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mayo.errors import InvalidParameters, InvalidValue
from mayo.hw.host.options import Limit, checked, option
from mayo.hw.host.protocol import Command
from mayo.hw.lib.timing import BEAT_BYTES, ceil_div
from mayo.hw.meds.folding import can_fold, fold_bounds
from mayo.meds.params import Params

OPERATIONS = ("sign", "verify")
MAX_SETS = 16


class Widths(NamedTuple):
    """The performance parameters of "Unified MEDS Accelerator", section 4.10."""

    s1: int
    s2: int
    s3: int
    s4: int
    s_mat: int

    @property
    def dsps(self) -> int:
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


def checked_sets(sets: Any) -> tuple[Params, ...]:
    """Return the sets of one build, or say why no core can serve them."""
    if isinstance(sets, Params):
        sets = [sets]
    if isinstance(sets, str | bytes) or not isinstance(sets, Iterable):
        raise TypeError(f"sets must be a list of meds.Params, not {type(sets).__name__}")
    sets = tuple(sets)
    for p in sets:
        if not isinstance(p, Params):
            raise TypeError(f"sets must hold meds.Params, not {p!r}: see meds.Params.named")
        if not can_fold(p.q):
            raise InvalidParameters(
                f"folding needs a prime of at least 2/3 of the next power of two, not {p.q}"
            )
        if p.tree_seed_bytes % BEAT_BYTES or p.digest_bytes % BEAT_BYTES:
            raise InvalidParameters(
                "the core needs tree seeds and digests of whole 64-bit words, "
                f"not of {p.tree_seed_bytes} and {p.digest_bytes} bytes"
            )
    sets = tuple(dict.fromkeys(sets))
    if not 1 <= len(sets) <= MAX_SETS:
        raise InvalidValue(f"a core serves 1 to {MAX_SETS} parameter sets, not {len(sets)}")
    return sets


def official_sets() -> list[Params]:
    """The six sets of round 1, in the order of the paper's tables."""
    return [p for p in map(Params.named, Params.names()) if p.level]


def _preset(sets: tuple[Params, ...], preset: str) -> Widths:
    dimensions = {p.n for p in sets}
    n = max(dimensions)
    level = min((x for x in PRESETS[preset] if x and x >= n), default=None)
    widths = PRESETS[preset][level if len(dimensions) == 1 else None]
    return Widths(*(min(x, n) for x in widths))


def _width(meaning: str) -> Any:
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
        vars(self)["sets"] = checked_sets(self.sets)
        given = checked(self)
        vars(self).update(_preset(self.sets, self.preset)._asdict() | given)

    @cached_property
    def widths(self) -> Widths:
        return Widths(*(getattr(self, name) for name in Widths._fields))

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make this configuration. The widths stand for the preset."""
        return self.widths._asdict() | {"operations": self.operations}

    @property
    def commands(self) -> tuple[Command, ...]:
        return tuple(Command[x.upper()] for x in self.operations)

    def most(self, quantity: Callable[[Params], int]) -> int:
        return max(map(quantity, self.sets))

    @property
    def signs(self) -> bool:
        return "sign" in self.operations

    @property
    def verifies(self) -> bool:
        return "verify" in self.operations

    @property
    def primes(self) -> tuple[int, ...]:
        return tuple(sorted({p.q for p in self.sets}))

    @property
    def bits(self) -> int:
        """The width of a field element."""
        return self.most(lambda p: p.element_bits)

    @property
    def n(self) -> int:
        return self.most(lambda p: p.n)

    @property
    def product_bounds(self) -> list[dict[int, int]]:
        """For a b + c, where b may be q itself: the systemizer negates 0 to q."""
        return fold_bounds(self.primes, lambda q: q * q - 1)

    @property
    def sum_bounds(self) -> list[dict[int, int]]:
        """For an entry of a matrix product, which is reduced only once."""
        return fold_bounds(
            self.primes, lambda q: max(p.n for p in self.sets if p.q == q) * (q - 1) ** 2
        )

    @property
    def multiply_latency(self) -> int:
        """The DSP, each fold, and the subtraction."""
        return 1 + len(self.product_bounds)

    @property
    def processor_latency(self) -> int:
        """Inversion (2), the factor, its register, the row's product, and the slot held back."""
        return 2 * self.multiply_latency + 4

    @property
    def product_latency(self) -> int:
        """From a sum's last address to its value: memory, operands, DSP, chain, reduction."""
        return 4 + len(self.sum_bounds)

    @property
    def piece(self) -> int:
        """The entries that stage 4 packs in a cycle. Keccak takes no more than a word."""
        return min(self.widths.s4, self.widths.s3, 64 // self.bits)

    def groups(self, p: Params) -> int:
        """Pi takes the k rows of a code S_mat at a time."""
        return ceil_div(p.k, self.widths.s_mat)

    def vectors(self, p: Params) -> int:
        """The words of S2 entries in a row of an n x n matrix."""
        return ceil_div(p.n, self.widths.s2)

    def products_overlap(self, p: Params) -> bool:
        """Whether A P is stored in time for (A P) B to start without a pause."""
        return self.vectors(p) * p.n > self.product_latency

    def left_blocks(self, p: Params) -> int:
        """The words of S3 entries that hold a code's first k columns."""
        return ceil_div(p.k, self.widths.s3)

    def blocks(self, p: Params) -> int:
        """The words in a row of a code. Column k starts a word, since the commitment does."""
        return self.left_blocks(p) + ceil_div(p.n**2 - p.k, self.widths.s3)
