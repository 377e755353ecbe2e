"""Checking that synthesis has left a protected core's shares, and its second copies, apart.

The source and the netlist are both flattened by Yosys, and their registers are matched by name.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mayo._support.formats import Document
from mayo.errors import WrongResult
from mayo.hw import tools
from mayo.hw.verilog.keeping import is_protected

_FLATTEN_TO = """setattr -mod -unset keep_hierarchy
flatten -noscopeinfo
setattr -unset src -unset hdlname
write_json {}
"""
_NETLIST, _SOURCE = "flat_netlist.json", "flat_source.json"
FLATTEN = _FLATTEN_TO.format(_NETLIST)
"""Yosys's commands that flatten a protected core's finished netlist, and write it for ``check``."""

# Both copies become gates, which drops those of their bits that nothing reads.
_COPIES = "*guard *twin *controller"
_READ_SOURCE = f"""read_verilog -sv {{files}}
hierarchy -top core
proc
setattr -set is_register 1 t:$dff %x:+[Q] t:$dff %d
memory_collect
setattr -mod -unset keep_hierarchy
flatten -noscopeinfo {_COPIES}
opt_clean
techmap {_COPIES}
opt_expr {_COPIES}
opt_clean {_COPIES}
{_FLATTEN_TO.format(_SOURCE)}"""

# The types of cells that hold state: Yosys's own, those of both FPGA families, and an ASIC's.
_STATE = re.compile(r"(?i)\$mem|\$_?s?dff|FD|RAM|SRL|TRELLIS_(FF|DPR)|P?DPW?16KD|flip_flop|sram")
# The registers, memories and blocks that hold one share, with its number. Share 0 of the seed has
# none.
_SHARE = re.compile(
    r"(?:\.(?:share|domain|own|crossed|B|gated|kept|swapped|square|o__|system|pivots|so_far|element"
    r"|reciprocal|direction|searched|free|none_yet|delayed\d+_|intake\.(?:seed|word))([01])"
    r"|\.intake\.seed)(?:_\d+|_read)?(?:[.\[]|$)"
)
# For the ECP5, Yosys names a flip-flop of its own making after any neighbour. So the address that
# two shares' block RAMs have in common can bear one's name.
_BORROWED_NAME = "_TRELLIS_FF_"
_CLASH = re.compile(r"\$\d+")  # Amaranth numbers the names that clash
_ORIGINALS = {".twin_guard.": ".guard.", ".twin_vault.": ".vault.", ".twin.second.": ".controller."}
_EXAMPLES = 3  # of names in an error

_Bit = tuple[str, int | None]
"""A register's name and one of its bits, or a memory's name and None."""

_State = dict[int, list[_Bit]]
"""What each cell with state holds, by the cell's number."""


class _Cell(NamedTuple):
    name: str
    holds_state: bool
    inputs: list[int]
    outputs: list[int]


class _Circuit:
    """A flat netlist. Only the source knows the names of its ``registers`` and ``memories``."""

    def __init__(self, path: Path) -> None:
        module = json.loads(path.read_bytes())["modules"]["core"]
        self.cells = [_cell(name, cell) for name, cell in module["cells"].items()]
        self._wires: dict[str, list[int]] = {
            name: wire["bits"] for name, wire in module["netnames"].items() if not wire["hide_name"]
        }
        wires, cells = module["netnames"].items(), module["cells"].items()
        self.registers = {name for name, wire in wires if "is_register" in wire["attributes"]}
        self.memories = {name for name, cell in cells if cell["type"] == "$mem_v2"}

    def state(self, registers: set[str], memories: set[str]) -> _State:
        """Return what each state cell, by its number, holds of these registers and memories."""
        by_net = defaultdict(list)
        for name in registers & self._wires.keys():
            for bit, net in enumerate(self._wires[name]):
                by_net[net].append((_CLASH.sub("", name), bit))
        held: _State = {}
        for number, cell in enumerate(self.cells):
            if cell.holds_state:
                held[number] = [bit for net in cell.outputs for bit in by_net.get(net, ())]
                # A cell can also be named after a bit, or be a part of a memory.
                named = re.match(r"(.*?)(?:\[(\d+)\])?(?:\[\d+\]|\.\d+|\$_\w+)*$", cell.name)
                assert named
                if named[1] in memories:
                    held[number].append((_CLASH.sub("", named[1]), None))
                elif named[1] in registers:
                    held[number].append((_CLASH.sub("", named[1]), int(named[2] or 0)))
        return held

    def names(self, number: int, state: _State) -> set[str]:
        """Return the names of what a cell holds, or else the cell's own, which has its path."""
        return {name for name, _ in state[number]} or {_CLASH.sub("", self.cells[number].name)}

    def mixing(self, state: _State) -> set[int]:
        """Return the state cells whose inputs depend on both shares, through logic alone."""
        readers = defaultdict(list)
        for number, cell in enumerate(self.cells):
            for net in cell.inputs:
                readers[net].append(number)
        holders: dict[str, list[int]] = {"0": [], "1": []}
        borrowers = set()  # each holds whichever share reaches it, or none
        for number in state:
            for name in self.names(number, state):
                if share := _SHARE.search(name):
                    if _BORROWED_NAME in name:
                        borrowers.add(number)
                    else:
                        holders[share[1] or "0"].append(number)

        def reached(drivers: list[int]) -> set[int]:
            found: set[int] = set()
            while drivers:
                nets = self.cells[drivers.pop()].outputs
                new = {reader for net in nets for reader in readers[net]} - found
                found |= new
                drivers += [number for number in new if number not in state or number in borrowers]
            return found

        return reached(holders["0"]) & reached(holders["1"]) & state.keys()


def _cell(name: str, cell: Document) -> _Cell:
    nets: dict[str, list[int]] = {"input": [], "output": []}
    # A device's own cell, such as a PLL, has no directions in the source. Leaving its ports out
    # can only make the check stricter, since fewer registers then may depend on both shares.
    for port, direction in cell.get("port_directions", {}).items():
        nets[direction] += [net for net in cell["connections"][port] if isinstance(net, int)]
    path = name.removeprefix("$flatten").replace("\\", "")
    return _Cell(path, bool(_STATE.match(cell["type"])), nets["input"], nets["output"])


def _lost_copies(source: set[_Bit], netlist: _Circuit, state: _State) -> Iterator[str]:
    """Yield each register of a second copy that has no cell apart from its original's."""
    cells = defaultdict(set)
    for number, bits in state.items():
        for held in bits:
            cells[held].add(number)
    found = {name for number in state for name in netlist.names(number, state)}
    for copy, original in _ORIGINALS.items():
        is_gone = not any(copy in name for name in found)
        for name, bit in source:
            if copy in name and (counterpart := (name.replace(copy, original), bit)) in source:
                first, second = cells[counterpart], cells[name, bit]
                # A merged cell may have either name or both. A constant has none in each copy.
                if is_gone or first & second or bool(first) != bool(second):
                    yield name


def check(yosys: tools.Tool, folder: Path, files: str = "core.v") -> None:
    """Raise ``WrongResult`` if the netlist that a flow has made of these files is unprotected.

    Each flip-flop and memory of a second copy must be there, apart from its original. And no input
    of a register or memory may depend on both shares, unless it does so in the source.
    """
    if not is_protected((folder / "core.v").read_text()):
        return
    (folder / "source.ys").write_text(_READ_SOURCE.format(files=files))
    yosys.run(["-q", "source.ys"], folder)
    source, netlist = _Circuit(folder / _SOURCE), _Circuit(folder / _NETLIST)
    for name in (_SOURCE, _NETLIST):
        (folder / name).unlink()  # they are large, and the folder may be cached
    registers, memories = source.registers, source.memories
    before, after = source.state(registers, memories), netlist.state(registers, memories)

    allowed = {name for number in source.mixing(before) for name, _ in before[number]}
    mixing = (netlist.names(number, after) for number in netlist.mixing(after))
    mixed = {min(names) for names in mixing if allowed.isdisjoint(names)}
    lost = set(_lost_copies({bit for bits in before.values() for bit in bits}, netlist, after))
    faults = [
        f"{len(names):,} {what}, such as {', '.join(sorted(names)[:_EXAMPLES])}"
        for names, what in (
            (lost, "registers of the second copies are merged or gone"),
            (mixed, "registers now depend on both shares"),
        )
        if names
    ]
    if faults:
        raise WrongResult(f"synthesis has undone the core's protection: {'; '.join(faults)}")
