"""Area, period and energy in standard cells and SRAM macros, from a user's Liberty files.

``reading`` turns the files into a ``Library``, and ``mapping`` a design into a ``Netlist`` of its
cells. ``area`` and ``power`` add up that netlist's figures.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mayo.errors import InvalidValue
from mayo.hw.asic import area, mapping
from mayo.hw.asic.cells import Figure
from mayo.hw.asic.reading import Liberty, Patterns, load_library, paths, patterns
from mayo.hw.asic.results import AsicSynthesis, Energy
from mayo.hw.verilog.design import Design

if TYPE_CHECKING:
    from mayo.hw.asic.power import Meter

__all__ = [
    "AsicSynthesis",
    "Energy",
    "Liberty",
    "Patterns",
    "energy_meter",
    "load_library",
    "paths",
    "patterns",
    "synthesize",
]


def synthesize(
    design: Design, blocks: Mapping[str, str], liberty: Liberty = None, exclude_cells: Patterns = ()
) -> AsicSynthesis:
    """Map a design to a library. ``blocks`` gives the name to report for each submodule."""
    library = load_library(liberty, exclude_cells)
    return area.summary(mapping.mapped(design, blocks, library), library)


def energy_meter(
    design: Design, blocks: Mapping[str, str], liberty: Liberty, exclude_cells: Patterns = ()
) -> "Meter":
    """Map a design to a library, and return what runs requests on its gates and costs them."""
    files = paths(liberty)
    if not files:
        raise InvalidValue("energy needs Liberty files: the generic library has no figures for it")
    library = load_library(files, exclude_cells)
    if not library.volts:
        raise InvalidValue(
            f"energy needs the supply voltage, and {library.name} has no nom_voltage"
        )
    if all(Figure.OUTPUT_ENERGY in gate.lacks for gate in library.gates):
        raise InvalidValue(f"energy needs tables of internal power, and {library.name} has none")
    netlist = mapping.mapped(design, blocks, library).netlist

    from mayo.hw.asic.power import Meter  # which loads numba

    return Meter(netlist, library)
