"""Every scheme's record, for the tools that only move bytes. A new scheme is added here."""

from contextlib import suppress
from typing import TypeAlias

import mayo
from mayo import meds
from mayo._support.inputs import brief, require_set
from mayo.errors import BackendUnavailable, InvalidParameters, UnknownSet
from mayo.keys.record import Scheme
from mayo.meds.scheme import MEDS
from mayo.scheme import MAYO

SCHEMES = {scheme.name: scheme for scheme in (MAYO, MEDS)}

AnyParams: TypeAlias = mayo.Params | meds.Params
AnyPrivateKey: TypeAlias = mayo.PrivateKey | meds.PrivateKey
AnyPublicKey: TypeAlias = mayo.PublicKey | meds.PublicKey


def named(name: str) -> AnyParams:
    """Return the set of whichever scheme knows this name."""
    for scheme in SCHEMES.values():
        with suppress(UnknownSet):
            return scheme.Params.named(name)
    choices = "; ".join(f"{x.title} has {x.set_names}" for x in SCHEMES.values())
    raise InvalidParameters(f"unknown parameter set {brief(name)}: {choices}")


def scheme_of(p: object) -> Scheme:
    """Return a set's record, or raise TypeError for what is no set."""
    scheme = next((x for x in SCHEMES.values() if isinstance(p, x.Params)), MAYO)
    require_set(p, scheme.Params, scheme.name)
    return scheme


def require_feature(p: AnyParams, feature: str, what: str) -> None:
    """Refuse a set whose scheme lacks one of the ``features``, which the user knows as ``what``."""
    if feature not in (scheme := scheme_of(p)).features:
        others = " and ".join(x.title for x in SCHEMES.values() if feature in x.features)
        raise BackendUnavailable(
            f"{what} is for {others} only: it takes its sets, not those of {scheme.title}"
        )
