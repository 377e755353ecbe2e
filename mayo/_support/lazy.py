"""Submodules that load when they are first named, as ``mayo.hw`` does after ``import mayo``."""

import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType


def submodules(package: str) -> tuple[Callable[[str], ModuleType], Callable[[], list[str]]]:
    """Return a package's ``__getattr__`` and ``__dir__``."""

    def names() -> set[str]:
        found = pkgutil.iter_modules(sys.modules[package].__path__)
        return {x.name for x in found if not x.name.startswith("_")}

    def load(name: str) -> ModuleType:
        if name not in names():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return import_module(f"{package}.{name}")

    return load, lambda: sorted(names() | vars(sys.modules[package]).keys())
