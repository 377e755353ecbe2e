"""Room for Keccak's wires.

nextpnr packs cells as densely as it may, and a whole round of Keccak then has more wires than its
part of an ECP5 can carry. So its LUTs are placed beside idle copies, which leave before routing.
"""

import re
from itertools import cycle, islice
from typing import Any

MOST_COPIES = 1.5  # of each LUT
FULLEST = 0.9  # the share of a device's LUTs that placement copes with
_PREFIX = "spacer$"

Netlist = dict[str, Any]


def _top(netlist: Netlist) -> dict[str, Any]:
    return next(x for x in netlist["modules"].values() if "top" in x["attributes"])


def crowded(netlist: Netlist) -> list[dict[str, Any]]:
    """Return the LUTs of every block that has all 25 lanes in registers."""
    top = _top(netlist)
    blocks = tuple(x[1] for name in top["netnames"] if (x := re.fullmatch(r"(.*\.)lane24", name)))
    return [
        x for name, x in top["cells"].items() if x["type"] == "LUT4" and name.startswith(blocks)
    ]


def add(netlist: Netlist, used: int, available: int) -> None:
    """Add as many as there is room for, given the LUTs of the design and of the device."""
    luts = crowded(netlist)
    number = max(0, int(min(MOST_COPIES * len(luts), FULLEST * available - used)))
    spread = luts[::2] + luts[1::2]  # so that a part of a copy covers the whole block
    for i, lut in enumerate(islice(cycle(spread), number)):
        inputs = {pin: net for pin, net in lut["connections"].items() if pin != "Z"}
        _top(netlist)["cells"][f"{_PREFIX}{i}"] = lut | {"connections": inputs}


def remove(placed: Netlist) -> None:
    top = _top(placed)
    top["cells"] = {name: x for name, x in top["cells"].items() if not name.startswith(_PREFIX)}
