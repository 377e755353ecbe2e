"""Text files as people save them: any Unicode encoding, any line ends, comments, stray spaces."""

import io
import re
from collections.abc import Iterator
from json import detect_encoding  # by a mark, or by the zeros in the ASCII that begins the text
from typing import IO

from mayo._support.archives import peeked
from mayo.errors import InvalidValue

MAX_LINE = 4 * 2**20  # characters

_COMMENT = re.compile(r"#|//|^\s*;")
# Byte-order marks where files were joined, zero-width spaces from web pages, and DOS's end mark.
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _visible(text: str) -> str:
    return text if text.isascii() and "\x1a" not in text else _INVISIBLE.sub("", text)


def decode(data: bytes | bytearray) -> str:
    """Return the text, with LF line ends. Undecodable bytes, fine in a comment, become U+FFFD."""
    text = _visible(data.decode(detect_encoding(data), errors="replace"))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, holding one at a time."""
    head, source = peeked(file)
    text = io.TextIOWrapper(source, detect_encoding(head), errors="replace")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE and not line.endswith("\n"):
            raise InvalidValue(f"line {number}: longer than the limit of {MAX_LINE:,} characters")
        yield number, _visible(line)


def without_colours(line: str) -> str:
    """Return a program's output without the escapes that colour it on a terminal."""
    return _COLOUR.sub("", line)


def without_comment(line: str) -> str:
    if "#" in line or "/" in line or ";" in line:  # far quicker than the search, on a long line
        line = _COMMENT.split(line, maxsplit=1)[0]
    return line.strip()


def split_field(number: int, line: str) -> tuple[str, str]:
    """Return the lower-case name and the value of ``name = value``.

    Like the functions below, it never quotes the line, which may hold a secret.
    """
    name, equals, value = line.partition("=")
    if not equals:
        raise InvalidValue(f"line {number}: expected 'name = value'")
    return name.strip().lower(), value.strip()


def unknown_field(number: int, name: str, known: str) -> InvalidValue:
    """Return the error for an unknown field. It is named, unless it could be part of a secret."""
    harmless = re.fullmatch(r"[\w .-]{1,24}", name) and not re.search("[0-9a-f]{8}", name)
    problem = f"unknown field {name!r}" if harmless else "unknown field"
    return InvalidValue(f"line {number}: {problem}; {known}")


def parse_number(value: str, what: str) -> int:
    """Read a decimal number. ``what`` names it in an error."""
    if not re.fullmatch(r"[0-9]{1,9}", value):
        raise InvalidValue(f"{what} is not a whole number of at most 9 digits")
    return int(value)


def parse_hex(value: str, what: str) -> bytes:
    """Read hex, which may have spaces and start with 0x. ``what`` names it in an error."""
    digits = "".join(value.split())
    if digits[:2] in ("0x", "0X"):
        digits = digits[2:]
    try:
        return bytes.fromhex(digits)
    except ValueError:
        pass
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise InvalidValue(f"{what} is not hex: character {stray.start() + 1} is not a hex digit")
    raise InvalidValue(f"{what} has an odd number of hex digits ({len(digits)})")
