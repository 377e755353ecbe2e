"""Mapping a core to the cells of an ECP5, in the form that routes best."""

import re
from collections import Counter
from pathlib import Path

from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.verilog.design import Design

SCRIPT = """
read_verilog -sv core.v
# A block with several copies, such as an ALU, is mapped once. The others are timed where they lie.
setattr -mod -set keep_hierarchy 1 core {repeated}
# A bank forwards a word that it writes and reads at once. Yosys would build that a second time.
setattr -set no_rw_check 1 *engine__banks/m:bank*
synth_ecp5 -top core -run :map_luts
design -save whole
# On its own, every path of a block looks critical. Mapped for speed, it takes half as much again.
delete core
abc9 -W 600 -D 30000
design -stash repeated
design -load whole
scratchpad -copy abc9.script.flow3 abc9.script
abc9 -W 600
design -copy-from repeated core_*
synth_ecp5 -top core -run map_cells: -json core.json
"""
_INSTANCE = re.compile(r"(?m)^  (core_[a-z]\w*) ")  # of a module that several places may share


def netlist(design: Design, yosys: tools.Tool) -> Path:
    """Return the file of the mapped design, which is cached."""
    copies = Counter(_INSTANCE.findall(design.verilog("core")))
    repeated = [module for module, number in copies.items() if number > 1]
    script = SCRIPT.format(repeated=" ".join(repeated))

    def make(folder: Path) -> None:
        notice(f"synthesising {design.label} for routing, which takes minutes; it will be cached")
        (folder / "core.ys").write_text(script)
        yosys.run(["-q", "core.ys"], folder)

    return design.product("ecp5-netlist", (yosys, script), make) / "core.json"
