"""The rules that turn a published value and ours into a verdict."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

REPRODUCED = "reproduced"
IMPROVED = "improved on"
DIFFERS = "differs"
OTHER_TOOL = "another tool"
ERRATUM = "erratum"
ELSEWHERE = "not reproducible here"
NOT_RUN = "not run"
VERDICTS = (REPRODUCED, IMPROVED, DIFFERS, OTHER_TOOL, ERRATUM, ELSEWHERE, NOT_RUN)
CONSISTENT = "consistent"  # a claim's verdict, where the document only agrees with itself

ARITHMETIC = "arithmetic"  # the method that uses the document's own figures, and nothing of ours
NEAR = 0.05  # the share by which two costs may differ and still count as equal
_FLOAT_ERROR = 1e-9

Value: TypeAlias = float | str | Sequence["Value"] | None
"""What a document prints: a number, a text, several of them, or nothing."""


class Comparison(NamedTuple):
    """A published value beside ours. ``method`` says how ours was obtained."""

    item: str
    published: Value
    ours: Value
    method: str
    verdict: str
    note: str = ""
    cause: str = ""

    def because_of(self, cause: str) -> "Comparison":
        """Name the misprint behind an erratum, so that one that shows repeatedly counts once."""
        return self._replace(cause=cause) if self.verdict == ERRATUM else self


def _agree(published: Value, ours: Value, within: float) -> bool:
    if isinstance(published, int | float) and isinstance(ours, int | float):
        return abs(ours - published) <= within + _FLOAT_ERROR
    return published == ours


def same(item: str, published: Value, ours: Value, method: str, *, within: float = 0) -> Comparison:
    """Compare a fact for which neither more nor less is better."""
    verdict = REPRODUCED if _agree(published, ours, within) else DIFFERS
    return Comparison(item, published, ours, method, verdict)


def cost(item: str, published: float, ours: float, method: str) -> Comparison:
    """Compare cycles, area or memory, where less is better."""
    if _agree(published, ours, NEAR * published):
        verdict = REPRODUCED
    elif ours < published:
        verdict = IMPROVED
    else:
        verdict = DIFFERS
    ratio = f"{ours / published:.2f} of theirs" if published else ""
    return Comparison(item, published, ours, method, verdict, ratio)


def across_tools(item: str, published: float, ours: float, method: str) -> Comparison:
    """Set Yosys's estimate beside Vivado's routed area, and claim no win for either."""
    return cost(item, published, ours, method)._replace(verdict=OTHER_TOOL)


def follows(
    item: str,
    published: Value,
    ours: Value,
    working: str,
    *,
    within: float = 0,
    method: str = ARITHMETIC,
) -> Comparison:
    """Check a value that the document's own formula or figures fix. ``working`` shows how."""
    verdict = REPRODUCED if _agree(published, ours, within) else ERRATUM
    return Comparison(item, published, ours, method, verdict, working)


def rounded(
    item: str, published: float, ours: float, working: str, *, digit: float, slack: float = 0
) -> Comparison:
    """Check a value that follows from the document's figures, but is printed with few digits.

    ``digit`` is the value of its last digit, and ``slack`` the share by which its inputs may be
    rounded. A miss of up to 5% may come of rounding that we cannot see, so it is no erratum.
    """
    found = follows(item, published, ours, working, within=digit + slack * abs(ours))
    if found.verdict == ERRATUM and _agree(published, ours, NEAR * abs(ours)):
        return found._replace(verdict=DIFFERS)
    return found


def quotient(
    item: str,
    published: float,
    top: float,
    bottom: float,
    unit: str = "",
    *,
    digit: float,
    slack: float = 0,
) -> Comparison:
    """Check a rounded value that is one of the document's figures over another."""
    working = f"{top:,} / {bottom:,}{unit}"
    return rounded(item, published, top / bottom, working, digit=digit, slack=slack)


def elsewhere(
    item: str, published: Value, needs: str, ours: Value = None, method: str = ""
) -> Comparison:
    """Record a value that needs equipment which we lack. Any figure of ours is only for scale."""
    return Comparison(item, published, ours, method, ELSEWHERE, f"needs {needs}")


def not_run(item: str, published: Value, reason: str) -> Comparison:
    """Record a value for which we could have a figure, but have none now."""
    return Comparison(item, published, None, "", NOT_RUN, reason)
