"""Putting a library or a program through the checks."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from mayo._support.files import PathLike
from mayo._support.inputs import whole_number
from mayo._support.notices import progress_bar
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.kat.records import STANDARD_RECORDS
from mayo.kat.testing.checks import START_AND_ENDING, Checks
from mayo.kat.testing.report import Examination
from mayo.kat.testing.subject import Subject
from mayo.params import Params
from mayo.registry import require_feature

LIBRARY_SECONDS, COMMAND_SECONDS = 10, 60
_LONGEST_TIMEOUT = 1_000_000


def _host_command(library: PathLike | Sequence[PathLike], prefix: str | None) -> list[str]:
    """Return the command that puts a library behind the line protocol."""
    if sys.platform == "win32":
        raise BackendUnavailable("a library is tested on Linux or macOS only: use --command")
    paths = [library] if isinstance(library, str | os.PathLike) else list(library)
    if not paths:
        raise InvalidValue("the list of libraries is empty")
    for path in paths:
        Path(path).open("rb").close()  # for the system's own words on a file that is not there
    options = [] if prefix is None else [f"--prefix={prefix}"]
    files = map(os.path.abspath, paths)
    return [sys.executable, "-P", "-m", "mayo.kat.testing.host", *options, *files]


def _words(command: str | Sequence[str]) -> list[str]:
    if isinstance(command, str):
        try:
            command = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise InvalidValue(f"the command cannot be split into words: {error}") from None
    if not command:
        raise InvalidValue("the command is empty")
    return list(map(os.fspath, command))


def examine(
    p: Params,
    *,
    library: PathLike | Sequence[PathLike] | None = None,
    command: str | Sequence[str] | None = None,
    prefix: str | None = None,
    records: int = STANDARD_RECORDS,
    timeout: float | None = None,
    progress: bool = False,
) -> Examination:
    """Test a library, or a program that speaks the line protocol, in a child process.

    ``library`` is a shared library, or static archives and object files to be linked. A wrong
    answer, a crash, a hang, a write past a buffer, a sanitiser's report and a bad ending are
    findings. What cannot be started, or supports no operation, raises InvalidValue. ``timeout`` is
    in seconds, for each request.
    """
    require_feature(p, "diagnosis", "a test of an implementation")
    records = whole_number(records, "the number of records", least=1, most=STANDARD_RECORDS)
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise InvalidValue(f"the timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")
    if library is not None and command is None:
        timeout = timeout or LIBRARY_SECONDS
        host = _host_command(library, prefix)
        subject = Subject(host, p.name, timeout, start_up=timeout + COMMAND_SECONDS)
    elif command is not None and library is None and prefix is None:
        timeout = timeout or COMMAND_SECONDS
        subject = Subject(_words(command), p.name, timeout, start_up=timeout)
    else:
        raise InvalidValue("give either a library, with its prefix if need be, or a command")
    with closing(subject), progress_bar(progress, total=None, unit="check") as bar:
        subject.start()
        found = Checks(subject, p, bar.update).run(records)
    answered = any(group.passed for group in found.groups if group.name != START_AND_ENDING)
    if found.passed and not answered:
        raise InvalidValue("nothing was tested: it supports none of keygen, sign and verify")
    return found
