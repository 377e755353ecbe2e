"""A caller's numbers, buffers, messages and randomness, checked."""

import mmap
import operator
import os
import reprlib
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeAlias

from mayo.errors import InvalidValue

Rng: TypeAlias = Callable[[int], bytes]
Message: TypeAlias = bytes | Iterator[bytes]
"""A checked message: all of it, or the pieces of a file, which can be read once."""

_PIECE_BYTES = 1 << 18


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxtuple = 1, 80, 12

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print an integer of over 4,300 digits.
        return repr(x) if abs(x) < 10**30 else f"an integer of {x.bit_length():,} bits"


brief = _Brief().repr
"""``repr`` for an error message: short, however large the caller's value is."""


def integer(value: Any, what: str) -> int:
    """Return a Python int for any integer, NumPy's included."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an integer, not {type(value).__name__}")
    return operator.index(value)


def whole_number(value: Any, what: str, *, least: int, most: int | None = None) -> int:
    if (number := integer(value, what)) < least:
        raise InvalidValue(f"{what} must be at least {least}, not {brief(number)}")
    if most is not None and number > most:
        raise InvalidValue(f"{what} must be at most {most:,} (the limit), not {brief(number)}")
    return number


def boolean(value: object, what: str) -> bool:
    """Return a flag that is True or False, NumPy's included. "no" must not count as True."""
    if value is True or value is False:
        return value
    if type_name(value) in ("numpy.bool", "numpy.bool_"):  # by name, so that NumPy is not loaded
        return bool(value)
    raise TypeError(f"{what} must be True or False, not {brief(value)}")


def one_of(value: Any, choices: Collection[str], what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidValue(f"{what} must be one of {', '.join(choices)}, not {brief(value)}")
    return value


def type_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")


def require_set(p: object, kind: type, scheme: str) -> None:
    """Refuse what is not a parameter set of this scheme."""
    if not isinstance(p, kind):
        found = type_name(p) + (f" ({p.name!s:.80})" if hasattr(p, "name") else "")
        hint = f": use {scheme}.Params.named({brief(p)})" if isinstance(p, str) else ""
        raise TypeError(f"this needs a {scheme}.Params, not {found}{hint}")


def as_bytes(value: Any, what: str) -> bytes:
    """Return the contents of any buffer of single bytes, strided ones included."""
    if type(value) is bytes:
        return value
    if isinstance(value, str):
        raise TypeError(f"the {what} must be bytes, not str: encode it first")
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"the {what} must be bytes-like, not {type(value).__name__}") from None
    if view.format.lstrip("@=<>!") not in ("B", "b", "c"):
        raise TypeError(f"the {what} must hold bytes (uint8), not items of format {view.format!r}")
    return view.tobytes()


def exact_bytes(value: Any, length: int, what: str) -> bytes:
    """Return ``value`` as bytes, which must number ``length``."""
    data = as_bytes(value, what)
    if len(data) != length:
        raise InvalidValue(f"the {what} must be {length} bytes long, not {len(data)}")
    return data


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
