"""The list of parameter sets for which a core is built."""

from collections.abc import Iterable
from typing import TypeVar

from mayo._support.inputs import brief
from mayo.errors import InvalidValue
from mayo.hw.lib.commands import MOST_SETS

Set = TypeVar("Set")


def distinct_sets(given: object, kind: type[Set], kind_name: str) -> tuple[Set, ...]:
    """Return one set or several as a tuple, in which a repeated set keeps its first place.

    Each must be of the class ``kind``, which users know as ``kind_name``.
    """
    if isinstance(given, kind):
        return (given,)
    hint = f"see {kind_name}.named"
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(
            f"a core takes a {kind_name} or a list of {kind_name}, not {brief(given)}: {hint}"
        )
    found: list[Set] = []
    for p in given:
        if not isinstance(p, kind):
            raise TypeError(f"the list of sets must hold {kind_name}, not {brief(p)}: {hint}")
        if p not in found:
            found.append(p)
        if len(found) > MOST_SETS:
            break
    if not 1 <= len(found) <= MOST_SETS:
        count = "more" if found else "none"
        raise InvalidValue(f"a core serves 1 to {MOST_SETS} parameter sets, not {count}")
    return tuple(found)
