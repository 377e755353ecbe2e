"""What the key classes ask of a back end."""

from abc import ABC, abstractmethod
from typing import Generic, Self, TypeVar

from mayo._support.inputs import Message
from mayo.keys.columns import ByteRows, Column, Verdicts, each, pack
from mayo.keys.parameters import P

Secret = TypeVar("Secret")
"""A back end's own form of an expanded secret key."""
Public = TypeVar("Public")
"""A back end's own form of an expanded public key."""


class Backend(ABC, Generic[P, Secret, Public]):
    """A scheme for one parameter set. It draws no randomness, and threads share it.

    Each operation has a single call, and a ``_batch`` call that is a loop over it unless a back
    end does better. A key is its compact bytes, or what this back end expanded them to. Compact
    keys and random bytes arrive with the right length.

    A batch has at least one item. Its columns have equally many, and ``out`` is contiguous.
    """

    name: str
    chunk_items = 1
    """The most items that ``sign_batch`` and ``verify_batch`` are given at once."""

    def __init__(self, params: P) -> None:
        self.params = params
        # Params computes its sizes on each access, which a 5 us operation would notice.
        self.random_bytes = params.seed_bytes  # of a key's seed, and of a signature's randomizer
        self.secret_key_bytes = params.secret_key_bytes
        self.public_key_bytes = params.public_key_bytes
        self.signature_bytes = params.signature_bytes

    @property
    def chunk_seeds(self) -> int:
        """The most seeds that ``generate_batch`` is given at once."""
        return self.chunk_items

    def on_threads(self, threads: int) -> Self:
        """Return a back end that spreads one operation over threads, where that pays."""
        return self

    @abstractmethod
    def generate(self, seed: bytes) -> tuple[bytes, bytes | None]:
        """Return a seed's secret key, and its public key if that takes no more work."""

    @abstractmethod
    def public_key(self, secret_key: bytes, /) -> bytes:
        """Return the compact public key of a compact secret key."""

    @abstractmethod
    def expand_secret(self, secret_key: bytes, /) -> Secret:
        """Do the part of signing that depends only on the key."""

    @abstractmethod
    def expand_public(self, public_key: bytes) -> Public:
        """Do the part of verification that depends only on the key."""

    @abstractmethod
    def sign(self, key: bytes | Secret, message: Message, randomizer: bytes) -> bytes:
        """Return the signature, or raise SigningFailed."""

    @abstractmethod
    def verify(self, key: bytes | Public, signature: bytes, message: Message) -> bool:
        """Return whether a signature is valid. It may have any length."""

    def generate_batch(self, seeds: ByteRows, out: ByteRows) -> ByteRows:
        """Write each seed's public key to ``out``, and return the secret keys."""
        pairs = [self.generate(bytes(seed)) for seed in seeds]
        public_keys = [public or self.public_key(secret) for secret, public in pairs]
        out[:] = pack(public_keys, self.public_key_bytes)
        return pack([secret for secret, _ in pairs], self.secret_key_bytes)

    def sign_batch(
        self,
        keys: Column[bytes | Secret],
        messages: Column[Message],
        randomizers: ByteRows,
        out: ByteRows,
    ) -> None:
        """Write each item's signature to ``out``, or raise SigningFailed."""
        signatures = map(self.sign, each(keys), each(messages), map(bytes, randomizers))
        out[:] = pack(list(signatures), self.signature_bytes)

    def verify_batch(
        self,
        keys: Column[bytes | Public],
        signatures: ByteRows,
        messages: Column[Message],
        out: Verdicts,
    ) -> None:
        """Write each item's verdict to ``out``."""
        out[:] = list(map(self.verify, each(keys), map(bytes, signatures), each(messages)))
