"""Requests for the exported testbench, with the responses that the reference says are due."""

from collections.abc import Iterator

from mayo.hw.host import BoundCore
from mayo.hw.host.protocol import Command, Status
from mayo.hw.lib.timing import BEAT_BYTES

_MESSAGE = b"The testbench signs these 35 bytes."


def cases(view: BoundCore) -> Iterator[tuple[bytes, bytes]]:
    """Yield a request and its response for every command, and for each kind of refusal."""
    example = view.example(_MESSAGE)

    def case(
        command: Command,
        payload: bytes = b"",
        status: Status = Status.OK,
        message: bytes = _MESSAGE,
    ) -> Iterator[tuple[bytes, bytes]]:
        if command in view.commands:
            request = view.request(command, example, message)
            yield request, bytes([status, command]).ljust(BEAT_BYTES, b"\0") + payload

    yield bytes(BEAT_BYTES), bytes([Status.BAD_COMMAND]).ljust(BEAT_BYTES, b"\0")
    yield from case(Command.KEYGEN, example.public_key)
    yield from case(Command.SIGN, example.signature)
    yield from case(Command.VERIFY)
    yield from case(Command.VERIFY, status=Status.INVALID_SIGNATURE, message=_MESSAGE + b"!")
    yield from case(Command.GENERATE_KEY, example.public_key)
    yield from case(Command.ZEROISE)
    yield from case(Command.SIGN_WITH_SLOT, status=Status.EMPTY_SLOT)
    yield from case(Command.LOAD_KEY)
    yield from case(Command.SIGN_WITH_SLOT, example.signature)


def hex_words(content: bytes) -> list[str]:
    """Return little-endian words of 32 bits, as ``$readmemh`` takes them."""
    return [content[i : i + 4].ljust(4, b"\0")[::-1].hex() for i in range(0, len(content), 4)]


def words(pairs: list[tuple[bytes, bytes]]) -> list[str]:
    """Return the lines of vectors.hex. The last is the number of cases."""
    lines = []
    for pair in pairs:
        lines += [f"{len(x):08x}" for x in pair] + hex_words(pair[0]) + hex_words(pair[1])
    return [*lines, f"{len(pairs):08x}"]
