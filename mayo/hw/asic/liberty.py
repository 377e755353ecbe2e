"""The syntax of Liberty files: nested groups that hold attributes."""

import math
import re
from dataclasses import dataclass, field

from mayo._support.inputs import brief
from mayo.errors import InvalidValue

_COMMENT = r"/\*.*?\*/|//[^\n]*"
_GAP = rf"(?:\s++|\\(?=\s)|{_COMMENT})*+"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
# A value runs to its semicolon or, since people leave that out, to the end of its line.
_VALUE = rf'(?:{_STRING}|\[[\d: ]*\]|\\[ \t]*\n|/(?![*/])|[^;:{{}}"\n/])++'
_ARGUMENTS = rf'(?:{_STRING}|{_COMMENT}|/(?!\*)|[^(){{}}"/]++)*+'
_STATEMENT = re.compile(
    rf"""{_GAP} (?:
        (?P<name>[\w.]++) {_GAP} (?:
            : {_GAP} (?P<value>{_VALUE})
            | \( (?P<arguments>{_ARGUMENTS}) \) {_GAP} (?P<opens>\{{)?
        ) ;?
        | (?P<closes>\}}) | ; | (?P<end>\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_START = re.compile(rf"{_GAP}library{_GAP}\(", re.IGNORECASE | re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}", re.DOTALL)
_WORD = re.compile(r'[^\s,"\\]+')
_DEEPEST = 16  # groups within groups; real files have six


@dataclass(slots=True)
class Group:
    """A group, ``kind (names) { ... }``. Kinds and the names of attributes are in lower case.

    ``attributes`` has the text of every ``name : value`` and ``name (values)``, by name.
    """

    kind: str
    names: list[str]
    attributes: dict[str, list[str]] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def each(self, *kinds: str) -> list["Group"]:
        """Return the groups of these kinds that lie directly in this one."""
        return [group for group in self.groups if group.kind in kinds]

    def text(self, attribute: str) -> str:
        """Return an attribute's last value without its quotes, or "" if it has none."""
        value = self.attributes.get(attribute, [""])[-1]
        return value.replace('"', "").replace("\\", "").strip()

    def words(self, attribute: str) -> list[str]:
        """Return an attribute's last value as a list, split at commas and spaces."""
        return _WORD.findall(self.attributes.get(attribute, [""])[-1])

    def words_of_each(self, attribute: str) -> list[list[str]]:
        """Return such a list for each time that an attribute occurs."""
        return [_WORD.findall(value) for value in self.attributes.get(attribute, [])]

    def is_true(self, attribute: str) -> bool:
        return self.text(attribute).lower() == "true"

    def number(self, attribute: str) -> float | None:
        """Return an attribute that is a number, or None if the group does not have it."""
        if attribute not in self.attributes:
            return None
        return finite_number(self.text(attribute), attribute)

    def amount(self, attribute: str) -> float | None:
        """Return an attribute that is a number and cannot be negative, or None."""
        value = self.number(attribute)
        if value is not None and value < 0:
            raise InvalidValue(f"its {attribute} is {value:g}, which is negative")
        return value


def finite_number(text: str, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InvalidValue(f"its {what} is {brief(text)}, which is not a plain number")
    return value


def check_start(text: str) -> None:
    """Refuse a file whose first characters are not those of a library."""
    if not _START.match(text):
        raise InvalidValue("not a Liberty file, which begins with `library (`")


def parse(text: str) -> list[Group]:
    """Return the libraries in a file. There is one, unless several files have been joined."""
    check_start(text)
    file = Group("", [])
    open_groups, position = [file], 0
    while statement := _STATEMENT.match(text, position):
        parent = open_groups[-1]
        if statement["end"] is not None:
            if parent is not file:
                raise InvalidValue("this Liberty file is cut short")
            return file.groups
        if statement["closes"]:
            if parent is file:
                break
            open_groups.pop()
        elif statement["opens"]:
            group = Group(statement["name"].lower(), _WORD.findall(_arguments(statement)))
            if not _may_hold(parent, group) or len(open_groups) > _DEEPEST:
                break
            parent.groups.append(group)
            open_groups.append(group)
        elif statement["name"]:
            if parent is file:
                break
            value = statement["value"] or _arguments(statement)
            parent.attributes.setdefault(statement["name"].lower(), []).append(value)
        position = statement.end()
    raise _syntax_error(text, position)


def _arguments(statement: re.Match[str]) -> str:
    arguments = statement["arguments"]
    return _STRING_OR_COMMENT.sub(r" \1", arguments) if "/" in arguments else arguments


def _may_hold(parent: Group, group: Group) -> bool:
    """A brace too many or too few would otherwise hide the cells that follow it."""
    if not parent.kind or group.kind == "library":
        return not parent.kind and group.kind == "library"
    return group.kind != "cell" or parent.kind == "library"


def _syntax_error(text: str, position: int) -> InvalidValue:
    if text.find("}", position) < 0:
        return InvalidValue("this Liberty file is cut short")
    gap = re.compile(_GAP, re.DOTALL).match(text, position)
    start = gap.end() if gap else position
    line = text.count("\n", 0, start) + 1
    found = text[start : start + 40].partition("\n")[0]
    return InvalidValue(
        f"line {line}: this Liberty file is malformed at {found!r}; check the braces, quotes and "
        "semicolons up to there"
    )
