"""What a scheme's package, such as ``mayo`` or ``mayo.meds``, offers to code for any scheme."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

from mayo._support.inputs import BytesLike, MessageLike, Rng
from mayo.keys.tooling import Given

if TYPE_CHECKING:
    from mayo.keys.columns import Verdicts

Private = TypeVar("Private")
Public = TypeVar("Public")
Made = TypeVar("Made", covariant=True)


class KeyClass(Protocol[Given, Made]):
    """A class of keys, as an object."""

    def from_bytes(self, params: Given, data: BytesLike, *, backend: str = ...) -> Made: ...


class PrivateKeyClass(KeyClass[Given, Private], Protocol[Given, Private]):
    """A class of private keys, as an object."""

    def generate(self, params: Given, *, rng: Rng | None = ..., backend: str = ...) -> Private: ...

    def generate_batch(
        self,
        params: Given,
        count: int,
        *,
        rng: Rng | None = ...,
        backend: str = ...,
        threads: int | None = ...,
    ) -> list[Private]: ...


class KeyPackage(Protocol[Given, Private, Public]):
    """The methods are documented on ``BasePrivateKey`` and ``BasePublicKey``."""

    @property
    def PrivateKey(self) -> PrivateKeyClass[Given, Private]: ...

    @property
    def PublicKey(self) -> KeyClass[Given, Public]: ...

    def sign_many(
        self,
        keys: Iterable[Private],
        messages: Iterable[MessageLike],
        *,
        rng: Rng | None = ...,
        deterministic: bool = ...,
        threads: int | None = ...,
    ) -> list[bytes]: ...

    def verify_many(
        self,
        keys: Iterable[Public],
        signatures: Iterable[BytesLike],
        messages: Iterable[MessageLike],
        *,
        threads: int | None = ...,
    ) -> Verdicts: ...
