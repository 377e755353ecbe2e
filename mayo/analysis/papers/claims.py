"""One verdict for each table or claim of a document, from the findings on it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mayo.analysis.papers import verdicts
from mayo.analysis.papers.verdicts import ARITHMETIC, CONSISTENT, ERRATUM, REPRODUCED, Value

# A table gets the first of these that any of its figures has, so no cell's success hides another's.
_GRAVEST_FIRST = (
    ERRATUM,
    verdicts.DIFFERS,
    verdicts.NOT_RUN,
    verdicts.OTHER_TOOL,
    verdicts.IMPROVED,
    REPRODUCED,
    verdicts.ELSEWHERE,
    CONSISTENT,
)


@dataclass(frozen=True)
class Finding:
    """A published value beside ours, which ``method`` obtained. A value may be a list of them.

    Findings that have one misprint behind them share its name, which is their ``cause``.
    """

    document: str
    topic: str
    item: str
    published: Value
    ours: Value
    method: str
    verdict: str
    note: str
    cause: str = ""

    @property
    def is_consistency(self) -> bool:
        """Whether the document merely agrees with itself, which tests nothing of ours."""
        return self.method == ARITHMETIC and self.verdict == REPRODUCED


@dataclass(frozen=True)
class Claim:
    """The verdict on a table or a claim. ``basis`` counts its figures' own verdicts."""

    document: str
    topic: str
    verdict: str
    basis: str


def claim(findings: Sequence[Finding]) -> Claim:
    """Return the verdict on one topic, given all of its findings."""
    counts = Counter(CONSISTENT if found.is_consistency else found.verdict for found in findings)
    misprints = {found.cause or found.item for found in findings if found.verdict == ERRATUM}
    counts[ERRATUM] = len(misprints)
    present = [verdict for verdict in _GRAVEST_FIRST if counts[verdict]]
    basis = ", ".join(f"{counts[verdict]} {verdict}" for verdict in present)
    return Claim(findings[0].document, findings[0].topic, present[0], basis)
