"""A simulator that counts a circuit's changing bits, pins its registers and injects faults."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mayo.hw import tools
from mayo.hw.sim import verilator
from mayo.hw.verilog.design import Design

MAIN = Path(__file__).with_name("instrumented.cpp")
_TOP = "TOP.core.core."
_VISIBLE = "/*verilator public_flat_rd*/"
_HOLD = "package instrument; logic instrument_hold /*verilator public_flat_rw*/; endpackage\n"
_NAME = r"(?:\\\S+ |[\w$]+)"
_PORT = "$port"  # in the name of a wire that shows a memory's port


class Place(NamedTuple):
    """A register, or a memory of ``depth`` words."""

    width: int
    depth: int = 0


class Listing(NamedTuple):
    """The registers and memories, the wires of the memories' ports, and the number of each."""

    places: dict[str, Place]
    ports: list[str]
    numbers: dict[str, int]


def _own(name: str, suffix: str = "$0") -> str:
    return "\\" + name.strip("\\ ") + suffix + " "


def _expose(module: str) -> str:
    """Make a module's registers and memories visible, and give each memory's ports a wire."""
    memories = {
        name: bits
        for bits, name in re.findall(rf"(?m)^  reg (\[\d+:0\] )?({_NAME}) \[\d+:0\];", module)
        if re.search(rf"{re.escape(name)}\[.*\] <= ", module)  # a ROM holds nothing to watch
    }
    ports, number = [], count()

    def port(memory: str, bits: str, value: str) -> None:
        name = _own(memory, f"{_PORT}{next(number)}")
        ports.append(f"  wire {bits}{name} {_VISIBLE} = {value};\n")

    clocked = rf"@\(posedge clk\)\n    ({_NAME}) <= "
    registers = set(re.findall(clocked, module))
    for memory, bits in memories.items():
        word = rf"{re.escape(memory)}\[(.*?)\]"
        for address, value in re.findall(rf"(?m)^ +{word} <= (.*);$", module):
            port(memory, "[31:0] ", address)
            port(memory, bits, value)
        for register, address in re.findall(
            rf"(?m)^ +(?:({_NAME}) <=|assign .*? =) {word};$", module
        ):
            port(memory, "[31:0] ", address)
            port(memory, bits, register or f"{memory}[{address}]")

    # Verilator may keep a module's output in its parent, and show only a copy. So a register gets
    # a name of its own, which is no port's.
    def declared(match: re.Match[str]) -> str:
        bits, name, depth, value = (x or "" for x in match.groups())
        if name in memories:
            return f"  reg {bits}{name}{depth} {_VISIBLE};"
        if name not in registers:
            return match[0]
        return f"  reg {bits}{_own(name)} {_VISIBLE}{value}; wire {bits}{name} = {_own(name)};"

    module = re.sub(rf"(?m)^  reg (\[\d+:0\] )?({_NAME})( \[\d+:0\])?( = .*)?;$", declared, module)
    module = re.sub(
        rf"(?m)(?<=^  initial )({_NAME})(?= = )",
        lambda x: _own(x[1]) if x[1] in registers else x[1],
        module,
    )
    module = re.sub(clocked, lambda x: f"@(posedge clk) {_own(x[1])} <= ", module)
    module = module.replace("@(posedge clk)", "@(posedge clk) if (!instrument::instrument_hold)")
    return module.removesuffix("endmodule") + "".join(ports) + "endmodule"


def _instrumented(verilog: str) -> str:
    return _HOLD + re.sub(r"(?ms)^module .*?^endmodule$", lambda x: _expose(x[0]), verilog)


def program(design: Design) -> Path:
    """Return the simulator's executable, after building it if need be."""
    return verilator.executable(design, MAIN, verilator.FLAGS, _instrumented)


class Instrument:
    """The host's side of the dialogue that ``instrumented.cpp`` describes."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    def _tell(self, *words: object) -> None:
        self._input.write(" ".join(map(str, words)).encode() + b"\n")

    def _ask(self, *words: object, data: bytes = b"") -> list[str]:
        self._tell(*words)
        self._input.write(data)
        self._input.flush()
        if not (answer := self._output.readline()).endswith(b"\n"):
            raise tools.failure("the simulator", self._process.wait(), "")
        return answer.decode().split()

    def listing(self) -> Listing:
        words, listing = self._ask("list"), Listing({}, [], {})
        for number, raw in enumerate(words[::3]):
            if not raw.startswith(_TOP):
                continue
            # Amaranth numbers names that clash, and those numbers change with every edit.
            name = stem = re.sub(r"\$\d+|[\\$]", "", raw.removeprefix(_TOP))
            copies = count(2)
            while name in listing.numbers:
                name = f"{stem}_{next(copies)}"
            listing.numbers[name] = number
            if _PORT in raw:
                listing.ports.append(name)
            else:
                listing.places[name] = Place(*map(int, words[3 * number + 1 : 3 * number + 3]))
        return listing

    def watch(self, number: int, block: int) -> None:
        self._tell("watch", number, block)

    def pin(self, number: int) -> None:
        """In every request, this register is to have the values that it has in the first."""
        self._tell("pin", number)

    def fault(self, cycle: int, number: int, word: int, bit: int | None) -> None:
        """Flip a bit, or with none zero the word, in a cycle of the next request."""
        self._tell("fault", cycle, number, word, -1 if bit is None else bit)

    def send(self, packet: bytes, limit: int) -> tuple[bytes, int]:
        """Return the response, and the cycles to its last beat: 0 if it is unfinished."""
        cycles, length = map(int, self._ask("send", limit, len(packet), data=packet))
        return self._output.read(length), cycles

    def trace(self, cycles: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the last request's phases, and its counts as (block, cycle)."""
        data = self._output.read(int(self._ask("trace", cycles)[0]))
        columns = np.frombuffer(data, np.uint16).reshape(cycles, -1).T
        return columns[0], columns[1:]


@contextmanager
def start(executable: Path) -> Iterator[Instrument]:
    pipe = subprocess.PIPE
    with subprocess.Popen([executable], stdin=pipe, stdout=pipe) as process:
        try:
            yield Instrument(process)
        finally:
            process.kill()
