"""How key files and response files name a set of MAYO."""

import re

from mayo._support.fields import Fields
from mayo.params import Params
from mayo.params.names import parse_name
from mayo.params.shape import REVISIONS, Shape

KEY_FIELDS = ("n", "m", "o", "k", "revision", "level", "strict", "f_tail", "schedule")


def to_fields(p: Params) -> dict[str, object]:
    return {
        **{name: getattr(p, name) for name in ("n", "m", "o", "k", "revision", "level")},
        "strict": "false" if p.departures else "true",
        "f_tail": " ".join(map(str, p.f_tail)),
        "schedule": " ".join(str(e) for row in p.schedule for e in row),
    }


def from_fields(fields: Fields) -> Params:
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
    """The official files do not name the revision."""
    official = re.fullmatch(r"mayo(\d)-r\w+", p.name)
    return f"MAYO_{official[1]}" if official else p.name


def sizes(name: str) -> Shape:
    """Return what has a set's sizes, without the search for f(z) that making the set takes."""
    return parse_name(name)[0]
