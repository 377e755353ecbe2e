"""What the program under test prints beside its answers."""

import os
import re
import secrets
from collections import deque
from collections.abc import Iterator
from threading import Semaphore, Thread
from typing import IO

from mayo._support.text import without_colours

_LONGEST_LINE = 1 << 22
_KEPT_LINES = 3
_CATCH_UP_SECONDS = 10
# These tools may report a fault and let the program go on, and even end with status 0.
_REPORT = re.compile(
    r"(?:ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer"
    r"|: runtime error: "  # UndefinedBehaviorSanitizer
    r"|^==\d+== +(?:"  # Valgrind
    r"Invalid (?:read|write|free)|Conditional jump|Use of uninitialised|Syscall param"
    r"|Source and destination overlap|Mismatched free|ERROR SUMMARY: [1-9]|definitely lost: [1-9]"
    r")"
)


def printable(text: str, longest: int = 300) -> str:
    """Shorten a program's words, and keep them from steering a terminal."""
    return "".join(char if char.isprintable() else " " for char in text[:longest]).strip()


def lines_of(stream: IO[bytes]) -> Iterator[str]:
    """Yield a pipe's lines as they come. An over-long line comes in pieces."""
    while data := stream.readline(_LONGEST_LINE):
        yield data.decode(errors="replace")


class SideOutput:
    """Collects a program's faults and its last words, from both of its output streams.

    Give ``stderr`` to the program as its standard error. A thread reads it.
    """

    def __init__(self) -> None:
        reading, self.stderr = os.pipe()
        self._faults: list[str] = []
        self._last_lines = deque[str](maxlen=_KEPT_LINES)
        self._marker, self._marker_seen = secrets.token_hex(), Semaphore(0)
        Thread(target=self._listen, args=[reading], daemon=True).start()

    def _listen(self, descriptor: int) -> None:
        with open(descriptor, "rb") as pipe:
            for line in lines_of(pipe):
                if line.strip() == self._marker:
                    self._marker_seen.release()
                else:
                    self.add_line(line)

    def add_line(self, line: str) -> None:
        """Take a line that is not the protocol's. A sanitiser's report is a fault."""
        line = without_colours(line).strip()
        if _REPORT.search(line):
            self.add_fault(f"a sanitiser reports: {line}")
        elif line:
            self._last_lines.append(printable(line))

    def add_fault(self, text: str) -> None:
        if len(self._faults) < _KEPT_LINES:
            self._faults.append(printable(text) or "it reports a fault")

    def take_faults(self) -> tuple[str, ...]:
        """Return the first faults since the last call, among all that was written until now."""
        # The marker queues behind what is in the pipe, so a report goes with its own request.
        os.write(self.stderr, f"\n{self._marker}\n".encode())
        self._marker_seen.acquire(timeout=_CATCH_UP_SECONDS)
        faults, self._faults = self._faults, []
        return tuple(faults)

    def with_last_words(self, problem: str) -> str:
        """Return a description of a crash or a hang, followed by the program's last lines."""
        if not self._last_lines:
            return problem
        return f"{problem}. Its last output: {' / '.join(self._last_lines.copy())}"

    def close(self) -> None:
        os.close(self.stderr)
