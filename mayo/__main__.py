"""The ``mayo`` command as a process of its own, which ``python -m mayo`` is too."""

import gc
import sys

from mayo.cli import main

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run() -> None:
    """Run the command, and exit with its status.

    Importing numba or Amaranth makes many objects that are never garbage. Searching them for
    cycles, meanwhile and again at exit, would be a third of a short command's time.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        sys.exit(main())
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
