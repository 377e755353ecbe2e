"""MEDS, the matrix equivalence digital signature, as submitted to NIST's first round (v1.1).

It has the key classes and methods that MAYO has. ``mayo.meds.reference`` has the algorithms.
"""

from mayo.meds.keys.private import PrivateKey, sign_many
from mayo.meds.keys.public import PublicKey, verify_many
from mayo.meds.params import Params

__all__ = ["Params", "PrivateKey", "PublicKey", "sign_many", "verify_many"]
