"""MAYO's key classes."""

from mayo.keys.private import PrivateKey, sign_many
from mayo.keys.public import PublicKey, verify_many

__all__ = ["PrivateKey", "PublicKey", "sign_many", "verify_many"]
