"""A sweep as CSV and as JSON, written and read back."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from mayo._support.files import PathLike, blaming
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
from mayo.hw.host.accelerator import MESSAGE_BYTES
from mayo.hw.host.catalogue import OPTIONS

MOST_BYTES = 2**30  # which holds the JSON of the largest grid
LARGEST_FIGURE = 10**15  # a spreadsheet keeps no more digits

_FORMAT, _VERSION = "mayo-hw-sweep", 1
_NO_SWEEP = "not the CSV or JSON of a sweep, or one that is cut short"
_SET = re.compile(r"\s*(mayo|meds|arm|custom)[\w-]+\s*", re.IGNORECASE)  # and no label of a user's
_PIECE_BYTES = 2**20


def _columns(points: Sequence[SweepPoint]) -> list[str]:
    """A later field is there only if a point has it."""
    return [
        x for x in KINDS if x in IN_EVERY_FILE or any(getattr(p, x) is not None for p in points)
    ]


def _context(method: str) -> dict[str, Any]:
    cycles = cycles_method(method)
    return {"method": method, "cycles_method": cycles, "message_bytes": MESSAGE_BYTES}


def to_dict(method: str, points: Sequence[SweepPoint]) -> dict[str, Any]:
    columns = _columns(points)
    records = [{name: cell(getattr(point, name)) for name in columns} for point in points]
    return {"format": _FORMAT, "version": _VERSION, **_context(method), "points": records}


def to_csv(method: str, points: Sequence[SweepPoint]) -> str:
    columns = _columns(points)
    context = _context(method) | {"format": _FORMAT, "format_version": _VERSION}
    rows = [[*(cell(getattr(x, name)) for name in columns), *context.values()] for x in points]
    return Table("", [*columns, *context], rows).to_csv()


def load(path: PathLike) -> tuple[str, tuple[SweepPoint, ...]]:
    """Return a file's method and points."""
    with blaming(path):
        text = _text(path).lstrip()
        methods, points = set(), []
        for method, records in _json_parts(text) if text.startswith("{") else _csv_parts(text):
            methods.add(method)
            for record in records:
                try:
                    points.append(_point(record, method))
                except InvalidValue as error:
                    raise InvalidValue(f"point {len(points) + 1}: {error}") from None
        if len(methods) != 1:
            raise InvalidValue(
                f"a sweep has points of one method, and this file has {len(methods)}"
            )
        return methods.pop(), tuple(points)


def _text(path: PathLike) -> str:
    with open(path, "rb") as file:
        data = bytearray(file.read(_PIECE_BYTES))
        head = decode(bytes(data)).lstrip().lower()
        if not head.startswith("{") and _FORMAT not in head:
            raise InvalidValue(_NO_SWEEP)
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        while max(size, len(data)) <= MOST_BYTES:
            if not (piece := file.read(_PIECE_BYTES)):
                return decode(bytes(data))
            data += piece
    raise InvalidValue(f"larger than the limit of {MOST_BYTES:,} bytes")


def _method(*header: Any) -> str:
    name, version, method = (str(x).strip().lower() for x in header)
    if name != _FORMAT:
        raise InvalidValue(_NO_SWEEP)
    if spreadsheets.parsed(version, int) != _VERSION:
        raise InvalidValue(f"this sweep has version {version:.20}, and we read {_VERSION}")
    return one_of(method, METHODS, "the method")


def _json_parts(text: str) -> Iterator[tuple[str, Iterable[Any]]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidValue(f"not valid JSON: {error}") from None
    method = _method(*map(data.get, ("format", "version", "method")))
    if not isinstance(data.get("points"), list):
        raise InvalidValue("this sweep has no list of points")
    yield method, data["points"]


def _csv_parts(text: str) -> Iterator[tuple[str, Iterable[Any]]]:
    for line, row in spreadsheets.rows(text, ("set", "format"), texts=("set", "error")):
        with blaming(f"line {line}"):
            if str(row.get("format")).strip().lower() != _FORMAT:
                raise InvalidValue(f"{_NO_SWEEP}: delete any row that is no point, such as totals")
            method = _method(*map(row.get, ("format", "format_version", "method")))
        yield method, [row]


def _point(record: Any, method: str) -> SweepPoint:
    if not isinstance(record, dict):
        raise InvalidValue("it is not an object")
    given = {name: record[name] for name in KINDS if record.get(name) is not None}
    marks = spreadsheets.thousands_marks(x for name, x in given.items() if KINDS[name] is int)
    values = {name: _value(name, x, marks) for name, x in given.items()}
    if "set" not in values:
        raise InvalidValue("set is missing")
    point = SweepPoint(**values)
    core = core_of(point)
    cycles = [f"{x}_cycles" for x in values.get("operations", core.OPERATIONS)]
    required = *cycles, *counted_areas(core), *TOOL_FIGURES.get(method, ())
    if point.error is None and (missing := [x for x in required if x not in values]):
        raise InvalidValue(f"{missing[0]} is missing")
    return point


def _value(name: str, given: Any, marks: set[str]) -> Any:
    kind = KINDS[name]
    value = spreadsheets.parsed(given, kind, marks) if isinstance(given, str) else given
    if kind is int and type(value) is float and value.is_integer():
        value = int(value)  # as pandas writes a column that has gaps
    if kind in (int, float):
        least = OPTIONS[name].least if name in OPTIONS else int(name.endswith("_cycles"))
        if type(value) in (int, kind) and least <= value <= LARGEST_FIGURE:
            return value
        expected = f"a {'whole ' * (kind is int)}number from {least} to 10^15, in plain digits"
    elif name in OPTIONS:
        with suppress(InvalidValue):
            return OPTIONS[name].check(value.strip().lower() if isinstance(value, str) else value)
        expected = " or ".join(OPTIONS[name].choices or ("True", "False"))
    else:
        if isinstance(value, str) and value.encode(errors="replace").decode() == value:
            return value.strip().lower() if name == "set" and _SET.fullmatch(value) else value
        expected = "valid Unicode text"
    raise InvalidValue(f"{name} must be {expected}, not {brief(given)}")
