"""The digests of the official response files."""

import hashlib
import json
from functools import cache
from pathlib import Path

from mayo.errors import InvalidValue
from mayo.kat.records import Record, standard_request
from mayo.registry import AnyParams


@cache
def _digests() -> dict[str, dict[str, str]]:
    here = Path(__file__).resolve().parent
    # A wheel carries the file inside the package; a checkout keeps it with the other vectors.
    path = here / "digests.json"
    if not path.exists():
        path = here.parents[1] / "kat" / "digests.json"
    return json.loads(path.read_text(encoding="utf-8"))["sets"]


def published_digests(p: AnyParams) -> dict[str, str]:
    """Return the SHA-256 of the official "file" and its "first_record", as far as published."""
    return dict(_digests().get(p.name, {}))


def set_with_first_record(record: Record) -> str | None:
    """Return the name of the set whose official file begins with this record, if there is one."""
    digest = hashlib.sha256(record.to_text().encode()).hexdigest()
    names = (name for name, digests in _digests().items() if digests["first_record"] == digest)
    return next(names, None)


def matches_published(p: AnyParams, public_key: bytes, signature: bytes) -> bool:
    """Whether these results for ``standard_inputs(p)`` make the official first record."""
    digest = published_digests(p).get("first_record")
    if digest is None:
        raise InvalidValue(f"no known answer has been published for {p.name}")
    record = standard_request(0).answered(p, public_key, signature)
    return hashlib.sha256(record.to_text().encode()).hexdigest() == digest
