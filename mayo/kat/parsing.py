"""Reading request and response files, one record at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mayo._support.fields import Fields
from mayo._support.formats import Document
from mayo._support.text import split_field, unknown_field, without_comment
from mayo.errors import InvalidValue
from mayo.kat.entries import entry, hex_entry
from mayo.kat.records import BYTES_FIELDS, FIELDS, RECORDS_FORMAT, Record
from mayo.primitives.drbg import SEED_BYTES

_RESULTS = ("pk", "sk", "smlen", "sm")
_HEADER_KEPT = 1000  # characters


class Located(NamedTuple):
    """A record, the line of each of its fields, and the comments that the file begins with."""

    record: Record
    lines: dict[str, int]
    header: str


def _sized(fields: Fields, name: str, length_name: str) -> bytes:
    """Return a hex field whose length another field states."""
    length, data = fields.number(length_name), fields.hex(name)
    if length == 0 and data == b"\0":  # NIST's way to write no bytes
        return b""
    if len(data) != length:
        raise InvalidValue(
            f"{fields.at(name)} has {len(data)} bytes, but {length_name} "
            f"(line {fields.lines[length_name]}) says {length}"
        )
    return data


def _record(fields: Fields) -> Record:
    count, seed = fields.number("count"), fields.hex("seed")
    if len(seed) != SEED_BYTES:
        raise InvalidValue(f"{fields.at('seed')} must have {SEED_BYTES} bytes, not {len(seed)}")
    msg = _sized(fields, "msg", "mlen")
    empty = [name for name in _RESULTS if not fields.text(name)]
    if len(empty) == len(_RESULTS):
        return Record(count, seed, msg)
    if empty:
        raise InvalidValue(f"{fields.at(empty[0])} is empty: the record is truncated")
    return Record(
        count, seed, msg, fields.hex("pk"), fields.hex("sk"), _sized(fields, "sm", "smlen")
    )


def _truncated(lines: dict[str, int]) -> InvalidValue:
    return InvalidValue(
        f"line {max(lines.values())}: the record that starts at line {lines['count']} is "
        f"truncated: it has no {', '.join(name for name in FIELDS if name not in lines)}"
    )


def _field(number: int, line: str) -> tuple[str, str]:
    if line[0] in "{[" and "=" not in line:
        raise InvalidValue(f"line {number}: this looks like JSON, which must be one object, alone")
    name, value = split_field(number, line)
    if name not in FIELDS:
        raise unknown_field(number, name, f"a record has {', '.join(FIELDS)}")
    return name, value


def parse_records(numbered_lines: Iterable[tuple[int, str]]) -> Iterator[Located]:
    """Yield at least one record, or raise InvalidValue with the line that is wrong."""
    fields, header, number, found = Fields(), "", 1, False
    for number, whole_line in numbered_lines:
        line, lines = without_comment(whole_line), fields.lines
        if not line:
            if not (found or lines) and whole_line.strip():
                header = f"{header} {whole_line.strip().lstrip('#')}"[-_HEADER_KEPT:]
            continue
        name, value = _field(number, line)
        if name == "count" and lines:
            raise _truncated(lines)
        if name != "count" and not lines:
            raise InvalidValue(f"line {number}: a record must start with count, not with {name}")
        if name in lines:
            raise InvalidValue(f"line {number}: {name} was given already, at line {lines[name]}")
        fields.add(number, name, value)
        if len(lines) == len(FIELDS):
            yield Located(_record(fields), lines, header.strip())
            fields, found = Fields(), True
    if fields.lines:
        raise _truncated(fields.lines)
    if not found:
        raise InvalidValue(f"line {number}: the file is empty: it ends with no record")


def json_records(document: Document) -> Iterator[Located]:
    """Yield what ``mayo kat generate --json`` wrote. Its set stands in for a header."""
    RECORDS_FORMAT.check_version(entry(document, "version", int, "the file"))
    if not (records := entry(document, "records", list, "the file")):
        raise InvalidValue("the file is empty: it has no record")
    for fields in records:
        count = entry(fields, "count", int, "a record")
        data = {name: hex_entry(fields, name, f"record {count}") for name in BYTES_FIELDS}
        yield Located(Record(count, **data), dict.fromkeys(FIELDS, 0), str(document.get("set")))
