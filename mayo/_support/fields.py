"""The ``name = value`` lines of a key file or of a known answer."""

from mayo._support.text import parse_hex, parse_number
from mayo.errors import InvalidValue


class Fields:
    """Values by name. An error gives the line and does not quote it, as it may hold a secret."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self.lines: dict[str, int] = {}

    def add(self, line: int, name: str, value: str) -> None:
        self.values[name], self.lines[name] = value, line

    def text(self, name: str) -> str:
        if name not in self.values:
            raise InvalidValue(f"the file is truncated or damaged: it has no {name} line")
        return self.values[name]

    def at(self, name: str) -> str:
        """Return the words with which an error about a field starts."""
        return f"line {self.lines[name]}: {name}"

    def choice(self, name: str, *choices: str) -> str:
        if self.text(name) not in choices:
            raise InvalidValue(f"{self.at(name)} must be {' or '.join(choices)}")
        return self.text(name)

    def number(self, name: str) -> int:
        return parse_number(self.text(name), self.at(name))

    def numbers(self, name: str) -> list[int]:
        words = self.text(name).replace(",", " ").split()
        return [parse_number(word, f"{self.at(name)} has an entry that") for word in words]

    def hex(self, name: str) -> bytes:
        return parse_hex(self.text(name), self.at(name))
