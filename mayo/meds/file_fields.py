"""How key files and response files name a set of MEDS."""

from mayo._support.fields import Fields
from mayo.meds.params import Params

KEY_FIELDS = ("q", "n", "s", "t", "w", "tree_seed_bytes", "digest_bytes")


def to_fields(p: Params) -> dict[str, object]:
    """Return the values by which a key file describes its set."""
    return {name: getattr(p, name) for name in KEY_FIELDS}


def from_fields(fields: Fields) -> Params:
    """Return the set that a key file's fields describe."""
    return Params(**{name: fields.number(name) for name in KEY_FIELDS})


def response_title(p: Params) -> str:
    """Return the set's name as the first line of the MEDS team's response files has it."""
    official = "toy" if p.name == "meds-toy" else p.name.upper()
    return official if p.name in Params.names() else p.name


def sizes(name: str) -> Params:
    """Return the named set, which is as quick to make as its sizes are."""
    return Params.named(name)
