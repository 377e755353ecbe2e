"""Names that load when they are first used, as ``mayo.hw`` does after ``import mayo``."""

import pkgutil
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import TypeAlias

Dir: TypeAlias = Callable[[], list[str]]


def submodules(package: str) -> tuple[Callable[[str], ModuleType], Dir]:
    """Return a ``__getattr__`` and a ``__dir__`` with which a package offers its submodules."""

    def names() -> set[str]:
        found = pkgutil.iter_modules(sys.modules[package].__path__)
        return {module.name for module in found if not module.name.startswith("_")}

    def load(name: str) -> ModuleType:
        if name not in names():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return import_module(f"{package}.{name}")

    def listing() -> list[str]:
        return sorted(names() | vars(sys.modules[package]).keys())

    return load, listing


def exports(package: str, homes: Mapping[str, str]) -> tuple[Callable[[str], object], Dir]:
    """Return a ``__getattr__`` and a ``__dir__`` that offer names as well as the submodules.

    ``homes`` gives, for each name, the module below the package that defines it. Editors and
    mypy see the names only if the package also imports them under ``TYPE_CHECKING``.
    """
    load_submodule, list_submodules = submodules(package)

    def load(name: str) -> object:
        if name not in homes:
            return load_submodule(name)
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    def listing() -> list[str]:
        return sorted({*homes, *list_submodules()})

    return load, listing
