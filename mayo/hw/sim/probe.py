"""What a simulation's hook sees of a circuit."""

from collections.abc import Callable
from typing import Protocol

from mayo.errors import InvalidValue


class Signals(Protocol):
    """A simulator's access to signals by name."""

    def read(self, name: str) -> tuple[int, int] | None:
        """Return the width and the value, or None if there is no such signal."""

    def write(self, name: str, value: int) -> None:
        """Set a register, before the next edge of the clock."""


class Probe:
    """A circuit whose signals have settled, just before the rising edge that ends ``cycle``.

    ``probe["engine.total"]`` is the signal ``total`` of the submodule ``engine``, unsigned.
    Assigning to a register changes it at once, as a fault would. The first cycle is 0.
    """

    def __init__(self, signals: Signals, on_cycle: "Hook") -> None:
        self.cycle = 0
        self._signals, self._on_cycle = signals, on_cycle
        self._paused = False

    def visit(self) -> None:
        """Call the hook. A simulator does so once in each cycle."""
        self._paused = True
        try:
            self._on_cycle(self)
        finally:
            self._paused = False
        self.cycle += 1

    def _read(self, name: str) -> tuple[int, int]:
        if not self._paused:
            raise InvalidValue("a probe works only while its hook is being called")
        if not (found := self._signals.read(name)):
            raise InvalidValue(f"the circuit has no signal {name!r}")
        return found

    def __getitem__(self, name: str) -> int:
        return self._read(name)[1]

    def __setitem__(self, name: str, value: int) -> None:
        width = self._read(name)[0]
        if not 0 <= value < 1 << width:
            raise InvalidValue(f"{name} has {width} bits, and cannot hold {value}")
        self._signals.write(name, value)


Hook = Callable[[Probe], object]
"""A function that a simulation calls once in each cycle."""
