"""A search's candidates, examined in parts that can run anywhere and be resumed."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple
from uuid import uuid4

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo.analysis.security.attacks import Pricing
from mayo.analysis.security.candidates import Candidate, Constraints, candidate
from mayo.analysis.security.cliffs import near_cliff
from mayo.errors import InvalidValue
from mayo.jobs.executors import Workers
from mayo.jobs.grids import Work, describe, run_grid
from mayo.params.names import custom_name
from mayo.params.schedules import MAX_SEARCHED_K
from mayo.params.shape import REVISIONS, Shape

MOST_CANDIDATES = 500_000_000
MOST_FEASIBLE = 5_000_000  # which take about 2 GB
_PART = 4096  # candidates, which take a fraction of a second


class Space(NamedTuple):
    """The candidates of a search, and all that decides which of them it keeps."""

    ranges: dict[str, list[int]]  # the values of n, m, o and k
    revision: str
    level: int
    constraints: Constraints
    cliff_distance: int
    strict: bool
    pricing: Pricing
    operation: str
    firmware: bool  # whether candidates get the Cortex-M4 firmware's figures

    @property
    def size(self) -> int:
        return prod(map(len, self.ranges.values()))

    def shape(self, index: int) -> Shape:
        """Return a candidate by its index in ``itertools.product``, in which k varies fastest."""
        dimensions = []
        for values in reversed(self.ranges.values()):
            index, place = divmod(index, len(values))
            dimensions.append(values[place])
        k, o, m, n = dimensions
        return Shape(n, m, o, k, self.revision, self.level)

    def broken_rules(self, shape: Shape) -> list[str]:
        """Return the conditions for which ``Params`` would refuse a set."""
        rules = [condition.rule for condition in shape.refusals(strict=self.strict)]
        if shape.k > MAX_SEARCHED_K and not REVISIONS[shape.revision].standard_schedule:
            rules.append(f"k <= {MAX_SEARCHED_K}, for a round-3 schedule")
        return rules

    def fails(self, shape: Shape, bits: float) -> list[str]:
        """Return the constraints that a set fails. Only one that is secure is tried for cliffs."""
        fails = self.constraints.broken_by(shape, bits)
        secure = bits >= self.constraints.least_bits(shape.level)
        if secure and near_cliff(shape, self.pricing, self.cliff_distance):
            fails.append(f"no cliff within a distance of {self.cliff_distance}")
        return fails


@dataclass
class Findings:
    """What came of some candidates. ``SearchResult`` explains the fields."""

    valid: int = 0
    invalid: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    feasible: list[Candidate] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)

    def examine(self, space: Space, shape: Shape) -> None:
        """Count a candidate, and keep it if it meets every constraint."""
        if rules := space.broken_rules(shape):
            self.invalid.update(rules)
            return
        weakest, bits = space.pricing.weakest(shape, space.constraints.least_bits(shape.level))
        if fails := space.fails(shape, bits):
            self.removed.update(fails)
        else:
            found = candidate(shape, weakest, bits, space.operation, firmware=space.firmware)
            self.feasible.append(found)
        self.valid += 1

    def merge(self, part: Document) -> None:
        """Add the findings of a part, which may have been through a journal's JSON."""
        self.valid += part["valid"]
        self.invalid.update(part["invalid"])
        self.removed.update(part["removed"])
        self.feasible += map(Candidate._make, part["feasible"])
        self.failed |= part["failed"]


class _Part(NamedTuple):
    """One task of a search. ``nonce`` keeps a run that must not resume from any other's journal."""

    space: Space
    indices: range
    nonce: str


def _examine_part(part: _Part) -> Document:
    found = Findings()
    for shape in map(part.space.shape, part.indices):
        try:
            found.examine(part.space, shape)
        except Exception as error:
            found.failed[custom_name(shape)] = describe(error)
    return vars(found)


_WORK = Work(_examine_part, " sets", short=True)


def examine(space: Space, workers: Workers, journal: PathLike | None, progress: bool) -> Findings:
    """Examine every candidate of a search."""
    if space.size > MOST_CANDIDATES:
        raise InvalidValue(
            f"the ranges of n, m, o and k give {space.size:,} candidates, "
            f"and the limit is {MOST_CANDIDATES:,}: narrow them"
        )
    # Nothing shows that a user's cost function is the one that an earlier run was given.
    if space.pricing.own and journal is not None:
        raise InvalidValue("a search with attacks of your own cannot resume, so takes no journal")
    nonce = uuid4().hex if space.pricing.own else ""
    indices = range(space.size)
    parts = [_Part(space, indices[start : start + _PART], nonce) for start in indices[::_PART]]
    sizes = [len(part.indices) for part in parts]
    found = Findings()
    with closing(
        run_grid(_WORK, parts, workers=workers, journal=journal, progress=progress, sizes=sizes)
    ) as outcomes:
        for part, outcome in zip(parts, outcomes, strict=True):
            if outcome.result is not None:
                found.merge(outcome.result)
            else:
                first = custom_name(space.shape(part.indices[0]))
                last = custom_name(space.shape(part.indices[-1]))
                found.failed[f"{first} to {last}"] = str(outcome.error)
            if len(found.feasible) > MOST_FEASIBLE:
                raise InvalidValue(
                    f"more sets meet the constraints than the limit of {MOST_FEASIBLE:,} that a "
                    "result holds: narrow the ranges, or cap the key's or the signature's size"
                )
    return found
