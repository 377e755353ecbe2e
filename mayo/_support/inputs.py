"""A caller's numbers, buffers, messages and randomness, checked."""

import mmap
import operator
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Protocol, TypeAlias, TypeGuard

from mayo.errors import InvalidValue


class ByteArray(Protocol):
    """A uint8 array or a memoryview."""

    def tobytes(self) -> bytes: ...


class BinaryFile(Protocol):
    """A file object that is open for reading bytes, or an mmap."""

    def read(self, size: int, /) -> bytes | None: ...


BytesLike: TypeAlias = bytes | bytearray | ByteArray
"""What a caller may give wherever bytes go."""
MessageLike: TypeAlias = BytesLike | BinaryFile
"""What a caller may give as a message."""
Message: TypeAlias = bytes | memoryview | Iterator[bytes]
"""A checked message: all of it, or an iterator over its pieces, which can be read once."""
Rng: TypeAlias = Callable[[int], bytes]
"""Returns as many random bytes as it is asked for."""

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


def integer(value: object, what: str) -> int:
    """Return a Python int for any integer, NumPy's included."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an integer, not {type(value).__name__}")
    return operator.index(value)


def whole_number(value: object, what: str, *, least: int, most: int | None = None) -> int:
    """Return an integer from ``least`` to ``most``, both included."""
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


def one_of(value: object, choices: Collection[str], what: str) -> str:
    """Return a string that is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InvalidValue(f"{what} must be one of {', '.join(choices)}, not {brief(value)}")
    return value


def type_name(value: object) -> str:
    """Return the name of a value's type for a message, with its module unless it is built in."""
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")


def require_set(p: object, kind: type, scheme: str) -> None:
    """Refuse what is not a parameter set of this scheme."""
    if not isinstance(p, kind):
        found = type_name(p) + (f" ({p.name!s:.80})" if hasattr(p, "name") else "")
        hint = f": use {scheme}.Params.named({brief(p)})" if isinstance(p, str) else ""
        raise TypeError(f"this needs a {scheme}.Params, not {found}{hint}")


def as_bytes(value: object, what: str) -> bytes:
    """Return the contents of any buffer of single bytes, strided ones included."""
    return value if type(value) is bytes else _byte_view(value, what).tobytes()


def _byte_view(value: object, what: str) -> memoryview:
    if isinstance(value, str):
        raise TypeError(f"the {what} must be bytes, not str: encode it first")
    try:
        view = memoryview(value)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"the {what} must be bytes-like, not {type(value).__name__}") from None
    if view.format.lstrip("@=<>!") not in ("B", "b", "c"):
        raise TypeError(f"the {what} must hold bytes (uint8), not items of format {view.format!r}")
    return view


def exact_bytes(value: object, length: int, what: str) -> bytes:
    """Return ``value`` as bytes, which must number ``length``."""
    data = as_bytes(value, what)
    if len(data) != length:
        raise InvalidValue(f"the {what} must be {length} bytes long, not {len(data)}")
    return data


def is_file(value: object) -> TypeGuard[BinaryFile]:
    """Return whether a message is read from its position. An mmap has one, but counts whole."""
    return hasattr(value, "read") and not isinstance(value, mmap.mmap)


def as_message(value: object) -> bytes | Iterator[bytes]:
    """Check a buffer or a binary file object, and copy it only if it is a short buffer.

    Anything else is read later and in pieces, a file from where it stands.
    """
    if type(value) is bytes:
        return value
    if is_file(value):
        return _file_pieces(value)
    view = _byte_view(value, "message")
    return view.tobytes() if view.nbytes <= _PIECE_BYTES else _buffer_pieces(value)


def pieces_of(message: Message) -> Iterable[bytes]:
    """Return the consecutive parts of a message, without copying much of it at a time."""
    if isinstance(message, Iterator):
        return (as_bytes(piece, "message") for piece in message)
    checked = as_message(message)
    return [checked] if isinstance(checked, bytes) else checked


def _buffer_pieces(buffer: object) -> Iterator[bytes]:
    """Yield a buffer in row-major order. No view is kept, which would stop a resize or a close."""
    with _byte_view(buffer, "message") as view:
        length = view.nbytes
        units = length if view.c_contiguous else len(view)  # bytes, or rows of a strided array
    step = max(1, _PIECE_BYTES * units // length)
    for start in range(0, units, step):
        with _byte_view(buffer, "message") as view:
            piece = (view.cast("B") if view.c_contiguous else view)[start : start + step].tobytes()
        yield piece


def _file_pieces(file: BinaryFile) -> Iterator[bytes]:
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


def draw_many(rng: Rng | None, length: int, count: int) -> bytes:
    """Return what ``count`` calls of ``draw`` would, end to end, so that a batch equals a loop."""
    if rng is None:
        return os.urandom(length * count)
    return b"".join([draw(rng, length) for _ in range(count)])
