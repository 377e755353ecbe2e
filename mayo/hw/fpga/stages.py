"""The stages from a mapped design to a bitstream: packing, placement and routing.

nextpnr runs twice, with our placer in between. Placement is cached by all that decides it, the
placer's code included. Routing takes far longer, and is cached by the placed netlist alone.
"""

import gzip
import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mayo._support.cache import cached
from mayo._support.formats import Document
from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.fpga import mapping, nextpnr
from mayo.hw.verilog.design import Design

_PLACER = Path(__file__).with_name("placer")
_PACK = ("--lpf", "pins.lpf", "--lpf-allow-unconstrained", "--pack-only", "--write", "packed.json")
_ROUTE = ("--no-pack", "--report", "report.json", "--textcfg", "core.config")


class Routed(NamedTuple):
    """What the tools leave. The delays are SDF, from the runs that packed and that routed."""

    usage: dict[str, tuple[int, int]]
    cell_delays: str
    wire_delays: str
    bitstream: bytes


def _store(path: Path, content: bytes) -> None:
    """Write a file compressed, since a large core's netlist takes hundreds of megabytes."""
    path.write_bytes(gzip.compress(content, compresslevel=1, mtime=0))


def _stored(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder) as name:
        yield Path(name)


class Flow:
    """The tools, set up for one design and one device."""

    def __init__(self, design: Design, device: str, grade: int, seed: int, progress: bool) -> None:
        self._design, self._device, self._seed, self._progress = design, device, seed, progress
        self._nextpnr, self._ecppack = tools.find("nextpnr-ecp5"), tools.find("ecppack")
        self._yosys = tools.find("yosys")
        self._flags = [*nextpnr.flags(device, grade, seed), "--sdf", "delays.sdf"]

    @property
    def description(self) -> str:
        """The tools that decide the result, with their versions."""
        return f"nextpnr {self._nextpnr.version} after Yosys {self._yosys.version}"

    def run(self, pins: str) -> Routed:
        placed = self._placed(mapping.netlist(self._design, self._yosys), pins)
        routed = self._routed(placed / "placed.json.gz")
        counts = json.loads((routed / "report.json").read_text())["utilization"]
        return Routed(
            usage={
                resource: (counts[cell]["used"], counts[cell]["available"])
                for cell, resource in nextpnr.RESOURCES.items()
            },
            cell_delays=_stored(placed / "delays.sdf.gz"),
            wire_delays=_stored(routed / "delays.sdf.gz"),
            bitstream=(routed / "core.bit").read_bytes(),
        )

    def _run_nextpnr(self, stage: tuple[str, ...], folder: Path) -> None:
        arguments, label = [*self._flags, *stage], self._design.label
        nextpnr.run(self._nextpnr, arguments, folder, label, self._device, self._progress)

    def _placed(self, mapped: Path, pins: str) -> Path:
        """Return the folder with the packed and placed netlist, and its cells' delays."""

        def make(folder: Path) -> None:
            with _scratch(folder) as work:
                shutil.copy(mapped, work / "core.json")
                (work / "pins.lpf").write_text(pins)
                self._run_nextpnr(_PACK, work)
                _store(folder / "delays.sdf.gz", (work / "delays.sdf").read_bytes())
                netlist = json.loads((work / "packed.json").read_bytes())
            notice(f"placing {self._design.label}")
            self._place(netlist)
            _store(folder / "placed.json.gz", json.dumps(netlist).encode())

        code = [_digest(path) for path in [Path(__file__), *sorted(_PLACER.glob("*.py"))]]
        return cached("placed", (_digest(mapped), pins, self._nextpnr, self._flags, code), make)

    def _place(self, netlist: Document) -> None:
        """Give each cell of nextpnr's packed netlist its place."""
        from mayo.hw.fpga import placer  # which loads numba

        (cells,) = (module["cells"] for module in netlist["modules"].values())
        places = placer.place(cells, self._device, self._seed, progress=self._progress)
        for name, place in places.items():
            cell = cells[name]
            cell["attributes"]["BEL"] = place
            # nextpnr drops the empty ports of what it reads, and would then not tie them off.
            cell["connections"] = {
                port: nets or ["x"] for port, nets in cell["connections"].items()
            }

    def _routed(self, placed: Path) -> Path:
        """Return the folder with the bitstream, nextpnr's report and the wires' delays."""

        def make(folder: Path) -> None:
            notice(f"routing {self._design.label}")
            with _scratch(folder) as work:
                self._route(json.loads(_stored(placed)), work)
                self._ecppack.run(["--compress", "core.config", "core.bit"], work)
                _store(folder / "delays.sdf.gz", (work / "delays.sdf").read_bytes())
                for name in ("report.json", "core.bit"):
                    shutil.move(work / name, folder)

        key = _digest(placed), self._nextpnr, self._ecppack, self._flags, _ROUTE, nextpnr.PATIENCE
        return cached("routed", key, make)

    def _route(self, netlist: Document, work: Path) -> None:
        """Try router1, whose clock is a third faster, then router2, which copes with more wires."""

        def attempt(router: str) -> None:
            for module in netlist["modules"].values():
                module["settings"]["router"] = router  # which overrides the flag
            (work / "core.json").write_text(json.dumps(netlist))
            self._run_nextpnr(_ROUTE, work)

        try:
            attempt("router1")
        except nextpnr.Stalled:
            notice("nextpnr's first router has stalled; trying its second, for a slower clock")
            attempt("router2")
