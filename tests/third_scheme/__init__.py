"""A scheme that the toolkit has never heard of. It is a hash of the public key, and insecure."""

from dataclasses import dataclass
from hashlib import shake_128

from mayo._support.tables import Table
from mayo.errors import UnknownSet
from mayo.keys.backend import Backend
from mayo.keys.private_key import BasePrivateKey
from mayo.keys.public_key import BasePublicKey
from mayo.keys.record import Scheme


@dataclass(frozen=True)
class Params:
    n: int
    name, level = "tag20", None
    seed_bytes = secret_key_bytes = 16
    public_key_bytes = 18
    signature_bytes = property(lambda p: p.n)

    @staticmethod
    def names():
        return ("tag20",)

    @classmethod
    def named(cls, name):
        if name not in cls.names():
            raise UnknownSet(name)
        return cls(20)

    def tables(self):
        return [Table(self.name, ["parameter", "value"], [("n", self.n)])]


class Hashing(Backend):
    name = "numba"

    def generate(self, seed):
        return seed, self.public_key(seed)

    def public_key(self, secret_key):
        return shake_128(secret_key).digest(self.public_key_bytes)

    def expand_secret(self, key):
        return key

    expand_public = expand_secret

    def _tag(self, public_key, message):
        whole = message if isinstance(message, bytes) else b"".join(message)
        return shake_128(public_key + whole).digest(self.signature_bytes)

    def sign(self, key, message, randomizer):
        return self._tag(self.public_key(key), message)

    def verify(self, key, signature, message):
        return signature == self._tag(key, message)


TAG = Scheme(
    name="tag",
    package=__name__,
    Params=Params,
    set_names="tag20",
    backends={"numba": f"{__name__}:Hashing"},
    tools={"files": f"{__name__}.tooling.files", "listing": f"{__name__}.tooling.listing"},
)


class PublicKey(BasePublicKey):
    _scheme = TAG


class PrivateKey(BasePrivateKey):
    _scheme = TAG
    _public_class = PublicKey
