"""What a library states once for all of its cells: units, supply voltage and the tables' axes."""

import re
from itertools import pairwise

import numpy as np

from mayo._support.inputs import brief
from mayo.errors import InvalidValue
from mayo.hw.asic.liberty import Group, finite_number
from mayo.hw.asic.lookup import FLAT, Axis, Lookup

_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1.0}

# The variables that are a Lookup's rows and its columns. Any other, such as the load on a
# flip-flop's second output, is held at its first and lightest value.
_ROWS = ("input_net_transition", "input_transition_time", "constrained_pin_transition")
_COLUMNS = ("total_output_net_capacitance", "output_net_capacitance", "related_pin_transition")


class Header:
    """``ns``, ``pF``, ``pJ`` and ``nW`` are the factors from the library's units to ours."""

    def __init__(self, library: Group) -> None:
        if "include_file" in library.attributes:
            raise InvalidValue("include_file is not supported: put that file's text in its place")
        self.library = library
        self.ns = self._unit("time_unit", "s", "1ns") / 1e-9
        self.pF = self._unit("capacitive_load_unit", "f", "1pf") / 1e-12
        self.nW = self._unit("leakage_power_unit", "w", "1nw") / 1e-9
        volt = self._unit("voltage_unit", "v", "1v")
        self.pJ = self.pF * volt**2
        supply = self._supply()
        self.volts = supply * volt if supply else None
        self._delay_templates = {group.name: group for group in library.each("lu_table_template")}
        self._power_templates = {group.name: group for group in library.each("power_lut_template")}

    def _unit(self, attribute: str, symbol: str, default: str) -> float:
        text = "".join(self.library.words(attribute)).lower() or default
        unit = re.fullmatch(rf"(\d{{1,6}}(?:\.\d*)?)([fpnum]?){symbol}", text)
        if not unit or not float(unit[1]):
            raise InvalidValue(f"{attribute} is {brief(text)}, which is not a unit")
        return float(unit[1]) * _PREFIXES[unit[2]]

    def _supply(self) -> float | None:
        """Return the nominal voltage, the default corner's, or that of the only power rail."""
        if nominal := self.library.amount("nom_voltage"):
            return nominal
        default = self.library.text("default_operating_conditions")
        for corner in self.library.each("operating_conditions"):
            if corner.name == default and (voltage := corner.amount("voltage")):
                return voltage
        rails = self.library.words_of_each("voltage_map")
        voltages = {finite_number("".join(rail[1:]), "voltage_map") for rail in rails} - {0.0}
        return voltages.pop() if len(voltages) == 1 else None

    def times(self, table: Group) -> Lookup:
        """Return a table of delays, slews or setup times."""
        return self._lookup(table, self._delay_templates.get(table.name), self.ns)

    def energies(self, table: Group) -> Lookup:
        """Return a table of internal energy."""
        template = self._power_templates.get(table.name) or self._delay_templates.get(table.name)
        return self._lookup(table, template, self.pJ)

    def _lookup(self, table: Group, template: Group | None, unit: float) -> Lookup:
        axes = self._axes(table, template) if template else {}
        values = _numbers(table, "values") * unit
        shape = [len(axis) for axis in axes.values()]
        if len(values) != np.prod(shape):
            raise InvalidValue(
                f"its {table.kind} has {len(values)} values, which do not fit the template "
                f"{brief(table.name)}"
            )
        row = next((variable for variable in axes if variable in _ROWS), "no row")
        column = next((variable for variable in axes if variable in _COLUMNS), "no column")
        variables = [*axes, "no row", "no column"]
        values = values.reshape(*shape, 1, 1)
        values = np.moveaxis(values, [variables.index(row), variables.index(column)], [0, 1])
        values = values.reshape(*values.shape[:2], -1)[:, :, 0]
        slews, loads = axes.get(row, ()), axes.get(column, ())
        return Lookup.of(slews if slews[1:] else FLAT, loads if loads[1:] else FLAT, values)

    def _axes(self, table: Group, template: Group) -> dict[str, Axis]:
        """Return the points of each variable. A table's own index overrides its template's."""
        axes = {}
        for number in (1, 2, 3):
            if variable := template.text(f"variable_{number}"):
                index = f"index_{number}"
                points = _numbers(table if index in table.attributes else template, index)
                axis = tuple(
                    (points * (self.pF if "capacitance" in variable else self.ns)).tolist()
                )
                if not axis or any(left >= right for left, right in pairwise(axis)):
                    raise InvalidValue(f"the {index} of its {table.kind} is not a rising list")
                axes[variable] = axis
        if axes and not any(variable in _ROWS + _COLUMNS for variable in axes):
            raise InvalidValue(f"its {table.kind} is by {', '.join(axes)}, not by slew or load")
        return axes


def _numbers(group: Group, attribute: str) -> np.ndarray:
    what = f"entry in {group.kind}"
    return np.array([finite_number(word, what) for word in group.words(attribute)])
