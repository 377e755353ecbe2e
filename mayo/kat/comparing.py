"""Setting a trace beside the values that somebody's own program dumped."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby

from mayo._support.formats import Document, Format
from mayo.errors import InvalidValue
from mayo.kat.differences import difference, fits
from mayo.kat.dumps import Dump, Dumped, hex_words
from mayo.kat.records import Inputs
from mayo.kat.traces import Traced, flattened

_FORMAT = Format("mayo-kat-comparison")
_RANGES_SHOWN, _NAMES_SHOWN = 20, 9
_DIMENSIONS = ("m", "o", "v")  # which are also the names of matrices, in upper case


def _line_ranges(numbers: Iterable[int]) -> str:
    """Return ascending numbers as "line 4", or "lines 1-3, 7"."""
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    text = ", ".join(ranges[:_RANGES_SHOWN])
    if len(ranges) > _RANGES_SHOWN:
        text += " and more"
    return f"line {text}" if text.isdigit() else f"lines {text}"


@dataclass(frozen=True)
class Comparison:
    """What became of each part of a dump. It is true if all that matters was read, and matches."""

    matched: tuple[str, ...]
    """Names, in the order of computing."""
    differences: tuple[str, ...]
    """Names, each with how it differs, in the order of computing."""
    unknown: tuple[str, ...]
    """The dump's names that the trace lacks."""
    unread: tuple[int, ...]
    """The lines that may hold a value of the trace, and could not be read."""
    skipped: tuple[int, ...]
    """The lines that hold no value, or one in a comment."""

    def __bool__(self) -> bool:
        return not self.differences and not self.unread

    def to_dict(self) -> Document:
        return _FORMAT.document({"passed": bool(self), **asdict(self)})

    def to_text(self) -> str:
        lines = [f"Matching: {', '.join(self.matched) or 'none'}."]
        if self.unknown:
            lines.append(f"Not in the trace, and so not compared: {', '.join(self.unknown)}.")
        if self.skipped:
            lines.append(f"Skipped, as other output: {_line_ranges(self.skipped)}.")
        if self.unread:
            lines.append(
                f"UNREAD, though a value may stand there: {_line_ranges(self.unread)}. Write "
                "'name = HEX', or start the line with #."
            )
        if self.differences:
            first, *later = self.differences
            lines += [f"FIRST DIFFERENCE: {first}.", *(f"Then {other}." for other in later)]
        return "\n".join(lines)


def _indices(dumped: Dumped) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", dumped.index)]


def _with_rows_joined(values: Iterable[Dumped], names: Collection[str]) -> Iterator[Dumped]:
    """Join ``V[0] = ..``, ``V[1] = ..`` into V, unless the trace's own names have the index."""
    last: Dumped | None = None
    for dumped in values:
        if dumped.index and (whole := dumped.name + dumped.index).lower() in names:
            dumped = replace(dumped, name=whole, index="")
        same_array = last and last.index and (last.name, last.ctr) == (dumped.name, dumped.ctr)
        if last and same_array and _indices(last) < _indices(dumped):
            last.pieces += dumped.pieces
            last.index = dumped.index
            continue
        if last:
            yield last
        last = replace(dumped, pieces=list(dumped.pieces))
    if last:
        yield last


class _Sorting:
    """Sorts a dump's values into those of the trace, unknown ones, unread and skipped lines."""

    def __init__(self, traced: list[Traced], dump: Dump) -> None:
        self._traced = {entry.name.lower(): entry for entry in traced}
        self._stems = {name.partition("[")[0] for name in self._traced}
        self._seen = Counter[str]()
        self.values = defaultdict[str, list[Dumped]](list)  # by the trace's name, each with a ctr
        self.unknown: list[str] = []
        self.unread: list[int] = []
        self.skipped = list(dump.skipped)
        for dumped in _with_rows_joined(dump.values, self._traced):
            if dumped.name.lower() != "set":
                self._sort(dumped)

    def _entry_for(self, dumped: Dumped) -> Traced | None:
        name = dumped.name.lower()
        if name in _DIMENSIONS and re.fullmatch(r"[0-9]{1,3}[,;]?", dumped.text):
            return None
        entry = self._traced.get(name)
        if dumped.name == "m" and not (entry and fits(entry.value, dumped.text)):
            return self._traced["message"]  # as NIST's API calls it
        return entry

    def _mentions_a_name(self, text: str) -> bool:
        # "a" is English before it is the matrix A.
        words = (match[0] for match in re.finditer(r"\b[A-Za-z_]\w{0,63}\b", text))
        return any(word != "a" and word.lower() in self._stems for word in words)

    def _sort(self, dumped: Dumped) -> None:
        entry, is_hex = self._entry_for(dumped), hex_words(dumped.text) is not None
        if dumped.is_guess and not (entry and dumped.has_hex):
            (self.unread if dumped.has_hex else self.skipped).append(dumped.line)
        elif entry is not None:
            # "P1 * O = .." is not O, but "signature: salt = .." is the salt.
            qualified = self._mentions_a_name(dumped.before.rpartition(":")[2])
            if qualified or not is_hex or (entry.value and not dumped.has_hex):
                self.unread.append(dumped.line)
            else:
                ctr = self._seen[entry.name] if dumped.ctr is None else dumped.ctr
                self._seen[entry.name] += 1
                self.values[entry.name].append(replace(dumped, ctr=ctr))
        elif not dumped.has_hex:
            self.skipped.append(dumped.line)
        elif self._mentions_a_name(dumped.before if is_hex else f"{dumped.before} {dumped.text}"):
            self.unread.append(dumped.line)
        elif dumped.name:
            self.unknown.append(dumped.name)
        else:
            (self.unread if is_hex else self.skipped).append(dumped.line)


def compare(trace: Document, dump: Dump) -> Comparison:
    """Compare each of a dump's values with the trace's. One with none raises InvalidValue."""
    traced = list(flattened(trace["values"]))
    sorting, matched, differences = _Sorting(traced, dump), [], []
    for name, ctr, value in traced:
        label = f"{name} of ctr = {ctr}" if ctr else name
        for dumped in sorting.values[name]:
            if ctr not in (None, dumped.ctr):
                continue
            if (how := difference(value, dumped.text)) is None:
                matched.append(label)
            elif dumped.line:
                differences.append(f"{label} (line {dumped.line}) {how}")
            else:
                differences.append(f"{label} {how}")
    places = {(name, ctr) for name, ctr, _ in traced}
    last_ctr = max(ctr or 0 for _, ctr in places)
    differences += [
        f"the dump has {name} for ctr = {dumped.ctr}, and signing ends at ctr = {last_ctr}"
        for name, values in sorting.values.items()
        for dumped in values
        if places.isdisjoint({(name, None), (name, dumped.ctr)})
    ]
    if not differences and not sorting.unread and set(matched) <= set(Inputs._fields):
        names = [entry.name for entry in traced if entry.name not in Inputs._fields][:_NAMES_SHOWN]
        raise InvalidValue(
            f"the dump has nothing to compare: give 'name = HEX' for {', '.join(names)}, ..."
        )
    used_lines = {dumped.line for values in sorting.values.values() for dumped in values}
    used_lines.update(sorting.unread)
    return Comparison(
        matched=tuple(matched),
        differences=tuple(differences),
        unknown=tuple(dict.fromkeys(sorting.unknown)),
        unread=tuple(sorted(set(sorting.unread))),
        skipped=tuple(sorted(set(sorting.skipped) - used_lines)),
    )
