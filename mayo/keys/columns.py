"""The form in which a back end is given a batch: a column for each input and each result.

Values of one length are packed as the rows of an array. Keys and messages need not fit one, as
with expanded keys, files and messages of several lengths, so their column may be a list.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

ByteRows: TypeAlias = NDArray[np.uint8]
"""A two-dimensional array with a row of bytes for each item."""

Verdicts: TypeAlias = NDArray[np.bool_]
"""For each item, whether its signature is valid."""

Column: TypeAlias = ByteRows | list[T]
"""A value for each item. One that serves every item is one object, listed again and again."""


def pack(strings: Sequence[bytes], length: int) -> ByteRows:
    """Return strings that all have this length as the rows of a read-only array."""
    return np.frombuffer(b"".join(strings), np.uint8).reshape(len(strings), length)


def unpack(rows: ByteRows) -> list[bytes]:
    """Return each row as bytes."""
    data, length = rows.tobytes(), rows.shape[1]
    return [data[start : start + length] for start in range(0, len(data), length)]


def each(column: Column[T]) -> Iterator[T | bytes]:
    """Yield the value of each item, with a row as bytes."""
    return map(bytes, column) if isinstance(column, np.ndarray) else iter(column)


def shared_value(column: Column[T]) -> T | None:
    """Return the one object that serves every item, or None if there is none."""
    if isinstance(column, np.ndarray) or not column:
        return None
    first = column[0]
    return first if all(value is first for value in column) else None


def lengths(column: Column[bytes]) -> NDArray[np.int64]:
    """Return the length of each item."""
    if isinstance(column, np.ndarray):
        return np.full(len(column), column.shape[1], np.int64)
    return np.fromiter(map(len, column), np.int64, len(column))


def joined(column: Column[bytes]) -> memoryview:
    """Return the items end to end. A contiguous array is not copied, so it can be written to."""
    if isinstance(column, np.ndarray):
        return column.ravel().data
    return memoryview(b"".join(column))
