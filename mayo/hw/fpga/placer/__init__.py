"""Placement for an ECP5 that leaves room for the wires.

nextpnr's own placers take no notice of how many wires a part of the device can carry. A whole
round of Keccak or the wide engine then does not route. nextpnr checks what this one chooses.
"""

import numpy as np

from mayo.hw.fpga.placer.annealing import anneal, legalise
from mayo.hw.fpga.placer.fabric import FABRICS
from mayo.hw.fpga.placer.packed import Cells, Packed
from mayo.hw.fpga.placer.spreading import spread


def place(cells: Cells, device: str, seed: int, *, progress: bool = False) -> dict[str, str]:
    """Return the place of each of nextpnr's packed cells, but for pins and clocks."""
    fabric, packed, random = FABRICS[device], Packed(cells), np.random.default_rng(seed)
    sites = fabric.sites()
    spread(packed, sites, random)
    anneal(packed, sites, legalise(packed, sites), random, progress)
    at = packed.macros[["x", "y", "z"]].tolist()
    return {
        name: fabric.name(cells[name]["type"], at[i][0] + dx, at[i][1], at[i][2] + slot)
        for name, (i, dx, slot) in packed.seats.items()
    }
