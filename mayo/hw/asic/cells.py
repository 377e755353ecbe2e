"""What mapping, timing and the energy model use of a library: gates, a flip-flop and SRAMs.

Whatever a file's units, ours are ns, pF, pJ, nW and square micrometres.
"""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mayo.hw.asic.lookup import ZERO, Lookup

MOST_INPUTS = 6  # of a gate, so that its truth table fits 64 bits
FANOUT = 4  # the usual load on a gate, counted in inputs
SLOWEST_SRAM = 1.1  # the access time of a macro that is used, over that of the fastest
RISE, FALL = 0, 1  # the places of the two edges in a pair of tables

# Functions of gates, as their numbers of inputs and their truth tables.
INVERTER, BUFFER, NAND2 = (1, 0b01), (1, 0b10), (2, 0b0111)


class Figure(StrEnum):
    """What a file may lack for a cell that can still be used. A result then names the cell."""

    SETUP = "setup time"
    CAPACITANCE = "capacitance of some inputs"
    CAPACITANCE_UNIT = "capacitive_load_unit (1 pF is assumed)"
    LEAKAGE = "leakage"
    LEAKAGE_UNIT = "leakage_power_unit (1 nW is assumed)"
    OUTPUT_ENERGY = "internal energy at the output"
    DATA_ENERGY = "internal energy at the data input"
    CLOCK_ENERGY = "internal energy at the clock"


class Arc(NamedTuple):
    """The way from an input to the output. Each pair of tables is by the output's edge."""

    sense: str  # positive_unate, negative_unate or non_unate
    delays: tuple[Lookup, Lookup]
    slews: tuple[Lookup, Lookup]


class Pin(NamedTuple):
    """An input. ``energy`` is what a change of it costs in the cell, whatever the output does."""

    capacitance: float
    energy: Lookup = ZERO
    setups: tuple[Lookup, Lookup] = (ZERO, ZERO)  # by the edge of the data


@dataclass(frozen=True)
class Cell:
    """``energy`` is what a change of an output costs within the cell, as the mean of both edges.

    A figure that the cell ``lacks`` counts for nothing, and whoever adds it up must say so.
    """

    name: str
    area: float
    leakage: float
    energy: Lookup
    lacks: tuple[Figure, ...]


@dataclass(frozen=True)
class Gate(Cell):
    """Logic with one output. There is an arc for each input."""

    truth: int
    inputs: tuple[Pin, ...]
    arcs: tuple[Arc, ...]

    @property
    def function(self) -> tuple[int, int]:
        return len(self.inputs), self.truth


@dataclass(frozen=True)
class Clocked(Cell):
    """A cell that stores bits, and takes its ``inputs`` at the clock's rising edge."""

    inputs: dict[str, Pin]  # by the names that ``netlist.Register`` uses
    launch: Arc  # from the clock to the output
    clock_capacitance: float
    cycle_energy: Lookup  # within the cell, of a clock cycle in which nothing happens
    min_period: float


@dataclass(frozen=True)
class FlipFlop(Clocked):
    inverts: bool = False  # whether the output is the opposite of the bit that was stored


@dataclass(frozen=True)
class Sram(Clocked):
    """A macro of ``depth`` words of ``width`` bits, with a port to write and another to read."""

    depth: int
    width: int
    access_energy: Lookup  # what a read or a write adds to ``cycle_energy``
    reads_late: bool  # whether the word follows the clock's falling edge, as in OpenRAM's macros

    def access_ns(self, slew: float) -> float:
        """Return the shortest period in which an unloaded output delivers its word."""
        delay = max(float(table.at(slew, 0.0)) for table in self.launch.delays)
        return max(2 * delay if self.reads_late else delay, self.min_period)


@dataclass(frozen=True)
class Library:
    """The cells that a design may be mapped to, and the names of the others, by reason."""

    name: str
    volts: float | None
    gates: tuple[Gate, ...]
    flip_flop: FlipFlop
    srams: tuple[Sram, ...] = ()
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    is_generic: bool = False  # our own, whose areas count transistors and whose delays mean nothing

    @property
    def digest(self) -> str:
        """The SHA-256 of every figure in use, however the files were named or packed."""
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def gates_for(self, function: tuple[int, int]) -> list[Gate]:
        """Return the gates that have a function, the smallest first."""
        gates = [gate for gate in self.gates if gate.function == function]
        return sorted(gates, key=lambda gate: gate.area)

    @cached_property
    def nand2_area(self) -> float:
        return self.gates_for(NAND2)[0].area

    @cached_property
    def slew_ns(self) -> float:
        """The slew of the clock and the ports: that of inverters that each drive four more."""
        inverter = self.gates_for(INVERTER)[0]
        load, slew = FANOUT * inverter.inputs[0].capacitance, 0.0
        for _ in range(4):  # stages, after which it has settled
            slew = max(float(table.at(slew, load)) for table in inverter.arcs[0].slews)
        return slew

    @cached_property
    def fast_srams(self) -> list[Sram]:
        """The macros that RAMs may be tiled with: a slower one would set the core's clock."""
        times = {macro.name: macro.access_ns(self.slew_ns) for macro in self.srams}
        limit = SLOWEST_SRAM * min(times.values(), default=0.0)
        return [macro for macro in self.srams if times[macro.name] <= limit]


def missing_figures(cells: Iterable[Cell], needed: Collection[Figure]) -> dict[str, list[str]]:
    """Return the names of the cells that lack each of the needed figures."""
    lacks = {cell.name: cell.lacks for cell in cells}
    missing = {
        figure.value: sorted(name for name in lacks if figure in lacks[name]) for figure in needed
    }
    return {figure: names for figure, names in missing.items() if names}
