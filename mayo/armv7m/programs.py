"""Running the functions of a user's own ELF file in the Cortex-M4's cycle model."""

import os
from difflib import get_close_matches
from pathlib import Path

from mayo._support.inputs import as_bytes, brief, whole_number
from mayo.armv7m import emulator, images
from mayo.armv7m.emulator import Buffer
from mayo.armv7m.runs import Run, run_of
from mayo.errors import InvalidValue

_WORD = 1 << 32


def _argument(value: int | bytes | bytearray) -> int | Buffer:
    if isinstance(value, int):
        if not -_WORD // 2 <= value < _WORD:
            raise InvalidValue(f"an argument must fit in 32 bits, and {brief(value)} does not")
        return value % _WORD
    data = as_bytes(value, "an argument that is not an integer")
    return Buffer(data, writable=isinstance(value, bytearray), alignment=8)


class Program:
    """A linked ELF file for a Cortex-M4, with its symbols.

    Each call starts from the file's own memory, with variables initialised and no start-up code
    run. There are no peripherals and no interrupts.
    """

    def __init__(self, path: str | os.PathLike[str], *, instruction_limit: int = 10**10) -> None:
        self._path = Path(path)
        self._limit = whole_number(instruction_limit, "instruction_limit", least=1)
        self._image = images.read_elf(self._path.read_bytes(), str(self._path))

    def __repr__(self) -> str:
        return f"<Program {self._path}>"

    def call(self, function: str, *arguments: int | bytes | bytearray) -> Run[int]:
        """Call a function, and return r0 as the run's output.

        An integer is passed as a 32-bit word, and bytes by their address. A bytearray may be
        written to, and holds the result afterwards.
        """
        if function not in self._image.functions:
            similar = ", ".join(get_close_matches(str(function), self._image.functions))
            hint = f", but it has {similar}" if similar else ""
            raise InvalidValue(f"{self._path} has no function {brief(function)}{hint}")
        words = [_argument(value) for value in arguments]
        call = emulator.call(self._image, function, words, limit=self._limit, cpu="m4")
        written = [value for value in arguments if isinstance(value, bytearray)]
        for value, output in zip(written, call.outputs, strict=True):
            value[:] = output
        return run_of(call, call.registers[0])
