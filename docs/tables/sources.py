"""Stored results, and what the manual says of where they come from."""

from collections.abc import Iterable

from mayo.analysis.papers.stored import Result, storage

from .markdown import paragraph

_TOOL_NAMES = {"yosys": "Yosys", "nextpnr-ecp5": "nextpnr", "verilator": "Verilator"}


def stored(command: str) -> Result:
    """Return a stored result. Unlike ``stored.result``, this never computes one."""
    result = storage.load(command)
    if result is None:
        raise LookupError(f"the result of `mayo {command}` is not stored")
    return result


def outdated(results: Iterable[Result], subject: str = "They") -> str:
    """Return a warning if some of these results predate a change of method, or else nothing."""
    results = list(results)
    changes = dict.fromkeys(change for result in results for change in result.later_changes)
    if not changes:
        return ""
    if not all(result.later_changes for result in results):
        subject = "Some of them" if subject == "They" else f"Some of {subject.lower()}"
    return f"**{subject} predate a change of method, and await renewal.** {' '.join(changes)}"


def provenance(results: Iterable[Result], subject: str = "These") -> str:
    """Return the paragraph that stands below a table of stored results."""
    results = list(results)
    makers = dict.fromkeys(
        f"{title} {result.tools[tool]}"
        for result in results
        for tool, title in _TOOL_NAMES.items()
        if tool in result.tools
    )
    text = f"{subject} are [stored results](papers.md#stored-results), by {' and '.join(makers)}."
    return paragraph(f"{text} {outdated(results)}")
