"""A batch's inputs, drawn item by item and cut into chunks, in memory that does not grow.

A generator may refill a buffer or close a file as soon as it is asked for its next item, so each
item is copied, read or finished with before that. A message that comes in pieces, which is a file
or a long buffer, is called a stream here.
"""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat, zip_longest
from typing import TypeAlias

import numpy as np

from mayo._support.inputs import Message, as_bytes, as_message, is_file
from mayo.errors import InvalidValue
from mayo.keys.backend import Backend

BoundKey: TypeAlias = tuple[Backend, object]
"""A back end, and a key in the form that it takes: compact bytes, or its own expansion."""

_STREAM_BYTES = 1 << 20
"""A shorter stream is read when it is drawn, and a chunk ends once it holds this much of them."""

_MOST_SHARES = 16
"""A full chunk is divided no further, since a smaller share does not repay starting a thread."""


def chunk_size(most: int, count: int | None, threads: int) -> int:
    """Return the items of a chunk: ``most``, or fewer if that gives every thread a share."""
    if count is None:
        return most
    share = -(-count // threads)
    return min(most, max(1, most // _MOST_SHARES, share))


@dataclass
class Chunk:
    """Items for one call of one back end. Only the last message can be a stream."""

    backend: Backend
    keys: list[object] = field(default_factory=list)
    signatures: list[bytes] = field(default_factory=list)
    """They are empty when the batch is to be signed."""
    messages: list[Message] = field(default_factory=list)

    @property
    def ends_in_stream(self) -> bool:
        return type(self.messages[-1]) is not bytes


class Inputs:
    """The iterables that a caller gave for one batch.

    The columns are ``messages``, ``signatures`` for verification, and ``keys`` unless one key
    serves every item. ``bound_keys`` draws on ``keys``, or repeats the one key for ever.
    """

    def __init__(self, bound_keys: Iterator[BoundKey], **columns: Iterable[object]) -> None:
        self._bound_keys, self._columns = bound_keys, columns
        counts = {}
        for name, column in columns.items():
            _require_column(column, name)
            if isinstance(column, Sized):
                counts[name] = len(column)
        self._count = common_count(counts)

    @cached_property
    def streams_can_wait(self) -> bool:
        """Whether a stream may be read after later items have been drawn.

        It may if drawing runs no code of the caller's, and no two items share a file.
        """
        if any(type(column) not in (list, tuple, np.ndarray) for column in self._columns.values()):
            return False
        files = [id(message) for message in self._columns["messages"] if is_file(message)]
        return len(set(files)) == len(files)

    def chunks(self, threads: int) -> Iterator[Chunk]:
        """Yield the items in order. A chunk is yielded before the next item is drawn."""
        chunk, size, streamed = None, 0, 0
        for (backend, key), signature, message in self._items():
            if chunk and chunk.backend is not backend:
                yield chunk
                chunk = None
            if chunk is None:
                chunk, streamed = Chunk(backend), 0
                size = chunk_size(backend.chunk_items, self._count, threads)
            if not isinstance(message, bytes):
                start = _start_of(message)
                streamed += len(start)
                message = start if len(start) < _STREAM_BYTES else chain([start], message)
            chunk.keys.append(key)
            chunk.signatures.append(signature)
            chunk.messages.append(message)
            if len(chunk.keys) == size or streamed >= _STREAM_BYTES:
                yield chunk
                chunk = None
        if chunk:
            yield chunk

    def _items(self) -> Iterator[tuple[BoundKey, bytes, bytes | Iterator[bytes]]]:
        """Yield each item's checked key, signature and message, drawing the columns in step."""
        signatures: Iterator[bytes] = repeat(b"")
        if "signatures" in self._columns:
            signatures = map(as_bytes, self._columns["signatures"], repeat("signature"))
        messages = map(as_message, self._columns["messages"])
        for key, signature, message in zip_longest(self._bound_keys, signatures, messages):
            if key is None or signature is None or message is None:
                drawn = {"keys": key, "signatures": signature, "messages": message}
                if any(drawn[name] is not None for name in self._columns):
                    raise InvalidValue(f"a batch needs equally many {' and '.join(self._columns)}")
                return
            yield key, signature, message


def _require_column(column: object, name: str) -> None:
    """Refuse what is no iterable, or is a single item that happens to be one."""
    flat_bytes = getattr(column, "ndim", 0) == 1 and getattr(column, "itemsize", 0) == 1
    if flat_bytes or isinstance(column, str | bytes | bytearray) or hasattr(column, "read"):
        raise TypeError(f"{name} must hold several items: put a single one in a list")
    if not isinstance(column, Iterable):
        raise TypeError(f"{name} must be an iterable, not {type(column).__name__}")


def common_count(counts: dict[str, int]) -> int | None:
    """Return the number of items on which these named columns agree, or None if none is given."""
    if len(set(counts.values())) > 1:
        found = " and ".join(f"{count} {name}" for name, count in counts.items())
        raise InvalidValue(f"a batch needs equally many of each, and this one has {found}")
    return next(iter(counts.values()), None)


def _start_of(stream: Iterator[bytes]) -> bytes:
    """Read a stream to its end, or until there are ``_STREAM_BYTES`` of it."""
    start = bytearray()
    while len(start) < _STREAM_BYTES and (piece := next(stream, None)):
        start += piece
    return bytes(start)
