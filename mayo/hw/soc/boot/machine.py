"""A simulated RISC-V system around a core, and the compiling of C for it."""

import io
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from mayo._support import zig
from mayo._support.cache import cached
from mayo._support.extras import require
from mayo._support.inputs import one_of
from mayo._support.notices import notice
from mayo.hw import tools
from mayo.hw.host import BoundCore
from mayo.hw.sim import verilator
from mayo.hw.soc import package
from mayo.hw.soc.registers import BUSES
from mayo.hw.soc.vectors import hex_words

NAME = "mayo_core"  # as system.v has it
_C_FLAGS = (
    *("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32"),
    *("-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib"),
)
_CYCLES_PER_BYTE = 200  # ample for the driver on this CPU


def source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class Machine:
    """``system.v`` with a core's exported wrapper for ``bus``, and its exported driver."""

    def __init__(self, view: BoundCore, bus: str) -> None:
        self._view, self._bus = view, one_of(bus, BUSES, "the bus")
        self._cpu = Path(require("soc", "pythondata_cpu_picorv32").data_file("picorv32.v"))
        self._files = {Path(x).name: text for x, text in package.design_files(view, NAME).items()}

    def compile(self, sources: Mapping[str, str], address: int) -> bytes:
        """Return the program that begins with its function ``start`` at ``address``."""
        script = f"""
            ENTRY(start)
            SECTIONS {{
                .text {address:#x} : {{ KEEP(*(.entry)) *(.text* .*data* .*bss*) }}
                /DISCARD/ : {{ *(.eh_frame*) }}
            }}
        """
        files = {name: text for name, text in self._files.items() if not name.endswith(".v")}
        files |= {"system.h": source("system.h"), "flash.ld": script, **sources}
        reader = require("soc", "elftools.elf.elffile").ELFFile

        def make(folder: Path) -> None:
            elf = reader(io.BytesIO(zig.link("soc", files, _C_FLAGS)))
            (folder / "program").write_bytes(elf.get_section_by_name(".text").data())

        return (
            cached("riscv", (zig.compiler("soc"), _C_FLAGS, files), make) / "program"
        ).read_bytes()

    def _simulator(self) -> Path:
        view, tool = self._view, tools.find("verilator")
        files = {x: self._files[x] for x in (f"{NAME}.v", f"{NAME}_{self._bus}.v")}
        files |= {"system.v": source("system.v"), self._cpu.name: self._cpu.read_text()}
        moved = view.params.public_key_bytes + view.params.signature_bytes + (1 << 20)
        limit = view.cycle_limit(moved) + _CYCLES_PER_BYTE * moved
        flags = [*verilator.BINARY_FLAGS, f"-D{self._bus.upper()}", f"-GCYCLE_LIMIT=64'd{limit}"]
        flags += ["--top-module", "system", *files]

        def make(folder: Path) -> None:
            notice(
                f"building the simulator of a system with {view.design.label}; it will be cached"
            )
            verilator.build(tool, flags, files, folder)

        return cached("system", (tool, flags, files), make) / "simulate"

    def run(self, memory: Mapping[int, bytes]) -> tuple[str, int]:
        """Start from these contents, by address. Return the console's text and the cycles."""
        lines = [x for at, part in memory.items() for x in (f"@{at // 4:x}", *hex_words(part))]
        simulator = tools.Tool(self._simulator(), "", installed_by_us=False)
        with tempfile.TemporaryDirectory(prefix="mayo-system-") as folder:
            Path(folder, "memory.hex").write_text("\n".join(lines) + "\n")
            printed = simulator.run(["+memory=memory.hex"], Path(folder))
        console, cycles, *_ = re.split(r"halted after (\d+) cycles", printed)
        return console, int(cycles)
