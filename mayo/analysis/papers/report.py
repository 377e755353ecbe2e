"""Running the comparisons, and their result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, dataclass, replace
from importlib import import_module
from itertools import groupby

from mayo._support.formats import Document, Format
from mayo._support.notices import progress_bar
from mayo._support.tables import Table, Tabular
from mayo.analysis.papers import published
from mayo.analysis.papers.claims import Claim, Finding, claim
from mayo.analysis.papers.evidence import Evidence, Topic
from mayo.analysis.papers.verdicts import CONSISTENT, ERRATUM, VERDICTS, Comparison, Value, not_run
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.hw import ToolFailed

_FORMAT = Format("mayo-reproduce")
# For each document, the modules of `topics` that compare it.
DOCUMENTS = {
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
        for found in self.only(ERRATUM).findings:
            first.setdefault((found.document, found.cause or found.item), found)
        return tuple(first.values())

    def to_dict(self) -> Document:
        """Return what ``mayo reproduce --json`` prints."""
        fields = {
            "citations": {name: published.citation(name) for name in self.explanations},
            "claims": list(map(asdict, self.claims)),
            "findings": list(map(asdict, self.findings)),
            "explanations": self.explanations,
            "provenance": list(self.provenance),
        }
        return _FORMAT.document(fields)

    def __repr__(self) -> str:
        return f"<Reproduction: {_tally(self)}>"

    def only(self, verdicts: Iterable[str]) -> "Reproduction":
        """Return the findings that have one of these verdicts."""
        wanted = set([verdicts] if isinstance(verdicts, str) else verdicts)
        if unknown := wanted.difference(VERDICTS):
            raise InvalidValue(f"no verdict {unknown.pop()!r}: choose from {', '.join(VERDICTS)}")
        kept = tuple(found for found in self.findings if found.verdict in wanted)
        return replace(self, findings=kept)

    def tables(self) -> list[Table]:
        topics = [
            replace(table, caption=f"{document}, {table.caption}")
            for document in self.explanations
            for table in topic_tables(self, document)
        ]
        return [summary(self), *topics]


def _tally(result: Reproduction) -> str:
    counts = Counter(judged.verdict for judged in result.claims)
    present = [verdict for verdict in (*VERDICTS, CONSISTENT) if counts[verdict]]
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in present)
    return f"{len(result.claims)} tables and claims: {verdicts}"


def shown(value: Value) -> str:
    """Return a value as text, with up to three decimals."""
    if isinstance(value, list | tuple):
        return " / ".join(map(shown, value))
    if value is None or value is False:
        return "-"
    return value if isinstance(value, str) else f"{value:,.3f}".rstrip("0").rstrip(".")


def topic_tables(result: Reproduction, document: str) -> Iterator[Table]:
    """Yield a table of findings for each of a document's topics."""
    columns = "item", "published", "ours", "how", "verdict", "working"
    findings = (found for found in result.findings if found.document == document)
    for topic, group in groupby(findings, lambda found: found.topic):
        rows = []
        for found in group:
            values = shown(found.published), shown(found.ours)
            rows.append((found.item, *values, found.method, found.verdict, found.note))
        yield Table(topic, columns, rows, [result.explanations[document][topic]], len(columns))


def summary(result: Reproduction) -> Table:
    """Return the table of each claim's verdict."""
    caption = f"{_tally(result)}. Distinct errata: {len(result.errata)}."
    columns = "document", "table or claim", "verdict", "its figures"
    return Table(caption, columns, list(map(astuple, result.claims)), result.provenance, 4)


def topics_of(document: str) -> list[Topic]:
    """Return the tables and claims of a document that we compare."""
    modules = (import_module(f"{__package__}.topics.{name}") for name in DOCUMENTS[document])
    return [topic for module in modules for topic in module.PAPER.topics]


def _compare(topic: Topic, evidence: Evidence) -> Iterator[Comparison]:
    """Yield a topic's comparisons. A missing extra or a failed tool costs only that topic."""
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
    given = DOCUMENTS if documents is None else documents
    names = list(dict.fromkeys([given] if isinstance(given, str) else given))
    if unknown := [name for name in names if name not in DOCUMENTS]:
        raise InvalidValue(f"no document {unknown[0]!r}: choose from {', '.join(DOCUMENTS)}")
    topics = [(name, topic) for name in names for topic in topics_of(name)]
    evidence = Evidence(recompute=recompute)
    figures: list[Finding] = []
    claims = []
    explanations: dict[str, dict[str, str]] = {name: {} for name in names}
    with progress_bar(progress, total=len(topics), unit="topic") as bar:
        for name, topic in topics:
            compared = [Finding(name, topic.title, *found) for found in _compare(topic, evidence)]
            figures += compared
            claims.append(claim(compared))
            explanations[name][topic.title] = topic.explanation
            bar.update()
    return Reproduction(
        findings=tuple(found for found in figures if not found.is_consistency),
        explanations=explanations,
        provenance=tuple(evidence.provenance),
        claims=tuple(claims),
        consistent=tuple(found for found in figures if found.is_consistency),
    )
