"""A sweep as CSV and as JSON, written and read back."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from mayo._support.files import PathLike, blaming
from mayo._support.formats import Document, Format
from mayo._support.inputs import brief, one_of
from mayo._support.tables import Table
from mayo._support.text import decode
from mayo.analysis.sweeps import spreadsheets
from mayo.analysis.sweeps.points import (
    IN_EVERY_FILE,
    KINDS,
    METHODS,
    TOOL_FIGURES,
    SweepPoint,
    cell,
    core_of,
    counted_areas,
    cycles_method,
)
from mayo.errors import InvalidValue
from mayo.hw.host.catalogue import OPTIONS
from mayo.hw.host.protocol import MESSAGE_BYTES

FORMAT = Format("mayo-hw-sweep")
MOST_BYTES = 2**30  # which holds the JSON of the largest grid
LARGEST_FIGURE = 10**15  # a spreadsheet keeps no more digits

_NO_SWEEP = "not the CSV or JSON of a sweep, or one that is cut short"
# A set's name is read in any letter case. Anything else is a user's label, and is kept as it is.
_SET_NAME = re.compile(r"\s*(mayo|meds|arm|custom)[\w-]+\s*", re.IGNORECASE)
_PIECE_BYTES = 2**20


class _Part(NamedTuple):
    """The points of a JSON file, or one row of a CSV, with the method that the file states."""

    method: str
    records: Iterable[object]


def _columns(points: Sequence[SweepPoint]) -> list[str]:
    """Return the fields that every file has, and those of the others that a point has."""
    return [
        name
        for name in KINDS
        if name in IN_EVERY_FILE or any(getattr(point, name) is not None for point in points)
    ]


def _context(method: str) -> Document:
    cycles = cycles_method(method)
    return {"method": method, "cycles_method": cycles, "message_bytes": MESSAGE_BYTES}


def to_dict(method: str, points: Sequence[SweepPoint]) -> Document:
    columns = _columns(points)
    records = [{name: cell(getattr(point, name)) for name in columns} for point in points]
    return FORMAT.document({**_context(method), "points": records})


def to_csv(method: str, points: Sequence[SweepPoint]) -> str:
    columns = _columns(points)
    context = _context(method) | {"format": FORMAT.name, "format_version": FORMAT.version}
    rows = [
        [*(cell(getattr(point, name)) for name in columns), *context.values()] for point in points
    ]
    return Table("", [*columns, *context], rows).to_csv()


def load(path: PathLike) -> tuple[str, tuple[SweepPoint, ...]]:
    """Return the method and the points of a CSV or JSON file."""
    with blaming(path):
        text = _text(path).lstrip()
        parts = [_json_part(text)] if text.startswith("{") else _csv_parts(text)
        methods = set()
        points: list[SweepPoint] = []
        for method, records in parts:
            methods.add(method)
            for record in records:
                with blaming(f"point {len(points) + 1}"):
                    points.append(_point(record, method))
        if len(methods) != 1:
            raise InvalidValue(
                f"a sweep has points of one method, and this file has {len(methods)}"
            )
        return methods.pop(), tuple(points)


def _text(path: PathLike) -> str:
    """Return a file's text. One that is no sweep or too large is refused before it is all read."""
    with open(path, "rb") as file:
        data = bytearray(file.read(_PIECE_BYTES))
        head = decode(bytes(data)).lstrip().lower()
        if not head.startswith("{") and FORMAT.name not in head:
            raise InvalidValue(_NO_SWEEP)
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        while max(size, len(data)) <= MOST_BYTES:
            if not (piece := file.read(_PIECE_BYTES)):
                return decode(bytes(data))
            data += piece
    raise InvalidValue(f"larger than the limit of {MOST_BYTES:,} bytes")


def _word(value: object) -> str:
    return str(value).strip().lower()


def _checked_method(version: object, method: object) -> str:
    """Return the method that a file states, if this release can read its version."""
    FORMAT.check_version(spreadsheets.parsed(_word(version), int))
    return one_of(_word(method), METHODS, "the method")


def _json_part(text: str) -> _Part:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidValue(f"not valid JSON: {error}") from None
    if _word(document.get("format")) != FORMAT.name:
        raise InvalidValue(_NO_SWEEP)
    method = _checked_method(document.get("version"), document.get("method"))
    if not isinstance(document.get("points"), list):
        raise InvalidValue("this sweep has no list of points")
    return _Part(method, document["points"])


def _csv_parts(text: str) -> Iterator[_Part]:
    for line, row in spreadsheets.rows(text, ("set", "format"), texts=("set", "error")):
        with blaming(f"line {line}"):
            if _word(row.get("format")) != FORMAT.name:
                raise InvalidValue(f"{_NO_SWEEP}: delete any row that is no point, such as totals")
            method = _checked_method(row.get("format_version"), row.get("method"))
        yield _Part(method, [row])


def _point(record: object, method: str) -> SweepPoint:
    """Return the point of a JSON object or a CSV row, which needs an error or every figure."""
    if not isinstance(record, dict):
        raise InvalidValue("it is not an object")
    given = {name: record[name] for name in KINDS if record.get(name) is not None}
    whole_numbers = (value for name, value in given.items() if KINDS[name] is int)
    marks = spreadsheets.thousands_marks(whole_numbers)
    values: dict[str, Any] = {name: _value(name, value, marks) for name, value in given.items()}
    if "set" not in values:
        raise InvalidValue("set is missing")
    point = SweepPoint(**values)
    core = core_of(point)
    if point.error is None:
        cycles = [f"{operation}_cycles" for operation in values.get("operations", core.OPERATIONS)]
        for name in (*cycles, *counted_areas(core), *TOOL_FIGURES.get(method, ())):
            if name not in values:
                raise InvalidValue(f"{name} is missing")
    return point


def _value(name: str, given: object, marks: set[str]) -> object:
    """Return a field's checked value. ``marks`` are those that group thousands in its row."""
    kind = KINDS[name]
    value = spreadsheets.parsed(given, kind, marks) if isinstance(given, str) else given
    if kind is int and type(value) is float and value.is_integer():
        value = int(value)  # as pandas writes a column that has gaps
    if kind in (int, float):
        least = _least(name)
        if type(value) in (int, kind) and least <= cast(float, value) <= LARGEST_FIGURE:
            return value
        number = "a whole number" if kind is int else "a number"
        expected = f"{number} from {least} to 10^15, in plain digits"
    elif name in OPTIONS:
        with suppress(InvalidValue):
            return OPTIONS[name].check(_word(value) if isinstance(value, str) else value)
        expected = " or ".join(OPTIONS[name].choices or ("True", "False"))
    else:
        if isinstance(value, str) and value.encode(errors="replace").decode() == value:
            return _word(value) if name == "set" and _SET_NAME.fullmatch(value) else value
        expected = "valid Unicode text"
    raise InvalidValue(f"{name} must be {expected}, not {brief(given)}")


def _least(name: str) -> int:
    """Return the least value that a numeric field can have."""
    if name in OPTIONS:
        return OPTIONS[name].least
    return 1 if name.endswith("_cycles") else 0
