"""One module for each command.

Each has ``register(subparsers)``, which sets ``run`` to a function from the parsed arguments to
the exit status. All are loaded for every command, so they import heavy things inside ``run``.
"""
