"""Simulating the emitted Verilog with Verilator and a C++ loop."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from mayo.hw.flow.design import Design, Exchange, SimulationHung, source_hash
from mayo.hw.flow.tools import Tool, ToolFailed, notice

HARNESS = Path(__file__).with_name("harness.cpp")
# Amaranth relies on Verilog's implicit widths, and assigns wide vectors slice by slice.
LANGUAGE_FLAGS = ("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-UNOPTFLAT", "--timescale", "1ns")
_HUNG = 3


def executable(design: Design, verilator: Tool, *, trace: bool) -> Path:
    arguments = ["--cc", "--exe", "--build", "-j", "0", *LANGUAGE_FLAGS, *["--trace"] * trace]
    arguments += ["-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0", "-o", "simulate"]

    def make(folder: Path) -> None:
        notice(f"building the simulator of {design.label}; it will be cached")
        # make cannot work in a folder with a space in its path, as a home folder may have.
        with tempfile.TemporaryDirectory(prefix="mayo-verilator-") as scratch:
            work = Path(scratch)
            shutil.move(folder / "core.v", work)
            shutil.copy(HARNESS, work)
            verilator.run([*arguments, "--top-module", "core", "core.v", HARNESS.name], work)
            shutil.copy(work / "obj_dir" / "simulate", folder)

    inputs = verilator, arguments, source_hash(HARNESS)
    return design.product("verilator", inputs, make) / "simulate"


def exchange(
    design: Design, verilator: Tool, packet: bytes, limit: int, vcd: Path | None = None
) -> Exchange:
    command = [str(executable(design, verilator, trace=vcd is not None)), str(limit)]
    if vcd is not None:
        command.append(str(vcd.absolute()))
    done = subprocess.run(command, input=packet, capture_output=True)
    if done.returncode == _HUNG:
        raise SimulationHung(limit)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise ToolFailed(f"the simulator ended with status {done.returncode}: {cause}")
    response, recovery, counts = done.stdout.decode().splitlines()
    phases = {phase: int(x) for phase, x in enumerate(counts.split()) if x != "0"}
    return Exchange(bytes.fromhex(response), phases, int(recovery))
