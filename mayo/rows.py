"""What is behind ``mayo.arrays``: arrays checked, cut into chunks and given to a back end."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mayo._support.inputs import as_bytes, one_of, type_name
from mayo._support.threads import run_in_order, thread_count
from mayo.backends.interface import ByteRows, MayoBackend, Traces
from mayo.errors import InvalidValue
from mayo.keys.backend import Key
from mayo.keys.batches import chunk_size

_CHUNK_BYTES = 1 << 27
"""Bounds the copy that a chunk needs of an array that is strided, or of one shared message."""


class RowBatches:
    def __init__(self, backend: MayoBackend, threads: int | None) -> None:
        self.backend, self.params, self.threads = backend, backend.params, thread_count(threads)

    def public_keys(self, seeds: Any) -> ByteRows:
        count, (seeds,) = self._checked(seeds=seeds)
        out = np.empty((count, self.backend.public_key_bytes), np.uint8)

        def work(start: int, stop: int) -> None:
            self.backend.public_key_rows(_chunk(seeds, start, stop), out[start:stop])

        self._in_chunks(work, count, [seeds])
        return out

    def trace(self, seeds: Any, messages: Any, randomizers: Any, values: Iterable[str]) -> Traces:
        p, given = self.params, {} if randomizers is None else {"randomizers": randomizers}
        shapes = {"V": (p.k, p.v), "A": (p.m, p.k * p.o), "y": (p.m,), "x": (p.k * p.o,)}
        names = {one_of(name, shapes, "a value") for name in values}
        count, inputs = self._checked(seeds=seeds, messages=messages, **given)
        out = Traces(
            np.empty((count, p.signature_bytes), np.uint8),
            np.empty(count, np.uint8),
            **{name: np.empty((count, *shapes[name]), np.uint8) for name in names},
        )
        keys, length = _keys(inputs[0], self.backend.expand_secret), p.salt_bytes

        def work(start: int, stop: int) -> None:
            if given:
                R = _chunk(inputs[2], start, stop)
            else:
                R = np.frombuffer(os.urandom((stop - start) * length), np.uint8).reshape(-1, length)
            messages = _chunk(inputs[1], start, stop)
            self.backend.sign_rows(keys(start, stop), messages, R, out.rows(start, stop))

        self._in_chunks(work, count, inputs)
        return out

    def verify(self, public_keys: Any, signatures: Any, messages: Any) -> NDArray[np.bool_]:
        count, inputs = self._checked(
            public_keys=public_keys, signatures=signatures, messages=messages
        )
        out, keys = np.empty(count, np.bool_), _keys(inputs[0], self.backend.expand_public)

        def work(start: int, stop: int) -> None:
            signatures, messages = (_chunk(x, start, stop) for x in inputs[1:])
            self.backend.verify_rows(keys(start, stop), signatures, messages, out[start:stop])

        self._in_chunks(work, count, inputs)
        return out

    def _checked(self, **columns: Any) -> tuple[int, list[ByteRows]]:
        """Return the number of items, and each column as an array of one dimension or two."""
        p, arrays = self.params, {name: _array(x, name) for name, x in columns.items()}
        widths = {
            "seeds": p.secret_key_bytes,
            "randomizers": p.salt_bytes,
            "public_keys": p.public_key_bytes,
            "signatures": p.signature_bytes,
        }
        for name, array in arrays.items():
            if name in widths and array.shape[-1] != widths[name]:
                raise InvalidValue(
                    f"{name} of {p.name} are rows of {widths[name]} bytes, "
                    f"and these have the shape {array.shape}"
                )
        counts = {name: len(array) for name, array in arrays.items() if array.ndim == 2}
        if len(set(counts.values())) > 1:
            found = " and ".join(f"{count} {name}" for name, count in counts.items())
            raise InvalidValue(f"a batch needs equally many of each, and this one has {found}")
        return next(iter(counts.values()), 1), list(arrays.values())

    def _in_chunks(
        self, work: Callable[[int, int], None], count: int, inputs: list[ByteRows]
    ) -> None:
        fitting = max(1, _CHUNK_BYTES // sum(x.shape[-1] for x in inputs))
        step = chunk_size(min(self.backend.chunk_items, fitting), count, self.threads)
        tasks = ((start, min(start + step, count)) for start in range(0, count, step))

        def run(start: int, stop: int) -> tuple[()]:
            work(start, stop)
            return ()

        deque(run_in_order(run, tasks, self.threads), 0)


def _array(value: Any, name: str) -> ByteRows:
    if isinstance(value, bytes | bytearray | str):
        return np.frombuffer(as_bytes(value, name), np.uint8)
    if not isinstance(value, np.ndarray | memoryview):
        raise TypeError(
            f"{name} must be a uint8 array with a row for each item, or bytes for all, "
            f"not {type_name(value)}"
        )
    array = np.asarray(value)
    if array.dtype != np.uint8:
        raise TypeError(f"{name} must be an array of uint8, not of {array.dtype}")
    if array.ndim not in (1, 2):
        raise InvalidValue(f"{name} must have a row for each item, not the shape {array.shape}")
    return array


def _chunk(array: ByteRows, start: int, stop: int) -> ByteRows:
    if array.ndim == 1:
        return np.tile(array, (stop - start, 1))
    return np.ascontiguousarray(array[start:stop])


def _keys(keys: ByteRows, expand: Callable[[bytes], Key]) -> Callable[[int, int], Key]:
    """Return what gives a chunk its keys. One for all is expanded once."""
    if keys.ndim == 2:
        return lambda start, stop: _chunk(keys, start, stop)
    expansion = expand(keys.tobytes())
    return lambda start, stop: expansion
