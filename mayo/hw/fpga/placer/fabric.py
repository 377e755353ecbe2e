"""Where an ECP5 has logic, block RAMs and multipliers, under nextpnr's names."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

LUTS = 8  # in a tile of logic. Its slots are these, and then as many flip-flops.
RIM = 2  # the tiles on each side that hold the pins, which nextpnr places
_GROUP_WIDTH, _GROUP_PITCH, _FIRST_GROUP = 8, 9, 4  # in tiles, of four block RAMs or multipliers
_SPINE_WIDTH = 2  # the clock's columns, between the device's halves


class Site(IntEnum):
    """What a tile can hold."""

    NONE = 0
    LOGIC = 1
    RAM = 2
    MULTIPLIER = 3


class Fabric(NamedTuple):
    """Block RAMs and multipliers lie in rows, four to a group, and ``groups`` start at these x."""

    width: int
    height: int
    ram_rows: tuple[int, ...]
    multiplier_rows: tuple[int, ...]
    groups: tuple[int, ...]

    def sites(self) -> np.ndarray:
        """Return the ``Site`` at each [x, y]."""
        sites = np.zeros((self.width, self.height), np.int8)
        sites[RIM:-RIM, RIM:-RIM] = Site.LOGIC
        sites[:, self.ram_rows + self.multiplier_rows] = Site.NONE
        for x in self.groups:
            sites[x : x + _GROUP_WIDTH : 2, self.ram_rows] = Site.RAM
            for pair in (x, x + _GROUP_WIDTH // 2):
                sites[pair : pair + 2, self.multiplier_rows] = Site.MULTIPLIER
        return sites

    def name(self, cell_type: str, x: int, y: int, slot: int) -> str:
        """Return nextpnr's name for a cell's place."""
        if cell_type in ("DP16KD", "MULT18X18D"):
            offset = x - max(start for start in self.groups if start <= x)
            place = f"EBR{offset // 2}" if cell_type == "DP16KD" else f"MULT18_{offset}"
        else:
            part = {"TRELLIS_COMB": f"K{slot % 2}", "TRELLIS_FF": f"FF{slot % 2}"}.get(cell_type)
            place = f"SLICE{'ABCD'[slot % LUTS // 2]}.{part or 'RAMW'}"
        return f"X{x}/Y{y}/{place}"


def _groups(left: int, right: int) -> tuple[int, ...]:
    """Return the x at which each group starts, given how many lie on each side of the spine."""
    starts = [_FIRST_GROUP + _GROUP_PITCH * group for group in range(left + right)]
    return (*starts[:left], *(start + _SPINE_WIDTH for start in starts[left:]))


FABRICS = {
    "LFE5U-25F": Fabric(73, 51, (25, 37), (13,), _groups(3, 4)),
    "LFE5U-45F": Fabric(91, 72, (10, 34, 58), (22, 46), _groups(4, 5)),
    "LFE5U-85F": Fabric(127, 96, (22, 46, 70, 82), (10, 34, 58), _groups(7, 6)),
}
