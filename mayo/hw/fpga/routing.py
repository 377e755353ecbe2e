"""Placing and routing for a Lattice ECP5: the clock, the critical path and a bitstream."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from mayo._support.inputs import one_of, whole_number
from mayo._support.notices import notice
from mayo._support.tables import Table, Tabular
from mayo.hw import tools
from mayo.hw.fpga import mapping, nextpnr
from mayo.hw.verilog.design import Design

DEVICES = {"LFE5U-25F": "--25k", "LFE5U-45F": "--45k", "LFE5U-85F": "--85k"}
DEFAULT_DEVICE, DEFAULT_GRADE, DEFAULT_SEED = "LFE5U-85F", 8, 1
PACKAGE = "CABGA381"

_FLAGS = ("--package", PACKAGE, "--freq", "100", "--timing-allow-fail", "--json", "core.json")


def procedure() -> list[str]:
    """Return the texts that decide a result, besides the circuit, the tools and the choices."""
    placer = sorted(Path(__file__).with_name("placer").glob("*.py"))
    return [mapping.SCRIPT, *_FLAGS, *(path.read_text("utf-8") for path in placer)]


@dataclass(frozen=True)
class Stretch:
    """A part of the critical path that lies in one block."""

    block: str
    logic_ns: float
    wires_ns: float


@dataclass(frozen=True)
class Routing(Tabular):
    """A routed design. ``fmax_mhz`` is for paths between registers: the ports are not timed.

    ``usage`` has what the design takes of each resource, and what the device has.
    """

    fmax_mhz: float
    usage: dict[str, tuple[int, int]]
    critical_path: tuple[Stretch, ...]
    device: str
    grade: int
    seed: int
    tool: str
    bitstream: bytes = field(repr=False)

    @property
    def luts(self) -> int:
        """The four-input LUTs."""
        return self.usage["LUT4"][0]

    @property
    def logic_ns(self) -> float:
        return round(sum(x.logic_ns for x in self.critical_path), 3)

    @property
    def wires_ns(self) -> float:
        return round(sum(x.wires_ns for x in self.critical_path), 3)

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the bitstream."""
        facts = {name: x for name, x in asdict(self).items() if name != "bitstream"}
        return facts | {name: getattr(self, name) for name in ("luts", "logic_ns", "wires_ns")}

    def tables(self) -> list[Table]:
        caption = (
            f"Routed by {self.tool} for an {self.device} of speed grade {self.grade}, with seed "
            f"{self.seed}: {self.fmax_mhz:.1f} MHz."
        )
        usage = [(name, x, total, f"{x / total:.0%}") for name, (x, total) in self.usage.items()]
        path = [*self.critical_path, Stretch("total", self.logic_ns, self.wires_ns)]
        delays = [(x.block, f"{x.logic_ns:.2f}", f"{x.wires_ns:.2f}") for x in path]
        return [
            Table(caption, ("resource", "used", "available", "share"), usage),
            Table("The critical path:", ("block", "logic ns", "wires ns"), delays),
        ]


def _stretches(steps: list[dict[str, Any]], blocks: Mapping[str, str]) -> tuple[Stretch, ...]:
    """A cell is named after a signal near it, and a wire counts for the cell that it enters."""

    def block(step: dict[str, Any]) -> str:
        names = (x.partition("$")[0] for x in reversed(step["to"]["cell"].split(".")[:-1]))
        return next((blocks[x] for x in names if x in blocks), "control")

    def stretch(name: str, part: list[dict[str, Any]]) -> Stretch:
        wires = sum(x["delay"] for x in part if x["type"] == "routing")
        return Stretch(name, round(sum(x["delay"] for x in part) - wires, 3), round(wires, 3))

    return tuple(stretch(name, list(part)) for name, part in groupby(steps, block))


def _placed(packed: Path, device: str, seed: int, progress: bool) -> Any:
    """Return nextpnr's packed netlist with a place for each cell."""
    from mayo.hw.fpga import placer

    netlist = json.loads(packed.read_bytes())
    (cells,) = (module["cells"] for module in netlist["modules"].values())
    for name, place in placer.place(cells, device, seed, progress=progress).items():
        cell = cells[name]
        cell["attributes"]["BEL"] = place
        # nextpnr drops the empty ports of what it reads, and would then not tie those inputs off.
        cell["connections"] = {port: nets or ["x"] for port, nets in cell["connections"].items()}
    return netlist


def _wire_up(netlist: Any, run: Callable[..., None], work: Path) -> None:
    """router1 gives the faster clock, by about a third, and router2 copes with more wires."""

    def attempt(router: str) -> None:
        for module in netlist["modules"].values():
            module["settings"]["router"] = router  # which overrides the flag
        (work / "core.json").write_text(json.dumps(netlist))
        run("--no-pack", "--report", "report.json", "--textcfg", "core.config")

    try:
        attempt("router1")
    except nextpnr.Stalled:
        notice("nextpnr's first router has stalled; trying its second, which gives a slower clock")
        attempt("router2")


def route(
    design: Design,
    blocks: Mapping[str, str],
    *,
    device: str = DEFAULT_DEVICE,
    grade: int = DEFAULT_GRADE,
    seed: int = DEFAULT_SEED,
    pins: str = "",
    progress: bool = False,
) -> Routing:
    """``pins`` is the text of an LPF file. nextpnr chooses those that it leaves open."""
    device = one_of(device.upper() if isinstance(device, str) else device, DEVICES, "the device")
    grade = whole_number(grade, "the speed grade", least=6, most=8)
    seed = whole_number(seed, "the seed", least=0, most=2**31 - 1)
    router, packer, yosys = map(tools.find, ("nextpnr-ecp5", "ecppack", "yosys"))
    flags = [*_FLAGS, DEVICES[device], "--speed", str(grade), "--seed", str(seed)]

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            work = Path(scratch)

            def run(*stage: str) -> None:
                nextpnr.run(router, [*flags, *stage], work, design.label, device, progress)

            shutil.copy(mapping.netlist(design, yosys), work)
            (work / "pins.lpf").write_text(pins)
            constraints = "--lpf", "pins.lpf", "--lpf-allow-unconstrained"
            run(*constraints, "--pack-only", "--write", "packed.json")
            notice(f"placing and routing {design.label}")
            _wire_up(_placed(work / "packed.json", device, seed, progress), run, work)
            packer.run(["--compress", "core.config", "core.bit"], work)
            for name in ("report.json", "core.bit"):
                shutil.move(work / name, folder)

    folder = design.product("nextpnr", (yosys, router, packer, procedure(), flags, pins), make)
    report = json.loads((folder / "report.json").read_text())
    if not report["fmax"]:
        raise tools.ToolFailed(f"{design.label} has no path between registers, and so no clock")
    clock = min(report["fmax"], key=lambda x: report["fmax"][x]["achieved"])
    path = next(x for x in report["critical_paths"] if x["from"] == x["to"] == f"posedge {clock}")
    used = report["utilization"]
    return Routing(
        fmax_mhz=round(report["fmax"][clock]["achieved"], 2),
        usage={y: (used[x]["used"], used[x]["available"]) for x, y in nextpnr.RESOURCES.items()},
        critical_path=_stretches(path["path"], blocks),
        device=device,
        grade=grade,
        seed=seed,
        tool=f"nextpnr {router.version} after Yosys {yosys.version}",
        bitstream=(folder / "core.bit").read_bytes(),
    )
