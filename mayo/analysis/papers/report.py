"""Running the comparisons, and their result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, dataclass, replace
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING, Any

from mayo._support.notices import progress_bar
from mayo._support.tables import Table, Tabular
from mayo.analysis.papers import published
from mayo.analysis.papers.claims import Claim, Finding, claim
from mayo.analysis.papers.verdicts import CONSISTENT, ERRATUM, VERDICTS, Comparison, not_run
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.hw import ToolFailed

if TYPE_CHECKING:
    from mayo.analysis.papers.evidence import Evidence, Topic

_MODULES = {
    "hardware": ("hardware_formulas", "hardware_design", "hardware_arithmetic"),
    "arm": ("arm",),
    "gpu": ("gpu",),
    "parameters": ("parameters",),
    "meds": ("meds_formulas", "meds_design"),
}


@dataclass(frozen=True, repr=False)
class Reproduction(Tabular):
    """``claims`` has a verdict for each table or claim, and ``findings`` the figures behind it.

    ``consistent`` has the figures that only follow from a document's own. ``explanations`` has a
    text for each document and topic, and ``provenance`` names our sources.
    """

    findings: tuple[Finding, ...]
    explanations: dict[str, dict[str, str]]
    provenance: tuple[str, ...]
    claims: tuple[Claim, ...] = ()
    consistent: tuple[Finding, ...] = ()

    @property
    def errata(self) -> tuple[Finding, ...]:
        """The first finding of each misprint."""
        first: dict[tuple[str, str], Finding] = {}
        for x in self.only(ERRATUM).findings:
            first.setdefault((x.document, x.cause or x.item), x)
        return tuple(first.values())

    def to_dict(self) -> dict[str, Any]:
        """Return what ``mayo reproduce --json`` prints."""
        citations = {name: published.citation(name) for name in self.explanations}
        header = {"format": "mayo-reproduce", "version": 1, "citations": citations}
        lists = {name: list(map(asdict, getattr(self, name))) for name in ("claims", "findings")}
        rest = {"explanations": self.explanations, "provenance": list(self.provenance)}
        return header | lists | rest

    def __repr__(self) -> str:
        return f"<Reproduction: {_tally(self)}>"

    def only(self, verdicts: Iterable[str]) -> "Reproduction":
        """Return the findings that have one of these verdicts."""
        wanted = set([verdicts] if isinstance(verdicts, str) else verdicts)
        if unknown := wanted.difference(VERDICTS):
            raise InvalidValue(f"no verdict {unknown.pop()!r}: choose from {', '.join(VERDICTS)}")
        return replace(self, findings=tuple(x for x in self.findings if x.verdict in wanted))

    def tables(self) -> list[Table]:
        topics = [
            replace(table, caption=f"{document}, {table.caption}")
            for document in self.explanations
            for table in topic_tables(self, document)
        ]
        return [summary(self), *topics]


def _tally(result: Reproduction) -> str:
    counts = Counter(x.verdict for x in result.claims)
    verdicts = ", ".join(f"{counts[x]} {x}" for x in (*VERDICTS, CONSISTENT) if counts[x])
    return f"{len(result.claims)} tables and claims: {verdicts}"


def shown(value: Any) -> str:
    """Keep every digit of a printed figure, and three decimals of a computed one."""
    if isinstance(value, list | tuple):
        return " / ".join(map(shown, value))
    if value is None or value is False:
        return "-"
    return value if isinstance(value, str) else f"{value:,.3f}".rstrip("0").rstrip(".")


def topic_tables(result: Reproduction, document: str) -> Iterator[Table]:
    columns = "item", "published", "ours", "how", "verdict", "working"
    findings = (x for x in result.findings if x.document == document)
    for topic, group in groupby(findings, lambda x: x.topic):
        rows = [
            (x.item, shown(x.published), shown(x.ours), x.method, x.verdict, x.note) for x in group
        ]
        yield Table(topic, columns, rows, [result.explanations[document][topic]], len(columns))


def summary(result: Reproduction) -> Table:
    """Return each claim's verdict."""
    caption = f"{_tally(result)}. Distinct errata: {len(result.errata)}."
    columns = "document", "table or claim", "verdict", "its figures"
    return Table(caption, columns, list(map(astuple, result.claims)), result.provenance, 4)


def _compare(topic: "Topic", evidence: "Evidence") -> Iterator[Comparison]:
    try:
        yield from topic.compare(evidence)
    except (BackendUnavailable, ToolFailed) as error:
        yield not_run("what remains of this topic", None, str(error))


def reproduce(
    documents: str | Iterable[str] | None = None, *, recompute: bool = False, progress: bool = False
) -> Reproduction:
    """Compare the numeric tables and formulas of some documents, or of all, with our results.

    The documents are "hardware", "arm", "gpu", "parameters" and "meds". Simulations and syntheses
    come from stored results, unless ``recompute``, which takes an hour or more.
    """
    from mayo.analysis.papers.evidence import Evidence

    given = _MODULES if documents is None else documents
    names = list(dict.fromkeys([given] if isinstance(given, str) else given))
    if unknown := [name for name in names if name not in _MODULES]:
        raise InvalidValue(f"no document {unknown[0]!r}: choose from {', '.join(_MODULES)}")
    topics = [
        (name, topic)
        for name in names
        for module in _MODULES[name]
        for topic in import_module(f"{__package__}.topics.{module}").PAPER.topics
    ]
    evidence, figures, claims = Evidence(recompute=recompute), [], []
    explanations: dict[str, dict[str, str]] = {name: {} for name in names}
    with progress_bar(progress, total=len(topics), unit="topic") as bar:
        for name, topic in topics:
            figures += (
                found := [Finding(name, topic.title, *x) for x in _compare(topic, evidence)]
            )
            claims.append(claim(found))
            explanations[name][topic.title] = topic.explanation
            bar.update()
    findings, consistent = (
        tuple(x for x in figures if x.is_consistency == y) for y in (False, True)
    )
    return Reproduction(findings, explanations, (*evidence.provenance,), (*claims,), consistent)
