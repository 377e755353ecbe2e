"""One figure out of a cell's many groups of leakage or internal energy.

A library may give such a figure for each power rail, and for each state of the cell (``when``).
The rails add. The states are taken to be equally likely, and a group without a condition stands
for those that no condition covers.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_

from mayo.hw.asic.header import Header
from mayo.hw.asic.liberty import Group
from mayo.hw.asic.logic import States
from mayo.hw.asic.lookup import ZERO, Lookup, largest, weighted_sum

Signals = Mapping[str, str]  # the signals that are not free, such as outputs, and their functions
_EDGES = ("rise_power", "fall_power")


def _rail(group: Group) -> str:
    return group.text("related_pg_pin") or group.text("power_level")


def _by_rail(groups: Iterable[Group]) -> list[list[Group]]:
    """Groups that name no rail hold the total, so they count only where none names one."""
    rails = defaultdict(list)
    for group in groups:
        rails[_rail(group)].append(group)
    if len(rails) > 1:
        rails.pop("", None)
    return list(rails.values())


def _weights(groups: Sequence[Group], signals: Signals) -> list[float]:
    """Return the share of the states in which each of a rail's groups applies."""
    conditions = [group.text("when") for group in groups]
    states = States.of(conditions, signals)
    tables = [states.where(condition) if condition else 0 for condition in conditions]
    covered = states.share(reduce(or_, tables))
    with_overlaps = sum(map(states.share, tables))
    weights = []
    for condition, table in zip(conditions, tables, strict=True):
        if not condition:
            weights.append((1 - covered) / conditions.count(""))
        else:
            weights.append(states.share(table) * covered / with_overlaps if table else 0.0)
    return weights


def _mean(groups: Iterable[Group], signals: Signals, *, always: bool) -> list[tuple[float, Group]]:
    """Return each group with its weight in the mean over the states.

    A cost that is ``always`` there is the mean over the states that the groups cover. Any other is
    nothing in the rest of the states.
    """
    terms: list[tuple[float, Group]] = []
    for rail in _by_rail(groups):
        weights = _weights(rail, signals)
        if always:
            covered = sum(weights)
            weights = [weight / covered if covered else 1 / len(rail) for weight in weights]
        terms += zip(weights, rail, strict=True)
    return terms


def leakage(cell: Group, signals: Signals) -> float | None:
    """Return the mean of a cell's leakage groups in the file's unit, or None if it has none."""
    groups = [group for group in cell.each("leakage_power") if "value" in group.attributes]
    if not groups:
        return None
    # A ground rail of zeros must not take the place of a total that names no rail.
    leaking = {_rail(group) for group in groups if group.number("value")}
    terms = _mean([group for group in groups if _rail(group) in leaking], signals, always=True)
    return sum(weight * (group.number("value") or 0.0) for weight, group in terms)


def energy_groups(pins: Iterable[Group]) -> list[Group]:
    """Return the pins' groups of internal energy that have a table."""
    groups = [group for pin in pins for group in pin.each("internal_power")]
    return [group for group in groups if group.each(*_EDGES, "power")]


def _edge_table(header: Header, group: Group, edge: str) -> Lookup:
    """A table named ``power`` holds for both edges."""
    tables = group.each(edge) or group.each("power")
    return header.energies(tables[0]) if tables else ZERO


def energy_of_change(
    header: Header, groups: Sequence[Group], signals: Signals, *, is_output: bool
) -> Lookup:
    """Return the mean energy of a change of a pin, over both edges and the inputs that cause it.

    An input's groups cover only the states in which it leaves the output alone. In the others, the
    output's groups have the cost.
    """
    terms = []
    for edge in _EDGES:
        by_cause = defaultdict(list)
        for group in groups:
            if group.each(edge, "power"):
                by_cause[group.text("related_pin") if is_output else ""].append(group)
        for same_cause in by_cause.values():
            for weight, group in _mean(same_cause, signals, always=is_output):
                share = weight / len(by_cause) / len(_EDGES)
                terms.append((share, _edge_table(header, group, edge)))
    return weighted_sum(terms)


def idle_and_access_energy(header: Header, groups: Sequence[Group]) -> tuple[Lookup, Lookup]:
    """Return what a cycle of an SRAM's clock costs at least, and what an access adds at most."""
    by_state: defaultdict[str, list[tuple[float, Lookup]]] = defaultdict(list)
    for rail in _by_rail(groups):
        for group in rail:
            by_state[group.text("when")] += [(1.0, _edge_table(header, group, e)) for e in _EDGES]
    if not by_state:
        return ZERO, ZERO
    cycles = [weighted_sum(terms) for terms in by_state.values()]
    states = States.of(by_state, {})
    covered = reduce(or_, (states.where(condition or "1") for condition in by_state))
    idle = min(cycles, key=lambda table: table.values[0][0]) if covered == states.all else ZERO
    return idle, weighted_sum([(1.0, largest(cycles)), (-1.0, idle)])
