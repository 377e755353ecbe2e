"""Mapping a core to the cells of an ECP5, in the form that routes best."""

import json
import re
from collections import Counter
from pathlib import Path

from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.verilog import separation
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.keeping import is_protected

SCRIPT = """
read_verilog -sv core.v
# A block with several copies, such as a column, is mapped once. Others are timed where they lie.
setattr -mod -set keep_hierarchy 1 core {repeated}
synth_ecp5 -top core -run :map_ram
{scalars}
synth_ecp5 -top core -run map_ram:map_luts
design -save whole
# On its own, every path of a block looks critical. Mapped for speed, it takes half as much again.
delete core core__*
abc9 -W 600 -D 30000
design -stash repeated
design -load whole
scratchpad -copy abc9.script.flow3 abc9.script
abc9 -W 600
design -copy-from repeated core_*
synth_ecp5 -top core -run map_cells:
# nextpnr would carry these along, and in WebAssembly it has 4 GiB.
setattr -unset src -unset hdlname -unset module_not_derived
write_json core.json
tee -q -o cells.json stat -json -top core
{flatten}"""
# The scalar memories are small, and ask for LUTs. Those that are read by a clock can be block RAMs.
_SCALARS_IN_BLOCKS = 'setattr -set ram_style "block" c:*scalars* r:RD_CLK_ENABLE>0 %i'
_INSTANCE = re.compile(r"(?m)^  (core_[a-z]\w*) ")  # of a module that several places may share


def netlist(design: Design, yosys: tools.Tool, block_rams: int | None = None) -> Path:
    """Return the file of the mapped design, which is cached.

    The scalar memories take block RAMs, unless the design would then need more than ``block_rams``.
    """
    folder = _mapped(design, yosys, _SCALARS_IN_BLOCKS)
    cells = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    is_short = block_rams is not None and cells.get("DP16KD", 0) > block_rams
    if is_short and "scalars" in design.verilog("core"):
        folder = _mapped(design, yosys, "")
    return folder / "core.json"


def _mapped(design: Design, yosys: tools.Tool, scalars: str) -> Path:
    """Return the folder of the script's results. ``scalars`` is its command for those memories."""
    copies = Counter(_INSTANCE.findall(design.verilog("core")))
    repeated = [module for module, number in copies.items() if number > 1]
    flatten = separation.FLATTEN if is_protected(design.verilog("core")) else ""
    script = SCRIPT.format(repeated=" ".join(repeated), scalars=scalars, flatten=flatten)

    def make(folder: Path) -> None:
        notice(f"synthesising {design.label} for routing, which takes minutes; it will be cached")
        (folder / "core.ys").write_text(script)
        yosys.run(["-q", "core.ys"], folder)
        separation.check(yosys, folder)

    return design.product("ecp5-netlist", (yosys, script), make)
