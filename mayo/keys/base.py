"""What private and public keys have in common."""

from __future__ import annotations

import hmac
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self

from mayo._support.inputs import BytesLike, as_bytes, type_name
from mayo.errors import InvalidValue
from mayo.keys.parameters import P
from mayo.keys.record import Scheme

if TYPE_CHECKING:  # these load NumPy, which ``import mayo`` does not wait for
    from mayo.keys.backend import Backend
    from mayo.keys.drawing import BoundKey

_PICKLE_VERSION = 1
_WORTH_EXPANDING = 3
"""From this many items on, a batch under one key repays expanding it."""

blank = object.__new__
"""Makes an empty key of a class. A class method for this would add 1% to a verification's time."""


class BaseKey(ABC, Generic[P]):
    """An immutable key, with its parameters and its back end."""

    __slots__ = ("_backend", "_data", "_key", "_public")
    _backend: Backend
    _data: bytes  # the compact key
    _key: object  # what the back end is given: _data itself, or its expansion
    _public: object  # a private key's public key, or None until it is known

    _scheme: ClassVar[Scheme]
    _kind: ClassVar[str]  # "secret key" or "public key"
    _length_attribute: ClassVar[str]  # the back end's attribute that has this kind's length

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(f"make a key with {self._class_name()}.from_bytes(params, data)")

    @classmethod
    def _class_name(cls) -> str:
        return f"{cls._scheme.name}.{cls.__name__}"

    def _holding(self, backend: Backend, data: bytes, key: object) -> Self:
        """Fill a ``blank`` key with bytes that need no check, and return it."""
        self._backend = backend
        self._data = data
        self._key = key
        self._public = None
        return self

    @classmethod
    def from_bytes(cls, params: P, data: BytesLike, *, backend: str | Backend = "numba") -> Self:
        """Read the specification's compact key, and refuse bytes that cannot be one."""
        scheme = cls._scheme
        backend = scheme.backend(params, backend)
        if type(data) is not bytes:
            data = as_bytes(data, cls._kind)
        if len(data) != (length := getattr(backend, cls._length_attribute)):
            raise InvalidValue(
                f"a {params.name} {cls._kind} must be {length} bytes long, not {len(data)}"
            )
        if scheme.check_key:
            scheme.check_key(params, cls._kind, data)
        return blank(cls)._holding(backend, data, data)

    def to_bytes(self) -> bytes:
        """Return the specification's compact key."""
        return self._data

    @abstractmethod
    def _expansion(self) -> object:
        """Return the back end's expansion of this key."""

    def expand(self) -> Self:
        """Return this key with its expansion kept, so that each use is faster."""
        if self.expanded:
            return self
        return blank(type(self))._holding(self._backend, self._data, self._expansion())

    @property
    def params(self) -> P:
        """The parameter set."""
        return self._backend.params

    @property
    def backend(self) -> str:
        """The name of the back end that does this key's work."""
        return self._backend.name

    @property
    def expanded(self) -> bool:
        """Whether this key keeps its expansion."""
        return self._key is not self._data

    def _bound_for_all(self, items: object) -> Iterator[BoundKey]:
        """Repeat this key for a batch of these items, expanded unless they are few."""
        few = isinstance(items, Sized) and len(items) < _WORTH_EXPANDING
        key = self if few else self.expand()
        return repeat((key._backend, key._key))

    @classmethod
    def _bound_each(cls, keys: Iterable[Self]) -> Iterator[BoundKey]:
        """Check the keys of a batch as they are drawn, and give each with its back end."""
        if not isinstance(keys, Iterable):
            raise TypeError(
                f"keys must be an iterable of {cls.__name__}, not {type(keys).__name__}"
            )

        def bound() -> Iterator[BoundKey]:
            previous = None
            for key in keys:
                if not isinstance(key, cls):
                    raise TypeError(f"each key must be a {cls._class_name()}, not {type_name(key)}")
                if key._backend is not previous:
                    if previous is not None and not cls._scheme.mixes_sets:
                        _require_alike(previous, key._backend)
                    previous = key._backend
                yield previous, key._key

        return bound()

    def __eq__(self, other: object) -> bool:
        """Keys are equal if their parameters and bytes are, whatever their back ends."""
        if not isinstance(other, BaseKey) or other._kind != self._kind:
            return NotImplemented
        return self.params == other.params and hmac.compare_digest(self._data, other._data)

    def __hash__(self) -> int:
        return hash((self.params, self._data))

    def __repr__(self) -> str:
        state = ", expanded" if self.expanded else ""
        return f"<{self._class_name()} {self.params.name} on {self.backend}{state}>"

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        # An expansion suits one CPU's kernels, so it is made anew where the key arrives.
        state = _PICKLE_VERSION, self.params, self._data, self.backend, self.expanded
        return type(self)._unpickle, state

    @classmethod
    def _unpickle(cls, version: int, *state: Any) -> Self:
        """Return a key from what ``__reduce__`` stored. Stored pickles name this method."""
        if version != _PICKLE_VERSION:
            raise InvalidValue(
                f"this key was pickled in format {version}, which is newer than ours"
            )
        params, data, backend, expanded = state
        key = cls.from_bytes(params, data, backend=backend)
        return key.expand() if expanded else key

    @classmethod
    def _restore(cls, version: int, state: tuple[str, bytes, str, bool]) -> Self:
        """Return a key from one of the first release's pickles, which hold their set's name."""
        set_name, *rest = state
        return cls._unpickle(version, cls._scheme.Params.named(set_name), *rest)


def _require_alike(first: Backend, second: Backend) -> None:
    if (first.params, first.name) != (second.params, second.name):
        raise InvalidValue(
            "the keys of a batch must share a parameter set and a back end, and this one has "
            f"{first.params.name} on {first.name} and {second.params.name} on {second.name}"
        )
