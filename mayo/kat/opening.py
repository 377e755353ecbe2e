"""Opening a file of text or JSON, which may be compressed, within limits on memory."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TypeAlias

from mayo._support.archives import peeked, unpacked
from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo._support.notices import progress_bar
from mayo._support.text import decode, read_lines
from mayo.errors import InvalidValue

Source: TypeAlias = PathLike | IO[bytes]

# JSON is held whole, so these keep its memory in proportion to the file.
_MAX_JSON_BYTES = 256 * 2**20
_MAX_JSON_MARKS = 1_000_000  # each of , : [ { may cost an object of about 70 bytes
_MAX_EXPANSION, _EXPANSION_FREE_BYTES = 20, 16 * 2**20
_PIECE_BYTES = 1 << 20


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "<stream>"))


def _size(file: IO[bytes]) -> int | None:
    try:
        return os.fstat(file.fileno()).st_size or None
    except (OSError, AttributeError):  # a file in memory
        return None


def _json_text(file: IO[bytes], stored_bytes: Callable[[], int]) -> str:
    """Read JSON within the limits. ``stored_bytes`` tells how much of the file that has taken."""
    data, marks = bytearray(), 0
    while piece := file.read(_PIECE_BYTES):
        data += piece
        marks += sum(map(piece.count, b",:[{"))
        if len(data) > _MAX_JSON_BYTES:
            raise InvalidValue(f"JSON may have {_MAX_JSON_BYTES:,} bytes (the limit), no more")
        if marks > _MAX_JSON_MARKS:
            raise InvalidValue(
                f"JSON may have {_MAX_JSON_MARKS:,} names and values (the limit), no more"
            )
        if len(data) > max(_EXPANSION_FREE_BYTES, _MAX_EXPANSION * stored_bytes()):
            raise InvalidValue(
                f"compressed JSON may unpack to {_EXPANSION_FREE_BYTES:,} bytes, or to "
                f"{_MAX_EXPANSION} times its size (the limit): unpack it first"
            )
    return decode(data)


def _parsed_json(text: str) -> Document:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidValue(f"the file starts as JSON, but is not valid JSON: {error}") from None


@contextmanager
def opened(
    source: Source, *, progress: bool = False
) -> Iterator[Document | Iterator[tuple[int, str]]]:
    """Give a file's object if it is JSON, and otherwise its lines with their numbers."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(open(source, "rb"))
        elif not hasattr(source, "read"):
            raise TypeError(f"expected a path or a binary file, not {type(source).__name__}")
        bar = stack.enter_context(progress_bar(progress, total=_size(source), unit="B"))
        stored_bytes = 0

        def on_read(count: int) -> None:
            nonlocal stored_bytes
            stored_bytes += count
            bar.update(count)

        head, file = peeked(stack.enter_context(unpacked(source, suffix=".rsp", on_read=on_read)))
        if decode(head).lstrip().startswith("{"):
            yield _parsed_json(_json_text(file, lambda: stored_bytes))
        else:
            yield read_lines(file)
