"""What a sweep found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo._support.tables import Table, Tabular
from mayo.analysis.sweeps import files
from mayo.analysis.sweeps.fronts import Fronts
from mayo.analysis.sweeps.points import SweepPoint, options_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Sweep(Tabular):
    """The points of a grid, in its order. Unless it is simulated, its cycles are modelled."""

    method: str
    points: tuple[SweepPoint, ...]

    @property
    def failed(self) -> tuple[SweepPoint, ...]:
        """The points that hold an error in the place of figures."""
        return tuple(point for point in self.points if point.error is not None)

    def front(self, operation: str = "sign", *, area: str | None = None) -> tuple[SweepPoint, ...]:
        """Return the points that no other of their set beats on both area and cycles.

        ``area`` is "multipliers" or "memory_bits", after synthesis or routing "luts", "ffs" or
        "brams", and for an ASIC "gate_equivalents" or "area_um2". It defaults to LUTs or gates
        where there are any. Where the points have clocks, time takes the place of cycles.
        """
        return Fronts(self.method, self.points, operation, area).points

    def plot(self, operation: str = "sign", *, area: str | None = None) -> "Figure":
        """Draw cycles against area, with each set's front. It needs the ``notebooks`` extra."""
        return Fronts(self.method, self.points, operation, area).plot()

    def tables(self, operation: str = "sign", *, area: str | None = None) -> list[Table]:
        """Return each scheme's points, with a star for the front; then those that failed."""
        tables = Fronts(self.method, self.points, operation, area).tables()
        if rows := [(point.set, options_text(point.options), point.error) for point in self.failed]:
            tables.append(Table("Points that failed", ("set", "options", "error"), rows, left=3))
        return tables

    def to_dict(self) -> Document:
        """Return what ``mayo hw sweep --json`` prints."""
        return files.to_dict(self.method, self.points)

    def to_csv(self) -> str:
        """Return a row for each point. Each says how it was obtained, so files can be joined."""
        return files.to_csv(self.method, self.points)

    @classmethod
    def load(cls, path: PathLike) -> "Sweep":
        """Read a file that holds ``to_csv()``, or ``to_dict()`` as JSON."""
        return cls(*files.load(path))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.points):,} points, {self.method}; {len(self.failed):,} failed>"
