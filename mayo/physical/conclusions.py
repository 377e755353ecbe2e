"""The three ways in which a t-test or a campaign of faults can end."""

from typing import Literal, NamedTuple

from mayo._support.tables import Tabular
from mayo.errors import MayoError

Verdict = Literal["pass", "fail", "inconclusive"]


class Inconclusive(MayoError):
    """A test was asked for a yes or a no, and has the evidence for neither."""


class Conclusion(NamedTuple):
    verdict: Verdict
    reason: str


class Judged(Tabular):
    """The result of a search for a weakness. It passes only if it could have found one."""

    def _conclusion(self) -> Conclusion:
        raise NotImplementedError

    @property
    def verdict(self) -> Verdict:
        """One of "pass", "fail" and "inconclusive"."""
        return self._conclusion().verdict

    @property
    def reason(self) -> str:
        """What the verdict rests on, or what it lacks, in a sentence or two."""
        return self._conclusion().reason

    @property
    def passed(self) -> bool:
        """Whether the test found nothing, although it could have."""
        return self.verdict == "pass"
