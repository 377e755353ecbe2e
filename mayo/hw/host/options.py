"""Design-time options.

An option is declared once, as a field of its core's configuration. The constructor's keyword and
help, the command line's flag and the sweep's axis all follow from that declaration.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple

from mayo._support.inputs import brief
from mayo.errors import InvalidValue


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
    default: Any = None
    choices: tuple[str, ...] = ()
    limit: Limit | None = None
    needs: tuple[str, Any] | None = None
    least: int = 1
    among: tuple[int, ...] = ()
    flag_name: str | None = None  # if the command line does not use the keyword's
    name: str = ""

    @property
    def flag(self) -> str:
        return "--" + (self.flag_name or self.name).replace("_", "-")

    @property
    def annotation(self) -> Any:
        """The type of the keyword."""
        kind = Iterable[str] | str if self.kind is tuple else self.kind
        return kind | None if self.default is None else kind

    @property
    def description(self) -> str:
        if not self.default or self.kind is tuple:
            return self.help
        return f"{self.help} (default: {self.default})"

    def applies(self, given: Mapping[str, Any]) -> bool:
        """Return whether the option means anything beside those ``given``."""
        return self.needs is None or given.get(self.needs[0]) in (None, self.needs[1])

    def check(self, value: Any, sets: Sequence[Any] = ()) -> Any:
        """Return the value in its plain form. Without ``sets``, a count has no upper limit."""
        if self.kind is bool:
            expected = "True or False"
            if type(value) is bool:
                return value
        elif self.kind is int:
            most, expected = None, f"an integer of at least {self.least}"
            if self.limit and sets:
                most = max(map(self.limit.of, sets))
                expected = f"an integer from {self.least} to {self.limit.formula} = {most}"
            expected = " or ".join(map(str, self.among)) or expected
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if (
                whole
                and self.least <= value <= (most or value)
                and value in (self.among or [value])
            ):
                return int(value)
        else:
            expected = " or ".join(map(repr, self.choices)) + ", or several" * (self.kind is tuple)
            several = self.kind is tuple and isinstance(value, Iterable)
            named = list(value) if several and not isinstance(value, str) else [value]
            if named and all(isinstance(x, str) and x in self.choices for x in named):
                chosen = tuple(x for x in self.choices if x in named)
                return chosen if self.kind is tuple else chosen[0]
        raise InvalidValue(f"{self.name} must be {expected}, not {brief(value)}")


def option(kind: type, help: str, **more: Any) -> Any:
    """Declare a field of a configuration as an ``Option``."""
    declaration = Option(kind, help, **more)
    return field(default=declaration.default, kw_only=True, metadata={"option": declaration})


def declared(configuration: Any) -> dict[str, Option]:
    """Return the options of a configuration, or of its class, in their order."""
    return _declared(configuration if isinstance(configuration, type) else type(configuration))


@cache  # a search configures a core for each of its candidates
def _declared(configuration: Any) -> dict[str, Option]:
    return {
        x.name: replace(x.metadata["option"], name=x.name)
        for x in fields(configuration)
        if "option" in x.metadata
    }


def checked(configuration: Any) -> dict[str, Any]:
    """Return the plain values of a new configuration's options, but for those left open."""
    return {
        name: declaration.check(value, configuration.sets)
        for name, declaration in declared(configuration).items()
        if (value := getattr(configuration, name)) is not None or declaration.default is not None
    }
