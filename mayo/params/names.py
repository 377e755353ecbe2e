"""The names of parameter sets."""

import re

from mayo._support.inputs import brief
from mayo.errors import InvalidParameters, UnknownSet
from mayo.params import official
from mayo.params.shape import REVISIONS, Shape

# The ARM paper's Table 2, the k = 14 set of its Table 4, and the older sets of its Table 1.
# It defines no byte format, so they take round 2's.
_ARM_PAPER = {
    "arm1": Shape(66, 64, 7, 10, "r2", level=1),
    "arm3": Shape(98, 96, 8, 12, "r2", level=3),
    "arm5": Shape(131, 128, 10, 13, "r2", level=5),
    "arm1-k14": Shape(66, 64, 7, 14, "r2", level=1),
    "arm1-old": Shape(66, 67, 5, 14, "r2", level=1),
    "arm3-old": Shape(98, 99, 6, 17, "r2", level=3),
    "arm5-old": Shape(130, 132, 7, 19, "r2", level=5),
}

NAMED = {
    name: Shape(**values._asdict(), revision=name.partition("-")[2])
    for name, values in official.SETS.items()
} | _ARM_PAPER

NAMES_IN_WORDS = (
    f"mayo{{1,2,3,5}}-{{{','.join(REVISIONS)}}}, {', '.join(_ARM_PAPER)} "
    "and custom-N-M-O-K-REVISION"
)
_NAME_OF = {shape: name for name, shape in NAMED.items()}

_CUSTOM = re.compile(
    r"custom-(\d{1,9})-(\d{1,9})-(\d{1,9})-(\d{1,9})-(r\w{1,9})"
    r"(?:-l(\d))?(-nonstrict)?(-x[0-9a-f]{8})?",
    re.ASCII,
)


def name_of(shape: Shape) -> str:
    """Return the name of the set that has this shape and the default f(z) and schedule."""
    return _NAME_OF.get(shape) or custom_name(shape)


def custom_name(shape: Shape) -> str:
    """Return the name that spells out a shape, such as "custom-70-64-9-8-r2"."""
    level = f"-l{shape.level}" if shape.level != 1 else ""
    mark = "-nonstrict" if shape.departures else ""
    return f"custom-{shape.n}-{shape.m}-{shape.o}-{shape.k}-{shape.revision}{level}{mark}"


def parse_name(name: str) -> tuple[Shape, bool]:
    """Return the shape that a name stands for, and whether the set is strict."""
    if not isinstance(name, str):
        raise TypeError(f"a parameter set's name must be a str, not {type(name).__name__}")
    key = name.strip().lower().replace("_", "-").replace("mayo-", "mayo")
    if key in NAMED:
        return NAMED[key], not NAMED[key].departures
    shown = brief(name)
    if f"{key}-r1" in NAMED:
        choices = ", ".join(f"{key}-{revision}" for revision in REVISIONS)
        raise InvalidParameters(f"{shown} does not say which revision: choose one of {choices}")
    if key.startswith("meds"):
        raise UnknownSet(f"{shown} names a set of MEDS, where one of MAYO is needed")
    custom = _CUSTOM.fullmatch(key)
    if custom is None:
        raise UnknownSet(f"unknown parameter set {shown}: the names are {NAMES_IN_WORDS}")
    n, m, o, k, revision, level, nonstrict, fingerprint = custom.groups()
    if fingerprint:
        raise InvalidParameters(
            f"{shown} has an f(z) or a schedule of its own, which a name cannot hold: "
            "take the set from a key file, or pass them to Params"
        )
    return Shape(int(n), int(m), int(o), int(k), revision, int(level or 1)), not nonstrict
