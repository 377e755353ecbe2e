"""The entries of a JSON file that a user gave, each checked as it is taken."""

from typing import TypeVar

from mayo._support.text import parse_hex
from mayo.errors import InvalidValue

T = TypeVar("T")

_IN_WORDS = {str: "text", list: "a list", bool: "true or false", int: "a number"}


def entry(holder: object, name: str, kind: type[T], where: str) -> T:
    """Return an object's entry, which must have this type. ``where`` names the object."""
    if not isinstance(holder, dict) or type(holder.get(name)) is not kind:
        raise InvalidValue(f"{where} needs {name!r}, as {_IN_WORDS[kind]}")
    return holder[name]


def hex_entry(holder: object, name: str, where: str) -> bytes:
    return parse_hex(entry(holder, name, str, where), f"{name} of {where}")


class HexEntries:
    """Hex entries that many cases share, such as a key. Each is held once, however large it is."""

    def __init__(self, holder: object) -> None:
        self._holder = holder
        self._parsed: dict[str, bytes] = {}

    def own_or_shared(self, case: dict[str, object], name: str, where: str) -> bytes:
        """Return a case's own entry of this name, or else the shared one."""
        if name in case:
            return hex_entry(case, name, where)
        if name not in self._parsed:
            self._parsed[name] = hex_entry(self._holder, name, where)
        return self._parsed[name]
