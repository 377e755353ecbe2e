"""MAYO on whole arrays, with no Python object for an item.

Seeds, keys, messages, randomizers and signatures are the rows of two-dimensional uint8 arrays, so
the messages of a batch have one length. Bytes, a one-dimensional array or an array of a single row
is one value that serves every item. ``backend`` is as for keys, and ``threads`` defaults to one
for each core.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar, cast

import numpy as np

from mayo._support.inputs import BytesLike, Message, boolean, one_of, type_name
from mayo._support.threads import run_all, thread_count
from mayo.backends.interface import MayoBackend, Traces
from mayo.errors import InvalidValue
from mayo.keys.batches import random_rows
from mayo.keys.columns import ByteRows, Column, Verdicts
from mayo.keys.drawing import chunk_size, common_count
from mayo.params import Params
from mayo.scheme import MAYO

__all__ = ["Traces", "public_keys", "sign", "trace", "verify"]

T = TypeVar("T")

_CHUNK_BYTES = 1 << 27
"""Bounds the copy that a back end makes of a chunk's rows, if they are strided."""


def public_keys(
    params: Params,
    seeds: BytesLike,
    *,
    backend: str | MayoBackend = "numba",
    threads: int | None = None,
) -> ByteRows:
    """Return the compact public key of each secret key, which is its seed."""
    batch = _Batch(params, backend, threads, seeds=seeds)
    out = np.empty((batch.count, params.public_key_bytes), np.uint8)

    def work(items: slice) -> None:
        batch.backend.generate_batch(batch.rows("seeds", items), out[items])

    batch.run(work)
    return out


def sign(
    params: Params,
    seeds: BytesLike,
    messages: BytesLike,
    *,
    randomizers: BytesLike | None = None,
    deterministic: bool = False,
    backend: str | MayoBackend = "numba",
    threads: int | None = None,
) -> ByteRows:
    """Return the signatures. Unless given, randomizers are random, or zero if ``deterministic``."""
    traces = trace(
        params,
        seeds,
        messages,
        values=(),
        randomizers=randomizers,
        deterministic=deterministic,
        backend=backend,
        threads=threads,
    )
    return traces.signatures


def trace(
    params: Params,
    seeds: BytesLike,
    messages: BytesLike,
    values: Iterable[str] = ("V", "A", "y", "x"),
    *,
    randomizers: BytesLike | None = None,
    deterministic: bool = False,
    backend: str | MayoBackend = "numba",
    threads: int | None = None,
) -> Traces:
    """Sign, and keep the restarts and the chosen ``values``. V gives the secret key away.

    Unless given, randomizers are random, or zero if ``deterministic``.
    """
    if boolean(deterministic, "deterministic"):
        if randomizers is not None:
            raise InvalidValue("deterministic signing has zero randomizers: leave randomizers out")
        randomizers = bytes(MAYO.backend(params, backend).random_bytes)
    columns = {"seeds": seeds, "messages": messages}
    if randomizers is not None:
        columns["randomizers"] = randomizers
    batch = _Batch(params, backend, threads, **columns)
    out = _empty_traces(params, batch.count, values)
    expanded_key = batch.expanded("seeds", batch.backend.expand_secret)

    def work(items: slice) -> None:
        if randomizers is None:
            R = random_rows(None, items.stop - items.start, params.salt_bytes)
        else:
            R = batch.rows("randomizers", items)
        keys = batch.column("seeds", items, expanded_key)
        batch.backend.trace_batch(keys, batch.messages(items), R, out.rows(items.start, items.stop))

    batch.run(work)
    return out


def verify(
    params: Params,
    public_keys: BytesLike,
    signatures: BytesLike,
    messages: BytesLike,
    *,
    backend: str | MayoBackend = "numba",
    threads: int | None = None,
) -> Verdicts:
    """Return whether each item's signature is valid."""
    batch = _Batch(
        params, backend, threads, public_keys=public_keys, signatures=signatures, messages=messages
    )
    out = np.empty(batch.count, np.bool_)
    expanded_key = batch.expanded("public_keys", batch.backend.expand_public)

    def work(items: slice) -> None:
        keys = batch.column("public_keys", items, expanded_key)
        signatures = batch.rows("signatures", items)
        batch.backend.verify_batch(keys, signatures, batch.messages(items), out[items])

    batch.run(work)
    return out


def _empty_traces(p: Params, count: int, values: Iterable[str]) -> Traces:
    shapes = {"V": (p.k, p.v), "A": (p.m, p.k * p.o), "y": (p.m,), "x": (p.k * p.o,)}
    chosen = {one_of(name, shapes, "a value") for name in values}
    return Traces(
        signatures=np.empty((count, p.signature_bytes), np.uint8),
        restarts=np.empty(count, np.uint8),
        **{name: np.empty((count, *shapes[name]), np.uint8) for name in chosen},
    )


class _Batch:
    """The checked columns of one call, which are given to a back end in chunks."""

    def __init__(
        self, p: Params, backend: str | MayoBackend, threads: int | None, **columns: BytesLike
    ) -> None:
        self.backend = cast(MayoBackend, MAYO.backend(p, backend))
        self._threads = thread_count(threads)
        self._arrays = {name: _as_rows(p, name, value) for name, value in columns.items()}
        counts = {name: len(rows) for name, rows in self._arrays.items() if len(rows) != 1}
        count = common_count(counts)
        self.count = 1 if count is None else count

    def _is_shared(self, name: str) -> bool:
        return len(self._arrays[name]) == 1 < self.count

    def expanded(self, name: str, expand: Callable[[bytes], T]) -> T | None:
        """Return the expansion of a key that serves every item, or None if each has its own."""
        return expand(self._arrays[name].tobytes()) if self._is_shared(name) else None

    def rows(self, name: str, items: slice) -> ByteRows:
        """Return a row for each of these items, without a copy."""
        array = self._arrays[name]
        if self._is_shared(name):
            array = np.broadcast_to(array, (self.count, array.shape[1]))
        return array[items]

    def column(self, name: str, items: slice, shared: T | None) -> Column[T]:
        """Return the rows of these items, or else the ``shared`` object for each of them."""
        return self.rows(name, items) if shared is None else [shared] * (items.stop - items.start)

    def messages(self, items: slice) -> Column[Message]:
        """Return the messages of these items, without a copy."""
        array = self._arrays["messages"]
        return self.column("messages", items, array[0].data if len(array) == 1 else None)

    def run(self, work: Callable[[slice], None]) -> None:
        """Call ``work`` for each chunk of the items, on the threads."""
        widths = [
            rows.shape[1]
            for name, rows in self._arrays.items()
            if name != "messages" or len(rows) != 1
        ]
        fitting = max(1, _CHUNK_BYTES // sum(widths))
        step = chunk_size(min(self.backend.chunk_items, fitting), self.count, self._threads)
        starts = range(0, self.count, step)
        chunks = ([slice(start, min(start + step, self.count))] for start in starts)
        run_all(work, chunks, self._threads)


def _as_rows(p: Params, name: str, value: BytesLike) -> ByteRows:
    """Check a column, and return a two-dimensional view of it."""
    if isinstance(value, str):
        raise TypeError(f"the {name} must be bytes, not str: encode it first")
    if not isinstance(value, bytes | bytearray | memoryview | np.ndarray):
        raise TypeError(
            f"{name} must be a uint8 array with a row for each item, or bytes for all, "
            f"not {type_name(value)}"
        )
    array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.asarray(value)
    if array.dtype != np.uint8:
        raise TypeError(f"{name} must be an array of uint8, not of {array.dtype}")
    if array.ndim not in (1, 2):
        raise InvalidValue(f"{name} must have a row for each item, not the shape {array.shape}")
    widths = {
        "seeds": p.secret_key_bytes,
        "randomizers": p.salt_bytes,
        "public_keys": p.public_key_bytes,
        "signatures": p.signature_bytes,
    }
    if name in widths and array.shape[-1] != widths[name]:
        raise InvalidValue(
            f"{name} of {p.name} are rows of {widths[name]} bytes, "
            f"and these have the shape {array.shape}"
        )
    return np.atleast_2d(array)
