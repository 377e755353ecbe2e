"""What ``mayo params`` and ``mayo keygen`` say of MEDS's sets."""

from mayo._support.tables import paragraph
from mayo.meds.params import Params

_HISTORY = (
    "MEDS left the NIST process after round 1, and later attacks led its team to the larger "
    "parameters of May 2024."
)
_SUBMITTED = f"{_HISTORY} Do not rely on a round-1 set for its claimed level."

DIMENSIONS = "qnmkstw"
NOTE = (
    f"{_SUBMITTED} The toy set has no security. Sizes follow by formula, except for the May "
    '2024 sets: those are quoted from Table 1 of "Unified MEDS Accelerator", and are not '
    "implemented, since they have no specification. That paper's MEDS-69497 is meds55604."
)


def _standing(p: Params) -> str:
    """Return what a user must know of a set's security."""
    if p.level:
        return _SUBMITTED
    return f"{_HISTORY} {p.name} is not a submitted set, and claims no security."


def entry(p: Params) -> dict[str, object]:
    """Return MEDS's own fields of a set's JSON entry."""
    sizes = {"tree_seed_bytes": p.tree_seed_bytes, "digest_bytes": p.digest_bytes}
    return {**sizes, "note": _standing(p)}


def details(p: Params) -> list[str]:
    """Return the paragraph that follows the table of one set."""
    return [paragraph(_standing(p))]


def cautions(p: Params) -> list[str]:
    """Return the warning that goes with every set of MEDS."""
    return [_standing(p)]
