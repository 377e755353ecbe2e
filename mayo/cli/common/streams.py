"""The files that a command reads and writes, where ``-`` is a standard stream."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
)
from typing import IO, NoReturn, TextIO

from mayo._support.files import Output, check_writable, same_file, write_files
from mayo.errors import InvalidValue

_INPUT_PATHS = ("/dev/stdin", "/dev/fd/0")
_OUTPUT_PATHS = ("/dev/stdout", "/dev/fd/1")
_STANDARD_INPUT = {"-", *_INPUT_PATHS}


class _ClosedOutput(io.RawIOBase):
    """Python would drop what is printed to a closed stream, and the command would succeed."""

    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def write(self, data: object) -> NoReturn:
        raise OSError(errno.EBADF, "standard output is closed")


def flush_or_drop(stream: TextIO) -> None:
    """Leave nothing for Python's last flush, whose failure would change the exit status."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def standard_streams() -> Iterator[None]:
    """Let a command print as usual, though it was started with a stream closed or full."""
    # Otherwise the next file to be opened would take that stream's place, and its output.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(descriptor, "w", errors="replace"))
        closed = io.TextIOWrapper(_ClosedOutput(), "utf-8", write_through=True)
        for stream in (
            stack.enter_context(redirect_stdout(sys.stdout or closed)),
            stack.enter_context(redirect_stderr(sys.stderr or nowhere)),
        ):
            stack.callback(flush_or_drop, stream)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may hold any bytes
        yield


def refuse_closed_streams(args: argparse.Namespace) -> None:
    """Refuse a closed stream under another name, which would now be the null device."""
    for name, stream, paths in [
        ("input", sys.__stdin__, _INPUT_PATHS),
        ("output", sys.__stdout__, _OUTPUT_PATHS),
    ]:
        if stream is None and any(value in paths for value in vars(args).values()):
            raise InvalidValue(f"standard {name} is closed")


def open_input(path: str) -> AbstractContextManager[IO[bytes]]:
    """Open a binary file, or standard input for ``-``."""
    if path != "-":
        return open(path, "rb")
    if sys.stdin is None:
        raise InvalidValue("standard input is closed")
    return nullcontext(sys.stdin.buffer)


def open_message(path: str, *already_read: str) -> AbstractContextManager[IO[bytes]]:
    """Like ``open_input``, but refuse a pipe that a key has emptied: that would sign nothing."""
    if path in _STANDARD_INPUT and _STANDARD_INPUT.intersection(already_read):
        raise InvalidValue("standard input cannot hold both the message and a key or signature")
    return open_input(path)


def refuse_to_replace_input(output: str | None, *inputs: str | None) -> None:
    """Even ``--force`` must not put a result in the place of what it was made from."""
    for path in inputs:
        if output and path and "-" not in (output, path) and same_file(output, path):
            raise InvalidValue(f"{output} is an input of this command: write to another file")


def prepare_output(output: str | None, *inputs: str | None, force: bool) -> None:
    """Before any work, refuse an output file that cannot be written or would replace an input."""
    refuse_to_replace_input(output, *inputs)
    if output is not None and output != "-":
        check_writable(output, force=force)


def write_output(
    path: str | None, pieces: Iterable[bytes], *, force: bool, secret: bool = False
) -> None:
    """Write to a file, all or nothing, or to standard output for ``-`` or no path.

    With ``secret``, only its owner can read the file.
    """
    if path is None or path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
    else:
        write_files(Output(path, pieces, secret=secret), force=force)
