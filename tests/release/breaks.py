"""Where we have chosen to break a released example, because users gain from it."""

from dataclasses import replace
from typing import NamedTuple


class Break(NamedTuple):
    """In the examples of ``page``, a user must write ``new`` in the place of ``old``."""

    release: str
    page: str
    old: str
    new: str
    step: str  # words of the step in CHANGELOG.md that says so


BREAKS: list[Break] = []


def upgraded(release, page, examples, breaks=BREAKS):
    """Return a page's examples as a user has them who has followed the changelog."""
    for change in breaks:
        if (change.release, change.page) == (release, page):
            edited = {
                kind: [text.replace(change.old, change.new) for text in texts]
                for kind, texts in vars(examples).items()
            }
            assert edited != vars(examples), f"{page} of {release} has no {change.old!r}"
            examples = replace(examples, **edited)
    return examples


def unannounced(changelog, breaks=BREAKS):
    """Return the breaks whose step a changelog lacks, wherever it wraps its lines."""
    text = " ".join(changelog.split())
    return [change for change in breaks if change.step not in text]
