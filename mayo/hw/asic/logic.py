"""Liberty's Boolean functions, and the conditions under which its figures apply.

A truth table is an integer: bit j is the function's value where variable i is bit i of j.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from mayo._support.inputs import brief
from mayo.errors import InvalidValue

MOST_VARIABLES = 20
_NAME = r"[\w\[\]]+"
_DEEPEST = 64  # brackets within brackets


def variables(*functions: str) -> list[str]:
    """Return the names that the functions use, in the order in which they first do."""
    names = dict.fromkeys(re.findall(_NAME, " ".join(functions)))
    return [name for name in names if name not in ("0", "1")]


class States:
    """All the states of some free variables, in which functions can be evaluated.

    ``derived`` names further signals, each a function of the variables and of those before it.
    """

    def __init__(self, free: Sequence[str], derived: Mapping[str, str] | None = None) -> None:
        if len(free) > MOST_VARIABLES:
            raise InvalidValue(f"its conditions name more than {MOST_VARIABLES} signals")
        self.count = 1 << len(free)
        self.all = (1 << self.count) - 1
        self._tables = {"0": 0, "1": self.all}
        for index, name in enumerate(free):
            run = 1 << index  # the variable is false for so many states, and then true for as many
            self._tables[name] = int(("1" * run + "0" * run) * (self.count // (2 * run)), 2)
        for name, function in (derived or {}).items():
            self._tables[name] = self.where(function)

    @classmethod
    def of(cls, conditions: Iterable[str], derived: Mapping[str, str]) -> "States":
        """Return the states of whatever the conditions depend on."""
        names = variables(*conditions, *derived.values())
        return cls([name for name in names if name not in derived], derived)

    def where(self, function: str) -> int:
        """Return a function's truth table."""
        return _Evaluator(function, self._tables).result()

    def share(self, table: int) -> float:
        """Return the share of the states in which a truth table is true."""
        return table.bit_count() / self.count


def truth_table(function: str, inputs: Sequence[str]) -> int:
    return States(inputs).where(function)


class _Evaluator:
    """Recursive descent. From the tightest, Liberty binds NOT, XOR, AND (or a space), and OR."""

    def __init__(self, function: str, tables: Mapping[str, int]) -> None:
        self._function, self._tables, self._true = function, tables, tables["1"]
        self._tokens = ["", *reversed(re.findall(rf"{_NAME}|\S", function))]  # the next is last
        self._depth = 0

    def result(self) -> int:
        value = self._sum()
        if self._tokens[-1]:
            raise self._error("has a bracket too many")
        return value

    def _error(self, complaint: str) -> InvalidValue:
        return InvalidValue(f"the function {brief(self._function)} {complaint}")

    def _take(self, *marks: str) -> bool:
        if self._tokens[-1] not in marks:
            return False
        self._tokens.pop()
        return True

    def _sum(self) -> int:
        value = self._product()
        while self._take("+", "|"):
            value |= self._product()
        return value

    def _product(self) -> int:
        value = self._parity()
        while self._take("*", "&") or self._tokens[-1] not in ("+", "|", ")", ""):
            value &= self._parity()
        return value

    def _parity(self) -> int:
        value = self._factor()
        while self._take("^"):
            value ^= self._factor()
        return value

    def _factor(self) -> int:
        inversion = 0
        while self._take("!"):
            inversion ^= self._true
        if self._take("("):
            value = self._bracketed()
        elif self._tokens[-1] in self._tables:
            value = self._tables[self._tokens.pop()]
        else:
            raise self._error(
                f"has {brief(self._tokens[-1])}, which is not one of its cell's inputs"
            )
        while self._take("'"):
            inversion ^= self._true
        return value ^ inversion

    def _bracketed(self) -> int:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._error("is nested too deeply")
        value = self._sum()
        if not self._take(")"):
            raise self._error("lacks a closing bracket")
        self._depth -= 1
        return value
