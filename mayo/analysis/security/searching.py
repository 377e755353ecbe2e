"""The exhaustive search over (n, m, o, k)."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict
from math import prod
from typing import TypeAlias

from mayo._support.files import PathLike
from mayo._support.inputs import boolean, integer, one_of, whole_number
from mayo.analysis.pareto import dominates, pareto_front
from mayo.analysis.security.attacks import DEFAULT_MODEL, GATES, KnownAttack, Pricing
from mayo.analysis.security.candidates import (
    FIRMWARE_OBJECTIVES,
    OBJECTIVES,
    Candidate,
    Constraints,
    candidate,
)
from mayo.analysis.security.cliffs import MOST_STEPS
from mayo.analysis.security.coverage import standing
from mayo.analysis.security.estimates import LEAST_OFFICIAL_M
from mayo.analysis.security.search_parts import Findings, Space, examine
from mayo.analysis.security.search_result import Placement, SearchResult
from mayo.errors import InvalidValue
from mayo.hw.mayo.config import OPERATIONS
from mayo.jobs.executors import Workers
from mayo.jobs.grids import axis_values
from mayo.params.names import NAMED, name_of
from mayo.params.official import FURTHER_ROUND_3
from mayo.params.shape import LIMITS, Shape, check_revision_and_level

Values: TypeAlias = int | Iterable[int] | None

# Wide enough for the specification's sets of each level, down to the least m of the claw bound.
_DEFAULT_RANGES = {
    1: {"n": range(60, 129), "m": range(64, 89, 2), "o": range(5, 35), "k": range(2, 14)},
    3: {"n": range(92, 173), "m": range(96, 121, 2), "o": range(7, 35), "k": range(3, 15)},
    5: {"n": range(124, 221), "m": range(128, 153, 2), "o": range(9, 37), "k": range(4, 15)},
}


def _values(name: str, given: Values, level: int) -> list[int]:
    """Return the values to try for one of n, m, o and k, checked and in order."""
    if given is None:
        given = _DEFAULT_RANGES[level][name]
    listed: list[int] = axis_values(name, given)
    values = set()
    for value in listed:
        if not 1 <= integer(value, name) <= LIMITS[name]:
            raise InvalidValue(f"{name} must be from 1 to the limit of {LIMITS[name]}, not {value}")
        values.add(int(value))
    return sorted(values)


def _place(shape: Shape, space: Space, front: Sequence[Candidate], objective: str) -> Placement:
    """Return where a published set lies against the front."""
    weakest, bits = space.pricing.weakest(shape)
    point = candidate(shape, weakest, bits, space.operation, firmware=space.firmware)
    costs = point.costs_for(objective)
    fails = space.broken_rules(shape) + space.fails(shape, point.bits)
    better = [other for other in front if dominates(other.costs_for(objective), costs)]
    best = min(better, key=lambda other: prod(other.costs_for(objective)), default=None)
    on_front = any(point.name == other.name for other in front)
    return Placement(point, on_front, best, tuple(fails))


def _edges(point: Candidate, space: Space) -> list[str]:
    """Name the ends of the ranges that a set lies on, where a wider range would go further."""
    least = dict.fromkeys("nmok", 1)
    if not space.constraints.ignore_claw:
        least["m"] = LEAST_OFFICIAL_M[space.level]
    edges = []
    for name, values in space.ranges.items():
        value = getattr(point, name)
        ends = {values[0], values[-1]} - {least[name], LIMITS[name]}
        if len(values) > 1 and value in ends:
            edges.append(f"{name} = {value}")
    return edges


def _result(space: Space, found: Findings, objective: str) -> SearchResult:
    """Take the front of what a search found, and set the level's published sets beside it."""
    level, pricing = space.level, space.pricing
    front = pareto_front(found.feasible, lambda point: point.costs_for(objective))
    front.sort(key=OBJECTIVES[objective])
    on_front = [Shape(point.n, point.m, point.o, point.k, space.revision, level) for point in front]
    named = [shape for shape in NAMED.values() if shape.level == level]
    further = [Shape(*dimensions, "r3", level) for dimensions in FURTHER_ROUND_3[level]]
    shown = dict.fromkeys([*on_front, *named, *further])
    unsettled = [name_of(shape) for shape in shown if standing(pricing, shape) == "unsettled"]
    settings = {
        **space.ranges,
        "revision": space.revision,
        "level": level,
        **asdict(space.constraints),
        "strict": space.strict,
        "model": pricing.model,
        "operation": space.operation,
        "gates": pricing.gates,
        "attacks": [attack.name for attack in pricing.own],
        "cliff_distance": space.cliff_distance,
        "objective": objective,
    }
    return SearchResult(
        settings=settings,
        examined=space.size,
        valid=found.valid,
        invalid=dict(found.invalid.most_common()),
        removed=dict(found.removed.most_common()),
        feasible=tuple(found.feasible),
        front=tuple(front),
        named=tuple(_place(shape, space, front, objective) for shape in named),
        failed=found.failed,
        further=tuple(_place(shape, space, front, objective) for shape in further),
        unsettled=tuple(unsettled),
        edges={point.name: edges for point in front if (edges := _edges(point, space))},
    )


def search(
    *,
    n: Values = None,
    m: Values = None,
    o: Values = None,
    k: Values = None,
    revision: str = "r3",
    level: int = 1,
    margin: float = 0,
    m_multiple: int = 1,
    max_public_key_bytes: int | None = None,
    max_signature_bytes: int | None = None,
    max_restart_probability: float | None = None,
    avoid_minrank: bool = False,
    ignore_claw: bool = False,
    cliff_distance: int = 0,
    strict: bool = True,
    model: str = DEFAULT_MODEL,
    gates: float = GATES,
    attacks: Iterable[KnownAttack] = (),
    objective: str = "public_key",
    operation: str = "sign",
    journal: PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> SearchResult:
    """Try every (n, m, o, k), and return the Pareto front of those that meet the constraints.

    Each of n, m, o and k is a number or an iterable of them, and defaults to a range about the
    level's official sets. ``margin`` is in bits above the level. Unless ``ignore_claw``, m must
    be at least the smallest official m of the level. ``avoid_minrank`` asks for n - o >= m, and
    ``cliff_distance`` for no cliff within that many steps. Cycles are those of ``operation``.
    ``objective`` sorts the front: ``"public_key"``, ``"signature"``, their ``"sum"`` or
    ``"cycles"``. With ``"firmware_cycles"`` or ``"firmware_ram"``, the front is taken over that
    figure of the Cortex-M4 firmware, in the place of the accelerator's cycles. ``model``,
    ``gates`` and ``attacks`` are as in ``estimate``, and ``journal``, ``jobs``, ``executor`` and
    ``scheduler`` as in ``sweep``.
    """
    level = integer(level, "level")
    check_revision_and_level(revision, level)
    pricing = Pricing.checked(model, gates, attacks)
    one_of(operation, OPERATIONS, "operation")
    one_of(objective, OBJECTIVES, "objective")
    steps = whole_number(cliff_distance, "cliff_distance", least=0, most=MOST_STEPS)
    constraints = Constraints(
        margin,
        m_multiple,
        max_public_key_bytes,
        max_signature_bytes,
        max_restart_probability,
        boolean(avoid_minrank, "avoid_minrank"),
        boolean(ignore_claw, "ignore_claw"),
    )
    given = {"n": n, "m": m, "o": o, "k": k}
    space = Space(
        ranges={name: _values(name, values, level) for name, values in given.items()},
        revision=revision,
        level=level,
        constraints=constraints,
        cliff_distance=steps,
        strict=boolean(strict, "strict"),
        pricing=pricing,
        operation=operation,
        firmware=objective in FIRMWARE_OBJECTIVES,
    )
    found = examine(space, Workers(jobs, executor, scheduler), journal, progress)
    return _result(space, found, objective)
