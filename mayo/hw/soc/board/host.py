"""The host's end of the serial protocol."""

import os
import secrets
from contextlib import suppress
from typing import Self

from mayo._support.extras import require
from mayo._support.files import PathLike
from mayo._support.inputs import as_bytes
from mayo.errors import InvalidValue, MayoError
from mayo.hw.host.protocol import Response, response
from mayo.hw.lib.commands import Command, Status
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.soc.board.protocol import BAUD, LAST, MOST_BYTES, RESET, TAKEN

_LONGEST_RESPONSE = 16 << 20  # bytes, after which a board that goes on sending is given up


def _last_chunk(content: bytes) -> bytes:
    return bytes([LAST | len(content)]) + content


class Board:
    """A core at the end of a serial ``port``. Opening it resets the core, and so its key slots.

    It waits up to ``timeout`` seconds for each chunk.
    """

    def __init__(self, port: PathLike, *, timeout: float = 10.0) -> None:
        self._name, serial = os.fspath(port), require("board", "serial")
        self._line = serial.Serial(self._name, BAUD, timeout=timeout, write_timeout=timeout)
        # Each chunk waits for one byte, which the board's FTDI chip would hold back for 16 ms.
        # Only real ports on Linux have this setting, and others work without it.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._line.set_low_latency_mode(True)
        try:
            self.reset()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the serial port."""
        self._line.close()

    def _failure(self, what: str) -> MayoError:
        return MayoError(f"the board at {self._name} {what}: is our bitstream loaded?")

    def reset(self) -> None:
        """End whatever was begun, and skip old output up to the refusal of a random command."""
        command = secrets.choice(range(max(Command) + 1, 256))
        request = _last_chunk(bytes([command]).ljust(BEAT_BYTES, b"\0"))
        refusal = _last_chunk(Response(Status.BAD_COMMAND, command, 0, b"").to_bytes())
        self._line.write(bytes([RESET]) * LAST + request)  # more than any chunk can lack
        if not self._line.read_until(refusal).endswith(refusal):
            raise self._failure("does not answer")
        self._in_step = True

    def _read(self, count: int) -> bytes:
        if len(received := self._line.read(count)) < count:
            raise self._failure("has stopped answering")
        return received

    def exchange(self, packet: bytes, *, seal: bytes | None = None) -> Response:
        """Send a request, such as one from a core's ``packets``, and return the answer.

        An answer that a protected core cuts short has the status of a fault. So has a success that
        lacks the ``seal``, which is to be given for a protected core's verification.
        """
        if not (packet := as_bytes(packet, "the packet")):
            raise InvalidValue("the packet is empty")
        if not self._in_step:
            raise InvalidValue("the last request did not finish: call reset() first")
        self._in_step = False
        self._send(packet)
        answer, cut_short = self._receive()
        self._in_step = True
        decoded = response(answer)
        unsealed = decoded.status is Status.OK and not answer[:BEAT_BYTES].endswith(seal or b"")
        if cut_short or unsealed:
            return decoded._replace(status=Status.FAULT_DETECTED, payload=b"")
        return decoded

    def _send(self, packet: bytes) -> None:
        """Send a packet in chunks, each when the board has taken the one before."""
        starts = range(0, len(packet), MOST_BYTES)
        for start in starts[:-1]:
            self._line.write(bytes([MOST_BYTES]) + packet[start : start + MOST_BYTES])
            if self._read(1)[0] != TAKEN:
                raise self._failure("is out of step")
        self._line.write(_last_chunk(packet[starts[-1] :]))

    def _receive(self) -> tuple[bytes, bool]:
        """Return the next packet, whose beats come as chunks, and whether it is cut short.

        A protected core that detects a fault ends its response with an empty beat.
        """
        received, is_last = bytearray(), False
        while not is_last:
            (header,) = self._read(1)
            length, is_last = header & ~LAST, bool(header & LAST)
            if is_last and received and not length:
                return bytes(received), True
            if not 0 < length <= BEAT_BYTES or len(received) > _LONGEST_RESPONSE:
                raise self._failure("is out of step")
            received += self._read(length)
        return bytes(received), False
