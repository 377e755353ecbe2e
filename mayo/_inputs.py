"""Messages and randomness, as the key classes of every scheme accept them."""

import mmap
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from mayo._bytes import as_bytes
from mayo.errors import InvalidValue

Rng: TypeAlias = Callable[[int], bytes]
Message: TypeAlias = bytes | Iterator[bytes]
"""A checked message: all of it, or the pieces of a file, which can be read once."""

_PIECE_BYTES = 1 << 18


def as_message(value: Any) -> Message:
    """Check a buffer or a binary file object. A file is read later, from where it stands."""
    if type(value) is bytes:
        return value
    if isinstance(value, mmap.mmap):  # a buffer, though it has a position too
        return (value[start : start + _PIECE_BYTES] for start in range(0, len(value), _PIECE_BYTES))
    return _pieces(value) if hasattr(value, "read") else as_bytes(value, "message")


def _pieces(file: Any) -> Iterator[bytes]:
    if isinstance(file.read(0), str):
        raise TypeError("the message file is open as text: open it in binary mode ('rb')")
    while (piece := file.read(_PIECE_BYTES)) != b"":
        if piece is None:  # taking this for the end would sign a truncated message
            raise InvalidValue("the message file is non-blocking and has no data ready")
        yield as_bytes(piece, "message")


def draw(rng: Rng | None, length: int) -> bytes:
    """Return ``length`` random bytes from one request."""
    if rng is None:
        return os.urandom(length)
    if not callable(rng):
        raise TypeError(f"rng must be a function that returns n bytes, not {type(rng).__name__}")
    data = as_bytes(rng(length), "result of rng")
    if len(data) != length:
        raise InvalidValue(f"rng was asked for {length} bytes and returned {len(data)}")
    return data


def draw_many(rng: Rng | None, length: int, count: int) -> list[bytes]:
    """Return what ``count`` calls of ``draw`` would, so that a batch equals a loop."""
    if rng is not None:
        return [draw(rng, length) for _ in range(count)]
    pool = os.urandom(length * count)
    return [pool[start : start + length] for start in range(0, len(pool), length)]
