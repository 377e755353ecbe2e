"""Bytes as they are pasted: base64, or hex that is plain, from a response file or from C."""

import base64
import re

from mayo._support.text import decode, parse_hex
from mayo.errors import InvalidValue

# An unclosed comment runs to the end, so that no text is scanned twice.
_COMMENTS = re.compile(r"/\*.*?(?:\*/|\Z)|(?:#|//)[^\n]*", re.DOTALL)
_C_BYTE = re.compile(r"(?:0[xX]([0-9a-fA-F]{1,2})|0)[uU]?")


def is_plain_text(data: bytes) -> bool:
    """Whether these bytes are all printable. For 24 random ones the chance is below 2^-32."""
    # A run of one byte is somebody's test seed.
    return len(set(data)) > 1 and re.fullmatch(r"[ -~\t\n]+", decode(data)) is not None


def from_base64(text: str) -> bytes | None:
    """Return what the lines hold, comments aside, or None if they are not base64."""
    digits = "".join("".join(line.partition("#")[0] for line in text.split("\n")).split())
    digits = digits.replace("-", "+").replace("_", "/")  # the alphabet for URLs
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        return None


def _is_base64(text: str) -> bool:
    """Whether this is base64, and not hex: two thirds of base64's characters are no hex digits."""
    lines = "".join(line.partition("#")[0].strip() for line in text.split("\n"))
    others = len(re.findall("[^0-9a-fA-Fx]", lines))
    return 8 * others > len(lines) and " " not in lines and from_base64(lines) is not None


def parse_pasted(text: str, what: str, *, least: int) -> bytes:
    """Read hex or base64. A reading as hex that gives ``least`` bytes goes first."""
    try:
        data = _parse_hex(text, what)
    except InvalidValue:
        if not _is_base64(text):
            raise
        data = b""
    if len(data) < least and _is_base64(text):
        return from_base64(text) or b""
    return data


def _parse_hex(text: str, what: str) -> bytes:
    """Read ``01ab``, ``01:AB``, ``sk = 01AB``, ``"\\x01\\xab"`` or ``x[2] = {0x1, 0xab};``."""
    text = _COMMENTS.sub(" ", text)
    in_braces = "{" in text
    if in_braces:
        if text.count("{") != 1 or text.rfind("}") < text.find("{"):
            raise InvalidValue(f"{what} must be one whole C array, in one pair of braces")
        text = text[text.find("{") + 1 : text.rfind("}")]
    elif text.count("=") == 1:
        text = text.partition("=")[2]
    words = re.sub(r"""\\x|\\\n|["',:;]""", " ", text).split()
    if in_braces or (len(words) > 1 and words[0].lower().startswith("0x")):
        # Decimal would be misread as hex, and wider words have a byte order.
        literals = [_C_BYTE.fullmatch(word) for word in words]
        if None in literals:
            position = literals.index(None) + 1
            raise InvalidValue(f"entry {position} of {what} is not a byte written like 0x1f")
        return bytes(int(literal[1] or "0", 16) for literal in literals if literal)
    return parse_hex("".join(words), what)
