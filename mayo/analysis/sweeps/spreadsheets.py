"""CSV as spreadsheets and people save it, in any locale."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from mayo.errors import InvalidValue

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 1000
_EMPTY = {"", "na", "n/a", "#n/a", "nan", "null"}
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# A whole number, perhaps with zero decimals: 92072 or 92072,00.
_WHOLE = re.compile(r"(\d{1,20})(?:[.,]0+)?", re.ASCII)
# The same with a mark between thousands, which is the second group: 92,072 or 92 072.00.
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\2\d{3}){0,5})(?:(?!\2)[.,]0+)?")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])000")  # 6.000 is six here, and six thousand there


def _names(cells: list[str]) -> list[str]:
    """Return a header's cells as names of fields: "Sign cycles" as "sign_cycles"."""
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _header_place(text: str, keys: Collection[str]) -> tuple[int, str]:
    """Return where the header begins, below any title or ``sep=`` line, and its delimiter."""
    for line in islice(re.finditer(".+", text), _MOST_TITLE_LINES):
        for delimiter in _DELIMITERS:
            if set(keys) <= set(_names(line[0].replace('"', "").split(delimiter))):
                return line.start(), delimiter
    raise InvalidValue(f"there is no header with the columns {' and '.join(keys)}")


def _header(cells: list[str], line: int) -> list[str]:
    names = _names(cells)
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InvalidValue(f"line {line}: the column {name:.40} is there twice")
    return names


def _is_blank_or_comment(cells: list[str]) -> bool:
    first, *others = [cell.strip() for cell in cells] or [""]
    return not any(others) and (not first or first.startswith("#"))


def _filled_cells(row: dict[str, str], texts: Collection[str]) -> dict[str, str]:
    """Return a row without empty cells, padding, or the apostrophe that keeps a cell text."""
    if any(cell != cell.strip() for name, cell in row.items() if name not in texts):
        row = {name: cell.strip() for name, cell in row.items()}
    return {
        name: cell.removeprefix("'") for name, cell in row.items() if cell.lower() not in _EMPTY
    }


def rows(
    text: str, keys: Collection[str], *, texts: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line and its filled cells by name, under a header that has ``keys``.

    A joined file may have further headers. The spaces about the ``texts`` are their own, unless
    other cells of the row are padded too.
    """
    start, delimiter = _header_place(text, keys)
    above = text.count("\n", 0, start)
    names: list[str] = []
    reader = csv.reader(
        io.StringIO(text[start:]), delimiter=delimiter, skipinitialspace=' "' in text
    )
    try:
        for cells in reader:
            line = above + reader.line_num
            if set(keys) <= {cell.strip().lower() for cell in cells}:
                names = _header(cells, line)
            elif not _is_blank_or_comment(cells):
                yield line, _filled_cells(dict(zip(names, cells, strict=False)), texts)
    except csv.Error as error:
        raise InvalidValue(f"line {above + reader.line_num}: not valid CSV: {error}") from None


def thousands_marks(whole_numbers: Iterable[object]) -> set[str]:
    """Return the marks that these cells show, beyond doubt, to stand between thousands."""
    texts = (cell for cell in whole_numbers if isinstance(cell, str))
    matches = (_GROUPED.fullmatch(text) for text in texts if not _AMBIGUOUS.fullmatch(text))
    return {match[2] for match in matches if match}


def parsed(cell: str, kind: type, marks: Collection[str] = ()) -> object:
    """Return a cell's value. What cannot be converted stays text, for the caller to refuse."""
    if kind is int and (match := _AMBIGUOUS.fullmatch(cell)) and match[1] not in marks:
        raise InvalidValue(f"{cell} may have decimals or thousands: write it in plain digits")
    if kind is bool:
        return _SWITCHES.get(cell.lower(), cell)
    if kind is tuple:
        return tuple(cell.lower().split("+"))
    if kind is int and (match := _GROUPED.fullmatch(cell) or _WHOLE.fullmatch(cell)):
        return int(re.sub(r"\D", "", match[1]))
    if kind is float:
        with suppress(ValueError):
            return float(cell.replace(",", "."))
    return cell
