"""What a parameter search found, as text, HTML, CSV and JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mayo._support.formats import Document, Format
from mayo._support.tables import Table, Tabular
from mayo.analysis.security import coverage
from mayo.analysis.security.attacks import GATES
from mayo.analysis.security.candidates import FIRMWARE_OBJECTIVES, Candidate
from mayo.analysis.security.estimates import format_probability
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.params.names import parse_name

FORMAT = Format("mayo-search")

_FIGURES = "bits", "public key", "signature", "cycles"
_FIRMWARE_FIGURES = "bits", "public key", "signature", "Cortex-M4 cycles", "RAM bytes"
_LEAST_SHOWN_BITS = 0.05  # less would be printed as 0.0


class Placement(NamedTuple):
    """Where a published set lies against a front.

    Attributes:
        candidate: The set, with its figures.
        on_front: Whether the search found it, and nothing better.
        dominated_by: A set of the front that costs less, if there is one.
        fails: The conditions and constraints that it breaks.
    """

    candidate: Candidate
    on_front: bool
    dominated_by: Candidate | None
    fails: tuple[str, ...]

    @property
    def position(self) -> str:
        """The placement in words."""
        if self.on_front:
            return "on the front"
        rival = self.dominated_by
        if rival is None:
            place = "not dominated"
        elif (lead := self.candidate.bits - rival.bits) >= _LEAST_SHOWN_BITS:
            place = f"{lead:.1f} bits stronger than {rival.name}, which costs less"
        else:
            place = f"dominated by {rival.name}"
        if self.fails:
            return f"{place}; fails: {', '.join(self.fails)}"
        return place if rival else f"{place}; outside the ranges or the revision"

    def to_dict(self) -> Document:
        """Return the placement as ``mayo search --json`` prints it."""
        return {
            **self.candidate.to_dict(),
            "on_front": self.on_front,
            "dominated_by": self.dominated_by.name if self.dominated_by else None,
            "fails": list(self.fails),
        }


@dataclass(frozen=True, repr=False)
class SearchResult(Tabular):
    """The Pareto front over public key, signature and modelled cycles, and how it came about.

    A candidate counts once for everything that it fails, so no count depends on the order of the
    checks.

    Attributes:
        settings: The arguments of the search, with the defaults filled in.
        examined: The number of candidates.
        valid: The number of those that are parameter sets.
        invalid: For each of the specification's conditions, the candidates that break it.
        removed: For each constraint, the valid candidates that fail it.
        feasible: The sets that meet every constraint.
        front: Those among them that no other dominates.
        named: The placements of the level's named sets.
        failed: The error of whatever could not be evaluated, which is in no other count.
        further: The placements of the sets in Table 2.2 of the round-3 specification.
        unsettled: The sets, on the front or placed, that neither meet their level nor are below it.
        edges: For each set of the front that lies on the end of a range, those ends.
    """

    settings: Document
    examined: int
    valid: int
    invalid: dict[str, int]
    removed: dict[str, int]
    feasible: tuple[Candidate, ...]
    front: tuple[Candidate, ...]
    named: tuple[Placement, ...]
    failed: dict[str, str]
    further: tuple[Placement, ...] = ()
    unsettled: tuple[str, ...] = ()
    edges: dict[str, list[str]] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update({"edges": {}} | state)  # the first release's pickles have none

    @property
    def ranges(self) -> str:
        """The values that were tried, as the command takes them."""
        return ", ".join(f"{name} = {_span(self.settings[name])}" for name in "nmok")

    @property
    def not_modelled(self) -> tuple[str, ...]:
        """The known attacks that the model leaves out."""
        return coverage.not_modelled(self.settings["model"])

    @property
    def unpriced(self) -> dict[str, tuple[str, ...]]:
        """For each set of the front that has any, the weaknesses that the model cannot price."""
        weaknesses = {point.name: self._unpriced(point) for point in self.front}
        return {name: found for name, found in weaknesses.items() if found}

    @property
    def summary(self) -> str:
        """The counts in words. With no result, it names the constraint that removed the most."""
        counts = f"Of {self.examined:,} candidates, {self.valid:,} meet the specification"
        if not self.settings["strict"]:
            counts += " but for the waived conditions"
        if self.failed:
            counts = f"The search is incomplete (failures: {len(self.failed):,}). {counts}"
        if self.front:
            return (
                f"{counts}, {len(self.feasible):,} also meet the constraints, "
                f"and {len(self.front):,} are on the front."
            )
        removed = self.removed if self.valid else self.invalid
        if not removed:
            return f"{counts}."
        worst = max(removed, key=removed.__getitem__)
        return f"No set found. {counts}. The most ({removed[worst]:,}) were removed by: {worst}."

    @property
    def caption(self) -> str:
        """How the figures were obtained, and what the marks beside the bits mean."""
        target = "the default accelerator"
        if self._for_firmware:
            target = "a Cortex-M4 without wait states, as is the RAM (no board has run this)"
        return (
            f"Cycles are modelled for {self.settings['operation']} on {target}, "
            f"with a {MESSAGE_BYTES}-byte message and no restart. Bits are modelled with "
            f"{self.settings['model']}, at {self._gates:g} gates a multiplication. "
            "A question mark is on a set that another accounting puts across its level, and a "
            "star on one with a weakness that the model cannot price."
        )

    @property
    def edge_warning(self) -> str:
        """A sentence, if a set of the front lies on the end of a range, and else nothing."""
        if not self.edges:
            return ""
        ends = ", ".join(sorted({end for ends in self.edges.values() for end in ends}))
        return f"The front reaches the edge of the ranges ({ends}): widen them for more."

    @property
    def warnings(self) -> list[str]:
        """A sentence for each reason to doubt the front."""
        warnings = [self.edge_warning] if self.edges else []
        if unpriced := self.unpriced:
            reasons = dict.fromkeys(reason for found in unpriced.values() for reason in found)
            warnings.append(
                f"The level of {len(unpriced):,} of the front's sets is unsettled, since the model "
                f"cannot price a set if {', or if '.join(reasons)}."
            )
        return warnings

    def to_dict(self) -> Document:
        """Return what ``mayo search --json`` prints."""
        fields = {
            "settings": self.settings,
            "summary": self.summary,
            "examined": self.examined,
            "valid": self.valid,
            "feasible": len(self.feasible),
            "invalid": self.invalid,
            "removed": self.removed,
            "failed": self.failed,
            "front": [candidate.to_dict() for candidate in self.front],
            "named": [place.to_dict() for place in self.named],
            "further": [place.to_dict() for place in self.further],
            "unsettled": list(self.unsettled),
            "unpriced": {name: list(found) for name, found in self.unpriced.items()},
            "edges": self.edges,
            "not_modelled": list(self.not_modelled),
        }
        return FORMAT.document(fields)

    def to_csv(self) -> str:
        """Return the front. Each row says how it was modelled, so that files can be joined."""
        context = {
            **{key: self.settings[key] for key in ("revision", "level", "model", "operation")},
            "not_modelled": "; ".join(self.not_modelled),
            "format_version": FORMAT.version,
            "gates": self._gates,
        }
        fields = [
            name for name in Candidate._fields if self._for_firmware or "firmware" not in name
        ]
        rows = []
        for point in self.front:
            marks = point.name in self.unsettled, self._edges_of(point)
            rows.append([*point.to_dict().values(), *context.values(), *marks])
        return Table("", [*fields, *context, "unsettled", "edges"], rows).to_csv()

    def tables(self) -> list[Table]:
        """Return the front, or with none what removed the candidates; and the published sets."""
        tables = [self._front_table()]
        if self.further:
            tables.append(self._placed_table("The round-3 specification's Table 2.2", self.further))
        notes = self.caption, f"Not modelled: {'; '.join(self.not_modelled)}."
        tables.append(self._placed_table("Named sets", self.named, *notes))
        return tables

    def __repr__(self) -> str:
        return f"<SearchResult: {self.summary}>"

    @property
    def _gates(self) -> float:
        return self.settings.get("gates", GATES)  # the first release's searches had no choice

    @property
    def _for_firmware(self) -> bool:
        return self.settings.get("objective") in FIRMWARE_OBJECTIVES

    @property
    def _titles(self) -> tuple[str, ...]:
        return _FIRMWARE_FIGURES if self._for_firmware else _FIGURES

    def _unpriced(self, point: Candidate) -> tuple[str, ...]:
        shape, _ = parse_name(point.name)
        return coverage.unpriced(self.settings["model"], shape)

    def _edges_of(self, point: Candidate) -> str:
        return "; ".join(self.edges.get(point.name, ()))

    def _figures(self, point: Candidate) -> tuple[object, ...]:
        """Return a set's cells under ``_titles``."""
        mark = " "
        if self._unpriced(point):
            mark = "*"
        elif point.name in self.unsettled:
            mark = "?"
        cells = f"{point.bits:.1f}{mark}", point.public_key_bytes, point.signature_bytes
        if self._for_firmware:
            return *cells, point.firmware_cycles, point.firmware_ram_bytes
        return *cells, point.cycles

    def _placed_table(self, title: str, places: Sequence[Placement], *notes: str) -> Table:
        rows = [
            (place.candidate.name, place.position, *self._figures(place.candidate))
            for place in places
        ]
        return Table(title, ["set", "position", *self._titles], rows, notes, left=2)

    def _front_table(self) -> Table:
        title = f"{self.summary} The ranges are {self.ranges}."
        if not self.front:
            counts = [*self.removed.items(), *self.invalid.items()]
            return Table(title, ["constraint or condition", "candidates that fail it"], counts)
        rows = []
        for point in self.front:
            figures, restarts = self._figures(point), format_probability(point.restart_probability)
            rows.append((point.name, point.weakest, *figures, restarts, self._edges_of(point)))
        columns = ["set", "weakest", *self._titles, "restarts", "on an edge"]
        return Table(title, columns, rows, self.warnings, left=2)


def _span(values: list[int]) -> str:
    """Return sorted values as a command takes them: "60:90", "64:128:32" or "4,8,10"."""
    if len(values) > 2:
        first, last, step = values[0], values[-1], values[1] - values[0]
        if values == list(range(first, last + 1, step)):
            return f"{first}:{last}" if step == 1 else f"{first}:{last}:{step}"
    return ",".join(map(str, values))
