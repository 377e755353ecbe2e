"""The implementation under test, started again after each crash or hang."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mayo.errors import InvalidValue
from mayo.kat.testing import protocol
from mayo.kat.testing.child import Child, Reply
from mayo.kat.testing.output import printable

_GIVE_UP_AFTER = {"hang": 2, "crash": 10}  # in one operation
_LONGEST_REFUSAL = 2000  # characters; it may be a library's instructions for linking


class Answer(NamedTuple):
    """What came of one request.

    ``word`` is the protocol's; or "broken" for a crash, a hang or a malformed line; or "skipped"
    if the operation has been given up. ``faults`` are findings, whatever was expected.
    """

    operation: str
    inputs: Sequence[bytes]
    word: str
    values: Sequence[bytes] = ()
    text: str = ""
    faults: tuple[str, ...] = ()

    @property
    def request(self) -> str:
        return protocol.line(self.operation, *self.inputs)


def _parsed(operation: str, inputs: Sequence[bytes], reply: Reply) -> Answer:
    word, text, faults = reply
    counts = protocol.RESULTS[operation].get(word, [])
    if word in ("unsupported", "error") or counts == [0]:
        return Answer(operation, inputs, word, text=printable(text), faults=faults)
    try:
        values = protocol.values(text.split())
    except ValueError:
        values = []
    if len(values) not in counts:
        fault = f"answered {printable(f'{word} {text}', 60)!r}, which the protocol rules out"
        return Answer(operation, inputs, "broken", faults=(*faults, fault))
    return Answer(operation, inputs, word, values, faults=faults)


class Subject:
    """``timeout`` is the time for an answer, and ``start_up`` that to start or to end."""

    def __init__(
        self, arguments: Sequence[str], set_name: str, timeout: float, start_up: float
    ) -> None:
        self._arguments, self._timeout, self._start_up = arguments, timeout, start_up
        self._set_name = set_name
        self._child: Child | None = None
        self._breakdowns = Counter[tuple[str, str]]()
        self.hello = f"hello {protocol.VERSION} {set_name}"
        self.abilities: list[str] = []
        self.start_faults: list[str] = []

    def start(self) -> Child:
        """Start and greet the program, or raise InvalidValue with the reason."""
        self._child = Child(self._arguments)
        reply = self._child.ask(self.hello, self._start_up)
        if reply.word == "ok":
            self.abilities = reply.text.lower().split()
            self.start_faults += reply.faults
            return self._child
        self.close()
        if reply.word in _GIVE_UP_AFTER:
            problem = "; ".join([reply.text, *reply.faults])
            if reply.word == "hang":
                problem += ". Does it flush its output after each line?"
            raise InvalidValue(f"asked {self.hello!r}, the program {problem}")
        why = printable(reply.text, _LONGEST_REFUSAL)
        why = why or f"it answers {self.hello!r} with {reply.word!r}"
        raise InvalidValue(f"cannot test it as {self._set_name}: {why}")

    def ask(self, operation: str, *inputs: bytes) -> Answer:
        for kind, limit in _GIVE_UP_AFTER.items():
            if self._breakdowns[operation, kind] >= limit:
                why = f"{operation} was given up after a {kind} on {limit} inputs"
                return Answer(operation, inputs, "skipped", text=why)
        try:
            child = self._child or self.start()
        except InvalidValue as error:
            self._breakdowns[operation, "hang"] += 1
            return Answer(operation, inputs, "broken", faults=(f"did not start again: {error}",))
        reply = child.ask(protocol.line(operation, *inputs), self._timeout)
        if reply.word in _GIVE_UP_AFTER:
            self._child = None
            self._breakdowns[operation, reply.word] += 1
            return Answer(operation, inputs, "broken", faults=(*reply.faults, reply.text))
        return _parsed(operation, inputs, reply)

    def finish(self) -> tuple[str, ...] | None:
        """Let the program end, and return its faults in that; or None if it is not running."""
        if self._child is None:
            return None
        faults = self._child.finish(self._start_up)
        self._child = None
        return faults

    def close(self) -> None:
        """Kill the program, if it is running."""
        if self._child is not None:
            self._child.close()
        self._child = None
