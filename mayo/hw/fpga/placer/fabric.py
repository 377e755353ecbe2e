"""Where an ECP5 has logic, block RAMs and multipliers, under nextpnr's names."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

LUTS = 8  # in a tile of logic. Its slots are these, and then as many flip-flops.
RIM = 2  # the tiles on each side that hold the pins, which nextpnr places


class Site(IntEnum):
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
            sites[x : x + 8 : 2, self.ram_rows] = Site.RAM
            for pair in (x, x + 4):
                sites[pair : pair + 2, self.multiplier_rows] = Site.MULTIPLIER
        return sites

    def name(self, cell_type: str, x: int, y: int, slot: int) -> str:
        if cell_type in ("DP16KD", "MULT18X18D"):
            offset = x - max(start for start in self.groups if start <= x)
            place = f"EBR{offset // 2}" if cell_type == "DP16KD" else f"MULT18_{offset}"
        else:
            part = {"TRELLIS_COMB": f"K{slot % 2}", "TRELLIS_FF": f"FF{slot % 2}"}.get(cell_type)
            place = f"SLICE{'ABCD'[slot % LUTS // 2]}.{part or 'RAMW'}"
        return f"X{x}/Y{y}/{place}"


def _groups(left: int, right: int) -> tuple[int, ...]:
    """The clock's spine takes two columns between the halves."""
    return tuple(4 + 9 * i + 2 * (i >= left) for i in range(left + right))


FABRICS = {
    "LFE5U-25F": Fabric(73, 51, (25, 37), (13,), _groups(3, 4)),
    "LFE5U-45F": Fabric(91, 72, (10, 34, 58), (22, 46), _groups(4, 5)),
    "LFE5U-85F": Fabric(127, 96, (22, 46, 70, 82), (10, 34, 58), _groups(7, 6)),
}
