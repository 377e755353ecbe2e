"""Private keys: key generation and signing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Generic, Self, TypeVar

from mayo._support.inputs import Rng, as_message, boolean, draw, draw_many, whole_number
from mayo._support.threads import run_in_order, thread_count
from mayo.errors import InvalidValue
from mayo.keys.backend import Backend, Key
from mayo.keys.base import BaseKey
from mayo.keys.batches import chunk_size, run_batch
from mayo.keys.public_key import BasePublicKey

Public = TypeVar("Public", bound=BasePublicKey)


class BasePrivateKey(BaseKey, Generic[Public]):
    __slots__ = ()
    _what, _length = "secret key", "secret_key_bytes"

    def _expansion(self) -> Key:
        return self._backend.expand_secret(self._data)

    @classmethod
    def _from_pair(cls, backend: Backend, secret: bytes, public: bytes | None) -> Self:
        key = cls._make(backend, secret, secret)
        if public is not None:
            key._public = cls._scheme.keys.PublicKey._make(backend, public, public)
        return key

    @classmethod
    def generate(cls, params: Any, *, rng: Rng | None = None, backend: str = "numba") -> Self:
        """Make a key from one request to ``rng``, for its seed."""
        engine = cls._scheme.backend(params, backend)
        return cls._from_pair(engine, *engine.generate(draw(rng, engine.random_bytes)))

    @classmethod
    def generate_batch(
        cls,
        params: Any,
        count: int,
        *,
        rng: Rng | None = None,
        backend: str = "numba",
        threads: int | None = None,
    ) -> list[Self]:
        """Return what a loop over ``generate`` would, with the public keys already computed."""
        engine = cls._scheme.backend(params, backend)
        count, threads = whole_number(count, "count", least=0), thread_count(threads)
        return cls._generate_batch(engine, count, rng, threads)

    @classmethod
    def _generate_batch(
        cls, engine: Backend, count: int, rng: Rng | None, threads: int
    ) -> list[Self]:
        step = chunk_size(engine.chunk_seeds, count, threads)

        def keys(seeds: list[bytes]) -> list[Self]:
            return [cls._from_pair(engine, *pair) for pair in engine.generate_batch(seeds)]

        sizes = (min(step, count - start) for start in range(0, count, step))
        tasks = ([draw_many(rng, engine.random_bytes, size)] for size in sizes)
        return list(run_in_order(keys, tasks, threads))

    def public_key(self) -> Public:
        """Return the public key, which is computed once. A damaged key raises InvalidValue."""
        if self._public is None:
            data = self._backend.public_key(self._data)
            self._public = self._scheme.keys.PublicKey._make(self._backend, data, data)
        return self._public

    def sign(
        self,
        message: Any,
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = 1,
    ) -> bytes:
        """Sign a buffer of bytes, or what is left to read of a binary file object.

        The randomizer is one request to ``rng``, or all zero if ``deterministic``. A scheme whose
        signatures have many rounds spreads them over ``threads``; None is one for each core.
        """
        if deterministic is not False and boolean(deterministic, "deterministic"):
            rng = self._zeros(rng)
        if type(message) is not bytes:
            message = as_message(message)
        backend = self._backend if threads == 1 else self._backend.on_threads(thread_count(threads))
        return backend.sign(self._key, message, draw(rng, backend.random_bytes))

    def sign_batch(
        self,
        messages: Iterable[Any],
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        """Return what a loop over ``sign`` would. ``threads`` defaults to one for each core."""
        plan = partial(
            _signing, self._zeros(rng) if boolean(deterministic, "deterministic") else rng
        )
        return list(run_batch(plan, self._for_batch(messages), threads, messages=messages))

    @classmethod
    def _sign_many(
        cls,
        keys: Iterable[Self],
        messages: Iterable[Any],
        *,
        rng: Rng | None = None,
        deterministic: bool = False,
        threads: int | None = None,
    ) -> list[bytes]:
        """Like ``sign_batch``, with a key of its own for each message."""
        plan = partial(
            _signing, cls._zeros(rng) if boolean(deterministic, "deterministic") else rng
        )
        return list(run_batch(plan, cls, threads, keys=keys, messages=messages))

    @classmethod
    def _zeros(cls, rng: Rng | None) -> Rng:
        if reason := cls._scheme.why_not_deterministic:
            raise InvalidValue(f"{cls._scheme.title} has no deterministic signing: {reason}")
        if rng is not None:
            raise InvalidValue("deterministic signing draws no randomness: leave rng out")
        return bytes


def _signing(
    rng: Rng | None, backend: Backend, keys: Sequence[Key], messages: Sequence[Any]
) -> Callable[[], list[bytes]]:
    randomizers = draw_many(rng, backend.random_bytes, len(keys))
    return partial(backend.sign_batch, keys, messages, randomizers)
