"""MEDS, the matrix equivalence digital signature, as submitted to NIST's first round (v1.1).

It has the key classes and methods that MAYO has. ``mayo.meds.reference`` has the algorithms.
"""

from mayo._support.lazy import submodules
from mayo.meds.params import Params
from mayo.meds.scheme import PrivateKey, PublicKey, sign_many, verify_many

__all__ = ["Params", "PrivateKey", "PublicKey", "sign_many", "verify_many"]

__getattr__, __dir__ = submodules(__name__)
