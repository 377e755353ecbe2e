"""The ``mayo`` command: arguments and printing, no logic.

Each module or package here, but for ``common``, is a command. Its ``register(subparsers)`` sets
``run`` to a function from the parsed arguments to the exit status. All are loaded for
``--help``, so they import heavy things inside ``run``.
"""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

import mayo
from mayo._support.notices import logger
from mayo.cli.common import streams
from mayo.errors import WrongResult

__all__ = ["main"]

_FAILED_CHECKS = (mayo.InvalidSignature, mayo.SigningFailed, WrongResult)


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mayo", description="A research toolkit for the MAYO signature scheme."
    )
    parser.add_argument("--version", action="version", version=f"mayo-toolkit {mayo.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "common"]
    if argv and argv[0] in (*commands, "--version"):  # the others need not be loaded
        commands = [name for name in commands if name == argv[0]]
    for name in commands:
        importlib.import_module(f"{__name__}.{name}").register(subparsers)
    return parser


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror if error.filename is None else f"{error.filename}: {error.strerror}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Status 0 is success, 1 a failed check or signature, 2 bad usage or input."""
    argv = sys.argv[1:] if argv is None else argv
    with streams.standard_streams():
        args = _parser(argv).parse_args(argv)
        try:
            streams.refuse_closed_streams(args)
            status: int = args.run(args)
            sys.stdout.flush()
            return status
        except BrokenPipeError:  # the reader has gone, as `head` does
            return 141
        except KeyboardInterrupt:
            return 130
        except (mayo.MayoError, OSError) as error:
            logger.error(_message(error))
            return 1 if isinstance(error, _FAILED_CHECKS) else 2
