"""Reading a file that may be compressed with gzip or zip, a piece at a time."""

import bz2
import copy
import gzip
import io
import lzma
import re
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from typing import IO, TYPE_CHECKING

from mayo.errors import InvalidValue

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Progress = Callable[[int], object]
"""Is told each number of bytes that is read from a file, before any unpacking."""

_HEAD_BYTES = 64
_PIECE_BYTES = 1 << 16
_MAX_PIPED_ZIP_BYTES = 2**30
_MAX_LZMA_WINDOW_BYTES = 64 * 2**20  # what 7-Zip and xz use at their highest levels

_GZIP, _ZIP = b"\x1f\x8b\x08", (b"PK\x03\x04", b"PK\x05\x06")
_NOT_UNPACKED = {
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "LZMA": rb"\x5d\0\0..\xff{8}",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
}
# What the standard library's readers raise for data that they cannot make sense of.
_DAMAGE = (
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


class _Joined(io.RawIOBase):
    """A stream of the bytes that an iterator gives."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        piece, target = self._rest or memoryview(next(self._pieces, b"")), memoryview(buffer)
        count = min(len(piece), len(target))
        target[:count], self._rest = piece[:count], piece[count:]
        return count


def _joined(pieces: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(pieces))


def _pieces(read: Callable[[int], bytes]) -> Iterator[bytes]:
    return iter(lambda: read(_PIECE_BYTES), b"")


def _counted(pieces: Iterator[bytes], on_read: Progress) -> Iterator[bytes]:
    for piece in pieces:
        on_read(len(piece))
        yield piece


def _ignore(count: int) -> None:
    pass


def peeked(file: IO[bytes], on_read: Progress = _ignore) -> tuple[bytes, IO[bytes]]:
    """Return a file's first bytes, and a stream of all of it. A pipe could not seek back."""
    head = file.read(_HEAD_BYTES)
    if isinstance(head, str):
        raise TypeError("the file is open as text: open it in binary mode ('rb')")
    return head, _joined(_counted(chain([head], _pieces(file.read)), on_read))


def _member(archive: zipfile.ZipFile, suffix: str) -> zipfile.ZipInfo:
    """Return an archive's one file, or its one with this suffix."""
    files = [
        info
        for info in archive.infolist()
        if not info.filename.endswith("/") and not info.filename.startswith("__MACOSX/")
    ]
    files = [info for info in files if info.filename.lower().endswith(suffix)] or files
    if not files:
        raise InvalidValue("the zip archive holds 0 files")
    if len(files) > 1:
        raise InvalidValue(
            f"the zip archive holds {len(files)} files, such as {files[0].filename!r} and "
            f"{files[1].filename!r}: unpack the one you mean"
        )
    return files[0]


def _lzma_reader(packed: IO[bytes], size: int) -> lzma.LZMAFile:
    """Read the header that zip puts before an LZMA stream (APPNOTE 5.8.8)."""
    _version, _header_bytes, properties, window = struct.unpack("<HHBI", packed.read(9))
    if (window := min(window, size)) > _MAX_LZMA_WINDOW_BYTES:
        raise InvalidValue(
            f"the zip archive's LZMA window is over the limit of {_MAX_LZMA_WINDOW_BYTES:,} "
            "bytes: unpack it first"
        )
    options = {"lc": properties % 9, "lp": properties // 9 % 5, "pb": properties // 45}
    filters = [{"id": lzma.FILTER_LZMA1, "dict_size": window, **options}]
    return lzma.LZMAFile(packed, format=lzma.FORMAT_RAW, filters=filters)


def _bzip2_or_lzma(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    """Unpack a member here: zipfile would expand each read whole, a few bytes into gigabytes."""
    as_stored = copy.copy(info)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del as_stored.CRC  # which is that of the unpacked bytes
    left, crc = info.file_size, 0
    with archive.open(as_stored) as packed:
        is_bzip2 = info.compress_type == zipfile.ZIP_BZIP2
        with bz2.BZ2File(packed) if is_bzip2 else _lzma_reader(packed, left) as reader:
            while left and (piece := reader.read1(min(left, _PIECE_BYTES))):
                left, crc = left - len(piece), zlib.crc32(piece, crc)
                yield piece
    if left or crc != info.CRC:
        raise zipfile.BadZipFile


def _unzipped(file: IO[bytes], suffix: str, on_read: Progress) -> Iterator[bytes]:
    with zipfile.ZipFile(file) as archive, ExitStack() as stack:
        info = _member(archive, suffix)
        if info.flag_bits & 1:
            raise InvalidValue("the zip archive is encrypted: unpack it first")
        if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            pieces = _pieces(stack.enter_context(archive.open(info)).read)
        elif info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            pieces = _bzip2_or_lzma(archive, info)
        else:
            raise InvalidValue("the zip archive has an unknown compression: unpack it first")
        position = info.header_offset
        for piece in pieces:
            on_read(file.tell() - position)
            position = file.tell()
            yield piece


def _gunzipped(file: IO[bytes]) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=file) as reader:
        yield from _pieces(reader.read)


def _undamaged(pieces: Iterator[bytes]) -> Generator[bytes, None, None]:
    try:
        yield from pieces
    except InvalidValue:
        raise
    except _DAMAGE:
        raise InvalidValue("the compressed file is truncated or damaged") from None


def _copy_from_pipe(pipe: IO[bytes], target: IO[bytes]) -> None:
    for piece in _pieces(pipe.read):
        target.write(piece)
        if target.tell() > _MAX_PIPED_ZIP_BYTES:
            raise InvalidValue(
                f"a zip archive from a pipe may have {_MAX_PIPED_ZIP_BYTES:,} bytes (the limit): "
                "give it as a file"
            )


@contextmanager
def unpacked(
    file: IO[bytes], *, suffix: str = "", on_read: Progress = _ignore
) -> Iterator[IO[bytes]]:
    """Give a stream of a file's contents, of any length: the caller sets its own limit.

    Of a zip archive they are its one file, or its one with this suffix. Reading the stream
    raises InvalidValue where the archive is damaged.
    """
    head, stream = peeked(file, on_read)
    for tool, mark in _NOT_UNPACKED.items():
        if re.match(mark, head, re.DOTALL):
            raise InvalidValue(f"the file is compressed with {tool}: unpack it, or use gzip or zip")
    with ExitStack() as stack:
        if head.startswith(_GZIP):
            pieces = _gunzipped(stream)
        elif not head.startswith(_ZIP):
            yield stream
            return
        elif hasattr(file, "seekable") and file.seekable():
            pieces = _unzipped(file, suffix, on_read)
        else:  # the list of a zip's files is at its end
            on_disk = stack.enter_context(tempfile.TemporaryFile())
            _copy_from_pipe(stream, on_disk)
            pieces = _unzipped(on_disk, suffix, _ignore)
        yield _joined(stack.enter_context(closing(_undamaged(pieces))))
