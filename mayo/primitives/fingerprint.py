"""A digest of the code that would be compiled now.

It is taken from the live objects, and not from files: a function's bytecode, and every function
and constant that its names lead to. So it follows a callee into any folder, and sees one that a
program has substituted.
"""

import hashlib
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from llvmlite import ir
from numba import types

from mayo.primitives import internals

# What these define is known by its name. Their versions are part of the cache's key.
_LIBRARIES = {*sys.stdlib_module_names, "llvmlite", "numba", "numpy"}


def fingerprint(value: object) -> str:
    """Raise whatever ``pickle`` does, if the value leads to something that cannot be described."""
    stream = io.BytesIO()
    _Describer(stream).dump(value)
    return hashlib.sha256(stream.getvalue()).hexdigest()


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _narrowed(value: Any, names: list[str], within: tuple[ModuleType, ...] = ()) -> Any:
    """Let a module stand for those of its members that are named."""
    if not isinstance(value, ModuleType):
        return value
    if _is_library(value.__name__) or value in within:
        return value.__name__
    members = vars(value)
    return {
        name: _narrowed(members[name], names, (*within, value)) for name in names if name in members
    }


class _Describer(pickle.Pickler):
    """Pickles functions and classes by their contents. Nothing ever loads the result."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=4)
        self.fast = True  # or the bytes would depend on which equal strings are one object
        self.seen: dict[object, int] = {}
        self.overloads = internals.overloads()

    def persistent_id(self, value: Any) -> object:
        """Return what describes an object, or None if its ordinary pickle does."""
        if type(value) in (str, int, bytes, tuple, list, dict):
            return None
        if isinstance(value, CodeType):
            shape = (
                value.co_argcount,
                value.co_kwonlyargcount,
                value.co_flags,
                value.co_varnames,
                value.co_freevars,
            )
            return shape, value.co_code, value.co_exceptiontable, value.co_consts, value.co_names
        if isinstance(value, FunctionType):
            return self._once(value, value.__globals__.get("__name__"), self._function)
        if isinstance(value, type):
            return self._once(value, value.__module__, self._class)
        if isinstance(value, types.Type | ir.Type):  # these pickle with serial numbers and caches
            return type(value).__name__, str(value)
        if isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, property):
            return [value.fget]
        if hasattr(value, "__wrapped__"):  # from functools.cache, staticmethod, numba.njit, ...
            options = getattr(value, "targetoptions", None), getattr(value, "locals", None)
            return type(value), value.__wrapped__, options
        return None

    def _once(self, value: Any, module: object, describe: Callable[[Any], object]) -> object:
        if value in self.seen:
            return [self.seen[value]]
        self.seen[value] = len(self.seen)
        if not _is_library(module):
            return describe(value)
        # A library's decorator holds a function of ours.
        return (
            module,
            value.__qualname__,
            vars(value).get("__wrapped__"),
            self.overloads.get(id(value)),
        )

    def _function(self, f: FunctionType) -> object:
        names = sorted(set(_names(f.__code__)))
        used = {
            name: _narrowed(f.__globals__[name], names) for name in names if name in f.__globals__
        }
        cells = [_narrowed(cell.cell_contents, names) for cell in f.__closure__ or ()]
        defaults = f.__defaults__, f.__kwdefaults__
        # Stored machine code names the module, so a function that has moved is another.
        return f.__module__, f.__code__, used, cells, defaults, vars(f), self.overloads.get(id(f))

    def _class(self, cls: type) -> object:
        members = {
            name: value
            for name, value in vars(cls).items()
            if not name.startswith(("__", "_abc_")) or isinstance(value, FunctionType)
        }
        return cls.__qualname__, cls.__bases__, members
