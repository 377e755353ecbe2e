"""The record of what differs between schemes, and the look-up of its back ends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, Literal, overload
from weakref import WeakValueDictionary

from mayo._support.inputs import brief, require_set
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.keys.package import KeyPackage, Private, Public
from mayo.keys.parameters import P
from mayo.keys.tooling import Diagnosis, EdgeVectors, FileFields, Listing, Restarts, Tracing

if TYPE_CHECKING:
    from mayo.keys.backend import Backend

_REMEMBERED_LOOKUPS = 32


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scheme(Generic[P, Private, Public]):
    """A signature scheme, with the types of its parameter sets, private keys and public keys.

    Code is named as "module" or "module:attribute", so that it loads only when it is used.
    """

    name: str
    package: str
    """The module that has PrivateKey, PublicKey, sign_many and verify_many."""
    Params: type[P]
    set_names: str
    """The names of the sets in words, for a user who gave another."""
    backends: Mapping[str, str | None]
    """What makes each back end from a set. None marks a back end that only other schemes have."""
    tools: Mapping[str, str]
    """The modules that hold the scheme's own part of each tool: see ``tooling``."""
    accelerator: str | None = None
    """The class of the scheme's hardware core."""
    check_key: Callable[[P, str, bytes], None] | None = None
    """Refuses a malformed key, given the set, "secret key" or "public key", and its bytes."""
    why_not_deterministic: str | None = None
    """The reason to refuse ``deterministic=True``, if the scheme has one."""
    mixes_sets: bool = False
    """Whether the keys of one batch may differ in set and back end."""
    committed_bytes: Callable[[P], int] | None = None
    """If a signature has many rounds, which threads can share: the bytes that their hash takes."""
    features: tuple[str, ...] = ()
    """The tools that this scheme has and others may lack."""

    # Weak, so that a sweep over many sets does not keep the scratch memory of them all.
    _loaded: WeakValueDictionary[tuple[P, str], Backend] = field(
        default_factory=WeakValueDictionary, init=False
    )
    # Hashing a MAYO set walks its exponent table, which takes a tenth of a verification's time.
    # An entry keeps its set alive, so no other object can have that id meanwhile.
    _by_identity: dict[int, tuple[P, dict[str | Backend, Backend]]] = field(
        default_factory=dict, init=False
    )

    @property
    def title(self) -> str:
        """The name as it is written in a sentence."""
        return self.name.upper()

    @cached_property
    def keys(self) -> KeyPackage[P, Private, Public]:
        """The scheme's key classes, and its functions on many keys."""
        return resolve_name(self.package)

    @property
    def has_rounds(self) -> bool:
        """Whether threads can share the work of one signature."""
        return self.committed_bytes is not None

    @overload
    def tooling(self, tool: Literal["files"]) -> FileFields[P]: ...
    @overload
    def tooling(self, tool: Literal["listing"]) -> Listing[P]: ...
    @overload
    def tooling(self, tool: Literal["edge"]) -> EdgeVectors[P]: ...
    @overload
    def tooling(self, tool: Literal["trace"]) -> Tracing[P]: ...
    @overload
    def tooling(self, tool: Literal["diagnosis"]) -> Diagnosis[P]: ...
    @overload
    def tooling(self, tool: Literal["restarts"]) -> Restarts[P]: ...
    def tooling(self, tool: str) -> object:
        """Return the module that holds the scheme's own part of a tool."""
        return resolve_name(self.tools[tool])

    def security_warnings(self, params: P) -> list[str]:
        """Return why a set should not be used, if it is below its level or non-strict."""
        return resolve_name("mayo.analysis.security.catalogue:standing")(params).warnings

    def backend(self, params: P, choice: str | Backend) -> Backend:
        """Return the named back end for a parameter set, or raise: nothing falls back.

        A benchmark may give a back end of its own in the place of a name.
        """
        try:
            return self._by_identity[id(params)][1][choice]
        except (KeyError, TypeError):
            pass
        require_set(params, self.Params, self.name)
        backend = self._load(params, choice)
        remembered = [chosen for _, chosen in self._by_identity.copy().values()]
        if sum(map(len, remembered)) >= _REMEMBERED_LOOKUPS:
            self._by_identity.clear()
        self._by_identity.setdefault(id(params), (params, {}))[1][choice] = backend
        return backend

    def _load(self, params: P, choice: str | Backend) -> Backend:
        from mayo.keys.backend import Backend  # loads NumPy

        if isinstance(choice, Backend) and choice.params == params:
            return choice
        names = ", ".join(name for name, maker in self.backends.items() if maker)
        if not isinstance(choice, str) or choice not in self.backends:
            raise InvalidValue(f"unknown back end {brief(choice)}: choose from {names}")
        if (maker := self.backends[choice]) is None:
            raise BackendUnavailable(f"{self.title} has no {choice} back end: choose from {names}")
        backend = self._loaded.get((params, choice))
        if backend is None:
            backend = self._loaded[params, choice] = resolve_name(maker)(params)
        return backend
