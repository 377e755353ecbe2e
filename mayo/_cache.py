"""Where compiled kernels, simulator builds and installed tools are kept."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """Return ``$MAYO_CACHE_DIR``, or the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("MAYO_CACHE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("mayo")
