"""Private keys: key generation and signing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from mayo._support.inputs import MessageLike, Rng, as_message, boolean, draw, whole_number
from mayo._support.threads import thread_count
from mayo.errors import InvalidValue
from mayo.keys.base import BaseKey, blank
from mayo.keys.parameters import P
from mayo.keys.public_key import BasePublicKey

if TYPE_CHECKING:
    from mayo.keys.backend import Backend

Public = TypeVar("Public", bound=BasePublicKey)


class BasePrivateKey(BaseKey[P], Generic[P, Public]):
    """A private key of any scheme. A scheme's subclass sets ``_scheme`` and ``_public_class``."""

    __slots__ = ()
    _public: Public | None
    _public_class: type[Public]
    _kind, _length_attribute = "secret key", "secret_key_bytes"

    def _expansion(self) -> object:
        return self._backend.expand_secret(self._data)

    def _with_public(self, data: bytes) -> Self:
        """Give a new key the public key that its generation has already computed."""
        self._public = blank(self._public_class)._holding(self._backend, data, data)
        return self

    @classmethod
    def generate(
        cls, params: P, *, rng: Rng | None = None, backend: str | Backend = "numba"
    ) -> Self:
        """Make a key from one request to ``rng``, for its seed."""
        backend = cls._scheme.backend(params, backend)
        secret, public = backend.generate(draw(rng, backend.random_bytes))
        key = blank(cls)._holding(backend, secret, secret)
        return key if public is None else key._with_public(public)

    @classmethod
    def generate_batch(
        cls,
        params: P,
        count: int,
        *,
        rng: Rng | None = None,
        backend: str | Backend = "numba",
        threads: int | None = None,
    ) -> list[Self]:
        """Return what a loop over ``generate`` would, with the public keys already computed."""
        from mayo.keys import batches

        backend = cls._scheme.backend(params, backend)
        pairs = batches.generate(backend, whole_number(count, "count", least=0), rng, threads)
        return [
            blank(cls)._holding(backend, secret, secret)._with_public(public)
            for secret, public in pairs
        ]

    def public_key(self) -> Public:
        """Return the public key, which is computed once. A damaged key raises InvalidValue."""
        if self._public is None:
            data = self._backend.public_key(self._data)
            self._public = blank(self._public_class)._holding(self._backend, data, data)
        return self._public

    def sign(
        self,
        message: MessageLike,
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = 1,
    ) -> bytes:
        """Sign a buffer of bytes, or what is left to read of a binary file object.

        The randomizer is one request to ``rng``, or all zero if ``deterministic``. A scheme whose
        signatures have many rounds spreads them over ``threads``; None is one for each core.
        """
        if deterministic is not False:
            rng = self._randomness(rng, deterministic)
        checked = message if type(message) is bytes else as_message(message)
        backend = self._backend if threads == 1 else self._backend.on_threads(thread_count(threads))
        return backend.sign(self._key, checked, draw(rng, backend.random_bytes))

    def sign_batch(
        self,
        messages: Iterable[MessageLike],
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        """Return what a loop over ``sign`` would. ``threads`` defaults to one for each core."""
        from mayo.keys import batches, drawing

        rng = self._randomness(rng, deterministic)
        inputs = drawing.Inputs(self._bound_for_all(messages), messages=messages)
        return batches.sign(inputs, rng, threads)

    @classmethod
    def sign_many(
        cls,
        keys: Iterable[Self],
        messages: Iterable[MessageLike],
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        """Return each message's signature under its own key, as a loop over ``sign`` would.

        ``threads`` defaults to one for each core.
        """
        from mayo.keys import batches, drawing

        rng = cls._randomness(rng, deterministic)
        inputs = drawing.Inputs(cls._bound_each(keys), keys=keys, messages=messages)
        return batches.sign(inputs, rng, threads)

    @classmethod
    def _randomness(cls, rng: Rng | None, deterministic: bool) -> Rng | None:
        """Check the two options of signing, and return what the randomizers are drawn from."""
        if not boolean(deterministic, "deterministic"):
            return rng
        if reason := cls._scheme.why_not_deterministic:
            raise InvalidValue(f"{cls._scheme.title} has no deterministic signing: {reason}")
        if rng is not None:
            raise InvalidValue("deterministic signing draws no randomness: leave rng out")
        return bytes  # bytes(n) is n zeros
