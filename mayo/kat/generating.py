"""Writing a response file, a record at a time."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from mayo._support.inputs import whole_number
from mayo._support.notices import progress_bar
from mayo._support.text import MAX_LINE, parse_number
from mayo.errors import InvalidValue
from mayo.kat.implementations import answer, implementation
from mayo.kat.opening import Source
from mayo.kat.reading import read_records
from mayo.kat.records import RECORDS_FORMAT, STANDARD_RECORDS, Record, header, standard_requests
from mayo.registry import AnyParams, scheme_of

_MAX_FIELD_BYTES = (MAX_LINE - len("sm = ")) // 2
# NIST's messages grow by 33 bytes a record, and these leave room in a line for a signature.
_MAX_STANDARD_RECORDS = 50_000


def first_requests(source: Source | None, count: int | None, *, progress: bool) -> Iterator[Record]:
    """Yield the requests of a file, or else NIST's, and with ``count`` only the first ones."""
    if source is not None:
        yield from islice(read_records(source, progress=progress), count)
        return
    count = STANDARD_RECORDS if count is None else count
    whole_number(count, "the number of NIST's records", least=1, most=_MAX_STANDARD_RECORDS)
    with progress_bar(progress, total=count, unit=" records") as bar:
        for record in standard_requests(count):
            yield record
            bar.update()


def generate(
    p: AnyParams, *, requests: Iterable[Record] | None = None, on: str = "numba"
) -> Iterator[Record]:
    """Yield the response to each request, by default to NIST's hundred."""
    scheme_of(p)  # raises TypeError for what is no set
    machine = implementation(p, on)
    return map(partial(answer, machine), standard_requests() if requests is None else requests)


def _require_room(what: str, length: int) -> None:
    if length > _MAX_FIELD_BYTES:
        raise InvalidValue(
            f"{what}, of {length:,} bytes, does not fit in a line: the limit is {MAX_LINE:,} "
            f"characters, or {_MAX_FIELD_BYTES:,} bytes. JSON (--json) has no such limit"
        )


def response_text(p: AnyParams, records: Iterable[Record]) -> Iterator[str]:
    """Yield a response file, a record at a time. What ``check`` could not read is refused."""
    _require_room(f"a {p.name} public key", p.public_key_bytes)
    _require_room(f"a {p.name} signature", p.signature_bytes)
    # The header waits for the first record, so that a failure at the start writes nothing.
    start = header(p)
    for record in records:
        parse_number(str(record.count), "a record's count")  # as reading it would
        signed_bytes = p.signature_bytes + len(record.msg)
        _require_room(f"count = {record.count}: the message with its signature", signed_bytes)
        yield f"{start}{record.to_text()}\n"
        start = ""


def response_json(p: AnyParams, records: Iterable[Record]) -> Iterator[str]:
    """Yield what ``mayo kat generate --json`` writes, for one record or more."""
    # The text around a list of one null is what goes before and after the records.
    document = RECORDS_FORMAT.document({"set": p.name, "records": [None]})
    start, _, end = json.dumps(document, indent=2).rpartition("    null")
    for record in records:
        yield start + textwrap.indent(json.dumps(record.to_dict(), indent=2), "    ")
        start = ",\n"
    yield f"{end}\n"
