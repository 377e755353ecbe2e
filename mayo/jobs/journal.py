"""A file of finished tasks, a JSON object a line, from which an interrupted run resumes."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mayo._support.cache import cache_dir
from mayo._support.files import PathLike, blaming, check_writable
from mayo._support.notices import notice
from mayo.errors import InvalidValue

_FORMAT, _VERSION = "mayo-journal", 2
_LONGEST_LINE = 16 * 2**20  # a longer one is read in pieces, none of which is a record


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _record(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return {}


class Journal:
    """The journal that a user named. ``grid`` and ``sources`` are digests, which it must share.

    Each result is sealed with them, so a line that is damaged or foreign only runs again.
    Lines are only appended, each by one write, so two runs of a grid can share a file.
    """

    def __init__(self, path: PathLike, *, grid: str, sources: str) -> None:
        self.path, self.results = Path(path), dict[int, Any]()
        self._header = {"format": _FORMAT, "version": _VERSION, "grid": grid, "sources": sources}
        with self._handling_errors():
            check_writable(path, force=True)
            if self.path.exists() and not self.path.is_file():
                raise InvalidValue("a journal must be a regular file")
            self._append(self._read() if self.path.exists() else b"")

    def add(self, task: int, **outcome: Any) -> None:
        """Record a task's ``result`` or its ``error``. Only results are resumed."""
        seal = self._seal(task, outcome["result"]) if "result" in outcome else None
        with self._handling_errors():
            self._append(_line({"task": task, **outcome, "seal": seal}))

    def finish(self) -> None:
        """Every task has succeeded."""

    @contextmanager
    def _handling_errors(self) -> Iterator[None]:
        with blaming(self.path):
            yield

    def _seal(self, task: Any, result: Any) -> str:
        return hashlib.sha256(json.dumps([self._header, task, result]).encode()).hexdigest()[:32]

    def _read(self) -> bytes:
        """Collect the results, and return what the last line lacks if it was cut off."""
        with open(self.path, "rb") as file:
            line, header = file.readline(_LONGEST_LINE), _line(self._header)
            if not line.endswith(b"\n") and header.startswith(line):
                return header[len(line) :] if line else b""
            self._check_header(_record(line))
            for line in iter(lambda: file.readline(_LONGEST_LINE), b""):
                task, result, seal = map(_record(line).get, ("task", "result", "seal"))
                with suppress(RecursionError):
                    if type(task) is int and seal == self._seal(task, result):
                        self.results[task] = result
        return b"" if line.endswith(b"\n") else b"\n"

    def _check_header(self, found: dict[str, Any]) -> None:
        unsealed = found.get("version") == 1  # and from other sources, so none of it is resumed
        if unsealed:
            found |= {"version": _VERSION, "sources": self._header["sources"]}
        causes = {
            "format": "this file is not a journal",
            "version": f"this journal has version {found.get('version')!s:.9}, not {_VERSION}",
            "grid": "this is the journal of another grid",
            "sources": "the toolkit's sources have changed since this journal was written",
        }
        for key, cause in causes.items():
            if found.get(key) != self._header[key]:
                raise InvalidValue(f"{cause}: name another file, or delete this one to start again")
        if unsealed:
            notice(f"{self.path} was begun by an earlier release, whose results are not reused")

    def _append(self, data: bytes) -> None:
        with open(self.path, "ab") as file:
            # The file may be new again, as another run of the grid can delete it at any time.
            file.write(data if file.tell() else _line(self._header) + data)
            file.flush()
            os.fsync(file.fileno())


class CachedJournal(Journal):
    """The journal of a run that named none. Whatever befalls it costs only time."""

    def __init__(self, *, grid: str, sources: str) -> None:
        self._abandoned = False
        path = cache_dir() / "journals" / f"{grid[:16]}-{sources[:16]}.jsonl"
        with self._handling_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(path, grid=grid, sources=sources)

    def add(self, task: int, **outcome: Any) -> None:
        if not self._abandoned:
            super().add(task, **outcome)

    def finish(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    @contextmanager
    def _handling_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, InvalidValue) as error:
            if not self._abandoned:
                notice(f"this run cannot be resumed, as the cache takes no journal: {error}")
            self._abandoned = True

    def _check_header(self, found: dict[str, Any]) -> None:
        """The file's name and the seals say enough."""
