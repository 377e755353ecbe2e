"""The rules that turn a published value and ours into a verdict."""

from typing import Any, NamedTuple

REPRODUCED, IMPROVED, DIFFERS, ERRATUM = "reproduced", "improved on", "differs", "erratum"
ELSEWHERE, NOT_RUN = "not reproducible here", "not run"
OTHER_TOOL, CONSISTENT = "another tool", "consistent"
VERDICTS = (REPRODUCED, IMPROVED, DIFFERS, OTHER_TOOL, ERRATUM, ELSEWHERE, NOT_RUN)
ARITHMETIC = "arithmetic"  # on the document's own figures, with nothing of ours in it
NEAR = 0.05


class Comparison(NamedTuple):
    item: str
    published: Any
    ours: Any
    method: str
    verdict: str
    note: str = ""
    cause: str = ""

    def because_of(self, cause: str) -> "Comparison":
        """Name the misprint, if this is one that shows in several figures."""
        return self._replace(cause=cause) if self.verdict == ERRATUM else self


def _agree(published: Any, ours: Any, within: float) -> bool:
    if isinstance(published, int | float):
        return abs(ours - published) <= within + 1e-9
    return published == ours


def same(item: str, published: Any, ours: Any, method: str, *, within: float = 0) -> Comparison:
    """A fact for which neither more nor less is better."""
    verdict = REPRODUCED if _agree(published, ours, within) else DIFFERS
    return Comparison(item, published, ours, method, verdict)


def cost(item: str, published: float, ours: float, method: str) -> Comparison:
    """Cycles, area or memory, where less is better."""
    if _agree(published, ours, NEAR * published):
        verdict = REPRODUCED
    else:
        verdict = IMPROVED if ours < published else DIFFERS
    ratio = f"{ours / published:.2f} of theirs" if published else ""
    return Comparison(item, published, ours, method, verdict, ratio)


def across_tools(item: str, published: float, ours: float, method: str) -> Comparison:
    """Yosys's estimate beside Vivado's routed area. The ratio is of tools as much as of designs."""
    return cost(item, published, ours, method)._replace(verdict=OTHER_TOOL)


def follows(
    item: str,
    published: Any,
    ours: Any,
    working: str,
    *,
    within: float = 0,
    method: str = ARITHMETIC,
) -> Comparison:
    """A value that the document's own formula or figures fix. ``working`` shows how."""
    verdict = REPRODUCED if _agree(published, ours, within) else ERRATUM
    return Comparison(item, published, ours, method, verdict, working)


def rounded(
    item: str, published: float, ours: float, working: str, *, digit: float, slack: float = 0
) -> Comparison:
    """As ``follows``, for a value printed to ``digit`` from inputs rounded by the share ``slack``.

    A miss of up to 5% may come of rounding that we cannot see, so it is not called an erratum.
    """
    found = follows(item, published, ours, working, within=digit + slack * abs(ours))
    near = found.verdict == ERRATUM and _agree(published, ours, NEAR * abs(ours))
    return found._replace(verdict=DIFFERS) if near else found


def quotient(
    item: str, published: float, top: float, bottom: float, unit: str = "", **precision: float
) -> Comparison:
    """As ``rounded``, for a value that is one of the document's figures over another."""
    return rounded(item, published, top / bottom, f"{top:,} / {bottom:,}{unit}", **precision)


def elsewhere(
    item: str, published: Any, needs: str, ours: Any = None, method: str = ""
) -> Comparison:
    """What takes equipment that the toolkit has not. Any figure of ours is only for scale."""
    return Comparison(item, published, ours, method, ELSEWHERE, f"needs {needs}")


def not_run(item: str, published: Any, reason: str) -> Comparison:
    return Comparison(item, published, None, "", NOT_RUN, reason)
