"""What private and public keys have in common."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Sized
from typing import Any, ClassVar, Self

from mayo._support.inputs import as_bytes, type_name
from mayo.errors import InvalidValue
from mayo.keys.backend import Backend, Key
from mayo.keys.record import Scheme

_PICKLE_VERSION = 1
_WORTH_EXPANDING = 3
"""From this many items on, a batch under one key repays expanding it."""


class BaseKey(ABC):
    """An immutable key, with its parameters and its back end."""

    __slots__ = ("_backend", "_data", "_key", "_public")
    _backend: Any  # a Backend, of the scheme's own subclass
    _data: bytes
    _key: Key  # what the back end is given: _data itself, or its expansion
    _public: Any  # a private key's public key, once it is known
    _scheme: ClassVar[Scheme]
    _what: ClassVar[str]
    _length: ClassVar[str]  # the back end's attribute that has it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        name = f"{self._scheme.name}.{type(self).__name__}"
        raise TypeError(f"make a key with {name}.from_bytes(params, data)")

    @classmethod
    def _make(cls, backend: Backend, data: bytes, key: Key) -> Self:
        self = object.__new__(cls)
        self._backend = backend
        self._data = data
        self._key = key
        self._public = None
        return self

    @classmethod
    def from_bytes(cls, params: Any, data: Any, *, backend: str = "numba") -> Self:
        """Read the specification's compact key, and refuse bytes that cannot be one."""
        scheme = cls._scheme
        engine = scheme.backend(params, backend)
        if type(data) is not bytes:
            data = as_bytes(data, cls._what)
        if len(data) != (length := getattr(engine, cls._length)):
            raise InvalidValue(
                f"a {params.name} {cls._what} must be {length} bytes long, not {len(data)}"
            )
        if scheme.check_key:
            scheme.check_key(params, cls._what, data)
        return cls._make(engine, data, data)

    def to_bytes(self) -> bytes:
        """Return the specification's compact key."""
        return self._data

    @abstractmethod
    def _expansion(self) -> Key: ...

    def expand(self) -> Self:
        """Return this key with its expansion kept, so that each use is faster."""
        return self if self.expanded else self._make(self._backend, self._data, self._expansion())

    @property
    def params(self) -> Any:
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

    def _for_batch(self, items: object) -> Self:
        few = isinstance(items, Sized) and len(items) < _WORTH_EXPANDING
        return self if few else self.expand()

    @classmethod
    def _require(cls, key: object) -> Self:
        if not isinstance(key, cls):
            raise TypeError(
                f"each key must be a {cls._scheme.name}.{cls.__name__}, not {type_name(key)}"
            )
        return key

    def __eq__(self, other: object) -> bool:
        """Keys are equal if their parameters and bytes are, whatever their back ends."""
        if not isinstance(other, BaseKey) or other._what != self._what:
            return NotImplemented
        return self.params == other.params and hmac.compare_digest(self._data, other._data)

    def __hash__(self) -> int:
        return hash((self.params, self._data))

    def __repr__(self) -> str:
        name, state = f"{self._scheme.name}.{type(self).__name__}", ", expanded" * self.expanded
        return f"<{name} {self.params.name} on {self.backend}{state}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # An expansion suits one CPU's kernels, so it is made anew where the key arrives.
        state = _PICKLE_VERSION, self.params, self._data, self.backend, self.expanded
        return type(self)._unpickle, state

    @classmethod
    def _unpickle(cls, version: int, *state: Any) -> Self:
        if version != _PICKLE_VERSION:
            raise InvalidValue(
                f"this key was pickled in format {version}, which is newer than ours"
            )
        params, data, backend, expanded = state
        key = cls.from_bytes(params, data, backend=backend)
        return key.expand() if expanded else key

    @classmethod
    def _restore(cls, version: int, state: tuple[Any, ...]) -> Self:
        """Stored pickles may call this instead, with a set's name."""
        return cls._unpickle(version, cls._scheme.Params.named(state[0]), *state[1:])
