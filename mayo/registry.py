"""Every scheme's record, for the tools that only move bytes. A new scheme is added here."""

from contextlib import suppress
from typing import TypeAlias, cast

import mayo
from mayo import meds
from mayo._support.inputs import brief, require_set
from mayo.errors import BackendUnavailable, InvalidParameters, UnknownSet
from mayo.keys.parameters import ParameterSet
from mayo.keys.record import Scheme
from mayo.meds.scheme import MEDS
from mayo.scheme import MAYO

AnyParams: TypeAlias = mayo.Params | meds.Params
AnyPrivateKey: TypeAlias = mayo.PrivateKey | meds.PrivateKey
AnyPublicKey: TypeAlias = mayo.PublicKey | meds.PublicKey
AnyScheme: TypeAlias = Scheme[AnyParams, AnyPrivateKey, AnyPublicKey]
"""Some scheme's record. It must be given its own sets and keys, as ``scheme_of`` ensures."""

SCHEMES = {scheme.name: cast(AnyScheme, scheme) for scheme in (MAYO, MEDS)}


def named(name: str) -> AnyParams:
    """Return the set of whichever scheme knows this name."""
    for scheme in SCHEMES.values():
        with suppress(UnknownSet):
            return scheme.Params.named(name)
    choices = "; ".join(f"{scheme.title} has {scheme.set_names}" for scheme in SCHEMES.values())
    raise InvalidParameters(f"unknown parameter set {brief(name)}: {choices}")


def scheme_of(p: object) -> AnyScheme:
    """Return a set's record, or raise TypeError for what is no set."""
    owners = (scheme for scheme in SCHEMES.values() if isinstance(p, scheme.Params))
    scheme = next(owners, SCHEMES[MAYO.name])
    require_set(p, scheme.Params, scheme.name)
    return scheme


def require_feature(p: ParameterSet, feature: str, what: str) -> None:
    """Refuse a set whose scheme lacks one of the ``features``, which the user knows as ``what``."""
    if feature not in (scheme := scheme_of(p)).features:
        having = [other.title for other in SCHEMES.values() if feature in other.features]
        raise BackendUnavailable(
            f"{what} is for {' and '.join(having)} only: "
            f"it takes its sets, not those of {scheme.title}"
        )
