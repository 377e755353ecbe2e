"""MAYO on whole arrays, with no Python object for an item.

Seeds, keys, messages, randomizers and signatures are the rows of two-dimensional uint8 arrays, so
the messages of a batch have one length. Bytes, or a one-dimensional array, are one value that
serves every row. ``backend`` is as for keys, and ``threads`` defaults to one for each core.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mayo._support.inputs import boolean
from mayo.backends.interface import ByteRows, Traces
from mayo.errors import InvalidValue
from mayo.params import Params
from mayo.rows import RowBatches
from mayo.scheme import MAYO

__all__ = ["Traces", "public_keys", "sign", "trace", "verify"]


def _batches(params: Params, backend: str, threads: int | None) -> RowBatches:
    engine: Any = MAYO.backend(params, backend)
    return RowBatches(engine, threads)


def public_keys(
    params: Params, seeds: Any, *, backend: str = "numba", threads: int | None = None
) -> ByteRows:
    """Return the compact public key of each secret key, which is its seed."""
    return _batches(params, backend, threads).public_keys(seeds)


def sign(
    params: Params,
    seeds: Any,
    messages: Any,
    *,
    randomizers: Any = None,
    deterministic: bool = False,
    backend: str = "numba",
    threads: int | None = None,
) -> ByteRows:
    """Return the signatures. Unless given, randomizers are random, or zero if ``deterministic``."""
    options: dict[str, Any] = {"randomizers": randomizers, "deterministic": deterministic}
    return trace(params, seeds, messages, (), backend=backend, threads=threads, **options)[0]


def trace(
    params: Params,
    seeds: Any,
    messages: Any,
    values: Iterable[str] = ("V", "A", "y", "x"),
    *,
    randomizers: Any = None,
    deterministic: bool = False,
    backend: str = "numba",
    threads: int | None = None,
) -> Traces:
    """Like ``sign``, with the restarts and the chosen ``values``. V gives the secret key away."""
    batches = _batches(params, backend, threads)
    if boolean(deterministic, "deterministic"):
        if randomizers is not None:
            raise InvalidValue("deterministic signing has zero randomizers: leave randomizers out")
        randomizers = bytes(params.salt_bytes)
    return batches.trace(seeds, messages, randomizers, values)


def verify(
    params: Params,
    public_keys: Any,
    signatures: Any,
    messages: Any,
    *,
    backend: str = "numba",
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Return one verdict for each row."""
    return _batches(params, backend, threads).verify(public_keys, signatures, messages)
