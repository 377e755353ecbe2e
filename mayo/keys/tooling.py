"""What the tools ask of a scheme. Each protocol describes a module that ``Scheme.tools`` names."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

from mayo._support.fields import Fields
from mayo._support.formats import Document
from mayo.keys.parameters import P, ParameterSet

Given = TypeVar("Given", bound=ParameterSet, contravariant=True)
"""Parameter sets that a module only takes, and never returns."""


class Sizes(Protocol):
    """The lengths of a set's keys and signatures."""

    @property
    def secret_key_bytes(self) -> int: ...

    @property
    def public_key_bytes(self) -> int: ...

    @property
    def signature_bytes(self) -> int: ...


class FileFields(Protocol[P]):
    """The "files" module: how key files and response files name a set."""

    KEY_FIELDS: tuple[str, ...]

    def to_fields(self, p: P) -> dict[str, object]:
        """Return the value of each of the ``KEY_FIELDS``."""

    def from_fields(self, fields: Fields) -> P:
        """Return the set that a key file's fields describe."""

    def response_title(self, p: P) -> str:
        """Return the set's name as the first line of an official response file has it."""

    def sizes(self, name: str) -> Sizes:
        """Return a named set's sizes, which may take less time than making the set."""


class Listing(Protocol[Given]):
    """The "listing" module: what ``mayo params`` and ``mayo keygen`` say of the sets."""

    DIMENSIONS: str
    """The one-letter attributes of a set that are columns in the table of all sets."""
    NOTE: str
    """The paragraph below that table."""

    def entry(self, p: Given) -> dict[str, object]:
        """Return the scheme's own fields of the set's JSON entry."""

    def details(self, p: Given) -> list[str]:
        """Return the lines that follow the table of one set."""

    def cautions(self, p: Given) -> list[str]:
        """Return the warnings about a set that need no model of attacks."""


class EdgeVectors(Protocol[Given]):
    """The "edge" module: test vectors for the cases that implementations get wrong."""

    def contents(self, p: Given) -> Document:
        """Return the cases, their secret key, and what the set has to omit."""


class Tracing(Protocol[Given]):
    """The "trace" module: the intermediate values of the reference."""

    def contents(self, p: Given, secret_key: bytes, message: bytes, randomizer: bytes) -> Document:
        """Return the values of key generation, signing and verification."""

    def verification(
        self, p: Given, public_key: bytes, signature: bytes, message: bytes
    ) -> Document:
        """Return the values of verification alone. It needs the "diagnosis" feature."""


class Diagnosis(Protocol[P]):
    """The "diagnosis" module: says in a sentence where a wrong answer went wrong."""

    def of_public_key(self, p: P, secret_key: bytes, public_key: bytes) -> str:
        """Return how a public key differs from its secret key's."""

    def of_signature(
        self,
        p: P,
        secret_key: bytes,
        message: bytes,
        randomizer: bytes | None,
        signature: bytes,
    ) -> str | None:
        """Return how a signature differs from the specification's, or None if it does not."""

    def set_of_public_key(self, p: P, secret_key: bytes, public_key: bytes) -> str | None:
        """Return the name of another set that makes this public key of that secret key."""

    def set_of_signature(
        self, p: P, secret_key: bytes, message: bytes, signature: bytes
    ) -> str | None:
        """Return the name of another set under which this is a valid signature."""

    def revisions(self, p: P) -> list[P]:
        """Return the set as the scheme's other revisions have it."""


class Restarts(Protocol[Given]):
    """The "restarts" module: inputs for which signing needs a second attempt."""

    def restarting_messages(
        self, p: Given, secret_key: bytes, randomizer: bytes
    ) -> Iterator[bytes]:
        """Yield such messages; none if they are too rare to search for."""
