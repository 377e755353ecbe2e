"""Simulating the emitted Verilog with Verilator and a C++ loop, in a process of its own."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from mayo._support.cache import cached
from mayo._support.notices import notice
from mayo._support.threads import thread_count
from mayo.hw import tools
from mayo.hw.lib.timing import ceil_div
from mayo.hw.sim.probe import Hook, Probe
from mayo.hw.verilog.design import Design, Exchange, SimulationHung

# Amaranth relies on Verilog's implicit widths, and assigns wide vectors slice by slice.
LANGUAGE_FLAGS = ("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-UNOPTFLAT", "--timescale", "1ns")
FLAGS = ("--cc", "--exe", *LANGUAGE_FLAGS, "--top-module", "core")
BINARY_FLAGS = ("--cc", "--exe", "--main", "--timing", *LANGUAGE_FLAGS)  # for a Verilog testbench
CORE_SCOPE = "TOP.core.core."  # the core is a submodule of the top module
HARNESS = Path(__file__).with_name("harness.cpp")
# Visible signals cannot be optimised away, so only a simulator with a hook has them.
_PROBE_FLAGS = ("--public-flat-rw", "-CFLAGS", "-DPROBED")

# How the compiler optimises the model and Verilator's runtime: for a short run, and for a long one.
QUICK_TO_BUILD = ("OPT_FAST=-O1", "OPT_GLOBAL=-O0")
QUICK_TO_RUN = ("OPT_FAST=-O2", "OPT_GLOBAL=-O2")
# Less C++ than this is compiled as one unit. Its headers would take longer to precompile.
_ONE_UNIT_BYTES = 6 << 20
_RUNTIME_RULE = "runtime: $(VK_GLOBAL_OBJS)\n"


def build(
    verilator: tools.Tool,
    arguments: Sequence[str],
    files: Mapping[str, str],
    folder: Path,
    optimisation: Sequence[str] = QUICK_TO_BUILD,
) -> None:
    """Run Verilator on the texts in ``files``, and put the program ``simulate`` into ``folder``."""
    # make cannot work in a folder with a space in its path, as a home folder may have.
    with tempfile.TemporaryDirectory(prefix="mayo-verilator-") as scratch:
        for name, text in files.items():
            Path(scratch, name).write_text(text)
        verilator.run([*arguments, "-o", "simulate"], Path(scratch))
        objects = Path(scratch, "obj_dir")
        _add_runtime(verilator, objects, optimisation)
        small = sum(path.stat().st_size for path in objects.glob("*.cpp")) < _ONE_UNIT_BYTES
        _make(verilator, objects, *optimisation, *(["VM_PARALLEL_BUILDS=0"] if small else []))
        shutil.copy(objects / "simulate", folder)


def _make(verilator: tools.Tool, objects: Path, *arguments: str) -> str:
    """Run make on the makefile that Verilator has written to ``objects``, and return its output."""
    (classes,) = objects.glob("*_classes.mk")
    makefile = classes.name.removesuffix("_classes.mk") + ".mk"
    program = shutil.which("make", path=verilator.environment.get("PATH")) or "make"
    options = ["--no-print-directory", f"--jobs={thread_count(None)}", "-f", makefile]
    make = replace(verilator, executable=Path(program))
    return make.run([*options, *arguments], objects)


def _add_runtime(verilator: tools.Tool, objects: Path, optimisation: Sequence[str]) -> None:
    """Put Verilator's compiled runtime in ``objects``. It takes longer than a small core does.

    It is cached by the commands that compile it, so designs that need the same one share it.
    """
    (objects / "runtime.mk").write_text(_RUNTIME_RULE)
    goal = "-f", "runtime.mk", "runtime", *optimisation

    def make(folder: Path) -> None:
        _make(verilator, objects, *goal)
        for path in objects.glob("*.o"):
            shutil.move(path, folder)

    commands = sorted(_make(verilator, objects, "--dry-run", *goal).splitlines())
    for path in cached("verilator-runtime", (verilator, commands), make).glob("*.o"):
        shutil.copyfile(path, objects / path.name)  # newer than the makefile, so make keeps it


def executable(
    design: Design,
    main: Path,
    flags: Sequence[str],
    edit: Callable[[str], str] = str,
    headers: Sequence[Path] = (),
    optimisation: Sequence[str] = QUICK_TO_BUILD,
) -> Path:
    """Return the program ``main``, built around the design's Verilog as ``edit`` leaves it."""
    verilator, verilog = tools.find("verilator"), edit(design.verilog("core"))
    ports = " ".join(f"PORT({name})" for name in design.side_ports)
    files = {"core.v": verilog, main.name: f"#define SIDE_PORTS {ports}\n{main.read_text()}"}
    arguments = [*flags, *files]
    files |= {header.name: header.read_text() for header in headers}

    def make(folder: Path) -> None:
        notice(f"building the simulator of {design.label}; it will be cached")
        build(verilator, arguments, files, folder, optimisation)

    return cached("verilator", (verilator, flags, files), make) / "simulate"


def _scope_and_variable(name: str) -> str:
    """Return the two words by which Verilator finds a signal."""
    return " ".join(f"{CORE_SCOPE}{name}".rsplit(".", 1))


def _to_word(data: bytes) -> str:
    """Return bytes as the harness reads them. The x makes a word even of none."""
    return f"x{data.hex()}"


def _from_word(word: str) -> bytes:
    return bytes.fromhex(word.removeprefix("x"))


class Harness:
    """The host's side of the dialogue that ``harness.cpp`` describes."""

    def __init__(self, process: subprocess.Popen[str], log: IO[bytes], hook: Hook | None) -> None:
        self._process, self._log = process, log
        self._probe = Probe(self, hook) if hook else None

    def _tell(self, line: str) -> None:
        """Send a command that has no answer."""
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the missing answer then reports why
            print(line, file=self._process.stdin, flush=True)

    def _ask(self, line: str) -> list[str]:
        """Send a command, and return the words of its answer."""
        assert self._process.stdout
        try:
            self._tell(line)
            answer = self._process.stdout.readline()
        except BaseException:  # an interrupt should not wait for the packet's end
            self._process.kill()
            raise
        if not answer.endswith("\n"):
            status = self._process.wait()
            self._log.seek(0)
            raise tools.failure("the simulator", status, self._log.read().decode(errors="replace"))
        return answer.split()

    def read(self, name: str) -> tuple[int, int] | None:
        if not re.fullmatch(r"[!-~]*[^\s.]", name, re.ASCII):  # one word, as the harness reads it
            return None
        width, value = self._ask(f"get {_scope_and_variable(name)}")
        number = int.from_bytes(_from_word(value), "little")
        return (int(width), number) if int(width) else None

    def write(self, name: str, value: int) -> None:
        signal = _scope_and_variable(name)
        width, _ = self._ask(f"get {signal}")
        data = value.to_bytes(ceil_div(int(width), 8), "little")
        self._tell(f"set {signal} {_to_word(data)}")

    def set_port(self, name: str, value: int) -> None:
        data = value.to_bytes(ceil_div(value.bit_length(), 8), "little")
        self._tell(f"drive {name} {_to_word(data)}")

    def port(self, name: str) -> int:
        (value,) = self._ask(f"port {name}")
        return int.from_bytes(_from_word(value), "little")

    def tick(self) -> None:
        self._visit_cycles(self._ask("tick"))

    def _visit_cycles(self, answer: list[str]) -> list[str]:
        """Call the hook whenever the harness pauses in a cycle, and return its last answer."""
        while self._probe and answer == ["cycle"]:
            self._probe.visit()
            answer = self._ask("go")
        return answer

    def exchange(self, packet: bytes, expected: int, limit: int) -> Exchange:
        answer = self._visit_cycles(self._ask(f"send {limit} {_to_word(packet)}"))
        if answer == ["hung"]:
            raise SimulationHung(limit)
        _, recovery, *counts, response = answer
        phases = {phase: int(cycles) for phase, cycles in enumerate(counts) if cycles != "0"}
        return Exchange(_from_word(response), phases, int(recovery))


@contextmanager
def start(design: Design, vcd: Path | None, hook: Hook | None) -> Iterator[Harness]:
    """Yield a new simulation of a design, which writes its waveform to ``vcd`` if that is given."""
    flags = list(FLAGS)
    if vcd is not None:
        flags.append("--trace")
    if hook is not None:
        flags += _PROBE_FLAGS
    program = executable(design, HARNESS, flags)
    command = [program, vcd] if vcd else [program]
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True)
        try:
            yield Harness(process, log, hook)
        finally:
            process.communicate("end\n")
