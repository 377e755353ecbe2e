"""A cell's figures, in our units: area, leakage, loads, delays and setup times."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mayo.errors import InvalidValue
from mayo.hw.asic import conditions
from mayo.hw.asic.cells import Arc, Figure, Pin
from mayo.hw.asic.conditions import Signals
from mayo.hw.asic.header import Header
from mayo.hw.asic.liberty import Group
from mayo.hw.asic.lookup import ZERO, Lookup, largest


class Unusable(Exception):
    """The flow has no use for a cell. The message says why, without naming the cell."""


class Port(NamedTuple):
    """A pin or a bus. A bus's figures may be in its own group, or in those of its pins."""

    name: str
    groups: list[Group]

    def text(self, attribute: str) -> str:
        return next(filter(None, (group.text(attribute) for group in self.groups)), "")

    def each(self, kind: str) -> list[Group]:
        return [inner for group in self.groups for inner in group.each(kind)]

    def timings(self, *types: str) -> list[Group]:
        """Return the timing groups of these types. One that states no type is combinational."""
        return [
            timing
            for timing in self.each("timing")
            if (timing.text("timing_type").lower() or "combinational") in types
        ]


class Figures:
    """Reads one cell's figures, and notes which of them the file ``lacks``."""

    def __init__(self, header: Header, cell: Group) -> None:
        self.header, self.cell = header, cell
        self.ports = {
            name: Port(name, [group, *group.each("pin")])
            for group in cell.each("pin", "bus", "bundle")
            for name in group.names
        }
        self._lacks: set[Figure] = set()
        if "capacitive_load_unit" not in header.library.attributes:
            self._lacks.add(Figure.CAPACITANCE_UNIT)

    def lacks(self) -> tuple[Figure, ...]:
        """Return the figures that were asked for so far, and are not in the file."""
        return tuple(sorted(self._lacks))

    def ports_towards(self, direction: str) -> list[Port]:
        return [port for port in self.ports.values() if port.text("direction").lower() == direction]

    def port(self, name: str) -> Port:
        if name not in self.ports:
            raise InvalidValue(f"it refers to the pin {name!r}, which it does not have")
        return self.ports[name]

    def area(self) -> float:
        if not (area := self.cell.amount("area")):
            raise Unusable("no area")
        return area

    def leakage(self, signals: Signals) -> float:
        """A default of zero for the whole library is a placeholder, and no figure."""
        library = self.header.library
        stated = self.cell.amount("cell_leakage_power")
        value = stated or conditions.leakage(self.cell, signals)
        if value is None:
            value = stated
        if value is None:
            by_area = self.area() * (library.amount("default_leakage_power_density") or 0.0)
            value = library.amount("default_cell_leakage_power") or by_area or None
        if value is None:
            self._lacks.add(Figure.LEAKAGE)
            return 0.0
        if "leakage_power_unit" not in library.attributes:
            self._lacks.add(Figure.LEAKAGE_UNIT)
        return value * self.header.nW

    def capacitance(self, port: Port) -> float:
        """Return an input's load. That of a bus is its heaviest pin's."""
        own, *of_pins = map(_stated_capacitance, port.groups)
        stated = [own if value is None else value for value in of_pins] or [own]
        known = [value for value in stated if value is not None]
        if known:
            return max(known) * self.header.pF
        if default := self.header.library.amount("default_input_pin_cap"):
            return default * self.header.pF
        if not self.cell.each("memory"):  # a gate that is no load would make every path too fast
            raise Unusable("no capacitance for an input")
        self._lacks.add(Figure.CAPACITANCE)
        return 0.0

    def energy_groups(self, port: Port, needed_as: Figure | None = None) -> list[Group]:
        """Return a port's groups of internal energy. Those of a bus's pins come before its own."""
        groups = conditions.energy_groups(port.groups[1:]) or conditions.energy_groups(port.groups)
        if needed_as and not groups:
            self._lacks.add(needed_as)
        return groups

    def input_energy(self, port: Port, signals: Signals, needed_as: Figure | None = None) -> Lookup:
        groups = self.energy_groups(port, needed_as)
        return conditions.energy_of_change(self.header, groups, signals, is_output=False)

    def output_energy(self, port: Port, signals: Signals, needed_as: Figure | None) -> Lookup:
        """Changes that a tied input would cause, such as a reset, do not happen."""
        tied = {name for name, function in signals.items() if function in ("0", "1")}
        groups = self.energy_groups(port, needed_as)
        groups = [group for group in groups if group.text("related_pin") not in tied]
        return conditions.energy_of_change(self.header, groups, signals, is_output=True)

    def gate_input(self, port: Port, signals: Signals) -> Pin:
        return Pin(self.capacitance(port), self.input_energy(port, signals))

    def clocked_input(self, port: Port, signals: Signals, needed_as: Figure | None = None) -> Pin:
        """Where only one edge of the data has a setup time, it stands for both."""
        timings = port.timings("setup_rising")
        rise = self._slowest(timings, "rise_constraint")
        fall = self._slowest(timings, "fall_constraint")
        if not rise and not fall:
            self._lacks.add(Figure.SETUP)
        setups = rise or fall or ZERO, fall or rise or ZERO
        return Pin(self.capacitance(port), self.input_energy(port, signals, needed_as), setups)

    def arc(self, timings: Sequence[Group]) -> Arc:
        """Return one arc for these groups. Where delays depend on other inputs, the slowest."""
        kinds = "cell_rise", "cell_fall", "rise_transition", "fall_transition"
        tables = [table for kind in kinds if (table := self._slowest(timings, kind))]
        if len(tables) < len(kinds):
            raise Unusable("no tables of delay and slew for both edges")
        senses = {timing.text("timing_sense").lower() for timing in timings}
        sense = senses.pop() if senses in ({"positive_unate"}, {"negative_unate"}) else "non_unate"
        return Arc(sense, delays=(tables[0], tables[1]), slews=(tables[2], tables[3]))

    def min_period(self, clock: Port) -> float:
        """Return the shortest period that a clock pin allows, if it is high for half of that."""
        periods = [0.0]
        for group in clock.groups:
            periods.append((group.amount("min_period") or 0.0) * self.header.ns)
            for level in ("high", "low"):
                width = group.amount(f"min_pulse_width_{level}") or 0.0
                periods.append(2 * width * self.header.ns)
        for kind, factor in (("minimum_period", 1), ("min_pulse_width", 2)):
            if table := self._slowest(clock.timings(kind), "rise_constraint", "fall_constraint"):
                periods.append(factor * table.values[0][0])  # for the clock's sharpest edges
        return max(periods)

    def _slowest(self, timings: Iterable[Group], *kinds: str) -> Lookup | None:
        tables = [self.header.times(table) for timing in timings for table in timing.each(*kinds)]
        return largest(tables) if tables else None


def _stated_capacitance(pin: Group) -> float | None:
    """A zero beside a figure for either edge is a placeholder."""
    if value := pin.amount("capacitance"):
        return value
    edges = [pin.amount("rise_capacitance"), pin.amount("fall_capacitance")]
    return max((edge for edge in edges if edge is not None), default=value)
