"""A file of finished tasks, from which an interrupted run resumes.

Each line is a JSON object. A header names a grid of tasks and the toolkit's sources, by their
digests. Every other line holds a task's result or its error. A result is sealed with a digest of
its header, its task and itself, and is reused only by a run that arrives at the same seal.

So one rule covers a damaged line and a line of another release: its task runs again. Lines are only
appended, each by one write, so nothing is ever lost and two runs of a grid can share a file.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from mayo._support.cache import cache_dir
from mayo._support.files import PathLike, blaming, check_writable
from mayo._support.formats import Document, Format
from mayo._support.notices import notice
from mayo.errors import InvalidValue

FORMAT = Format("mayo-journal", 2)  # version 1 had no seals

_LONGEST_LINE = 16 * 2**20  # a longer one is read in pieces, none of which is a record
_SEAL_DIGITS = 32
_OWNER_ONLY, _ANYONE = 0o600, 0o666
_ADVICE = "name another file, or delete this one to start again"


def _line(record: Document) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _record(line: bytes) -> Document:
    """Return the JSON object on a line, or an empty one if the line holds none."""
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return {}


class Journal:
    """The journal that a user named. ``results`` holds what may be reused, by the task's index.

    ``grid`` and ``sources`` are this run's digests. Only its owner can read a ``secret`` journal.
    """

    def __init__(self, path: PathLike, *, grid: str, sources: str, secret: bool = False) -> None:
        self.path = Path(path)
        self.results: dict[int, object] = {}
        self._header = FORMAT.document({"grid": grid, "sources": sources})
        self._mode = _OWNER_ONLY if secret else _ANYONE
        with self._handling_errors():
            check_writable(path, force=True)
            if not self.path.exists():
                self._append(b"")
                return
            if not self.path.is_file():
                raise InvalidValue("a journal must be a regular file")
            missing = self._read()
            if secret and self.path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                self.path.chmod(_OWNER_ONLY)
            self._append(missing)

    def add_result(self, task: int, result: object) -> None:
        self._add({"task": task, "result": result, "seal": self._seal(task, result)})

    def add_error(self, task: int, error: str) -> None:
        """Record why a task failed. The next run tries it again."""
        self._add({"task": task, "error": error, "seal": None})

    def finish(self) -> None:
        """Note that every task has succeeded. A journal that the user named stays."""

    def _add(self, record: Document) -> None:
        with self._handling_errors():
            self._append(_line(record))

    @contextmanager
    def _handling_errors(self) -> Iterator[None]:
        with blaming(self.path):
            yield

    def _seal(self, task: int, result: object) -> str:
        sealed = json.dumps([self._header, task, result]).encode()
        return hashlib.sha256(sealed).hexdigest()[:_SEAL_DIGITS]

    def _read(self) -> bytes:
        """Collect the results, and return what must be appended before this run's records."""
        own_header = _line(self._header)
        with open(self.path, "rb") as file:
            line = file.readline(_LONGEST_LINE)
            if not line.endswith(b"\n") and own_header.startswith(line):  # empty, or cut off
                return own_header[len(line) :] if line else b""
            headers = [_record(line)]
            self._check_format(headers[0])
            for line in iter(partial(file.readline, _LONGEST_LINE), b""):
                record = _record(line)
                if FORMAT.matches(record):
                    headers.append(record)
                else:
                    self._keep_if_sealed(record)
        line_end = b"" if line.endswith(b"\n") else b"\n"
        if self._header in headers:
            return line_end
        self._admit_new_run(headers)
        return line_end + own_header

    def _keep_if_sealed(self, record: Document) -> None:
        task, result = record.get("task"), record.get("result")
        with suppress(RecursionError):
            if type(task) is int and record.get("seal") == self._seal(task, result):
                self.results[task] = result

    def _check_format(self, first_record: Document) -> None:
        if not FORMAT.matches(first_record):
            raise InvalidValue(f"this file is not a journal: {_ADVICE}")
        FORMAT.check_version(first_record.get("version"))

    def _admit_new_run(self, headers: list[Document]) -> None:
        """Refuse a file that holds only other runs, if one of them is surely of another grid.

        Other sources may describe the same grid differently, so their digest of it says nothing.
        """
        if any(header.get("sources") == self._header["sources"] for header in headers):
            raise InvalidValue(f"this is the journal of another grid: {_ADVICE}")
        notice(
            f"the toolkit has changed since {self.path} was written: its results stay in the "
            "file, and every task runs again"
        )

    def _append(self, data: bytes) -> None:
        with open(self.path, "ab", opener=partial(os.open, mode=self._mode)) as file:
            # The file may be new again, as another run of the grid can delete it at any time.
            file.write(data if file.tell() else _line(self._header) + data)
            file.flush()
            os.fsync(file.fileno())


class CachedJournal(Journal):
    """The journal of a run that named none. If it is damaged or unwritable, only time is lost."""

    def __init__(self, *, grid: str, sources: str, secret: bool = False) -> None:
        self._abandoned = False
        path = cache_dir() / "journals" / f"{grid[:16]}-{sources[:16]}.jsonl"
        with self._handling_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(path, grid=grid, sources=sources, secret=secret)

    def finish(self) -> None:
        """Delete the file, since nothing is left to resume."""
        with suppress(OSError):
            self.path.unlink()

    def _add(self, record: Document) -> None:
        if not self._abandoned:
            super()._add(record)

    @contextmanager
    def _handling_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, InvalidValue) as error:
            if not self._abandoned:
                notice(f"this run cannot be resumed, as the cache takes no journal: {error}")
            self._abandoned = True

    def _check_format(self, first_record: Document) -> None:
        """Accept any first line: the file's name says whose it is, and the seals what holds."""

    def _admit_new_run(self, headers: list[Document]) -> None:
        """Accept the file, whose header can only have been damaged."""
