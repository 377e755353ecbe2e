"""Each set's Pareto front within a sweep, and the table and the plot that show it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from mayo._support.inputs import one_of
from mayo._support.tables import Table
from mayo.analysis.pareto import pareto_front
from mayo.analysis.sweeps.points import (
    TOOL_FIGURES,
    SweepPoint,
    cell,
    core_of,
    counted_areas,
    cycles_method,
    options_text,
)
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.catalogue import CORES, OPERATIONS, OPTIONS
from mayo.hw.host.protocol import MESSAGE_BYTES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Key = TypeVar("Key")

_AREA_NAMES = {
    "memory_bits": "bits of data memory",
    "luts": "LUTs",
    "ffs": "flip-flops",
    "brams": "BRAM36",
    "gate_equivalents": "gate equivalents",
    "area_um2": "square micrometres",
}
_TOOL_NOTES = {
    "synthesised": "Area and delay are estimates by {tools}, without routing.",
    "routed": "Area and clock are routed by {tools}, for an {fabrics}.",
    "asic": "The gates are synthesised by {tools} for {fabrics}, without wires or a clock tree.",
}
_FINITE_FIELDS = {"MAYO": "GF(16) ", "MEDS": "GF(q) "}
_COUNT_TITLES = {
    **{f"{operation}_cycles": operation for operation in OPERATIONS},
    "restarts": "restarts",
    "multipliers": "multipliers",
    "memory_bits": "memory bits",
}


def checked_area(
    cores: Collection[type[BaseAccelerator]], method: str, operation: str, area: str | None
) -> str:
    """Return the area of a front, or refuse an operation or area that none of these cores has."""
    operations = dict.fromkeys(name for core in cores for name in core.OPERATIONS)
    one_of(operation, operations, "operation")
    counted = list(dict.fromkeys(name for core in cores for name in counted_areas(core)))
    by_tool = [name for name in TOOL_FIGURES.get(method, ()) if name in _AREA_NAMES]
    if method == "asic":
        by_tool.append("area_um2")  # which only a user's library gives
    if area is None:
        return (by_tool or counted)[0]
    areas = counted + by_tool
    if area not in areas:
        raise InvalidValue(f"this {method} sweep's area is one of {', '.join(areas)}, not {area!r}")
    return area


def _grouped(
    points: Iterable[SweepPoint], key: Callable[[SweepPoint], Key]
) -> dict[Key, list[SweepPoint]]:
    groups: dict[Key, list[SweepPoint]] = {}
    for point in points:
        groups.setdefault(key(point), []).append(point)
    return groups


def _varied(points: Sequence[SweepPoint]) -> list[str]:
    """Return the options in which some of the points differ. None stands for the default."""
    varied = []
    for name, option in OPTIONS.items():
        values = {getattr(point, name) for point in points}
        if len({option.default if value is None else value for value in values}) > 1:
            varied.append(name)
    return varied


def _distinct(points: Iterable[SweepPoint], field: str) -> list[str]:
    """Return the texts that the points have in a field, each once and in order."""
    return sorted({getattr(point, field) for point in points} - {None, ""})


class Fronts:
    """Each set's front of an operation's length against an area. ``points`` lie on one.

    A point that failed is left out. One whose core lacks either figure is on no front.
    """

    def __init__(
        self, method: str, points: Iterable[SweepPoint], operation: str, area: str | None
    ) -> None:
        succeeded = [point for point in points if point.error is None]
        self._method = method
        self._operation = operation
        self._by_core = _grouped(succeeded, core_of)
        self._area = checked_area(self._by_core or CORES, method, operation, area)
        self._timed = any(point.clock_mhz for point in succeeded)
        self._unit = "microseconds" if self._timed else "cycles"
        placed = [point for point in succeeded if None not in self._place(point)]
        self._by_set = _grouped(placed, lambda point: point.set)
        self._fronts = {
            name: pareto_front(members, self._place) for name, members in self._by_set.items()
        }
        self.points = tuple(point for front in self._fronts.values() for point in front)

    def _place(self, point: SweepPoint) -> tuple[float, float]:
        """Return a point's area and length. In the place of a figure that it lacks is None."""
        length = getattr(point, f"{self._operation}_cycles")
        if self._timed:
            length = point.microseconds(self._operation)
        return getattr(point, self._area), length

    def _area_name(self, cores: Iterable[type[BaseAccelerator]]) -> str:
        fields = "or ".join(_FINITE_FIELDS.get(core.scheme, "") for core in cores)
        return _AREA_NAMES.get(self._area, f"{fields}multipliers")

    def tables(self) -> list[Table]:
        """Return a table for each scheme, whose one note says how it was obtained."""
        return [self._table(core, points) for core, points in self._by_core.items()]

    def _table(self, core: type[BaseAccelerator], points: list[SweepPoint]) -> Table:
        varied, starred = _varied(points), set(self.points)
        titles = {name: name for name in ("set", *varied)} | self._figure_titles(points)
        rows = [
            [*(cell(getattr(point, name)) for name in titles), "*" if point in starred else ""]
            for point in points
        ]
        sentences = self._method_sentences(points)
        axes = f"{self._operation} {self._unit} against {self._area_name([core])}"
        if starred.isdisjoint(points):
            sentences.append(f"These cores have no front of {axes}.")
        else:
            sentences.append(f"A star marks each set's front of {axes}.")
        common = {name: value for name, value in points[0].options.items() if name not in varied}
        if common:
            sentences.append(f"All have {options_text(common)}.")
        return Table("", [*titles.values(), "front"], rows, [" ".join(sentences)])

    def _figure_titles(self, points: list[SweepPoint]) -> dict[str, str]:
        """Return the titles of the figures that these points have, by the name of the field."""
        titles = {
            name: title
            for name, title in _COUNT_TITLES.items()
            if any(getattr(point, name) for point in points)
        }
        titles |= TOOL_FIGURES.get(self._method, {})
        if any(point.area_um2 for point in points):
            titles["area_um2"] = "um2"
        if self._timed:
            titles["clock_mhz"] = "MHz"
        return titles

    def _method_sentences(self, points: list[SweepPoint]) -> list[str]:
        """Say how the figures of these points were obtained."""
        cycles = f"Cycles are {cycles_method(self._method)}, for a {MESSAGE_BYTES}-byte message"
        if self._method == "simulated":
            cycles += "; every output equals the reference's"
        sentences = [f"{cycles}."]
        tools = " and ".join(_distinct(points, "tool"))
        if tools and self._method in _TOOL_NOTES:
            fabrics = " and ".join(_distinct(points, "fabric"))
            sentences.append(_TOOL_NOTES[self._method].format(tools=tools, fabrics=fabrics))
        if untimed := ", ".join(_distinct(points, "untimed")):
            sentences.append(f"Paths through {untimed} are not timed, and may be longer.")
        return sentences

    def plot(self) -> "Figure":
        """Draw every point, with each set's front."""
        from mayo.analysis.plots.sweep import Axes, Point, Series, pareto

        if not self.points:
            raise InvalidValue(
                f"no point of this sweep succeeded with {self._operation} cycles and "
                f"{self._area}, so there is nothing to plot"
            )
        series = []
        for name, front in self._fronts.items():
            varied, on_front = _varied(front), set(front)
            leading = []
            for point in front:
                label = options_text({option: getattr(point, option) for option in varied})
                leading.append(Point(self._place(point), point.aes, label))
            dominated = [
                Point(self._place(point), point.aes)
                for point in self._by_set[name]
                if point not in on_front
            ]
            series.append(Series(name, leading, dominated))
        area_name = self._area_name(_grouped(self.points, core_of))
        axes = Axes(self._method, self._operation, self._unit, self._area, area_name)
        return pareto(series, axes, " and ".join(_distinct(self.points, "fabric")))
