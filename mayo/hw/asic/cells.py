"""What mapping, timing and the energy model use of a library: gates, a flip-flop and SRAMs.

Whatever a file's units, ours are ns, pF, pJ, nW and square micrometres.
"""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

NOMINAL_SLEW_NS = 0.1  # of the clock, and wherever an edge's own is not known
EDGES = ("cell_rise", "cell_fall", "rise_transition", "fall_transition")
_NAND2 = 0b0111


class Lookup(NamedTuple):
    """``values`` has a row for each slew, and in it an entry for each load."""

    slews: tuple[float, ...]
    loads: tuple[float, ...]
    values: tuple[tuple[float, ...], ...]

    @classmethod
    def constant(cls, value: float) -> "Lookup":
        return cls((0.0, 1.0), (0.0, 1.0), ((value, value), (value, value)))

    def at(self, load: float | np.ndarray) -> np.ndarray:
        """Return the value at the nominal slew."""
        row = [np.interp(NOMINAL_SLEW_NS, self.slews, x) for x in zip(*self.values, strict=True)]
        return np.asarray(np.interp(load, self.loads, row))


class Arc(NamedTuple):
    """From an input to the output: a table for each of ``EDGES``."""

    sense: str
    tables: tuple[Lookup, ...]


class Pin(NamedTuple):
    capacitance: float
    setup: float = 0.0


NO_PIN = Pin(0.0)


@dataclass(frozen=True)
class Cell:
    """``energies`` are tables of what a change of an output costs within the cell."""

    name: str
    area: float
    leakage: float
    energies: tuple[Lookup, ...]


@dataclass(frozen=True)
class Gate(Cell):
    truth: int
    inputs: tuple[Pin, ...]
    arcs: tuple[Arc, ...]


@dataclass(frozen=True)
class Clocked(Cell):
    """A flip-flop, or an SRAM of ``depth`` words with a port to write and one to read.

    ``clocking`` is the energy of a clock cycle: of every one, or in an SRAM of each access.
    """

    launch: Arc
    clocking: float
    data: Pin
    address: Pin = NO_PIN
    depth: int = 1
    width: int = 1

    @property
    def access_ns(self) -> float:
        return max(float(x.at(0.0)) for x in self.launch.tables[:2])


class Library(NamedTuple):
    """``volts`` is None in the generic library, which has areas alone."""

    name: str
    volts: float | None
    gates: tuple[Gate, ...]
    flip_flop: Clocked
    srams: tuple[Clocked, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    @property
    def buffers(self) -> list[Gate]:
        return [x for x in self.gates if (x.truth, len(x.inputs)) == (0b10, 1)]

    @property
    def nand2_area(self) -> float:
        return min(
            (x.area for x in self.gates if (x.truth, len(x.inputs)) == (_NAND2, 2)), default=0
        )


def constant_arc(delay: float) -> Arc:
    delays = delay, delay, NOMINAL_SLEW_NS, NOMINAL_SLEW_NS
    return Arc("non_unate", tuple(map(Lookup.constant, delays)))
