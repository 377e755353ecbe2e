"""The reference, as a back end. It runs an operation on one thread, whatever is asked."""

from mayo._support.inputs import Message
from mayo.meds import reference
from mayo.meds.backend import MedsBackend
from mayo.meds.reference import ExpandedPublicKey, ExpandedSecretKey


class ReferenceBackend(MedsBackend[ExpandedSecretKey, ExpandedPublicKey]):
    """Gives the key classes the functions of ``mayo.meds.reference``."""

    name = "reference"

    def generate(self, seed: bytes) -> tuple[bytes, bytes]:
        public_key, secret_key = reference.key_gen(self.params, seed)
        return secret_key, public_key

    def expand_secret(self, secret_key: bytes) -> ExpandedSecretKey:
        return reference.expand_sk(self.params, secret_key)

    def expand_public(self, public_key: bytes) -> ExpandedPublicKey:
        return reference.expand_pk(self.params, public_key)

    def sign(self, key: bytes | ExpandedSecretKey, message: Message, randomizer: bytes) -> bytes:
        esk = self.expand_secret(key) if isinstance(key, bytes) else key
        return reference.sign(self.params, esk, message, randomizer)

    def verify(self, key: bytes | ExpandedPublicKey, signature: bytes, message: Message) -> bool:
        epk = self.expand_public(key) if isinstance(key, bytes) else key
        return reference.verify(self.params, epk, signature, message)
