"""What MEDS's back ends have in common."""

import hmac
from abc import abstractmethod

from mayo.errors import InvalidValue
from mayo.keys.backend import Backend, Public, Secret
from mayo.meds.params import Params

KEY_ATTEMPTS = 256
"""After this many failures in a row, a seed's G_0 is taken to give no key.

With a G_0 that can give one, at least one attempt in three succeeds.
"""


class MedsBackend(Backend[Params, Secret, Public]):
    """A back end of MEDS.

    Keys arrive with canonical entries. Expanding a secret key with a singular matrix raises
    InvalidValue.
    """

    chunk_items = 4
    chunk_seeds = 32  # a key takes about as long as handing a task to a thread

    @abstractmethod
    def generate(self, seed: bytes) -> tuple[bytes, bytes]:
        """Return a seed's secret key and public key."""

    def public_key(self, secret_key: bytes) -> bytes:
        """Make the pair again from the seed that starts the secret key."""
        again, public_key = self.generate(secret_key[: self.random_bytes])
        if not hmac.compare_digest(again, secret_key):
            raise InvalidValue(
                f"this {self.params.name} secret key is damaged: "
                "its matrices do not follow from its seed"
            )
        return public_key
