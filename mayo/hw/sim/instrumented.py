"""A simulator that counts changing bits, pins and logs registers, and injects faults."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mayo.hw import tools
from mayo.hw.sim import verilator
from mayo.hw.sim.instrumentation import PORT, instrumented
from mayo.hw.verilog.design import Design

MAIN = Path(__file__).with_name("instrumented.cpp")
_HEADER = MAIN.with_suffix(".h")
_ANSWER = r"([\w-]*)([.!])"  # in a transcript
_EMPTY_BEAT = "-"


class Place(NamedTuple):
    """A register, or a memory of ``depth`` words."""

    width: int
    depth: int = 0

    @property
    def words(self) -> range:
        """The numbers of its words. A register has the one word 0."""
        return range(max(self.depth, 1))


class Listing(NamedTuple):
    """What the simulator can see of a circuit, by name."""

    places: dict[str, Place]  # the registers and memories
    ports: list[str]  # the wires with the address or the data of a memory's port
    numbers: dict[str, int]  # by which the simulator knows each of both


class Answer(NamedTuple):
    """A response as far as it came."""

    data: bytes
    ended: bool  # its last beat has come
    aborted: bool  # and that had no bytes


def _from_hex(response: str) -> bytes:
    return bytes.fromhex(response.replace(_EMPTY_BEAT, ""))


def program(design: Design) -> Path:
    """Return the simulator's executable, after building it if need be."""
    flags = (*verilator.FLAGS, "-O3")
    return verilator.executable(
        design, MAIN, flags, instrumented, [_HEADER], verilator.QUICK_TO_RUN
    )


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
        """Return the core's registers, memories and memory ports."""
        words, listing = self._ask("list"), Listing({}, [], {})
        entries = zip(words[0::3], words[1::3], words[2::3], strict=True)
        for number, (raw, width, depth) in enumerate(entries):
            if not raw.startswith(verilator.CORE_SCOPE):
                continue
            # Amaranth numbers names that clash, and those numbers change with every edit.
            name = stem = re.sub(r"\$\d+|[\\$]", "", raw.removeprefix(verilator.CORE_SCOPE))
            copies = count(2)
            while name in listing.numbers:
                name = f"{stem}_{next(copies)}"
            listing.numbers[name] = number
            if PORT in raw:
                listing.ports.append(name)
            else:
                listing.places[name] = Place(int(width), int(depth))
        return listing

    def watch(self, number: int, block: int) -> None:
        """Count the changing bits of a register or port towards a block."""
        self._tell("watch", number, block)

    def pin(self, number: int) -> None:
        """Make a register repeat the values that it has in the first request of each command."""
        self._tell("pin", number)

    def log(self, number: int, strobe: int | None = None) -> None:
        """Note a register's value in each cycle, or only while the register ``strobe`` is set."""
        self._tell("log", number, -1 if strobe is None else strobe)

    def logged(self) -> list[tuple[int, int, int]]:
        """Return the cycle, the register's number and the value of the last request's notes."""
        words = self._ask("logged")
        notes = zip(words[0::3], words[1::3], words[2::3], strict=True)
        return [(int(cycle), int(number), int(value, 16)) for cycle, number, value in notes]

    def fault(self, cycle: int, number: int, word: int, bit: int | None) -> None:
        """Flip a bit in a cycle of the next request. If ``bit`` is None, zero the whole word."""
        self._tell("fault", cycle, number, word, -1 if bit is None else bit)

    def drive(self, name: str, value: bytes) -> None:
        """Set one of the design's side ports, its lowest byte first."""
        self._tell("drive", name, len(value))
        self._input.write(value)

    def tick(self) -> None:
        """Run a cycle with no request."""
        self._tell("tick")

    def send(self, packet: bytes, limit: int) -> tuple[bytes, int]:
        """Return the response, and the cycles to its last beat: 0 if it is unfinished."""
        cycles, response = self._ask("send", limit, len(packet), data=packet)
        return _from_hex(response.removeprefix("x")), int(cycles)

    def rehearse(self, packets: Sequence[bytes], limit: int) -> None:
        """Send some requests in turn, and save states from which they can be replayed."""
        self._tell("rehearse", limit, len(packets))
        for packet in packets:
            self._tell(len(packet))
            self._input.write(packet)

    def replay(self, times: int = 1) -> None:
        """Run the rehearsed requests, with the faults given since in the first of them.

        Each further time, the same faults strike a cycle later.
        """
        self._tell("replay", times)

    def replayed(self) -> tuple[list[list[Answer]], np.ndarray]:
        """Return the different ways in which the requests were answered, and each replay's number.

        The first way is that of the rehearsal.
        """
        length, *transcripts = self._ask("replayed")
        ways = [
            [
                Answer(_from_hex(data), end == ".", data.endswith(_EMPTY_BEAT))
                for data, end in re.findall(_ANSWER, text)
            ]
            for text in transcripts
        ]
        return ways, np.frombuffer(self._output.read(int(length)), np.uint32)

    def trace(self, cycles: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the last request's phases, and its counts as (block, cycle)."""
        data = self._output.read(int(self._ask("trace", cycles)[0]))
        columns = np.frombuffer(data, np.uint16).reshape(cycles, -1).T
        return columns[0], columns[1:]


@contextmanager
def start(executable: Path) -> Iterator[Instrument]:
    """Yield a new simulation, given the executable that ``program`` has built."""
    pipe = subprocess.PIPE
    with subprocess.Popen([executable], stdin=pipe, stdout=pipe) as process:
        try:
            yield Instrument(process)
        finally:
            process.kill()
