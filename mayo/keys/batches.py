"""The key classes' batches: each chunk is packed, run on a thread, and unpacked."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from mayo._support.inputs import Rng, draw_many
from mayo._support.threads import run_in_order, thread_count
from mayo.keys.backend import Backend
from mayo.keys.columns import ByteRows, Verdicts, pack, unpack
from mayo.keys.drawing import Chunk, Inputs, chunk_size

T = TypeVar("T")


def random_rows(rng: Rng | None, count: int, length: int) -> ByteRows:
    """Return a row of random bytes for each item, with one request to ``rng`` for each."""
    return np.frombuffer(draw_many(rng, length, count), np.uint8).reshape(count, length)


def generate(
    backend: Backend, count: int, rng: Rng | None, threads: int | None
) -> Iterator[tuple[bytes, bytes]]:
    """Yield ``count`` new secret keys, each with its public key."""
    threads = thread_count(threads)
    step = chunk_size(backend.chunk_seeds, count, threads)

    def key_pairs(seeds: ByteRows) -> Iterator[tuple[bytes, bytes]]:
        public_keys = np.empty((len(seeds), backend.public_key_bytes), np.uint8)
        secret_keys = backend.generate_batch(seeds, public_keys)
        return zip(unpack(secret_keys), unpack(public_keys), strict=True)

    sizes = (min(step, count - start) for start in range(0, count, step))
    tasks = ([random_rows(rng, size, backend.random_bytes)] for size in sizes)
    return run_in_order(key_pairs, tasks, threads)


def sign(inputs: Inputs, rng: Rng | None, threads: int | None) -> list[bytes]:
    """Return the signature of each item."""

    def prepare(chunk: Chunk) -> Callable[[], list[bytes]]:
        randomizers = random_rows(rng, len(chunk.keys), chunk.backend.random_bytes)
        return partial(_sign_chunk, chunk, randomizers)

    return list(_run(inputs, prepare, threads))


def verify(inputs: Inputs, threads: int | None) -> Verdicts:
    """Return the verdict on each item."""
    verdicts = _run(inputs, lambda chunk: partial(_verify_chunk, chunk), threads)
    return np.fromiter(verdicts, np.bool_)


def _sign_chunk(chunk: Chunk, randomizers: ByteRows) -> list[bytes]:
    signatures = np.empty((len(chunk.keys), chunk.backend.signature_bytes), np.uint8)
    chunk.backend.sign_batch(chunk.keys, chunk.messages, randomizers, signatures)
    return unpack(signatures)


def _verify_chunk(chunk: Chunk) -> list[bool]:
    signatures, length = chunk.signatures, chunk.backend.signature_bytes
    # A signature of the wrong length cannot be packed. Zeros hold its place.
    misfits = [i for i, signature in enumerate(signatures) if len(signature) != length]
    for i in misfits:
        signatures[i] = bytes(length)
    verdicts = np.empty(len(signatures), np.bool_)
    chunk.backend.verify_batch(chunk.keys, pack(signatures, length), chunk.messages, verdicts)
    if misfits:
        verdicts[misfits] = False
    return verdicts.tolist()


def _run(
    inputs: Inputs, prepare: Callable[[Chunk], Callable[[], list[T]]], threads: int | None
) -> Iterator[T]:
    """Yield each item's result. ``prepare`` runs in the caller's thread, and its result on any."""
    threads = thread_count(threads)

    def tasks() -> Iterator[list[Callable[[], list[T]]]]:
        for chunk in inputs.chunks(threads):
            work = prepare(chunk)
            if chunk.ends_in_stream and not inputs.streams_can_wait:
                work = partial(list, work())  # finish it now, and leave only its result to a thread
            yield [work]

    return run_in_order(operator.call, tasks(), threads)
