"""Edge vectors: cases that the standard ones miss. Which they are is each scheme's own."""

from mayo._support.formats import Document
from mayo._support.inputs import boolean, one_of
from mayo.kat.vectors import EDGE_FORMAT
from mayo.kat.wycheproof import KINDS, from_edge_vectors
from mayo.registry import AnyParams, scheme_of


def edge_vectors(p: AnyParams, *, wycheproof: bool | str = False) -> Document:
    """Return what ``mayo kat generate --edge`` writes.

    ``wycheproof`` asks for that project's layout instead: "verify" (or True) for the tests of
    verification, and "sign" for those of signing.
    """
    kind: str | None
    if isinstance(wycheproof, str):
        kind = one_of(wycheproof, KINDS, "wycheproof")
    else:
        kind = "verify" if boolean(wycheproof, "wycheproof") else None
    document = EDGE_FORMAT.document({"set": p.name, **scheme_of(p).tooling("edge").contents(p)})
    return document if kind is None else from_edge_vectors(p, document, kind)
