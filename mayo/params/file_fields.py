"""How key files and response files name a set of MAYO."""

import re

from mayo._support.fields import Fields
from mayo.params import Params
from mayo.params.names import parse_name
from mayo.params.shape import REVISIONS, Shape

KEY_FIELDS = ("n", "m", "o", "k", "revision", "level", "strict", "f_tail", "schedule")


def to_fields(p: Params) -> dict[str, object]:
    """Return the fields of a key file that describe its set in full."""
    return {
        **{name: getattr(p, name) for name in ("n", "m", "o", "k", "revision", "level")},
        "strict": "false" if p.departures else "true",
        "f_tail": " ".join(map(str, p.f_tail)),
        "schedule": " ".join(str(exponent) for row in p.schedule for exponent in row),
    }


def from_fields(fields: Fields) -> Params:
    """Return the set that a key file's fields describe."""
    k, schedule = fields.number("k"), fields.numbers("schedule")
    return Params(
        n=fields.number("n"),
        m=fields.number("m"),
        o=fields.number("o"),
        k=k,
        revision=fields.choice("revision", *REVISIONS),
        level=fields.number("level"),
        strict=fields.choice("strict", "true", "false") == "true",
        f_tail=fields.numbers("f_tail"),
        schedule=[schedule[start : start + k] for start in range(0, len(schedule), k or 1)],
    )


def response_title(p: Params) -> str:
    """Return the title of a response file. An official one does not name the revision."""
    official = re.fullmatch(r"mayo(\d)-r\w+", p.name)
    return f"MAYO_{official[1]}" if official else p.name


def sizes(name: str) -> Shape:
    """Return a named set's shape, which has its sizes and needs no search for f(z)."""
    return parse_name(name)[0]
