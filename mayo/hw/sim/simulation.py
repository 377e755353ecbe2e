"""Choosing a simulator, and sending a running core packets with it."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from mayo._support.extras import require
from mayo._support.files import Output, PathLike, check_writable, write_files
from mayo._support.notices import notice
from mayo.errors import BackendUnavailable, InvalidValue
from mayo.hw import tools
from mayo.hw.sim import verilator
from mayo.hw.sim.probe import Hook
from mayo.hw.verilog.design import Design, Exchange

SIMULATORS = ("verilator", "amaranth")
_PIECE_BYTES = 1 << 20


class _Running(Protocol):
    """Either simulator, once it has started."""

    def exchange(self, packet: bytes, expected: int, limit: int) -> Exchange: ...
    def set_port(self, name: str, value: int) -> None: ...
    def port(self, name: str) -> int: ...
    def tick(self) -> None: ...


class Session:
    """One running simulation. The core keeps its state from packet to packet."""

    def __init__(self, running: _Running) -> None:
        self._running = running
        self._refusal: str | None = None

    def exchange(self, packet: bytes, *, expected: int, limit: int) -> Exchange:
        """Send a packet and return the response.

        ``expected`` cycles size the progress bar, and at ``limit`` the core counts as hung.
        """
        running = self._usable()
        self._refusal = "the last one did not finish"
        response = running.exchange(packet, expected, limit)
        self._refusal = None
        return response

    def set_port(self, name: str, value: int) -> None:
        """Drive one of the design's ``side_ports`` from now on. Each starts at zero."""
        self._usable().set_port(name, value)

    def set_ports(self, values: Mapping[str, int]) -> None:
        """Drive several of them."""
        for name, value in values.items():
            self.set_port(name, value)

    def port(self, name: str) -> int:
        """Return what one of them shows in this cycle."""
        return self._usable().port(name)

    def tick(self) -> None:
        """Let a cycle pass with no request."""
        self._usable().tick()

    def _usable(self) -> _Running:
        if self._refusal:
            raise InvalidValue(f"this session takes no more requests: {self._refusal}")
        return self._running

    def end(self) -> None:
        """Refuse every further request, since the simulator has stopped."""
        self._refusal = "it has ended"


@contextmanager
def _waveform(vcd: PathLike, force: bool) -> Iterator[Path]:
    """Yield a file for the simulator to write, which then becomes ``vcd``.

    A waveform shows every key that passes through the core, so only its owner may read it.
    """
    check_writable(vcd, force=force)
    with tempfile.TemporaryDirectory(prefix="mayo-vcd-") as folder:
        draft = Path(folder) / "run.vcd"
        try:
            yield draft
        finally:  # the waveform of a hang is the one most wanted
            if draft.exists():
                with draft.open("rb") as file:
                    pieces = iter(lambda: file.read(_PIECE_BYTES), b"")
                    write_files(Output(vcd, pieces, secret=True), force=force)


class Simulation:
    """Runs of a design. With no simulator named, Amaranth's stands in where Verilator cannot."""

    def __init__(self, design: Design, simulator: str | None) -> None:
        if simulator is not None and simulator not in SIMULATORS:
            raise InvalidValue(f"the simulator must be one of {SIMULATORS}, not {simulator!r}")
        self._design, self._simulator = design, simulator

    @property
    def simulator(self) -> str:
        """The name of the simulator that runs. Finding out may install Verilator."""
        require("hw", "amaranth")
        if self._simulator is None:
            try:
                tools.find("verilator")
                self._simulator = "verilator"
            except BackendUnavailable as error:
                notice(str(error))
                notice("using Amaranth's own simulator, which is far slower")
                self._simulator = "amaranth"
        return self._simulator

    def _start(self, vcd: Path | None, hook: Hook | None) -> AbstractContextManager[_Running]:
        if self.simulator == "verilator":
            return verilator.start(self._design, vcd, hook)
        from mayo.hw.sim import pysim

        return pysim.start(self._design, vcd, hook)

    @contextmanager
    def session(
        self, *, vcd: PathLike | None = None, force: bool = False, on_cycle: Hook | None = None
    ) -> Iterator[Session]:
        """Start the circuit from reset. ``on_cycle`` gets a probe in each cycle."""
        waveform = nullcontext() if vcd is None else _waveform(vcd, force)
        with waveform as draft, self._start(draft, on_cycle) as running:
            session = Session(running)
            try:
                yield session
            finally:
                session.end()

    def exchange(
        self, packet: bytes, *, expected: int, limit: int, vcd: PathLike | None, force: bool
    ) -> Exchange:
        """Run a session of one packet."""
        with self.session(vcd=vcd, force=force) as session:
            return session.exchange(packet, expected=expected, limit=limit)
