"""The input of one launch, as one array. Every length is settled here.

It starts with the words that are named below. Then each message has three: its first byte, its
length, and whether it is ``Resumed``. The expanded key, the keys, the extras and the messages
follow, with no padding between items.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mayo.backends.cuda.plan import words_of
from mayo.errors import InvalidValue

COUNT = 0
EXPANDED = 1  # the word at which the expanded key starts, or -1
KEYS = 2  # the byte at which the keys start
EXTRAS = 3  # the same for randomizers or signatures
MESSAGES = 4
MESSAGE_RECORD_BYTES = 3 * 8

_OVERREAD = bytes(24)  # the kernels read whole words, and mask what is beyond a string


Items: TypeAlias = Sequence[bytes] | NDArray[np.uint8]
"""Strings of bytes, or the rows of an array."""


class Resumed(bytes):
    """The state of a sponge that has absorbed the start of a message, and then the rest of it."""


class Column(NamedTuple):
    """Items of one length."""

    what: str = ""
    length: int = 0
    items: Items = ()

    def joined(self, start: int, stop: int) -> memoryview:
        items = self.items[start:stop]
        lengths = _lengths(items)
        if len(wrong := lengths[lengths != self.length]):
            raise InvalidValue(f"a {self.what} must be {self.length} bytes long, not {min(wrong)}")
        return _joined(items)


def _lengths(items: Items) -> NDArray[np.int64]:
    if isinstance(items, np.ndarray):
        return np.full(len(items), items.shape[1], np.int64)
    return np.fromiter(map(len, items), np.int64, len(items))


def _joined(items: Items) -> memoryview:
    return items.ravel().data if isinstance(items, np.ndarray) else memoryview(b"".join(items))


class Launch(NamedTuple):
    items: int
    parts: list[memoryview]

    @property
    def words(self) -> int:
        return words_of(sum(map(len, self.parts)))

    def write(self, target: NDArray[np.int64]) -> None:
        view, at = target.data.cast("B"), 0
        for part in self.parts:
            view[at : at + len(part)] = part
            at += len(part)


class Batch(NamedTuple):
    """The inputs of any number of items. A column is empty if the operation does not take it."""

    items: int
    keys: Column = Column()
    extras: Column = Column()
    messages: Items = ()
    expanded: bytes | bytearray = b""

    @property
    def item_bytes(self) -> int:
        """What each item adds to a launch, apart from its message."""
        record = MESSAGE_RECORD_BYTES if len(self.messages) else 0
        return self.keys.length + self.extras.length + record

    def launches(self, most_items: int, most_message_bytes: int) -> Iterator[Launch]:
        """Cut the batch up. A launch has at least one item."""
        if {len(self.keys.items), len(self.extras.items), len(self.messages)} - {0, self.items}:
            raise InvalidValue(f"a batch of {self.items} items needs as many of each input")
        start = 0
        while start < self.items:
            ends = _lengths(self.messages[start : start + most_items]).cumsum()
            fitting = max(1, int((ends <= most_message_bytes).sum())) if len(ends) else most_items
            stop = min(self.items, start + fitting)
            yield self._launch(start, stop, ends[: stop - start])
            start = stop

    def _launch(self, start: int, stop: int, ends: NDArray[np.int64]) -> Launch:
        messages = self.messages[start:stop]
        keys, extras = self.keys.joined(start, stop), self.extras.joined(start, stop)
        header = np.zeros(MESSAGES + 3 * len(messages), np.int64)
        header[COUNT] = stop - start
        header[EXPANDED] = len(header) if self.expanded else -1
        header[KEYS] = header.nbytes + len(self.expanded)
        header[EXTRAS] = header[KEYS] + len(keys)
        records, lengths = header[MESSAGES:].reshape(-1, 3), np.diff(ends, prepend=0)
        records[:, 0], records[:, 1] = header[EXTRAS] + len(extras) + ends - lengths, lengths
        if not isinstance(messages, np.ndarray) and Resumed in set(map(type, messages)):
            records[:, 2] = [type(message) is Resumed for message in messages]
        parts = header.tobytes(), self.expanded, keys, extras, _joined(messages), _OVERREAD
        return Launch(stop - start, [memoryview(part) for part in parts])
