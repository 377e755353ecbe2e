"""How key files and response files name a set of MEDS."""

from mayo._support.fields import Fields
from mayo.meds.params import Params

KEY_FIELDS = ("q", "n", "s", "t", "w", "tree_seed_bytes", "digest_bytes")


def to_fields(p: Params) -> dict[str, object]:
    return {name: getattr(p, name) for name in KEY_FIELDS}


def from_fields(fields: Fields) -> Params:
    return Params(**{name: fields.number(name) for name in KEY_FIELDS})


def response_title(p: Params) -> str:
    official = "toy" if p.name == "meds-toy" else p.name.upper()
    return official if p.name in Params.names() else p.name


sizes = Params.named
