"""Design-time options.

An option is declared once, as a field of its core's configuration. The constructor's keyword and
help, the command line's flag and the sweep's axis all follow from that declaration.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, NoReturn, TypeAlias

from mayo._support.inputs import brief
from mayo.errors import InvalidValue

OptionValue: TypeAlias = bool | int | str | tuple[str, ...]


class Limit(NamedTuple):
    """The most that a set admits of a count, as a formula for people and as a function."""

    formula: str
    of: Callable[[Any], int]


@dataclass(frozen=True)
class Option:
    """A switch (``bool``), a count (``int``), one of ``choices`` (``str``) or several (``tuple``).

    A default of None leaves the value to the configuration, and ``help`` then says what it is.
    A count runs from ``least`` to its ``limit``, or is one of ``among``. ``needs`` is the name and
    value of another option, without which this one means nothing.
    """

    kind: type
    help: str
    default: OptionValue | None = None
    choices: tuple[str, ...] = ()
    limit: Limit | None = None
    needs: tuple[str, OptionValue] | None = None
    least: int = 1
    among: tuple[int, ...] = ()
    flag_name: str | None = None  # if the command line does not use the keyword's
    name: str = ""

    @property
    def flag(self) -> str:
        return "--" + (self.flag_name or self.name).replace("_", "-")

    @property
    def annotation(self) -> object:
        """The type of the constructor's keyword."""
        kind = Iterable[str] | str if self.kind is tuple else self.kind
        return kind | None if self.default is None else kind

    @property
    def description(self) -> str:
        """The help, with the default if that is worth stating."""
        if not self.default or self.kind is tuple:
            return self.help
        return f"{self.help} (default: {self.default})"

    def applies(self, given: Mapping[str, object]) -> bool:
        """Return whether the option means anything beside the options that are ``given``."""
        if self.needs is None:
            return True
        other, needed = self.needs
        return given.get(other) in (None, needed)

    def check(self, value: object, sets: Sequence[object] = ()) -> OptionValue:
        """Return a value as a built-in type, or refuse it. ``sets`` give a count its limit."""
        if self.kind is bool:
            return value if type(value) is bool else self._refuse(value, "True or False")
        if self.kind is int:
            return self._check_count(value, sets)
        if self.kind is tuple:
            return self._check_several(value)
        if not self._is_choice(value):
            self._refuse(value, self._choices_in_words)
        return self.choices[self.choices.index(value)]

    def _check_count(self, value: object, sets: Sequence[object]) -> int:
        most, expected = None, f"an integer of at least {self.least}"
        if self.among:
            expected = " or ".join(map(str, self.among))
        elif self.limit and sets:
            most = max(map(self.limit.of, sets))
            expected = f"an integer from {self.least} to {self.limit.formula} = {most}"
        if isinstance(value, bool) or not isinstance(value, Integral):
            self._refuse(value, expected)
        count = int(value)
        in_range = self.least <= count and (most is None or count <= most)
        if not in_range or (self.among and count not in self.among):
            self._refuse(value, expected)
        return count

    def _check_several(self, value: object) -> tuple[str, ...]:
        """Return the named choices in their declared order. One may be given without a list."""
        named = [value]
        if isinstance(value, Iterable) and not isinstance(value, str):
            named = list(value)
        if not named or not all(map(self._is_choice, named)):
            self._refuse(value, f"{self._choices_in_words}, or several")
        return tuple(choice for choice in self.choices if choice in named)

    def _is_choice(self, value: object) -> bool:
        return isinstance(value, str) and value in self.choices

    @property
    def _choices_in_words(self) -> str:
        return " or ".join(map(repr, self.choices))

    def _refuse(self, value: object, expected: str) -> NoReturn:
        raise InvalidValue(f"{self.name} must be {expected}, not {brief(value)}")


def option(kind: type, help: str, **more: Any) -> Any:
    """Declare a field of a configuration as an ``Option``, whose keywords are in ``more``."""
    declaration = Option(kind, help, **more)
    return field(default=declaration.default, kw_only=True, metadata={"option": declaration})


@cache  # a search configures a core for each of its candidates
def declared(configuration: type) -> dict[str, Option]:
    """Return the options of a configuration's class, in their order."""
    return {
        member.name: replace(member.metadata["option"], name=member.name)
        for member in fields(configuration)
        if "option" in member.metadata
    }


def checked(configuration: object, sets: Sequence[object]) -> dict[str, OptionValue]:
    """Return the checked values of a new configuration's options, but for those left open."""
    kind: type = type(configuration)
    values = {}
    for name, declaration in declared(kind).items():
        value = getattr(configuration, name)
        if value is not None or declaration.default is not None:
            values[name] = declaration.check(value, sets)
    return values
