"""What the registers and memories of a MAYO core are for, told by their names."""

import re
from collections.abc import Mapping

from mayo.hw.mayo.routines import ScalarMap
from mayo.hw.sim.instrumented import Place
from mayo.params import Params
from mayo.physical.targets.base import Group

OPENED = r".*\.opener\.opened"
"""The only registers in which a masked core's shares meet."""

PUBLIC = r"engine\.intake\.(public_seed|salt|target)"
"""The registers in which any other core keeps public values."""

INSTRUCTION = r"engine\.controller\.issue\.(?!step|phase).*"
"""To zero these is to skip an instruction: the one in the issue stage, and its progress."""

POOL = "masks.seed"
"""The pool from which the masks are keyed. It has the name of the generator's port."""

GUARD_STEP = "guard.step"

_VINEGAR = r"engine\.share\d\.scalars\.vectors"  # the memories that begin with it
_SEED = r"engine\.(ctr|intake\.(seed1?|salt|digest|randomizer))|(twin_)?vault\.share\d"
_KECCAK = r"engine\.intake\.keccak\.(?!opener).*"
_LANE_BITS = 64  # a smaller place in Keccak is its control, and not its state
# Amaranth names the intake's address in its ROM after the port, "fetch__addr".
_COUNTERS = (
    r"(twin_)?guard\.number|engine\.(ctr"
    r"|controller\.sequencer\.(counter\d|loops\.(flow|counters|total\d))"
    r"|controller\.issue\.(group|number)"
    r"|intake\.(number|fetch__addr|keccak\.(.*\.)?(step|position)))"
)
# The registers of data. All others are control, so a new register is tried unless it is named here.
_DATA = (
    r"engine\.(sources__2|share\d\.(alus\.(factors|scalar|column\d+\.(acc|added|result))\d*"
    r"|banks\.(chosen|fetched|latched|word|bank\d+_read)\d*|bus_ring\.(ring|summed)))"
    r"|masks\.(generator\..*|seed|previous)|(twin_)?guard\.fed\d"
)
_LEAST_DATA_BITS = 24  # in the units that hash, encrypt and buffer, from which a register is data
_DATA_UNITS = r"engine\.(intake\.(?!move|scalars|keccak\.control)|keystream|P3|share\d\.scalars).*"


def named(places: Mapping[str, Place], pattern: str) -> list[str]:
    """Return the places whose whole name matches a regular expression."""
    return [name for name in places if re.fullmatch(pattern, name)]


def _is_control(name: str, place: Place) -> bool:
    wide = re.fullmatch(_DATA_UNITS, name) and place.width >= _LEAST_DATA_BITS
    return not (place.depth or wide or re.fullmatch(_DATA, name))


def groups(places: Mapping[str, Place], p: Params) -> dict[str, Group]:
    """Return the places that "vinegar", "seed", "counters" and "control" stand for."""

    def whole(names: list[str]) -> Group:
        return [(name, places[name].words) for name in names]

    keccak_state = [
        name
        for name in named(places, _KECCAK)
        if places[name].width * len(places[name].words) >= _LANE_BITS
    ]
    vinegar = range(ScalarMap(p).vinegar_words)
    return {
        "vinegar": [(name, vinegar) for name in named(places, _VINEGAR)],
        "seed": whole(named(places, _SEED) + keccak_state),
        "counters": whole(named(places, _COUNTERS)),
        "control": whole([name for name, place in places.items() if _is_control(name, place)]),
    }
