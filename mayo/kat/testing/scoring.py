"""Counting each answer as a pass, a finding or a gap in the test."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mayo.kat.records import MESSAGE_STEP
from mayo.kat.testing.report import Finding, Group
from mayo.kat.testing.subject import Answer

Judge = Callable[[Answer], str | None]
"""Returns what is wrong with an answer, or None."""

_SHORTEST_LIMIT = MESSAGE_STEP  # on a message's bytes: NIST's first record must fit


class _Unsupported(NamedTuple):
    group: Group
    case: str
    answer: Answer
    malformed: bool


def _message_bytes(answer: Answer) -> int:
    return 0 if answer.operation == "keygen" else len(answer.inputs[1])


class Scores:
    """The groups of checks, as they fill. ``on_answer`` is called for each answer."""

    def __init__(self, names: Iterable[str], on_answer: Callable[[], object]) -> None:
        self.groups = {name: Group(name) for name in names}
        self._on_answer = on_answer
        self._unsupported: list[_Unsupported] = []
        self._longest_message: dict[str, int] = {}  # of each operation that it has

    def add(
        self,
        name: str,
        case: str,
        answer: Answer,
        judge: Judge,
        *,
        may_fail: bool = False,
        malformed: bool = False,
    ) -> None:
        """Count an answer in the group of this name.

        With ``may_fail``, "error" is a way to refuse. ``malformed`` says that a key or the
        signature has a wrong length, which an interface may be unable to pass on.
        """
        group, problems = self.groups[name], list(answer.faults)
        if answer.word == "skipped":
            group.skip(answer.text)
        elif answer.word == "unsupported":
            self._unsupported.append(_Unsupported(group, case, answer, malformed))
        elif answer.word == "error" and not may_fail:
            problems.append(_with_text(f"{answer.operation} failed", answer))
        elif answer.word != "broken":
            if problem := judge(answer):
                problems.append(problem)
            elif not problems:
                group.passed += 1
            longest = self._longest_message.get(answer.operation, _SHORTEST_LIMIT)
            self._longest_message[answer.operation] = max(longest, _message_bytes(answer))
        if problems:
            group.findings.append(Finding(case, "; ".join(problems), answer.request))
        self._on_answer()

    def settle_unsupported(self) -> None:
        """Judge each "unsupported", now that it is known what else the program answers.

        It is believed of a whole operation, of a malformed input, and of a message longer than
        any that was taken. Otherwise a program could pass by avoiding the hard questions.
        """
        for group, case, answer, malformed in self._unsupported:
            operation = answer.operation
            longest = self._longest_message.get(operation)
            if longest is None:
                group.skip(_with_text(f"it does not support {operation}", answer))
            elif malformed:
                group.skip(f"its {operation} does not take a key or a signature of a wrong length")
            elif _message_bytes(answer) > longest:
                group.skip(f"its {operation} took no message of over {longest:,} bytes")
            else:
                due = "a verdict" if operation.startswith("verify") else "a result"
                problem = f"it has {operation}, and answers 'unsupported' in place of {due}"
                group.findings.append(Finding(case, problem, answer.request))
        self._unsupported.clear()


def _with_text(problem: str, answer: Answer) -> str:
    return f"{problem}: {answer.text}" if answer.text else problem
