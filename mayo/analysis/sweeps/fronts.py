"""Each set's Pareto front within a sweep, and the table and the plot that show it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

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
    spelt,
)
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import MESSAGE_BYTES, BaseAccelerator
from mayo.hw.host.catalogue import CORES, OPERATIONS, OPTIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

K = TypeVar("K")

_AREAS = {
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
_FIELDS = {"MAYO": "GF(16) ", "MEDS": "GF(q) "}
_COLUMNS = {f"{x}_cycles": x for x in OPERATIONS} | {
    "restarts": "restarts",
    "multipliers": "multipliers",
    "memory_bits": "memory bits",
}


def checked_area(
    cores: Collection[type[BaseAccelerator]], method: str, operation: str, area: str | None
) -> str:
    """Return the area of a front, or refuse one that none of these cores can lie on."""
    operations = dict.fromkeys(x for core in cores for x in core.OPERATIONS)
    one_of(operation, operations, "operation")
    areas = list(dict.fromkeys(x for core in cores for x in counted_areas(core)))
    by_tool = [x for x in TOOL_FIGURES.get(method, ()) if x in _AREAS]
    areas += by_tool + ["area_um2"] * (method == "asic")
    if area is not None and area not in areas:
        raise InvalidValue(f"this {method} sweep's area is one of {', '.join(areas)}, not {area!r}")
    return area or (by_tool or areas)[0]


def _grouped(
    points: Iterable[SweepPoint], key: Callable[[SweepPoint], K]
) -> dict[K, list[SweepPoint]]:
    groups: dict[K, list[SweepPoint]] = {}
    for point in points:
        groups.setdefault(key(point), []).append(point)
    return groups


def _varied(points: Sequence[SweepPoint]) -> list[str]:
    return [name for name in OPTIONS if len({getattr(x, name) for x in points}) > 1]


def _all_of(points: Iterable[SweepPoint], name: str) -> str:
    return " and ".join(sorted({getattr(x, name) for x in points} - {None}))


class Fronts:
    """A point that failed is left out. One whose core lacks either figure is on no front."""

    def __init__(
        self, method: str, points: Iterable[SweepPoint], operation: str, area: str | None
    ) -> None:
        good = [x for x in points if x.error is None]
        self._method, self._operation, self._by_core = method, operation, _grouped(good, core_of)
        self._area = checked_area(self._by_core or CORES, method, operation, area)
        self._timed = any(x.clock_mhz for x in good)
        self._unit = "microseconds" if self._timed else "cycles"
        self._by_set = _grouped((x for x in good if None not in self._place(x)), lambda x: x.set)
        self._fronts = {name: pareto_front(xs, self._place) for name, xs in self._by_set.items()}
        self.points = tuple(x for front in self._fronts.values() for x in front)

    def _place(self, point: SweepPoint) -> tuple[Any, Any]:
        cycles = getattr(point, f"{self._operation}_cycles")
        time = point.microseconds(self._operation) if self._timed else cycles
        return getattr(point, self._area), time

    def _area_name(self, cores: Iterable[type[BaseAccelerator]]) -> str:
        fields = "or ".join(_FIELDS.get(core.scheme, "") for core in cores)
        return _AREAS.get(self._area, f"{fields}multipliers")

    def tables(self) -> list[Table]:
        """Return a table for each scheme, whose one note says how it was obtained."""
        return [self._table(core, points) for core, points in self._by_core.items()]

    def _table(self, core: type[BaseAccelerator], points: list[SweepPoint]) -> Table:
        varied, starred = _varied(points), set(self.points)
        columns = {name: name for name in ("set", *varied)}
        columns |= {x: y for x, y in _COLUMNS.items() if any(getattr(p, x) for p in points)}
        columns |= TOOL_FIGURES.get(self._method, {})
        columns |= {"area_um2": "um2"} if any(x.area_um2 for x in points) else {}
        columns |= {"clock_mhz": "MHz"} if self._timed else {}
        rows = [[*(cell(getattr(p, x)) for x in columns), "*" * (p in starred)] for p in points]

        note = f"Cycles are {cycles_method(self._method)}, for a {MESSAGE_BYTES}-byte message"
        note += "; every output equals the reference's." if self._method == "simulated" else "."
        if (tools := _all_of(points, "tool")) and self._method in _TOOL_NOTES:
            fabrics = _all_of(points, "fabric")
            note += " " + _TOOL_NOTES[self._method].format(tools=tools, fabrics=fabrics)
        if untimed := sorted({x.untimed for x in points if x.untimed}):
            note += f" Paths through {', '.join(untimed)} are not timed, and may be longer."
        axes = f"{self._operation} {self._unit} against {self._area_name([core])}"
        if starred.isdisjoint(points):
            note += f" These cores have no front of {axes}."
        else:
            note += f" A star marks each set's front of {axes}."
        if common := {x: y for x, y in points[0].options.items() if x not in varied}:
            note += f" All have {spelt(common)}."
        return Table("", [*columns.values(), "front"], rows, [note])

    def plot(self) -> "Figure":
        from mayo.analysis.plots.sweep import Axes, Point, Series, pareto

        if not self.points:
            raise InvalidValue(
                f"no point of this sweep succeeded with {self._operation} cycles and "
                f"{self._area}, so there is nothing to plot"
            )
        series = []
        for name, front in self._fronts.items():
            varied = _varied(front)
            on_front = set(front)
            leading = [
                Point(self._place(x), x.aes, spelt({y: getattr(x, y) for y in varied}))
                for x in front
            ]
            others = [Point(self._place(x), x.aes) for x in self._by_set[name] if x not in on_front]
            series.append(Series(name, leading, others))
        area_name = self._area_name(_grouped(self.points, core_of))
        axes = Axes(self._method, self._operation, self._unit, self._area, area_name)
        return pareto(series, axes, _all_of(self.points, "fabric"))
