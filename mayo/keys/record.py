"""The record of what differs between schemes, and the look-up of its back ends."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import Any
from weakref import WeakValueDictionary

from mayo._support.inputs import brief, require_set
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.keys.backend import Backend


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scheme:
    """Code is named as "module:attribute", so that it loads only when it is used."""

    name: str
    package: str  # has PrivateKey, PublicKey, sign_many and verify_many
    Params: Any  # has named() and names(); a set has name, level, seed_bytes and its three sizes
    set_names: str  # in words, for a user who gave another
    backends: Mapping[str, str | None]  # None for one that only other schemes have
    tools: Mapping[str, str]  # the modules that hold the scheme's own part of each tool
    accelerator: str | None = None
    check_key: Callable[[Any, str, bytes], None] | None = None  # params, which key, its bytes
    why_not_deterministic: str | None = None
    mixes_sets: bool = False  # whether the keys of one batch may differ in set and back end
    # If a signature has many rounds, which threads can share: the bytes that their hash takes.
    committed_bytes: Callable[[Any], int] | None = None
    features: tuple[str, ...] = ()  # the tools that not every scheme has

    # Weak, so that a sweep over many sets does not keep the scratch memory of them all.
    _loaded: WeakValueDictionary[tuple[Any, str], Backend] = field(
        default_factory=WeakValueDictionary, init=False
    )
    # Hashing a MAYO set walks its exponent table, which takes a tenth of a verification's time.
    # An entry keeps its set alive, so no other object can have that id meanwhile.
    _by_identity: dict[tuple[int, str], tuple[Backend, Any]] = field(
        default_factory=dict, init=False
    )

    @property
    def title(self) -> str:
        return self.name.upper()

    @cached_property
    def keys(self) -> Any:
        return resolve_name(self.package)

    @property
    def has_rounds(self) -> bool:
        return self.committed_bytes is not None

    def tooling(self, module: str) -> Any:
        """Return the scheme's own part of a tool: "edge", "trace", "files" or "listing"."""
        return resolve_name(self.tools[module])

    def security_warnings(self, params: Any) -> list[str]:
        """Return why a set should not be used, if it is below its level or non-strict."""
        return resolve_name("mayo.analysis.security.catalogue:standing")(params).warnings

    def backend(self, params: Any, name: str) -> Backend:
        """Return the named back end for a parameter set, or raise: nothing falls back."""
        try:
            return self._by_identity[id(params), name][0]
        except (KeyError, TypeError):
            pass
        require_set(params, self.Params, self.name)
        choices = ", ".join(x for x in self.backends if self.backends[x])
        if not isinstance(name, str) or name not in self.backends:
            raise InvalidValue(f"unknown back end {brief(name)}: choose from {choices}")
        if (maker := self.backends[name]) is None:
            raise BackendUnavailable(f"{self.title} has no {name} back end: choose from {choices}")
        backend = self._loaded.get((params, name))
        if backend is None:
            backend = self._loaded[params, name] = resolve_name(maker)(params)
        if len(self._by_identity) >= 32:
            self._by_identity.clear()
        self._by_identity[id(params), name] = backend, params
        return backend
