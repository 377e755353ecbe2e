"""Opening the pickles of keys, searches and sweeps that an earlier release wrote."""

import sys


def also_pickled_as(module: str, *former_names: str) -> None:
    """Let ``pickle`` find a module's classes under the module names that stored files hold.

    The package that held a former name must import ``module``, since ``pickle`` imports only
    that package before it looks the name up.
    """
    for name in former_names:
        sys.modules[name] = sys.modules[module]
