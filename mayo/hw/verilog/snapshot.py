"""Telling, in milliseconds, that a circuit would elaborate as it did before, which takes seconds.

Our circuits and Amaranth read no file, clock or environment. What they make is decided by the
objects that their code can reach, so it is the same while all of those are. Anyone else's code
may read what we cannot see: it has no snapshot, and is elaborated every time.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from functools import cache, cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

_FOLLOWED = {"mayo", "amaranth"}
_TRUSTED = {*sys.stdlib_module_names, "numpy", "jschon"}  # Amaranth imports the last
_PLUMBING = "mayo._support"  # caches and notices, which change all the time and build nothing
_VALUES = {int, bool, float, str, bytes, range, type(None)}
_CONTAINERS = {tuple, list, set, frozenset, partial}
_MEMOISED = type(cache(int))
# Bookkeeping that decides nothing: Python's own, Amaranth's count of the signals it has made, and
# the exception hook that Amaranth found, which in a notebook is IPython's.
_INCIDENTAL = {
    *("__builtins__", "__loader__", "__spec__", "__slotnames__", "__warningregistry__"),
    *("__annotations__", "_abc_impl", "_DUID__next_uid", "_old_excepthook"),
}


@dataclass(frozen=True)
class Snapshot:
    """Data is marked by its value, so that equal configurations match, and code by its id."""

    marks: tuple[object, ...]
    things: list[object] = field(compare=False)  # kept alive, so that no other takes their ids


class _Foreign(Exception):
    """The walk met code that is neither ours, Amaranth's nor Python's."""


def _is_followed(module: str) -> bool:
    package = module.partition(".")[0]
    if package not in _FOLLOWED and package not in _TRUSTED and "namedtuple_" not in package:
        raise _Foreign
    return package in _FOLLOWED and not module.startswith(_PLUMBING)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names(constant)


def _attributes(thing: object) -> list[Any]:
    return [x for pair in list(vars(thing).items()) if pair[0] not in _INCIDENTAL for x in pair]


def _function_parts(function: FunctionType) -> list[Any]:
    parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    parts += [function.__closure__, *_attributes(function)]
    scope = function.__globals__
    if _is_followed(scope.get("__name__", "")):
        for name in _names(function.__code__):
            if name in scope and name not in _INCIDENTAL:
                parts += name, scope[name]
            elif "." in name:  # an import within the function
                parts.append(sys.modules.get(name))
    return parts


def _instance_parts(thing: Any) -> tuple[object, list[Any]]:
    # What Python makes on first use is made now, or it would look like a change later.
    kind, fields = type(thing), getattr(thing, "__dict__", None)
    if not _is_followed(kind.__module__) or issubclass(kind, (int, float, str)):
        return id(thing), [kind, *gc.get_referents(thing)]
    if not (is_dataclass(kind) and fields):
        return kind, [kind, *gc.get_referents(thing)]
    for name, member in list(vars(kind).items()):
        if isinstance(member, cached_property):
            getattr(thing, name)
    return kind, [kind, dict(sorted(fields.items()))]


def _parts(thing: Any) -> tuple[object, list[Any]]:
    """Return a thing's mark, and what it leads to."""
    kind = type(thing)
    if kind is FunctionType:
        return id(thing), _function_parts(thing)
    if kind is CodeType:
        return id(thing), []
    if kind is _MEMOISED:
        return id(thing), [thing.__wrapped__]
    if issubclass(kind, ModuleType):
        return id(thing), _attributes(thing) if _is_followed(thing.__name__) else []
    if issubclass(kind, type):
        followed = _is_followed(thing.__module__)
        return id(thing), [kind, *thing.__bases__, *_attributes(thing)] if followed else []
    if kind is dict:
        return kind, [x for pair in list(thing.items()) for x in pair]
    if kind in _CONTAINERS:
        return kind, gc.get_referents(thing)
    with suppress(TypeError):  # unless it is no array
        return (id(thing), memoryview(thing).tobytes()), [kind]
    return _instance_parts(thing)


def snapshot(*roots: object) -> Snapshot | None:
    """Return a value that changes with anything that these can reach, or None for foreign code."""
    marks: list[object] = []
    things: list[object] = []
    places: dict[int, int] = {}
    pending = list(roots)
    try:
        while pending:
            thing = pending.pop()
            if type(thing) in _VALUES:
                marks += type(thing), thing
            elif id(thing) in places:
                marks.append(places[id(thing)])
            else:
                places[id(thing)] = len(things)
                things.append(thing)
                mark, parts = _parts(thing)
                marks.append((mark, len(parts)))
                pending += parts
    except _Foreign:
        return None
    return Snapshot(tuple(marks), things)
