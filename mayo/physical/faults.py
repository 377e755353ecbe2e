"""A single fault, and where one can strike."""

from dataclasses import dataclass
from difflib import get_close_matches

from mayo._support.inputs import brief, one_of, whole_number
from mayo.errors import InvalidValue
from mayo.hw.sim.instrumented import Place
from mayo.physical.targets import Target, bench_for
from mayo.physical.targets.base import Bench

KINDS = ("flip", "zero", "skip")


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
            vars(self)[name] = whole_number(getattr(self, name), f"a fault's {name}", least=0)
        if self.kind == "skip" and self.place is not None:
            raise InvalidValue("a skipped instruction has no place")
        if self.kind != "skip" and not isinstance(self.place, str):
            raise InvalidValue(f"a {self.kind} needs the name of a place, not {brief(self.place)}")

    def applied(self, value: int) -> int:
        """Return what becomes of a word."""
        return value ^ 1 << self.bit if self.kind == "flip" else 0


def places(target: Target) -> dict[str, Place]:
    """Return the ``width`` of each register and memory by its name, and a memory's ``depth``."""
    return dict(bench_for(target).places)


def unknown_place(name: str, known: list[str]) -> InvalidValue:
    near = "".join(f"; did you mean {x!r}?" for x in get_close_matches(name[:200], known, 1))
    return InvalidValue(f"there is no register or memory {brief(name)}{near}")


def check(fault: Fault, bench: Bench, samples: int) -> None:
    if not isinstance(fault, Fault):
        raise TypeError(f"a fault must be a physical.Fault, not {type(fault).__name__}")
    whole_number(fault.at, f"the fault's {bench.unit}", least=0, most=samples - 1)
    if fault.place is not None:
        if fault.place not in bench.places:
            raise unknown_place(fault.place, list(bench.places))
        width, depth = bench.places[fault.place]
        whole_number(fault.word, f"the word of {fault.place}", least=0, most=max(depth - 1, 0))
        whole_number(fault.bit, f"the bit of {fault.place}", least=0, most=width - 1)
