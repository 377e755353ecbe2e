"""A search's candidates, examined in parts that can run anywhere and be resumed."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple
from uuid import uuid4

from mayo._support.files import PathLike
from mayo.analysis.security.attacks import GATES, KnownAttack, Pricing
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
    ranges: tuple[list[int], ...]  # of n, m, o and k
    revision: str
    level: int
    constraints: Constraints
    strict: bool
    model: str
    operation: str
    gates: float = GATES
    cliff_distance: int = 0
    own: tuple[KnownAttack, ...] = ()
    run: str = ""  # no digest shows that a user's function is the same, so such a run is unique

    def __repr__(self) -> str:
        """This names a journal's grid, so an option that is not used must not show."""
        defaults = self._field_defaults.items()
        shown = (f"{x[0]}={x[1]!r}" for x in self._asdict().items() if x not in defaults)
        return f"Space({', '.join(shown)})"

    @property
    def pricing(self) -> Pricing:
        return Pricing(self.model, self.gates, self.own)

    def fails(self, shape: Shape, bits: float) -> list[str]:
        """Return the constraints that a set fails. Only one that is secure is tried for cliffs."""
        fails = self.constraints.broken_by(shape, bits)
        secure = bits >= self.constraints.least_bits(shape.level)
        if secure and near_cliff(shape, self.pricing, self.cliff_distance):
            fails.append(f"no cliff within a distance of {self.cliff_distance}")
        return fails

    @property
    def size(self) -> int:
        return prod(map(len, self.ranges))

    def shape(self, index: int) -> Shape:
        """Count as ``itertools.product`` does, with k the fastest."""
        dimensions = []
        for values in reversed(self.ranges):
            index, place = divmod(index, len(values))
            dimensions.append(values[place])
        k, o, m, n = dimensions
        return Shape(n, m, o, k, self.revision, self.level)


@dataclass
class Findings:
    valid: int = 0
    invalid: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    feasible: list[Candidate] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)

    def examine(self, space: Space, shape: Shape) -> None:
        if rules := broken_rules(shape, space.strict):
            self.invalid.update(rules)
            return
        weakest, bits = space.pricing.weakest(shape, space.constraints.least_bits(shape.level))
        if fails := space.fails(shape, bits):
            self.removed.update(fails)
        else:
            self.feasible.append(candidate(shape, weakest, bits, space.operation))
        self.valid += 1

    def merge(self, part: dict[str, Any]) -> None:
        self.valid += part["valid"]
        self.invalid.update(part["invalid"])
        self.removed.update(part["removed"])
        self.feasible += map(Candidate._make, part["feasible"])
        self.failed |= part["failed"]


def broken_rules(shape: Shape, strict: bool) -> list[str]:
    rules = [c.rule for c in shape.broken_conditions() if strict or not c.waivable]
    if shape.k > MAX_SEARCHED_K and not REVISIONS[shape.revision].standard_schedule:
        rules.append(f"k <= {MAX_SEARCHED_K}, for a round-3 schedule")
    return rules


def _examine_part(task: tuple[Space, range]) -> dict[str, Any]:
    space, indices = task
    found = Findings()
    for shape in map(space.shape, indices):
        try:
            found.examine(space, shape)
        except Exception as error:
            found.failed[custom_name(shape)] = describe(error)
    return vars(found)


_WORK = Work(_examine_part, " sets", short=True)


def examine(space: Space, workers: Workers, journal: PathLike | None, progress: bool) -> Findings:
    if space.size > MOST_CANDIDATES:
        raise InvalidValue(
            f"the ranges of n, m, o and k give {space.size:,} candidates, "
            f"and the limit is {MOST_CANDIDATES:,}: narrow them"
        )
    parts = [range(x, min(x + _PART, space.size)) for x in range(0, space.size, _PART)]
    if space.own and journal is not None:
        raise InvalidValue("a search with attacks of your own cannot resume, so takes no journal")
    space = space._replace(run=uuid4().hex if space.own else "")
    tasks, sizes = [(space, part) for part in parts], [len(part) for part in parts]
    found = Findings()
    with closing(
        run_grid(_WORK, tasks, workers=workers, journal=journal, progress=progress, sizes=sizes)
    ) as outcomes:
        for part, outcome in zip(parts, outcomes, strict=True):
            if outcome.error is None:
                found.merge(outcome.result)
            else:
                first, last = (custom_name(space.shape(index)) for index in (part[0], part[-1]))
                found.failed[f"{first} to {last}"] = outcome.error
            if len(found.feasible) > MOST_FEASIBLE:
                raise InvalidValue(
                    f"more sets meet the constraints than the limit of {MOST_FEASIBLE:,} that a "
                    "result holds: narrow the ranges, or cap the key's or the signature's size"
                )
    return found
