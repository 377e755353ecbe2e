"""A small library of our own, in which a cell's area is its transistors in static CMOS."""

from mayo.hw.asic.cells import Clocked, Gate, Library, Pin, constant_arc
from mayo.hw.asic.liberty import truth_table

_TRANSISTORS = {
    "!A": 2,
    "A": 4,
    "!(A B)": 4,
    "!(A + B)": 4,
    "A B": 6,
    "A + B": 6,
    "!(A B C)": 6,
    "!(A + B + C)": 6,
    "!(A B + C)": 6,
    "!((A + B) C)": 6,
    "!(A B + C D)": 8,
    "A ^ B": 10,
    "!(A ^ B)": 10,
    "A !C + B C": 12,
}
_FLIP_FLOP = 24


def _gate(number: int, function: str) -> Gate:
    inputs = [x for x in "ABCD" if x in function]
    truth, count = truth_table(function, inputs), len(inputs)
    pins, arcs = (Pin(0.001),) * count, (constant_arc(0.1),) * count
    return Gate(f"gate{number}", _TRANSISTORS[function], 0, (), truth, pins, arcs)


GENERIC = Library(
    "a generic library",
    None,
    tuple(_gate(*x) for x in enumerate(_TRANSISTORS)),
    Clocked("flip_flop", _FLIP_FLOP, 0, (), constant_arc(0.1), 0, Pin(0.001)),
    (),
)
