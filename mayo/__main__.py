"""``python -m mayo`` is the ``mayo`` command."""

import sys

from mayo.cli import main

if __name__ == "__main__":
    sys.exit(main())
