"""Mapping a circuit to a library's cells with Yosys and ABC."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from mayo._support.cache import cached
from mayo._support.extras import require
from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.asic import abc, buffering, late, netlist
from mayo.hw.asic.cells import Library
from mayo.hw.verilog.design import Design

_SCRIPT = """
read_verilog -sv srams.v core.v
hierarchy -top core
# Each block is mapped on its own, so that it has an area, and a shared one only once.
setattr -mod -set keep_hierarchy 1 core_[a-z]* {blocks}
proc
setattr -unset init
synth -top core -flatten -noabc -nofsm -nordff
dfflegalize -cell $_DFF_P_ x
opt_clean
abc -liberty gates.lib -constr drive.txt -script mapping.abc
techmap -map constants.v
opt_clean -purge
rename -hide w:*
rename -enumerate
setattr -mod -unset keep_hierarchy
flatten
delete t:$scopeinfo
opt_clean -purge
write_blif -icells -conn -cname -impltf -noalias core.blif
"""
_CONSTANTS = "".join(
    f"module {name} (output y); assign y = {value}; endmodule\n"
    for value, name in enumerate(("zero", "one"))
)
_FOR_AREA = "strash; dc2; dch; amap -m"
_FOR_SPEED = "strash; &get -n; &st; &syn2; &dch; &nf; &put; topo; buffer -p -N 10; upsize; dnsize"
_FANOUT = 4  # that a block's output is sized for


class Mapped(NamedTuple):
    netlist: netlist.Netlist
    period_ns: float | None
    tool: str


def _files(library: Library, blocks: Iterable[str]) -> dict[str, str]:
    driver = library.gates.index(min(library.buffers, key=lambda x: x.area))
    load = 1000 * _FANOUT * library.flip_flop.data.capacitance
    return {
        "core.ys": _SCRIPT.format(blocks=" ".join(f"*__{name}" for name in blocks)),
        "gates.lib": abc.library_text(library.gates),
        "drive.txt": f"set_driving_cell g{driver}\nset_load {load:.3f}\n",
        "mapping.abc": (_FOR_AREA if library.volts is None else _FOR_SPEED) + "\n",
        "constants.v": _CONSTANTS,
    }


def mapped(design: Design, blocks: Mapping[str, str], library: Library) -> Mapped:
    require("hw", "amaranth")
    from mayo.hw.asic import memories
    from mayo.hw.verilog.emission import convert

    yosys, tiler = tools.find("yosys"), memories.Tiler(library)
    verilog = convert(design.build(), "core", macro=tiler)
    files = _files(library, [x for x in blocks if f"__{x} " in verilog]) | {"core.v": verilog}
    files["srams.v"] = "".join(memories.black_box(*shape) for shape in sorted(tiler.used))
    srams = {memories.module_name(*x): (x[0], macro) for x, macro in tiler.used.items()}

    def map_cells(folder: Path) -> None:
        notice(f"mapping {design.label} to {library.name}, which takes minutes; it will be cached")
        for name, text in files.items():
            (folder / name).write_text(text)
        yosys.run(["-q", "core.ys"], folder)

    blif = (cached("asic", (yosys, files), map_cells) / "core.blif").read_text()
    circuit = netlist.read(blif, library, srams, blocks)
    if library.volts is None:
        return Mapped(circuit, None, f"Yosys {yosys.version}")
    late.speed_up(circuit, library, yosys)
    buffering.add_buffers(circuit, library)

    period = abc.period(circuit, library, yosys)
    return Mapped(circuit, period, f"Yosys {yosys.version}")
