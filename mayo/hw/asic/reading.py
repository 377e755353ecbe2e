"""From a user's Liberty files to a ``Library``."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

from mayo._support.files import PathLike, blaming
from mayo._support.text import decode
from mayo.errors import InvalidValue
from mayo.hw.asic.cells import EDGES, Arc, Clocked, Gate, Library, Lookup, Pin
from mayo.hw.asic.generic import GENERIC
from mayo.hw.asic.liberty import Group, parse, truth_table

Liberty = PathLike | Iterable[PathLike] | None
Patterns = str | Iterable[str] | None

MOST_BYTES = 512 << 20
MOST_INPUTS = 6
_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1.0}


def _numbers(texts: Iterable[str]) -> list[float]:
    return [float(x) for x in re.findall(r"[^\s,\\]+", ",".join(texts))]


class _File:
    def __init__(self, library: Group) -> None:
        self.library = library
        self.templates = {x.name: x for x in library.groups if x.kind.endswith("_template")}
        self.ns = self._unit("time_unit", "1ns") / 1e-9
        self.pF = self._unit("capacitive_load_unit", "1pf") / 1e-12
        self.nW = self._unit("leakage_power_unit", "1nw") / 1e-9
        volt = self._unit("voltage_unit", "1v")
        self.pJ, self.volts = self.pF * volt**2, float(library.get("nom_voltage", "0")) * volt

    def _unit(self, name: str, default: str) -> float:
        text = self.library.get(name, default).lower()
        if not (found := re.fullmatch(r"([\d.]+) *([fpnum]?)[sfwv]", text)):
            raise InvalidValue(f"{name} is {text[:40]!r}, which is not a unit")
        return float(found[1]) * _PREFIXES[found[2]]

    def lookup(self, table: Group, unit: float) -> Lookup:
        """A constraint's second slew takes the place of the load."""
        template, axes = self.templates.get(table.name, Group("", "")), []
        for i in ("1", "2"):
            index = table.attributes.get(f"index_{i}") or template.attributes.get(f"index_{i}")
            is_load = "capacitance" in template.get(f"variable_{i}")
            axes.append([x * (self.pF if is_load else self.ns) for x in _numbers(index or ["0"])])
        values = np.reshape(_numbers(table.attributes["values"]), list(map(len, axes))) * unit
        if "capacitance" in template.get("variable_1"):
            axes, values = axes[::-1], values.T
        axes = [x if x[1:] else [0.0, 1.0] for x in axes]
        rows = np.broadcast_to(values, list(map(len, axes))).tolist()
        return Lookup(tuple(axes[0]), tuple(axes[1]), tuple(map(tuple, rows)))

    def arc(self, timings: list[Group]) -> Arc | None:
        """Where delays depend on other inputs, take the slowest."""
        tables = [[self.lookup(x, self.ns) for y in timings for x in y.each(e)] for e in EDGES]
        if not all(tables):
            return None
        senses = {x.get("timing_sense") for x in timings}
        sense = senses.pop() if senses in ({"positive_unate"}, {"negative_unate"}) else "non_unate"
        return Arc(sense, tuple(max(x, key=lambda y: float(np.mean(y.values))) for x in tables))

    def energies(self, pin: Group, *edges: str) -> list[Lookup]:
        tables = [x for y in pin.each("internal_power") for x in y.each(*edges)]
        return [self.lookup(x, self.pJ) for x in tables]

    def pin(self, pin: Group) -> Pin:
        timings = [x for x in pin.each("timing") if x.get("timing_type") == "setup_rising"]
        tables = [x for y in timings for x in y.each("rise_constraint", "fall_constraint")]
        setups = [float(self.lookup(x, self.ns).at(0.1)) for x in tables]
        return Pin(float(pin.get("capacitance", "0")) * self.pF, max(setups, default=0.0))

    def _common(self, cell: Group, output: Group) -> tuple[str, float, float, tuple[Lookup, ...]]:
        leakage = float(cell.get("cell_leakage_power", "0")) * self.nW
        energies = tuple(self.energies(output, "rise_power", "fall_power"))
        return cell.name, float(cell.get("area", "0")), leakage, energies

    def _launch(self, output: Group) -> Arc | None:
        return self.arc([x for x in output.each("timing") if x.get("timing_type") == "rising_edge"])

    def gate(self, cell: Group, inputs: dict[str, Group], output: Group) -> Iterator[Gate]:
        timings = output.each("timing")
        arcs = [self.arc([x for x in timings if y in x.get("related_pin").split()]) for y in inputs]
        if 0 < len(inputs) <= MOST_INPUTS and all(arcs) and output.get("function"):
            truth = truth_table(output.get("function"), list(inputs))
            pins = tuple(map(self.pin, inputs.values()))
            yield Gate(*self._common(cell, output), truth, pins, tuple(filter(None, arcs)))

    def flip_flop(self, cell: Group, inputs: dict[str, Group], output: Group) -> Iterator[Clocked]:
        """Any asynchronous clear is left inactive."""
        (ff,) = cell.each("ff")
        clock, data = (inputs.get(ff.get(x).strip("()")) for x in ("clocked_on", "next_state"))
        is_true = ff.name.startswith(output.get("function", "?").strip("()"))
        if clock and data and is_true and (launch := self._launch(output)):
            edges = [self.energies(clock, x) for x in ("rise_power", "fall_power")]
            within = sum(fmean(float(x.at(0.0)) for x in tables) for tables in edges if tables)
            clocking = within + self.pin(clock).capacitance * self.volts**2
            yield Clocked(*self._common(cell, output), launch, clocking, self.pin(data))

    def sram(self, cell: Group, pins: dict[str, Group]) -> Iterator[Clocked]:
        """An access costs the most that the library gives for the port's clock."""
        (memory,) = cell.each("memory")
        reads = [(x, y) for x in pins.values() for y in x.each("memory_read")]
        writes = [(x, y) for x in pins.values() for y in x.each("memory_write")]
        for output, read in reads:
            for data, write in writes:
                if write.get("address") != read.get("address") and (launch := self._launch(output)):
                    if "BIST" in write.get("address"):  # the same port, for a self-test
                        continue
                    edges = self.energies(pins[write.get("clocked_on")], "rise_power")
                    access = max((float(x.at(0.0)) for x in edges), default=0.0)
                    ports = self.pin(data), self.pin(pins[read.get("address")])
                    size = 1 << int(memory.get("address_width")), int(memory.get("word_width"))
                    yield Clocked(*self._common(cell, output), launch, access, *ports, *size)
                    return

    def cells(self) -> Iterator[Gate | Clocked]:
        for cell in self.library.each("cell"):
            pins = {x.name: x for x in cell.each("pin", "bus")}
            inputs = {name: x for name, x in pins.items() if x.get("direction") == "input"}
            outputs = [x for x in pins.values() if x.get("direction") == "output"]
            if cell.get("dont_use") == "true" or any(x.get("three_state") for x in outputs):
                continue
            try:
                if cell.each("memory"):
                    yield from self.sram(cell, pins)
                elif cell.each("ff"):
                    yield from (x for pin in outputs for x in self.flip_flop(cell, inputs, pin))
                elif len(outputs) == 1 and not cell.each("latch", "statetable", "bus"):
                    yield from self.gate(cell, inputs, outputs[0])
            except (KeyError, ValueError, RecursionError) as error:
                raise InvalidValue(f"the cell {cell.name[:60]!r} is malformed: {error}") from None


def _text(path: PathLike) -> str:
    with open(path, "rb") as file:
        head = file.read(1 << 20)
        if "library" not in decode(head).lower():
            raise InvalidValue("not a Liberty file, which begins with `library (`")
        too_long = os.fstat(file.fileno()).st_size > MOST_BYTES
        if too_long or len(content := head + file.read(MOST_BYTES)) > MOST_BYTES:
            raise InvalidValue(f"larger than the limit of {MOST_BYTES >> 20} MiB")
    return decode(content)


def read(paths: Iterable[PathLike]) -> Library:
    """The first file with gates names the library, and gives its voltage."""
    cells: dict[str, Gate | Clocked] = {}
    names = []
    for path in paths:
        with blaming(path):
            try:
                file = _File(parse(_text(path)))
            except ValueError as error:
                raise InvalidValue(str(error)) from None
            found = list(file.cells())
            for cell in found:
                if cells.setdefault(cell.name, cell) != cell:
                    raise InvalidValue(f"{cell.name} is in another file too: name a single corner")
        names += [(file.library.name, file.volts)] * any(isinstance(x, Gate) for x in found)

    gates = tuple(x for _, x in sorted(cells.items()) if isinstance(x, Gate))
    clocked = sorted((x for x in cells.values() if isinstance(x, Clocked)), key=lambda x: x.area)
    flip_flops, srams = [x for x in clocked if x.depth == 1], [x for x in clocked if x.depth > 1]
    if gates and flip_flops:
        library = Library(*names[0], gates, flip_flops[0], tuple(srams))
        if library.nand2_area and {0b01, 0b10} <= {x.truth for x in gates if not x.inputs[1:]}:
            return library
    raise InvalidValue(
        "the Liberty files must have standard cells with areas and tables of delays: at least an "
        "inverter, a buffer, a NAND2 and a D flip-flop"
    )


def paths(liberty: Liberty) -> list[str]:
    """A folder stands for the files in it that end in ``.lib``."""
    found = []
    for path in [liberty] if isinstance(liberty, str | os.PathLike) else liberty or []:
        is_folder = os.path.isdir(path)
        within: Iterable[PathLike] = Path(path).glob("*.[Ll][Ii][Bb]") if is_folder else [path]
        if not (files := sorted(os.fspath(x) for x in within)):
            raise InvalidValue(f"the folder {os.fspath(path)} has no file that ends in .lib")
        found += files
    return found


def patterns(exclude_cells: Patterns) -> list[str]:
    return [exclude_cells] if isinstance(exclude_cells, str) else list(exclude_cells or ())


def load_library(liberty: Liberty, exclude_cells: Patterns = ()) -> Library:
    if patterns(exclude_cells):
        raise InvalidValue("cells cannot be excluded yet")
    return read(files) if (files := paths(liberty)) else GENERIC
