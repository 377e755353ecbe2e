"""Opening the pickles of keys, searches and sweeps that an earlier release wrote."""

import sys
from importlib import import_module
from types import ModuleType


class _FormerModule(ModuleType):
    """Stands under a module's former name, and loads the module when a class is asked for."""

    def __init__(self, former_name: str, module: str) -> None:
        super().__init__(former_name)
        self._module = module

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # tools ask every entry of sys.modules for __file__ and the like
            raise AttributeError(name)
        return getattr(import_module(self._module), name)


def also_pickled_as(module: str, *former_names: str) -> None:
    """Let ``pickle`` find a module's classes under the module names that stored files hold.

    This must have run once the package that held a former name is imported, since ``pickle``
    imports only that package before it looks the name up. It does not import ``module``.
    """
    for name in former_names:
        sys.modules[name] = _FormerModule(name, module)
