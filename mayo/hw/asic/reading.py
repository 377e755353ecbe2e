"""From a user's Liberty files to a ``Library``."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from mayo._support.archives import unpacked
from mayo._support.files import PathLike, blaming
from mayo._support.inputs import brief, type_name
from mayo._support.text import decode
from mayo.errors import InvalidValue
from mayo.hw.asic import liberty
from mayo.hw.asic.cells import BUFFER, INVERTER, NAND2, FlipFlop, Gate, Library, Sram
from mayo.hw.asic.figures import Unusable
from mayo.hw.asic.generic import GENERIC
from mayo.hw.asic.header import Header
from mayo.hw.asic.recognition import recognise
from mayo.hw.asic.results import passed_over_notes

Liberty = PathLike | Iterable[PathLike] | None
"""Liberty files or folders of them, or None for the generic library."""

Patterns = str | Iterable[str] | None
"""Names of cells, in which ``*``, ``?`` and ``[...]`` match as they do in a shell."""

MOST_BYTES = 512 << 20  # of a file, once it is unpacked
_MOST_BYTES_IN_MEMORY = 64 << 20  # until the file is known to be within that limit
_PIECE_BYTES = 1 << 20
_SUFFIXES = (".lib", ".lib.gz")
_NEEDED = {"an inverter": INVERTER, "a buffer": BUFFER, "a NAND2": NAND2}


def load_library(files: Liberty, exclude_cells: Patterns = ()) -> Library:
    """Return the library in a user's files or folders, or the generic one if none is named."""
    found, excluded = paths(files), patterns(exclude_cells)
    if found:
        return read(found, excluded)
    if excluded:
        raise InvalidValue("cells can be excluded only from Liberty files, and none is named")
    return GENERIC


def paths(files: Liberty) -> list[str]:
    """Return the files' names. A folder stands for its files that end in .lib or .lib.gz."""
    found = []
    for path in [files] if isinstance(files, str | os.PathLike) else files or []:
        if not os.path.isdir(path):
            found.append(os.fspath(path))
            continue
        within = [
            str(file)
            for file in Path(path).iterdir()
            if file.name.lower().endswith(_SUFFIXES) and not file.name.startswith(".")
        ]
        if not within:
            raise InvalidValue(
                f"the folder {os.fspath(path)} has no file that ends in .lib or .lib.gz"
            )
        found += sorted(within)
    return found


def patterns(exclude_cells: Patterns) -> list[str]:
    """Return the patterns one by one. Spaces or commas may separate several in one string."""
    given = [exclude_cells] if isinstance(exclude_cells, str) else list(exclude_cells or ())
    for pattern in given:
        if not isinstance(pattern, str):
            raise TypeError(f"a pattern of cells must be a str, not {type_name(pattern)}")
    return " ".join(given).replace(",", " ").split()


def read(files: Iterable[PathLike], excluded: Sequence[str] = ()) -> Library:
    """Return the cells of all the files, without those whose names match a pattern."""
    collection = _Collection(excluded)
    for path in files:
        with blaming(path):
            for library in liberty.parse(_text(path)):
                collection.add(library)
    return collection.library()


def _text(path: PathLike) -> str:
    """Return a file's text. One that is too large is refused without being held in memory."""
    with (
        open(path, "rb") as file,
        unpacked(file, suffix=".lib") as stream,
        tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as content,
    ):
        piece = stream.read(_PIECE_BYTES)
        liberty.check_start(decode(piece))
        while piece:
            content.write(piece)
            if max(content.tell(), os.fstat(file.fileno()).st_size) > MOST_BYTES:
                raise InvalidValue(f"larger than the limit of {MOST_BYTES >> 20} MiB")
            piece = stream.read(_PIECE_BYTES)
        content.seek(0)
        return decode(content.read())


class _Collection:
    """The cells of several files, each either kept or passed over for a reason."""

    def __init__(self, excluded: Sequence[str]) -> None:
        self._excluded = excluded
        self._unmatched = list(excluded)
        self._cells: dict[str, Gate | FlipFlop | Sram] = {}
        self._reasons: dict[str, str] = {}
        self._name = ""  # of the first library with gates
        self._volts: float | None = None

    def add(self, library: liberty.Group) -> None:
        header = Header(library)
        for group in library.each("cell"):
            if matching := [each for each in self._excluded if fnmatchcase(group.name, each)]:
                self._unmatched = [each for each in self._unmatched if each not in matching]
                self._reasons[group.name] = "excluded"
                continue
            try:
                cell = recognise(header, group)
            except Unusable as reason:
                self._reasons[group.name] = str(reason)
            except InvalidValue as error:
                raise InvalidValue(
                    f"the cell {brief(group.name)} is malformed: {error}; mend it, or leave it "
                    "out with --exclude-cells (exclude_cells=)"
                ) from None
            else:
                self._keep(cell, header)

    def _keep(self, cell: Gate | FlipFlop | Sram, header: Header) -> None:
        if self._cells.setdefault(cell.name, cell) != cell:
            raise InvalidValue(f"{cell.name} is there twice, and differs: name a single corner")
        if isinstance(cell, Gate) and not self._name:
            self._name = header.library.name
        if header.volts and not isinstance(cell, Sram):  # a macro may have a supply of its own
            if self._volts not in (None, header.volts):
                raise InvalidValue(
                    f"its cells are for {header.volts:g} V, and others for {self._volts:g} V: "
                    "name a single corner"
                )
            self._volts = header.volts

    def _passed_over(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name, reason in sorted(self._reasons.items()):
            names[reason].append(name)
        return dict(sorted(names.items()))

    def library(self) -> Library:
        if self._unmatched:
            raise InvalidValue(f"no cell matches {brief(self._unmatched[0])}, which is excluded")
        cells = [cell for _, cell in sorted(self._cells.items())]
        gates = tuple(cell for cell in cells if isinstance(cell, Gate))
        flip_flops = [cell for cell in cells if isinstance(cell, FlipFlop)]
        srams = sorted((cell for cell in cells if isinstance(cell, Sram)), key=lambda s: s.area)

        functions = {gate.function for gate in gates}
        absent = [what for what, function in _NEEDED.items() if function not in functions]
        if not flip_flops:
            absent.append("a D flip-flop")
        if absent:
            complaint = (
                "the Liberty files must have at least an inverter, a buffer, a NAND2 and a D "
                f"flip-flop, with areas and tables of delays. They lack {' and '.join(absent)}."
            )
            raise InvalidValue(" ".join([complaint, *passed_over_notes(self._passed_over())]))

        inverter_area = min(gate.area for gate in gates if gate.function == INVERTER)
        chosen = min(
            flip_flops, key=lambda cell: cell.area + inverter_area if cell.inverts else cell.area
        )
        for cell in flip_flops:
            if cell is not chosen:
                self._reasons[cell.name] = f"no smaller than the flip-flop {chosen.name}"
        return Library(self._name, self._volts, gates, chosen, tuple(srams), self._passed_over())
