"""Mapping a circuit to a library's cells with Yosys and ABC."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from mayo._support.cache import cached
from mayo._support.extras import require
from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.asic import abc, buffering, late, netlist
from mayo.hw.asic.cells import BUFFER, FANOUT, Library
from mayo.hw.verilog import separation
from mayo.hw.verilog.comments import without_docstrings
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.keeping import is_protected

_SCRIPT = """
read_verilog -sv black_boxes.v core.v
hierarchy -top core
# Each block is mapped on its own, so that it has an area, and a shared one only once.
setattr -mod -set keep_hierarchy 1 core_[a-z]* {blocks}
proc
setattr -unset init
synth -top core -flatten -noabc -nofsm -nordff
dfflegalize -cell $_DFF_P_ x
opt_clean
{naming}techmap -map flip_flop.v t:$_DFF_P_
abc -liberty gates.lib -constr drive.txt -script mapping.abc
techmap -map constants.v
{for_the_check}opt_clean -purge
rename -hide w:*
rename -enumerate
setattr -mod -unset keep_hierarchy
flatten
delete t:$scopeinfo
opt_clean -purge
write_blif -icells -conn -cname -impltf -noalias core.blif
"""
# For a protected core's check. A flip-flop whose output is inverted would lose its register's name.
_NAMING = "rename -wire t:$_DFF_P_\n"
_FOR_THE_CHECK = (
    f"design -push-copy\nread_liberty -lib gates.lib\n{separation.FLATTEN}design -pop\n"
)
_CONSTANTS = """
module zero (output y); assign y = 0; endmodule
module one (output y); assign y = 1; endmodule
"""
_FLIP_FLOP_BOX = f"""
(* blackbox *) module {netlist.FLIP_FLOP_MODULE} (input clk, d, output q); endmodule
"""
_PLAIN_FLIP_FLOP = rf"""
module \$_DFF_P_ (input C, D, output Q);
  {netlist.FLIP_FLOP_MODULE} _TECHMAP_REPLACE_ (.clk(C), .d(D), .q(Q));
endmodule
"""
# The inverter comes before mapping, so that ABC can merge it with the logic that follows.
_INVERTING_FLIP_FLOP = rf"""
module \$_DFF_P_ (input C, D, output Q);
  wire inverted;
  {netlist.FLIP_FLOP_MODULE} _TECHMAP_REPLACE_ (.clk(C), .d(D), .q(inverted));
  \$_NOT_ restore (.A(inverted), .Y(Q));
endmodule
"""
_FOR_AREA = "strash; dc2; dch; amap -m"
_FOR_SPEED = "strash; &get -n; &st; &syn2; &dch; &nf; &put; topo; buffer -p -N 10; upsize; dnsize"


class Mapped(NamedTuple):
    netlist: netlist.Netlist
    tool: str


def _files(library: Library, verilog: str, blocks: Iterable[str]) -> dict[str, str]:
    """Return what Yosys reads, but for the RAMs. A block's outputs have the usual fanout."""
    kept = " ".join(f"*__{name}" for name in blocks if f"__{name} " in verilog)
    naming, for_the_check = (_NAMING, _FOR_THE_CHECK) if is_protected(verilog) else ("", "")
    driver = library.gates.index(library.gates_for(BUFFER)[0])
    load_fF = 1000 * FANOUT * library.flip_flop.inputs["d"].capacitance
    return {
        "core.v": verilog,
        "core.ys": _SCRIPT.format(blocks=kept, naming=naming, for_the_check=for_the_check),
        "gates.lib": abc.library_text(library),
        "drive.txt": f"set_driving_cell g{driver}\nset_load {load_fF:.3f}\n",
        "mapping.abc": (_FOR_AREA if library.is_generic else _FOR_SPEED) + "\n",
        "flip_flop.v": _INVERTING_FLIP_FLOP if library.flip_flop.inverts else _PLAIN_FLIP_FLOP,
        "constants.v": _CONSTANTS,
    }


def mapped(design: Design, blocks: Mapping[str, str], library: Library) -> Mapped:
    """Return a design as a library's cells. What the tools do is cached by all that they read."""
    require("hw", "amaranth")
    from mayo.hw.asic import memories
    from mayo.hw.verilog.emission import convert

    yosys, tiler = tools.find("yosys"), memories.Tiler(library)
    verilog = without_docstrings(convert(design.build(), "core", macro=tiler))
    files = _files(library, verilog, blocks)
    files["black_boxes.v"] = _FLIP_FLOP_BOX + "".join(
        shape.black_box() for shape in sorted(tiler.used)
    )
    srams = {shape.module: (shape.depth, macro) for shape, macro in tiler.used.items()}

    def map_cells(folder: Path) -> None:
        notice(f"mapping {design.label} to {library.name}, which takes minutes; it will be cached")
        for name, text in files.items():
            (folder / name).write_text(text)
        yosys.run(["-q", "core.ys"], folder)
        separation.check(yosys, folder, "black_boxes.v core.v")

    blif = (cached("asic", (yosys, files), map_cells) / "core.blif").read_text()
    circuit = netlist.read(blif, library, srams, blocks)
    if not library.is_generic:
        late.speed_up(circuit, library, yosys)
        buffering.add_buffers(circuit, library)
    return Mapped(circuit, f"Yosys {yosys.version}")
