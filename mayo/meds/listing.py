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
    other = f"{_HISTORY} {p.name} is not a submitted set, and claims no security."
    return _SUBMITTED if p.level else other


def entry(p: Params) -> dict[str, object]:
    sizes = {"tree_seed_bytes": p.tree_seed_bytes, "digest_bytes": p.digest_bytes}
    return {**sizes, "note": _standing(p)}


def details(p: Params) -> list[str]:
    return [paragraph(_standing(p))]


def cautions(p: Params) -> list[str]:
    return [_standing(p)]
