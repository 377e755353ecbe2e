"""A core as the flow sees it: a way to build a circuit, and the Verilog that identifies it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mayo._support.cache import cached
from mayo._support.extras import require
from mayo.errors import MayoError
from mayo.hw.verilog.snapshot import Snapshot, snapshot


class SimulationHung(MayoError):
    """The core gave no complete response within the cycle limit."""

    def __init__(self, limit: int) -> None:
        super().__init__(
            f"the simulation hung: the core was not ready again after {limit:,} cycles"
        )


class Exchange(NamedTuple):
    """A response, and the cycles from the request's first beat to the response's last."""

    packet: bytes
    phases: dict[int, int]  # cycles, by the value of the `phase` port
    recovery: int  # further cycles until the core takes a request again


@lru_cache(maxsize=32)
def _remembered(state: Snapshot) -> dict[str, str]:
    """Return the texts that this process has emitted from a snapshot, by the top module's name."""
    return {}


@dataclass(frozen=True)
class Design:
    """``build`` makes a component with the ports ``s_axis``, ``m_axis`` and ``phase``.

    Every answer belongs to the circuit that ``build`` would make now. ``label`` is for people.
    """

    label: str
    build: Callable[[], Any]

    @property
    def digest(self) -> str:
        """The SHA-256 of the Verilog, which is the same in every process and folder."""
        return hashlib.sha256(self.verilog("core").encode()).hexdigest()

    def product(self, kind: str, inputs: object, make: Callable[[Path], object]) -> Path:
        """Return the folder that ``make`` fills from its ``core.v``, cached by that text."""
        text = self.verilog("core").encode()

        def make_from_verilog(folder: Path) -> None:
            (folder / "core.v").write_bytes(text)
            make(folder)

        return cached(kind, (hashlib.sha256(text).digest(), inputs), make_from_verilog)

    def verilog(self, name: str) -> str:
        require("hw", "amaranth")
        from mayo.hw.verilog.emission import convert

        before = snapshot(self.build, convert)
        if before and (text := _remembered(before).get(name)):
            return text
        text = convert(self.build(), name)
        # Take it again, since the first elaboration imports the circuit's modules.
        if before and (after := snapshot(self.build, convert)):
            _remembered(after)[name] = text
        return text
