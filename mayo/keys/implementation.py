"""Key generation, signing and verification for one set, whatever does the work.

Software, a simulated core, a core on a board and emulated firmware all have this interface, so the
tools that check known answers or compare results need no adapter for any of them.
"""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from mayo.errors import InvalidSignature
from mayo.keys.record import Scheme

OPERATIONS = ("keygen", "sign", "verify")

Output = TypeVar("Output", covariant=True)
Set = TypeVar("Set", covariant=True)


class Result(Protocol[Output]):
    """What an operation returns. A core adds its cycles, and firmware its instructions."""

    @property
    def output(self) -> Output:
        """The public key, the signature, or whether a signature is valid."""


class Implementation(Protocol[Set]):
    """The three operations on bytes. All randomness is an argument, so results are repeatable."""

    @property
    def params(self) -> Set:
        """The parameter set."""

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of ``OPERATIONS`` that it has. A core may be built without some."""

    def keygen(self, secret_key: bytes, /) -> Result[bytes]:
        """Derive the public key of a secret key."""

    def sign(self, secret_key: bytes, message: bytes, randomizer: bytes, /) -> Result[bytes]:
        """Sign a message, with ``randomizer`` as the signature's random bytes."""

    def verify(self, public_key: bytes, signature: bytes, message: bytes, /) -> Result[bool]:
        """Check a signature. One that is invalid gives False, and does not raise."""


@dataclass(frozen=True)
class Computed(Generic[Output]):
    """A result of which nothing is known but its output."""

    output: Output


@dataclass(frozen=True)
class Software(Generic[Set]):
    """One of a scheme's back ends, such as "reference" or "numba", through its key classes."""

    scheme: Scheme
    params: Set
    backend: str

    operations = OPERATIONS

    def keygen(self, secret_key: bytes) -> Computed[bytes]:
        key = self.scheme.keys.PrivateKey.from_bytes(self.params, secret_key, backend=self.backend)
        return Computed(key.public_key().to_bytes())

    def sign(self, secret_key: bytes, message: bytes, randomizer: bytes) -> Computed[bytes]:
        key = self.scheme.keys.PrivateKey.from_bytes(self.params, secret_key, backend=self.backend)
        return Computed(key.sign(message, rng=lambda length: randomizer))

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> Computed[bool]:
        key = self.scheme.keys.PublicKey.from_bytes(self.params, public_key, backend=self.backend)
        try:
            key.verify(signature, message)
        except InvalidSignature:
            return Computed(False)
        return Computed(True)
