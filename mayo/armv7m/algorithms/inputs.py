"""Checking that a caller's sequences and arrays hold elements of F = GF(16)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mayo.errors import InvalidValue


def elements(value: ArrayLike, what: str, *shape: int | None) -> NDArray[np.uint8]:
    """Return an array of this shape, in which None stands for any length but 0."""
    wanted = f"({', '.join('any' if length is None else str(length) for length in shape)})"
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidValue(f"{what} must have shape {wanted}, but its rows differ") from None
    if array.ndim != len(shape) or any(
        length not in (None, found) for length, found in zip(shape, array.shape, strict=True)
    ):
        raise InvalidValue(f"{what} must have shape {wanted}, not {array.shape}")
    if array.size == 0:
        raise InvalidValue(f"{what} is empty")
    if array.dtype.kind not in "iu":
        raise InvalidValue(f"{what} must hold integers from 0 to 15, not {array.dtype} values")
    if (outside := array[(array < 0) | (array > 15)]).size:
        raise InvalidValue(f"{what} must hold integers from 0 to 15, not {outside[0]}")
    return array.astype(np.uint8)


def element(value: int, what: str) -> int:
    """Return one element of F, or raise an error that names it as ``what``."""
    if type(value) is int and 0 <= value <= 15:
        return value
    return int(elements(value, what))
