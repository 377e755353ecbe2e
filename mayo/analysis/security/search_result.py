"""What a parameter search found, as text, HTML, CSV and JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mayo._support.tables import Table, Tabular
from mayo.analysis.security.attacks import DEFAULT_MODEL, GATES
from mayo.analysis.security.candidates import Candidate
from mayo.analysis.security.estimates import format_probability, not_modelled
from mayo.hw.host.accelerator import MESSAGE_BYTES

_VERSION = 1
_FIGURES = "bits", "public key", "signature", "cycles"


class Placement(NamedTuple):
    """Where a named set lies against a front."""

    candidate: Candidate
    on_front: bool
    dominated_by: Candidate | None
    fails: tuple[str, ...]

    @property
    def position(self) -> str:
        if self.on_front:
            return "on the front"
        place = f"dominated by {self.dominated_by.name}" if self.dominated_by else "not dominated"
        if self.dominated_by and (cost := self.candidate.bits - self.dominated_by.bits) >= 0.05:
            place = f"{cost:.1f} bits stronger than {self.dominated_by.name}, which costs less"
        if self.fails:
            return f"{place}; fails: {', '.join(self.fails)}"
        return place if self.dominated_by else f"{place}; outside the ranges or the revision"

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.candidate._asdict(),
            "on_front": self.on_front,
            "dominated_by": self.dominated_by.name if self.dominated_by else None,
            "fails": list(self.fails),
        }


@dataclass(frozen=True, repr=False)
class SearchResult(Tabular):
    """The Pareto front over public key, signature and modelled cycles, and how it came about.

    ``invalid`` counts the candidates that break each of the specification's conditions.
    ``removed`` counts, among the ``valid`` others, those that fail each constraint. A candidate
    counts once for everything that it fails, so neither depends on the order of the checks.
    ``failed`` holds the error of whatever could not be evaluated, which is in no other count.
    ``named`` and ``further`` place the level's named sets, and those of the round-3
    specification's Table 2.2. ``unsettled`` names the sets among all these for which the accounting
    decides the level. ``edges`` has the sets of the front that lie on the end of a range.
    """

    settings: dict[str, Any]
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"edges": {}} | state)  # the first release's pickles have none

    @property
    def ranges(self) -> str:
        """The values that were tried, as the command takes them."""
        return ", ".join(f"{name} = {_span(self.settings[name])}" for name in "nmok")

    @property
    def not_modelled(self) -> tuple[str, ...]:
        return not_modelled(self.settings["model"])

    @property
    def summary(self) -> str:
        """The counts in words. With no result, it names the constraint that removed the most."""
        counts = f"Of {self.examined:,} candidates, {self.valid:,} meet the specification"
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
        settings = self.settings
        marks = "A question mark is on a set that another accounting puts across its level."
        if settings["model"] != DEFAULT_MODEL:
            marks = "A star marks n - o < m, where rectangular MinRank applies and may cost less."
        return (
            f"Cycles are modelled for {settings['operation']} on the default accelerator, "
            f"with a {MESSAGE_BYTES}-byte message and no restart. Bits are modelled with "
            f"{settings['model']}, at {settings.get('gates', GATES):g} gates a multiplication. "
            f"{marks}"
        )

    @property
    def edge_warning(self) -> str:
        """Empty unless a set of the front lies on the end of a range."""
        ends = ", ".join(sorted({end for ends in self.edges.values() for end in ends}))
        return ends and f"The front reaches the edge of the ranges ({ends}): widen them for more."

    def to_dict(self) -> dict[str, Any]:
        """Return what ``mayo search --json`` prints."""
        return {
            "format": "mayo-search",
            "version": _VERSION,
            "settings": self.settings,
            "summary": self.summary,
            "examined": self.examined,
            "valid": self.valid,
            "feasible": len(self.feasible),
            "invalid": self.invalid,
            "removed": self.removed,
            "failed": self.failed,
            "front": [candidate._asdict() for candidate in self.front],
            "named": [place.to_dict() for place in self.named],
            "further": [place.to_dict() for place in self.further],
            "unsettled": list(self.unsettled),
            "edges": self.edges,
            "not_modelled": list(self.not_modelled),
        }

    def to_csv(self) -> str:
        """Return the front. Each row says how it was modelled, so that files can be joined."""
        context = {key: self.settings[key] for key in ("revision", "level", "model", "operation")}
        context |= {"not_modelled": "; ".join(self.not_modelled), "format_version": _VERSION}
        context |= {"gates": self.settings.get("gates", GATES)}
        rows = [[*x, *context.values(), *self._flags(x)] for x in self.front]
        return Table("", [*Candidate._fields, *context, "unsettled", "edges"], rows).to_csv()

    def _flags(self, x: Candidate) -> tuple[bool, str]:
        return x.name in self.unsettled, "; ".join(self.edges.get(x.name, ()))

    def _figures(self, x: Candidate) -> tuple[object, ...]:
        unpriced = x.minrank_applies and self.settings["model"] != DEFAULT_MODEL
        return (
            f"{x.bits:.1f}{'?' if x.name in self.unsettled else '*' if unpriced else ' '}",
            *x.costs,
        )

    def _placed(self, title: str, places: Sequence[Placement], *notes: str) -> Table:
        rows = [(x.candidate.name, x.position, *self._figures(x.candidate)) for x in places]
        return Table(title, ["set", "position", *_FIGURES], rows, notes, left=2)

    def _found(self) -> Table:
        title = f"{self.summary} The ranges are {self.ranges}."
        if not self.front:
            counts = [*self.removed.items(), *self.invalid.items()]
            return Table(title, ["constraint or condition", "candidates that fail it"], counts)
        rows = [
            (
                *(x.name, x.weakest, *self._figures(x)),
                *(format_probability(x.restart_probability), self._flags(x)[1]),
            )
            for x in self.front
        ]
        columns = ["set", "weakest", *_FIGURES, "restarts", "on an edge"]
        return Table(title, columns, rows, list(filter(None, [self.edge_warning])), left=2)

    def tables(self) -> list[Table]:
        """Return the front, or with none what removed the candidates; and the published sets."""
        notes = self.caption, f"Not modelled: {'; '.join(self.not_modelled)}."
        further = self._placed("The round-3 specification's Table 2.2", self.further)
        named = self._placed("Named sets", self.named, *notes)
        return [self._found(), *[further] * bool(self.further), named]

    def __repr__(self) -> str:
        return f"<SearchResult: {self.summary}>"


def _span(values: list[int]) -> str:
    step = values[1] - values[0] if len(values) > 2 else 0
    if step and values == list(range(values[0], values[-1] + 1, step)):
        return f"{values[0]}:{values[-1]}" + f":{step}" * (step > 1)
    return ",".join(map(str, values))
