"""The lines of the protocol, which docs/testing-implementations.md describes."""

from collections.abc import Iterable

VERSION = 1
EMPTY = "-"
ANSWERS = ("ok", "valid", "invalid", "unsupported", "error")

_VERDICTS = {"valid": [0], "invalid": [0]}
RESULTS = {
    "keygen": {"ok": [2]},
    "sign": {"ok": [1, 2]},
    "verify": _VERDICTS,
    "sign-in-place": {"ok": [1]},
    "verify-in-place": _VERDICTS,
}
"""For each operation, the answers that say it was done, and how many values may follow."""

OFFSET_BYTES = 4
"""The width of the big-endian number that ends an in-place request."""


def line(word: str, *values: bytes) -> str:
    """Return a request or an answer, without its line end."""
    return " ".join([word, *(value.hex() or EMPTY for value in values)])


def values(words: Iterable[str]) -> list[bytes]:
    """Return the bytes that the words of a line stand for. Raises ValueError unless all are hex."""
    return [b"" if word == EMPTY else bytes.fromhex(word) for word in words]
