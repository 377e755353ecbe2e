"""A single fault, and whether a target can take it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from mayo._support.inputs import brief, one_of, whole_number
from mayo.errors import InvalidValue
from mayo.hw.sim.instrumented import Place

KINDS = ("flip", "zero", "skip")
_LONGEST_NAME = 200  # characters of an unknown name that are compared with the known ones


@dataclass(frozen=True)
class Fault:
    """What happens ``at`` a cycle of a core or an instruction of firmware, counted from 0.

    "flip" inverts a ``bit`` of a register or of a memory's ``word``, and "zero" clears all of it.
    The ``place`` is one of ``places(target)``. "skip" drops the instruction, and has no place.
    """

    kind: str
    at: int
    place: str | None = None
    word: int = 0
    bit: int = 0

    def __post_init__(self) -> None:
        one_of(self.kind, KINDS, "a fault's kind")
        for name in ("at", "word", "bit"):
            number = whole_number(getattr(self, name), f"a fault's {name}", least=0)
            object.__setattr__(self, name, number)
        if self.kind == "skip" and self.place is not None:
            raise InvalidValue("a skipped instruction has no place")
        if self.kind != "skip" and not isinstance(self.place, str):
            raise InvalidValue(f"a {self.kind} needs the name of a place, not {brief(self.place)}")

    def applied(self, value: int) -> int:
        """Return the word that this fault makes of ``value``."""
        return value ^ (1 << self.bit) if self.kind == "flip" else 0


def unknown_place(name: str, known: Iterable[str]) -> InvalidValue:
    """Return the error for a name that is no place, with the nearest one that is."""
    message = f"there is no register or memory {brief(name)}"
    if nearest := get_close_matches(name[:_LONGEST_NAME], known, 1):
        message += f"; did you mean {nearest[0]!r}?"
    return InvalidValue(message)


def check_fault(fault: Fault, places: Mapping[str, Place], samples: int, unit: str) -> None:
    """Raise unless a fault strikes one of ``places``, in a run of so many samples of a ``unit``."""
    if not isinstance(fault, Fault):
        raise TypeError(f"a fault must be a physical.Fault, not {type(fault).__name__}")
    whole_number(fault.at, f"the fault's {unit}", least=0, most=samples - 1)
    if fault.place is None:
        return
    if fault.place not in places:
        raise unknown_place(fault.place, places)
    place = places[fault.place]
    whole_number(fault.word, f"the word of {fault.place}", least=0, most=place.words[-1])
    whole_number(fault.bit, f"the bit of {fault.place}", least=0, most=place.width - 1)
