"""The options that a MAYO core gets unless they are given, and those that do not go together."""

from collections.abc import Sequence

from mayo.errors import InvalidValue
from mayo.hw.host.options import OptionValue
from mayo.hw.lib.timing import (
    FOLDED_KECCAK_WIDTHS,
    KECCAK_STATE_BITS,
    SERIAL_KECCAK_WIDTH,
    ceil_div,
)
from mayo.params import Params

Values = dict[str, OptionValue]

DEFAULT_TAU = 8
# The compact preset's width: the least at which its one ALU keeps up with an iterative AES at
# level 1. Signing uses each word of P1 twice.
COMPACT_WIDTH, COMPACT_SIGNING_WIDTH = 40, 80
COMPACT_MASKED_WIDTH = 32  # a mask for a slice then takes two copies of the generator
_AES_BLOCK_BYTES = 16
# The options as a masked core must have them.
_WHEN_MASKED: Values = {
    "on_the_fly": True,
    "banked": True,
    "transposer": "none",
    "unrolled": True,
    "solver": "jordan",
}
# And as a core for several sets must.
_WHEN_SEVERAL_SETS: Values = {"on_the_fly": True, "transposer": "none"}


def matched_aes_cores(p: Params) -> int:
    """Return how many AES cores give a whole m-vector at a time."""
    return ceil_div(p.m_bytes, _AES_BLOCK_BYTES)


def preset(name: str, p: Params, *, signs: bool, masked: bool) -> Values:
    """Return the defaults that a preset gives, if ``p`` is the set with the longest vectors."""
    if name == "compact":
        width = COMPACT_SIGNING_WIDTH if signs else COMPACT_WIDTH
        keccak_width = min(FOLDED_KECCAK_WIDTHS)
        if masked:
            width, keccak_width = COMPACT_MASKED_WIDTH, SERIAL_KECCAK_WIDTH
        width = min(width, p.m)
        return {"aes": "iterative", "aes_cores": 1, "keccak_width": keccak_width, "width": width}
    cores = matched_aes_cores(p)
    return {"aes": "pipelined", "aes_cores": cores, "keccak_width": KECCAK_STATE_BITS}


def choose_transposer(values: Values, p: Params) -> None:
    """Fill in ``transposer`` and ``tau``, which the schedule and the solver may imply."""
    echelon = values["solver"] == "echelon"
    by_rows = values["schedule"] == "paper" or echelon or "tau" in values
    transposer = values.setdefault("transposer", "shift" if by_rows else "none")
    if transposer == "shift":
        values.setdefault("tau", min(DEFAULT_TAU, p.m))
    elif "tau" in values:
        raise InvalidValue(f"tau is the width of transposer='shift', not of {transposer!r}")
    if echelon and transposer == "none":
        raise InvalidValue("solver='echelon' works on rows, and so needs a transposer")


def check_masked(values: Values) -> None:
    """Refuse the options that a masked core cannot have."""
    for name, needed in _WHEN_MASKED.items():
        if values.get(name) != needed:
            raise InvalidValue(
                f"a masked core cannot have {name}={values[name]!r}: "
                "alus, width, aes, aes_cores and keccak_width make it smaller"
            )
    if values["schedule"] == "paper":
        raise InvalidValue("a masked core cannot have schedule='paper'")
    if values["keccak_width"] in FOLDED_KECCAK_WIDTHS:
        raise InvalidValue(
            f"a masked core's keccak_width is {KECCAK_STATE_BITS} or {SERIAL_KECCAK_WIDTH}, "
            f"not {values['keccak_width']}"
        )
    if values["operations"] == ("verify",):
        raise InvalidValue("a core that only verifies has no secret to mask")


def check_several_sets(values: Values, sets: Sequence[Params]) -> None:
    """Refuse the sets or the options that one circuit cannot have together."""
    if len(encodings := {p.encoding for p in sets}) > 1:
        raise InvalidValue(
            f"a core's sets must have one encoding, not {' and '.join(sorted(encodings))}"
        )
    for name, needed in _WHEN_SEVERAL_SETS.items():
        if values[name] != needed:
            raise InvalidValue(f"a core for several sets cannot have {name}={values[name]!r}")
