"""The packages of the ``arm`` extra, loaded when first needed."""

import importlib
from typing import Any

from mayo.errors import BackendUnavailable


def require(module: str) -> Any:
    """Import a module of the extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise BackendUnavailable(
            f'running Cortex-M firmware needs the arm extra: pip install "mayo-toolkit[arm]" '
            f"({error})"
        ) from error
