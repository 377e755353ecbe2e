"""Where a caller's buffers become ``bytes`` of a checked length."""

from typing import Any

from mayo.errors import InvalidValue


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
