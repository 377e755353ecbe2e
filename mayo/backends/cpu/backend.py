"""The kernels, as a back end. Every length is settled here, before an address is taken."""

import hashlib
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from mayo._support.inputs import Message
from mayo.backends.cpu import entries
from mayo.backends.cpu.entries import HASHED
from mayo.backends.cpu.signing import ATTEMPTS
from mayo.backends.cpu.workspace import RECORD_SLOTS, Layout, Workspace
from mayo.backends.interface import ByteRows, MayoBackend, Traces
from mayo.errors import SigningFailed
from mayo.keys.backend import Key
from mayo.params import Params
from mayo.primitives.entry import Entry
from mayo.primitives.vector import WIDTH
from mayo.primitives.workspace import Memory, SecretMemory

_job = struct.Struct("qq").pack
_LONG_MESSAGE = 4096
"""A longer message is hashed where it lies, by hashlib, and not copied into a batch."""


class NumbaBackend(MayoBackend):
    name = "numba"
    chunk_items = 256

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self.layout = Layout(params)
        self.idle: list[Workspace] = []  # pop and append are atomic, so this needs no lock

    def run(self, entry: Entry, *args: Any) -> Any:
        """Call an entry in a workspace that no other thread is using."""
        workspace = self._take_workspace()
        result = entry.call(workspace.address, *args)
        self.idle.append(workspace)
        return result

    def run_recording(self, out: Traces, *args: Any) -> int:
        """Run signing, which writes the restarts and the values that ``out`` has room for."""
        workspace = self._take_workspace()
        slots = workspace.view(workspace.fields.records, 8 * RECORD_SLOTS, np.int64)
        slots[:] = [0 if x is None else x.ctypes.data for x in out[1:]]
        restarts = entries.sign.call(workspace.address, *args)
        slots[:] = 0
        self.idle.append(workspace)
        return restarts

    def _take_workspace(self) -> Workspace:
        try:
            return self.idle.pop()
        except IndexError:
            return Workspace(self.layout)

    def public_key(self, seed: bytes) -> bytes:
        out = bytearray(self.public_key_bytes)
        self.run(entries.generate_keys, seed, out)
        return bytes(out)

    def public_key_batch(self, seeds: Sequence[bytes]) -> list[bytes]:
        out = bytearray(len(seeds) * self.public_key_bytes)
        self.run(entries.generate_keys, b"".join(seeds), out)
        return _cut(out, self.public_key_bytes)

    def expand_secret(self, seed: bytes) -> Memory:
        key = SecretMemory(self.layout.secret_key_size)
        self.run(entries.expand_secret_key, key.address, seed, 0)
        return key

    def expand_public(self, public_key: bytes) -> Memory:
        key = Memory(self.layout.public_key_size)
        self.run(entries.expand_public_key, key.address, public_key)
        return key

    def expanded_secret_bytes(self, seed: bytes) -> bytes:
        p = self.params
        key, L = SecretMemory(self.layout.secret_key_size), self._room(p.P2_bytes)
        self.run(entries.expand_secret_key, key.address, seed, L.address)
        O = key.array[self.layout.sizes["key_hashed"] + p.pk_seed_bytes :][: p.O_bytes]
        P1 = self._encoded(key.address, p.P1_bytes)
        return seed + O.tobytes() + P1 + self._encoded(L.address, p.P2_bytes)

    def expanded_public_bytes(self, public_key: bytes) -> bytes:
        p, key = self.params, self.expand_public(public_key)
        P3 = key.address + p.P1_bytes + p.P2_bytes
        rows = [(P3 + i * (p.o + 1) * p.m_bytes, (p.o - i) * p.m_bytes) for i in range(p.o)]
        return b"".join(self._encoded(*part) for part in [(key.address, P3 - key.address), *rows])

    def _room(self, length: int) -> Memory:
        """Memory for m-vectors, with what a kernel may overrun them by."""
        return SecretMemory(length + self.layout.sizes["sliced_gap"] + WIDTH)

    def _encoded(self, vectors: int, length: int) -> bytes:
        out = self._room(length)
        self.run(entries.encode_vectors, out.address, vectors, length)
        return out.array[:length].tobytes()

    def sign(self, key: Key, message: Message, randomizer: bytes) -> bytes:
        out = bytearray(self.signature_bytes)
        job, compact, data = self.one_job(key, message)
        if self.run(entries.sign, job, compact, data, randomizer, out) == ATTEMPTS:
            raise SigningFailed
        return bytes(out)

    def sign_batch(
        self, keys: Sequence[Key], messages: Sequence[Message], randomizers: Sequence[bytes]
    ) -> list[bytes]:
        out = bytearray(len(keys) * self.signature_bytes)
        jobs = self._jobs(keys, messages)
        if self.run(entries.sign, *jobs, b"".join(randomizers), out) == ATTEMPTS:
            raise SigningFailed
        return _cut(out, self.signature_bytes)

    def verify(self, key: Key, signature: bytes, message: Message) -> bool:
        if len(signature) != self.signature_bytes:
            return False
        out = bytearray(1)
        job, compact, data = self.one_job(key, message)
        self.run(entries.verify, job, compact, data, signature, out)
        return out[0] == 1

    def verify_batch(
        self, keys: Sequence[Key], signatures: Sequence[bytes], messages: Sequence[Message]
    ) -> list[bool]:
        length, out = self.signature_bytes, bytearray(len(keys))
        joined = b"".join([x if len(x) == length else bytes(length) for x in signatures])
        self.run(entries.verify, *self._jobs(keys, messages), joined, out)
        return [valid == 1 and len(x) == length for valid, x in zip(out, signatures, strict=True)]

    def public_key_rows(self, seeds: ByteRows, out: ByteRows) -> None:
        self.run(entries.generate_keys, _flat(seeds), _flat(out))

    def sign_rows(self, keys: Key, messages: ByteRows, randomizers: ByteRows, out: Traces) -> None:
        buffers = *_row_jobs(keys, messages), _flat(randomizers), _flat(out.signatures)
        if self.run_recording(out, *buffers) == ATTEMPTS:
            raise SigningFailed

    def verify_rows(self, keys: Key, signatures: ByteRows, messages: ByteRows, out: Any) -> None:
        self.run(entries.verify, *_row_jobs(keys, messages), _flat(signatures), _flat(out))

    def one_job(self, key: Key, message: Message) -> tuple[bytes, bytes, bytes]:
        """Return an entry's ``jobs``, ``keys`` and ``messages``."""
        if type(message) is bytes and len(message) <= _LONG_MESSAGE:
            length = len(message)
        else:
            length, message = HASHED, self._digest(message)
        if type(key) is bytes:
            return _job(0, length), key, message
        return _job(key.address, length), b"", message

    def _jobs(self, keys: Sequence[Any], messages: Sequence[Any]) -> list[bytes]:
        if set(map(type, messages)) != {bytes} or max(map(len, messages)) > _LONG_MESSAGE:
            parts = zip(*map(self.one_job, keys, messages), strict=True)
            return [b"".join(part) for part in parts]
        # The same, with less time for which the GIL is held.
        addresses = [0 if type(key) is bytes else key.address for key in keys]
        compact = [key for key in keys if type(key) is bytes]
        return [b"".join(x) for x in (map(_job, addresses, map(len, messages)), compact, messages)]

    def _digest(self, message: Message) -> bytes:
        sponge = hashlib.shake_256()
        for piece in [message] if isinstance(message, bytes) else message:
            sponge.update(piece)
        return sponge.digest(self.params.digest_bytes)


def _flat(rows: np.ndarray) -> memoryview:
    return rows.reshape(-1).view(np.uint8).data


def _row_jobs(keys: Key, messages: ByteRows) -> tuple[Any, ...]:
    """Return an entry's ``jobs``, ``keys`` and ``messages``."""
    shared = isinstance(keys, Memory)
    jobs = _job(keys.address if shared else 0, messages.shape[1]) * len(messages)
    return jobs, b"" if shared else _flat(keys), _flat(messages)


def _cut(joined: bytearray, length: int) -> list[bytes]:
    data = bytes(joined)
    return [data[start : start + length] for start in range(0, len(data), length)]
