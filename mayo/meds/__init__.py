"""MEDS, the matrix equivalence digital signature, as submitted to NIST's first round (v1.1)."""

from mayo.meds.params import Params

__all__ = ["Params"]
