"""The syntax of Liberty files: groups, attributes and Boolean functions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mayo.errors import InvalidValue

_SKIPPED = r"\s+|\\\s|/\*.*?\*/|//[^\n]*"
_TOKEN = re.compile(rf'(?s)(?:{_SKIPPED})*+("[^"]*"|[(){{}}:;,]|[^\s(){{}}:;,"]+|.|$)')
_DEEPEST = 16


@dataclass
class Group:
    """``kind (name) { ... }``. An attribute has one value after a colon, or any in brackets."""

    kind: str
    name: str
    attributes: dict[str, list[str]] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    def get(self, attribute: str, default: str = "") -> str:
        return "".join(self.attributes.get(attribute, [default]))

    def each(self, *kinds: str) -> list["Group"]:
        return [x for x in self.groups if x.kind in kinds]


def parse(text: str) -> Group:
    """Return the library of a file."""
    tokens, stack = _TOKEN.findall(text)[::-1], [Group("", "")]

    def take() -> str:
        if not tokens or not tokens[-1]:
            raise InvalidValue("this Liberty file is cut short")
        return tokens.pop()

    if [x.lower() for x in tokens[-2:]] != ["(", "library"]:
        raise InvalidValue("not a Liberty file, which begins with `library (`")
    while len(stack) > 1 or not stack[0].groups:
        if (name := take().lower()) == "}":
            stack.pop()
        elif name != ";" and (mark := take()) == ":":
            stack[-1].attributes[name] = [take().strip('"')]
            while tokens[-1] in ("+", "-", "*", "/"):  # arithmetic, which no figure of ours has
                del tokens[-2:]
        elif name != ";":
            if mark != "(" or len(stack) > _DEEPEST:
                raise InvalidValue(f"this Liberty file is malformed at {name[:40]!r}")
            values = [x.strip('"') for x in iter(take, ")") if x != ","]
            if tokens[-1] == "{":
                take()
                stack[-1].groups.append(group := Group(name, "".join(values)))
                stack.append(group)
            elif len(stack) == 1:
                raise InvalidValue("this Liberty file has no body")
            else:
                stack[-1].attributes[name] = values
    return stack[0].groups[0]


def truth_table(function: str, inputs: Sequence[str]) -> int:
    """Bit j of the result is the function's value where input i is bit i of j."""
    rows = range(1 << len(inputs))
    true = (1 << len(rows)) - 1
    values = {x: sum((j >> i & 1) << j for j in rows) for i, x in enumerate(inputs)}
    values |= {"0": 0, "1": true}
    tokens = ["", *re.findall(r"[\w\[\]]+|\S", function)[::-1]]

    def skip(*marks: str) -> bool:
        return tokens[-1] in marks and bool(tokens.pop())

    def factor() -> int:
        if skip("!"):
            return factor() ^ true
        if skip("("):
            value = total()
            skip(")")
        elif tokens[-1] in values:
            value = values[tokens.pop()]
        else:
            raise InvalidValue(f"the function {function[:80]!r} is not one of its cell's inputs")
        while skip("'"):
            value ^= true
        return value ^ factor() if skip("^") else value

    def products() -> Iterator[int]:
        value = factor()
        while skip("*", "&") or tokens[-1] not in ("+", "|", ")", ""):
            value &= factor()
        yield value
        if skip("+", "|"):
            yield from products()

    def total() -> int:
        value = 0
        for product in products():
            value |= product
        return value

    return total()
