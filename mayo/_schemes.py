"""Either scheme, for the tools that only move bytes: known answers, key files and benchmarks."""

from types import ModuleType
from typing import TypeAlias

import mayo
from mayo import meds
from mayo.params.params import require_params

AnyParams: TypeAlias = mayo.Params | meds.Params
AnyPrivateKey: TypeAlias = mayo.PrivateKey | meds.PrivateKey
AnyPublicKey: TypeAlias = mayo.PublicKey | meds.PublicKey


def named(name: str) -> AnyParams:
    is_meds = name.strip().lower().startswith(("meds", "toy"))
    return meds.Params.named(name) if is_meds else mayo.Params.named(name)


def scheme_of(p: AnyParams) -> ModuleType:
    """Return ``mayo`` or ``mayo.meds``, whose key classes and functions have the same names."""
    return meds if isinstance(p, meds.Params) else mayo


def require_any_params(p: object) -> None:
    if not isinstance(p, meds.Params):
        require_params(p)
