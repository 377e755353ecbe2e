"""docs/parameters.md."""

from collections.abc import Iterator

from mayo.analysis.security.attacks import Pricing
from mayo.analysis.security.candidates import modelled_cycles
from mayo.analysis.security.coverage import standing
from mayo.params.names import NAMED, name_of
from mayo.params.official import FURTHER_ROUND_3
from mayo.params.shape import Shape

from .markdown import table

# The (n, m, o, k) that the default search finds. That takes half a minute, so a test repeats it.
FRONT = (
    (73, 80, 7, 12),
    (71, 72, 8, 9),
    (72, 70, 9, 8),
    (75, 68, 10, 7),
    (78, 66, 11, 6),
    (90, 66, 14, 5),
    (94, 64, 16, 4),
    (104, 64, 22, 3),
    (114, 64, 32, 2),
)


def _cells(p: Shape) -> list[object]:
    """Return a set's name, its bits, marked unless it meets its level, and its sizes."""
    name = f"`{name_of(p)}`" if name_of(p) in NAMED else str((p.n, p.m, p.o, p.k))
    marks = {"meets": "{:.1f}", "unsettled": "{:.1f}?", "below": "**{:.1f}**"}
    _, bits = Pricing().weakest(p)
    return [name, marks[standing(Pricing(), p)].format(bits), p.public_key_bytes, p.signature_bytes]


def front() -> Iterator[str]:
    ours = [Shape(*dimensions, "r3", 1) for dimensions in FRONT]
    theirs = {k: Shape(n, m, o, k, "r3", 1) for n, m, o, k in FURTHER_ROUND_3[1]}
    rows = []
    for k in sorted({p.k for p in ours} | theirs.keys(), reverse=True):
        right = _cells(theirs[k]) if k in theirs else [None] * 4
        found = [[*_cells(p), modelled_cycles(p, "sign")] for p in ours if p.k == k]
        rows += [left + right for left in found or [[None] * 5]]
    figures = "Bits", "Key", "Signature"
    yield table(("Our front", *figures, "Cycles", "The specification", *figures), rows, left=(0, 5))
