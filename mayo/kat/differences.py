"""How a dumped value differs from a traced one, in whichever form it was printed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mayo.kat.dumps import digit_count, hex_words
from mayo.kat.traces import Array

_MOST_DIGITS_PER_DIGIT = 3  # an element that was printed as a decimal byte


class _Pair(NamedTuple):
    """Our digits and the dump's, in one form. ``shape`` is None where a unit is a packed byte."""

    ours: str
    theirs: str
    unit_digits: int
    shape: list[int] | None

    @property
    def likeness(self) -> float:
        return sum(map(str.__eq__, self.ours, self.theirs)) / len(self.ours)


def _packed(value: str | Array) -> str:
    return value if isinstance(value, str) else value["packed"]


def _words(text: str) -> list[str]:
    return (hex_words(text) or "").split()


def _readings(text: str) -> Iterator[str]:
    """Yield the digits as they stand, and then as bytes that were printed with %x or with %d."""
    words = _words(text)
    yield "".join(words)
    if all(len(word) <= 2 for word in words):
        yield "".join(word.zfill(2) for word in words)
    decimal = all(len(word) <= 3 and word.isdigit() and int(word) < 256 for word in words)
    if decimal and len(words) > 1 and not re.search(r"x|\b0[0-9]", text, re.IGNORECASE):
        yield bytes(map(int, words)).hex()


def _fitting_pairs(value: str | Array, text: str) -> list[_Pair]:
    """Return each form of the value beside each reading of the text that is as long."""
    if digit_count(text) > _MOST_DIGITS_PER_DIGIT * len(_packed(value)):
        return []  # before any work that grows with the text
    forms: list[tuple[str, int, list[int] | None]] = [(_packed(value), 2, None)]
    if not isinstance(value, str):
        elements, shape = value["elements"], value["shape"]
        # In separate bytes, one digit for each element would be the wrong order of nibbles.
        if {len(word) for word in _words(text)} != {2}:
            forms.append((elements, 1, shape))
        forms.append(("".join(f"0{digit}" for digit in elements), 2, shape))
    return [
        _Pair(ours, theirs, unit_digits, shape)
        for number, theirs in enumerate(_readings(text))
        for ours, unit_digits, shape in forms
        if len(ours) == len(theirs) and (unit_digits == 2 or number == 0)
    ]


def fits(value: str | Array, text: str) -> bool:
    """Whether hex text is as long as the value, in some form."""
    return bool(_fitting_pairs(value, text))


def difference(value: str | Array, text: str) -> str | None:
    """Return how hex text differs from a value, or None if it does not.

    The text may be packed, or have one hex digit or one number for each element.
    """
    packed, pairs = _packed(value), _fitting_pairs(value, text)
    if not pairs:
        return f"has {digit_count(text)} hex digits, not {len(packed)}"
    if any(pair.ours == pair.theirs for pair in pairs):
        return None
    readings = {pair.theirs for pair in pairs}
    if re.sub("(.)(.)", r"\2\1", packed) in readings:
        return "has the nibbles of each byte swapped: the first element is the low one"
    if bytes.fromhex(packed)[::-1].hex() in readings:
        return "has its bytes in reverse order"
    return _first_wrong_unit(max(pairs, key=lambda pair: pair.likeness))


def _first_wrong_unit(pair: _Pair) -> str:
    ours, theirs, width, shape = pair
    units = [(ours[i : i + width], theirs[i : i + width]) for i in range(0, len(ours), width)]
    wrong = [i for i, (expected, found) in enumerate(units) if expected != found]
    if shape is None:
        unit, place = "byte", f"byte {wrong[0]}"
    else:
        unit, place = "element", str([int(i) for i in np.unravel_index(wrong[0], shape)])
    expected, found = units[wrong[0]]
    return (
        f"differs in {len(wrong)} of {len(units)} {unit}s, first at {place}: "
        f"the dump has {found.upper()}, expected {expected.upper()}"
    )
