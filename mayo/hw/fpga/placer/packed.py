"""nextpnr's packed netlist as arrays: the macros that move, and the nets that join them.

A macro is a cell, or cells that dedicated wires hold together: a LUT and its flip-flop, a wide
multiplexer, a carry chain or a LUT RAM.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mayo.hw.fpga.placer.fabric import LUTS, Site

Cells = dict[str, dict[str, Any]]

SITES = dict.fromkeys(("TRELLIS_COMB", "TRELLIS_FF", "TRELLIS_RAMW"), Site.LOGIC)
SITES |= {"DP16KD": Site.RAM, "MULT18X18D": Site.MULTIPLIER}
DEDICATED = re.compile(r"FCI|F1|FX[AB]|DI|WD|WAD\d")  # inputs that take no routing
_CLOCK = re.compile(r"CLK[AB]?|WCK")
_LUT_RAM = re.compile(r"(.*)\$(DPRAM_COMB|RAMW_BLOCK|RAMW_SLICE)(\d?)")

# A macro's first LUT is number z of tile (x, y), a multiple of `step`. It has parts[first:last],
# and takes the room of `bulk` LUTs in each.
MACRO = np.dtype(
    [(name, np.int16) for name in ("x", "y", "z", "step", "site")]
    + [("first", np.int32), ("last", np.int32), ("bulk", np.float32)],
    align=True,
)
# A slot that a macro fills. Flip-flops may share a tile if their `reset` is the same, and a slice
# if their `enable` is too. Both are 0 for anything else.
PART = np.dtype(
    [(name, np.int32) for name in ("macro", "reset", "enable")]
    + [("dx", np.int16), ("slot", np.int16)]
)
PIN = np.dtype([("macro", np.int32), ("dx", np.int32)])


class Seat(NamedTuple):
    """A cell's place in its macro."""

    macro: int
    dx: int
    slot: int


def ports(cell: dict[str, Any], direction: str) -> dict[str, int]:
    """Return the nets at a cell's inputs, but for its clocks, or at its outputs."""
    return {
        port: nets[0]
        for port, nets in cell["connections"].items()
        if nets and cell["port_directions"][port] == direction and not _CLOCK.fullmatch(port)
    }


def _ties(cells: Cells, drivers: dict[int, str]) -> Iterator[tuple[str, str, int]]:
    """Yield (a, b, n) where cell b must lie n LUTs after cell a."""
    for name, cell in cells.items():
        if ram := _LUT_RAM.fullmatch(name):
            yield f"{ram[1]}$DPRAM_COMB0", name, int(ram[3] or 0) + 4 * ram[2].startswith("RAMW")
        inputs = ports(cell, "input")
        for port, n in {"DI": 0, "FCI": -1, "F1": 1, "FXA": 1, "FXB": -1}.items():
            if port in inputs:
                driver = drivers[inputs[port]]
                second_level = "FX" in port and "FXA" in ports(cells[driver], "input")
                yield name, driver, n * (1 + second_level)


def _groups(cells: Cells, drivers: dict[int, str]) -> Iterator[dict[str, int]]:
    """Yield each macro's cells, with their distances in LUTs from its first."""
    tied = defaultdict(list)
    for a, b, n in _ties(cells, drivers):
        tied[a].append((b, n))
        tied[b].append((a, -n))
    seen: set[str] = set()
    for name in cells:
        if name not in seen:
            group, waiting = {name: 0}, [name]
            for a in waiting:
                fresh = {b: group[a] + n for b, n in tied[a] if b not in group}
                group |= fresh
                waiting += fresh
            seen.update(group)
            lowest = min(group.values())
            yield {x: n - lowest for x, n in group.items()}


class Packed:
    """``seats`` has every cell of the fabric. Net i joins ``pins[starts[i]:starts[i + 1]]``."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells = {name: x for name, x in cells.items() if x["type"] in SITES}
        self.drivers = {net: x for x in cells for net in ports(cells[x], "output").values()}
        self.seats: dict[str, Seat] = {}
        self._tags: dict[object, int] = {}
        macros = []
        parts: list[tuple[int, ...]] = []
        for number, group in enumerate(_groups(cells, self.drivers)):
            own = self._parts(number, group)
            carries = any("FCI" in ports(cells[x], "input") for x in group)
            step = LUTS if carries else 1 << max(group.values()).bit_length()
            site = SITES[cells[next(iter(group))]["type"]]
            step = step if site == Site.LOGIC else LUTS
            macros.append((0, 0, 0, step, site, len(parts), len(parts) + len(own), 1))
            parts += own
        self.macros, self.parts = np.array(macros, MACRO), np.array(parts, PART)
        nets = self._nets()
        self.pins = np.array([pin for net in nets for pin in net], PIN)
        self.starts = np.cumsum([0, *map(len, nets)])

    def _tag(self, cell: dict[str, Any], pins: str, parameters: str) -> int:
        key = [tuple(cell["connections"].get(x, ())) for x in pins.split()]
        key += [cell["parameters"].get(x) for x in parameters.split()]
        return self._tags.setdefault(tuple(key), len(self._tags) + 1)

    def _parts(self, number: int, group: dict[str, int]) -> list[tuple[int, ...]]:
        tags: dict[tuple[int, int], tuple[int, int]] = {}
        for name, n in group.items():
            cell, (dx, slot) = self.cells[name], divmod(n, LUTS)
            if cell["type"] == "TRELLIS_FF":
                slot += LUTS
                reset = self._tag(cell, "CLK LSR", "CLKMUX LSRMUX SRMODE")
                tags[dx, slot] = reset, self._tag(cell, "CE", "CEMUX GSR")
            else:
                tags[dx, slot] = 0, 0
                if "M" in ports(cell, "input"):  # which a lone flip-flop would need for its data
                    tags.setdefault((dx, slot + LUTS), (0, 0))
            self.seats[name] = Seat(number, dx, slot)
        return [(number, *tag, *place) for place, tag in tags.items()]

    def _nets(self) -> list[list[tuple[int, int]]]:
        """Return the tiles that each net joins. The design's ports are left out."""
        pins = {net: {self.seats[name][:2]: None} for net, name in self.drivers.items()}
        for name, cell in self.cells.items():
            for port, net in ports(cell, "input").items():
                if net in pins and not DEDICATED.fullmatch(port):
                    pins[net][self.seats[name][:2]] = None
        return [list(x) for x in pins.values() if len(x) > 1]
