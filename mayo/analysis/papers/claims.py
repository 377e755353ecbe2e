"""One verdict for each table or claim of a document, from the findings on it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mayo.analysis.papers import verdicts
from mayo.analysis.papers.verdicts import ARITHMETIC, CONSISTENT, ELSEWHERE, ERRATUM, REPRODUCED

# A table gets the first of these that any of its figures has, so no cell's success hides another's.
_GRAVEST_FIRST = (
    *(ERRATUM, verdicts.DIFFERS, verdicts.NOT_RUN, verdicts.OTHER_TOOL, verdicts.IMPROVED),
    *(REPRODUCED, ELSEWHERE, CONSISTENT),
)


@dataclass(frozen=True)
class Finding:
    """A published value beside ours, which ``method`` obtained. A value may be a list of them.

    Findings that have one misprint behind them share its name, which is their ``cause``.
    """

    document: str
    topic: str
    item: str
    published: Any
    ours: Any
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
    counts = Counter(CONSISTENT if x.is_consistency else x.verdict for x in findings)
    counts[ERRATUM] = len({x.cause or x.item for x in findings if x.verdict == ERRATUM})
    found = [x for x in _GRAVEST_FIRST if counts[x]]
    basis = ", ".join(f"{counts[x]} {x}" for x in found)
    return Claim(findings[0].document, findings[0].topic, found[0], basis)
