"""One run of the program under test, from its start to its ending."""

import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from subprocess import TimeoutExpired
from threading import Thread
from typing import NamedTuple, TypeVar

from mayo.errors import InvalidValue
from mayo.kat.testing.output import SideOutput, lines_of, printable
from mayo.kat.testing.process_group import process_group
from mayo.kat.testing.protocol import ANSWERS

T = TypeVar("T")

_GRACE_SECONDS = 1  # between the end of a process and the end of its output, in either order


class Reply(NamedTuple):
    """``word`` is one of the protocol's answers, or else "hang" or "crash"."""

    word: str
    text: str
    faults: tuple[str, ...]


def _described(status: int) -> str:
    if status < 0:
        return f"crashed with signal {-status} ({signal.strsignal(-status)})"
    return f"ended with status {status}"


class Child:
    """A running program. It is closed after a hang, a crash or ``finish``."""

    def __init__(self, arguments: Sequence[str]) -> None:
        with ExitStack() as stack:
            self._side = stack.enter_context(closing(SideOutput()))
            try:
                group = process_group(arguments, stderr=self._side.stderr)
                self._process = stack.enter_context(group)
            except OSError as error:
                raise InvalidValue(f"cannot run {arguments[0]!r}: {error.strerror}") from None
            self._resources = stack.pop_all()
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._thread: Thread | None = None

    def _in_background(self, work: Callable[[], T]) -> Future[T]:
        """Use the pipes from a thread, since even writing to one can block for ever."""
        future = Future[T]()
        self._thread = Thread(target=lambda: future.set_result(work()), daemon=True)
        self._thread.start()
        return future

    def _next_answer(self) -> tuple[str, str] | None:
        """Return the next answer's first word and the rest, or None at the end of the output."""
        for line in lines_of(self._stdout):
            first, *rest = line.split(maxsplit=1) or [""]
            word, text = first.lower(), "".join(rest).strip()
            if word in ANSWERS:
                return word, text
            if word == "fault":
                self._side.add_fault(text)
            else:
                self._side.add_line(line)
        return None

    def _exchange(self, request: str) -> tuple[str, str] | None:
        with suppress(OSError):  # it has ended, and its output may say why
            self._stdin.write(f"{request}\n".encode())
            self._stdin.flush()
        return self._next_answer()

    def ask(self, request: str, timeout: float) -> Reply:
        try:
            if answer := self._in_background(lambda: self._exchange(request)).result(timeout):
                return Reply(*answer, self._side.take_faults())
            status = self._process.wait(_GRACE_SECONDS)
            word, problem = "crash", f"{_described(status)}, without an answer"
        except TimeoutExpired:
            word, problem = "crash", "closed its output without an answer"
        except TimeoutError:
            word, problem = "hang", f"hung: no answer in {timeout:g} s"
        faults = self._side.take_faults()
        self.close()
        return Reply(word, self._side.with_last_words(problem), faults)

    def _read_to_the_end(self) -> None:
        with suppress(OSError):
            self._stdin.close()
        while answer := self._next_answer():
            self._side.add_fault(f"answered {printable(' '.join(answer), 60)!r} to no request")

    def finish(self, timeout: float) -> tuple[str, ...]:
        """Close the program's input, and return what is wrong with the way it ends."""
        rest_of_output = self._in_background(self._read_to_the_end)
        try:
            status = self._process.wait(timeout)
            problem = f"{_described(status)} after its last answer" if status else None
        except TimeoutExpired:
            problem = f"did not end within {timeout:g} s of the end of its input"
        with suppress(TimeoutError):  # a child of its own may hold the pipe open
            rest_of_output.result(_GRACE_SECONDS)
        faults = self._side.take_faults()
        self.close()
        return faults if problem is None else (*faults, self._side.with_last_words(problem))

    def close(self) -> None:
        """Kill the program, and all that it started."""
        self._resources.close()
        if self._thread is not None:
            self._thread.join(_GRACE_SECONDS)
            if self._thread.is_alive():
                return  # a pipe that a thread still waits on cannot be closed
        for pipe in (self._stdin, self._stdout):
            with suppress(OSError):
                pipe.close()
