"""A small library of our own, in which a cell's area is its transistors in static CMOS."""

from mayo.hw.asic.cells import Arc, FlipFlop, Gate, Library, Pin
from mayo.hw.asic.logic import truth_table, variables
from mayo.hw.asic.lookup import ZERO, Lookup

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
_FLIP_FLOP_TRANSISTORS = 24

# ABC needs a load and a delay for every input. No result uses them.
_PIN = Pin(capacitance=0.001)
_TIMES = Lookup.constant(0.1), Lookup.constant(0.1)
_ARC = Arc("non_unate", _TIMES, _TIMES)


def _gate(number: int, function: str) -> Gate:
    inputs = sorted(variables(function))
    return Gate(
        name=f"gate{number}",
        area=_TRANSISTORS[function],
        leakage=0.0,
        energy=ZERO,
        lacks=(),
        truth=truth_table(function, inputs),
        inputs=(_PIN,) * len(inputs),
        arcs=(_ARC,) * len(inputs),
    )


GENERIC = Library(
    name="a generic library",
    volts=None,
    gates=tuple(_gate(number, function) for number, function in enumerate(_TRANSISTORS)),
    flip_flop=FlipFlop(
        name="flip_flop",
        area=_FLIP_FLOP_TRANSISTORS,
        leakage=0.0,
        energy=ZERO,
        lacks=(),
        inputs={"d": _PIN},
        launch=_ARC,
        clock_capacitance=0.0,
        cycle_energy=ZERO,
        min_period=0.0,
    ),
    is_generic=True,
)
