"""A research toolkit for the MAYO post-quantum signature scheme.

Importing it loads nothing heavy. ``mayo.hw``, ``mayo.analysis`` and the rest load on first use.
"""

from mayo._support.lazy import submodules
from mayo.errors import (
    BackendUnavailable,
    InvalidParameters,
    InvalidSignature,
    InvalidValue,
    MayoError,
    SigningFailed,
)
from mayo.params import Params
from mayo.scheme import PrivateKey, PublicKey, sign_many, verify_many

__version__ = "0.2.0"

__all__ = [
    "BackendUnavailable",
    "InvalidParameters",
    "InvalidSignature",
    "InvalidValue",
    "MayoError",
    "Params",
    "PrivateKey",
    "PublicKey",
    "SigningFailed",
    "sign_many",
    "verify_many",
]

__getattr__, __dir__ = submodules(__name__)
