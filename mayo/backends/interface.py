"""What MAYO's back ends have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mayo.keys.backend import Backend, Key
from mayo.params import Params

ByteRows: TypeAlias = NDArray[np.uint8]


class Traces(NamedTuple):
    """Signatures, and the values of each one's last attempt. The first axis counts the items.

    A value has a field element in each byte, and is None if it was not asked for.
    """

    signatures: ByteRows
    restarts: NDArray[np.uint8]
    V: NDArray[np.uint8] | None = None
    """The vinegar vectors: (k, n - o)."""
    A: NDArray[np.uint8] | None = None
    """The matrix of the system A x = y: (m, k o)."""
    y: NDArray[np.uint8] | None = None
    x: NDArray[np.uint8] | None = None

    def rows(self, start: int, stop: int) -> "Traces":
        """Return the traces of the items from ``start`` to ``stop``, as views."""
        parts: list[Any] = [None if x is None else x[start:stop] for x in self]
        return Traces(*parts)


class MayoBackend(Backend):
    """The secret key is its seed, so a new one needs no work."""

    params: Params

    def __init__(self, params: Params) -> None:
        super().__init__(params, random_bytes=params.secret_key_bytes)

    def generate(self, seed: bytes) -> tuple[bytes, None]:
        return seed, None

    def generate_batch(self, seeds: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
        return list(zip(seeds, self.public_key_batch(seeds), strict=True))

    def public_key_batch(self, seeds: Sequence[bytes]) -> list[bytes]:
        return [self.public_key(seed) for seed in seeds]

    @abstractmethod
    def expanded_secret_bytes(self, seed: bytes) -> bytes:
        """Return the specification's esk."""

    @abstractmethod
    def expanded_public_bytes(self, public_key: bytes) -> bytes:
        """Return the specification's epk."""

    # Batches as arrays. All are contiguous, have the right widths, and have equally many rows,
    # at least one. ``keys`` is such an array, or one expansion that serves every row.

    @abstractmethod
    def public_key_rows(self, seeds: ByteRows, out: ByteRows) -> None: ...

    @abstractmethod
    def sign_rows(self, keys: Key, messages: ByteRows, randomizers: ByteRows, out: Traces) -> None:
        """Fill every array of ``out``, or raise SigningFailed."""

    @abstractmethod
    def verify_rows(
        self, keys: Key, signatures: ByteRows, messages: ByteRows, out: NDArray[np.bool_]
    ) -> None: ...
