"""The size of a masked core's solver, and the latencies that follow from it."""

from typing import NamedTuple

from mayo.hw.lib.timing import KECCAK_STATE_BITS, MASKS_AT_ONCE, ceil_div, search_levels
from mayo.hw.mayo.config import Config

PRODUCT_LATENCY = 2  # of two shared values
INVERSE_LATENCY = 1 + 2 * PRODUCT_LATENCY
INVERSE_MASK_BITS = 3 * 4  # a refresh and two products


def search_shifts(rows: int) -> list[int]:
    """Return the distance between the operands in each level of a prefix network."""
    return [1 << level for level in range((rows - 1).bit_length())]


def search_mask_bits(rows: int, *, continued: bool) -> int:
    """Return the masks of the search for a pivot: one for each of its ANDs."""
    chained = rows + continued
    return 4 * rows + sum(chained - shift for shift in search_shifts(chained))


class SolverShape(NamedTuple):
    """A solver that takes a column of ``rows`` in so many ``slices``, which are a power of two.

    Stages and latencies count from the cycle in which an action's first slice is read.
    """

    rows: int
    slices: int

    @classmethod
    def of(cls, config: Config) -> "SolverShape":
        """Return a core's. Beside a narrow Keccak, it needs no more masks than other units do."""
        shape = cls(max(p.m for p in config.sets), slices=1)
        if config.keccak_width < KECCAK_STATE_BITS:
            others = MASKS_AT_ONCE * ceil_div(4 * config.elements, MASKS_AT_ONCE)
            while shape.mask_bits > others:
                shape = shape._replace(slices=2 * shape.slices)
        return shape

    @property
    def lanes(self) -> int:
        """The rows of a slice."""
        return ceil_div(self.rows, self.slices)

    @property
    def mask_bits(self) -> int:
        """The fresh bits that it takes in a cycle."""
        search = search_mask_bits(self.lanes, continued=self.slices > 1)
        selecting = dividing = 4
        scaling = loading = 4 * self.lanes
        return search + selecting + INVERSE_MASK_BITS + dividing + scaling + loading

    @property
    def selected(self) -> int:
        """The stage at which a column's element in the pivot's row is known."""
        partly = 1 + PRODUCT_LATENCY
        return partly if self.slices == 1 else partly + self.slices

    @property
    def divided(self) -> int:
        """The stage at which its quotient by the pivot is."""
        return self.selected + PRODUCT_LATENCY

    @property
    def stored(self) -> int:
        """The stage at which a reduced slice is written."""
        return self.divided + PRODUCT_LATENCY

    @property
    def inverted(self) -> int:
        """The stage at which the pivot's inverse is known."""
        return self.selected + INVERSE_LATENCY

    @property
    def search_period(self) -> int:
        """The cycles for which the search looks at each slice."""
        return PRODUCT_LATENCY * search_levels(self.lanes + (self.slices > 1)) + 1

    @property
    def found(self) -> int:
        """The cycles from a ``SEARCH`` until its pivot can be chosen."""
        return self.stored + self.slices + self.slices * self.search_period
