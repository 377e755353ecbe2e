"""The kernels, as a back end. Every length is settled here, before an address is taken."""

import hashlib

import numpy as np

from mayo._support.inputs import Message, pieces_of
from mayo.backends.cpu import entries
from mayo.backends.cpu.entries import COMPACT, HASHED, pack_job
from mayo.backends.cpu.signing import ATTEMPTS
from mayo.backends.cpu.workspace import RECORD_SLOTS, Layout, Workspace
from mayo.backends.interface import Digest, MayoBackend, Traces
from mayo.errors import SigningFailed
from mayo.keys.columns import ByteRows, Column, Verdicts, joined, shared_value
from mayo.params import Params
from mayo.primitives.entry import Entry
from mayo.primitives.vector import WIDTH
from mayo.primitives.workspace import Memory, SecretMemory

Buffer = bytes | bytearray | memoryview

_NO_VERDICTS = bytearray()
_LONG_MESSAGE = 4096
"""A longer message is hashed where it lies, by hashlib, and not copied into a batch."""


class NumbaBackend(MayoBackend[Memory, Memory]):
    name = "numba"
    chunk_items = 256

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self.layout = Layout(params)
        self.idle: list[Workspace] = []  # pop and append are atomic, so this needs no lock

    def run(self, entry: Entry, *args: int | Buffer) -> int:
        """Call an entry in a workspace that no other thread is using."""
        workspace = self._take_workspace()
        result = entry.call(workspace.address, *args)
        self.idle.append(workspace)
        return result

    def run_recording(self, out: Traces, *args: Buffer) -> int:
        """Run signing, which writes the restarts and the values that ``out`` has room for."""
        workspace = self._take_workspace()
        slots = workspace.view(workspace.fields.records, 8 * RECORD_SLOTS, np.int64)
        slots[:] = [0 if values is None else values.ctypes.data for values in out[1:]]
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
        try:  # as in _run_one
            workspace = self.idle.pop()
        except IndexError:
            workspace = Workspace(self.layout)
        entries.generate_keys.call(workspace.address, seed, workspace.public_key)
        public_key = bytes(workspace.public_key)
        self.idle.append(workspace)
        return public_key

    def expand_secret(self, seed: bytes) -> Memory:
        key = SecretMemory(self.layout.secret_key_size)
        self.run(entries.expand_secret_key, key.address, seed)
        return key

    def expand_public(self, public_key: bytes) -> Memory:
        key = Memory(self.layout.public_key_size)
        self.run(entries.expand_public_key, key.address, public_key)
        return key

    def expanded_secret_bytes(self, seed: bytes) -> bytes:
        p = self.params
        return seed + self._encoded(
            entries.encode_secret_key, seed, p.O_bytes + p.P1_bytes + p.P2_bytes
        )

    def expanded_public_bytes(self, public_key: bytes) -> bytes:
        p = self.params
        return self._encoded(
            entries.encode_public_key, public_key, p.P1_bytes + p.P2_bytes + p.P3_bytes
        )

    def _encoded(self, entry: Entry, compact_key: bytes, length: int) -> bytes:
        out = SecretMemory(length + self.layout.sizes["sliced_gap"] + WIDTH)  # room for overruns
        self.run(entry, out.address, compact_key)
        return out.array[:length].tobytes()

    def sign(self, key: bytes | Memory, message: Message, randomizer: bytes) -> bytes:
        out = bytearray(self.signature_bytes)
        if self._run_one(entries.sign, key, message, randomizer, out) == ATTEMPTS:
            raise SigningFailed
        return bytes(out)

    def verify(self, key: bytes | Memory, signature: bytes, message: Message) -> bool:
        if len(signature) != self.signature_bytes:
            return False
        return self._run_one(entries.verify, key, message, signature, _NO_VERDICTS) == 1

    def _run_one(
        self, entry: Entry, key: bytes | Memory, message: Message, data: bytes, out: bytearray
    ) -> int:
        """Run a single job. This calls no other method, as each call would add 1% to the time."""
        if type(message) is bytes and (length := len(message)) <= _LONG_MESSAGE:
            text = message
        else:
            length, text = HASHED, self._digest(message)
        try:
            workspace = self.idle.pop()
        except IndexError:
            workspace = Workspace(self.layout)
        if isinstance(key, bytes):
            result = entry.call(workspace.address, pack_job(COMPACT, length), key, text, data, out)
        else:
            job = pack_job(key.address, length)
            result = entry.call(workspace.address, job, b"", text, data, out)
        self.idle.append(workspace)
        return result

    def generate_batch(self, seeds: ByteRows, out: ByteRows) -> ByteRows:
        self.run(entries.generate_keys, joined(seeds), joined(out))
        return seeds

    def trace_batch(
        self,
        keys: Column[bytes | Memory],
        messages: Column[Message],
        randomizers: ByteRows,
        out: Traces,
    ) -> None:
        buffers = *self._jobs(keys, messages), joined(randomizers), joined(out.signatures)
        if self.run_recording(out, *buffers) == ATTEMPTS:
            raise SigningFailed

    def verify_batch(
        self,
        keys: Column[bytes | Memory],
        signatures: ByteRows,
        messages: Column[Message],
        out: Verdicts,
    ) -> None:
        self.run(entries.verify, *self._jobs(keys, messages), joined(signatures), out.data)

    def _jobs(
        self, keys: Column[bytes | Memory], messages: Column[Message]
    ) -> tuple[Buffer, Buffer, Buffer]:
        """Return an entry's ``jobs``, ``keys`` and ``messages`` for a batch."""
        jobs = np.empty((len(keys), 2), np.int64)
        jobs[:, 0], compact_keys = _packed_keys(keys)
        jobs[:, 1], message_bytes = self._packed_messages(messages)
        return jobs.tobytes(), compact_keys, message_bytes

    def _packed_messages(self, messages: Column[Message]) -> tuple[int | list[int], Buffer]:
        """Return the length of each message or HASHED, and the messages or digests end to end."""
        if isinstance(messages, np.ndarray):
            return messages.shape[1], joined(messages)
        if len(messages) > 1 and (shared := shared_value(messages)) is not None:
            return HASHED, self._digest(shared) * len(messages)
        lengths, parts = [], []
        for message in messages:
            if type(message) is bytes and len(message) <= _LONG_MESSAGE:
                lengths.append(len(message))
                parts.append(message)
            else:
                lengths.append(HASHED)
                parts.append(self._digest(message))
        return lengths, b"".join(parts)

    def _digest(self, message: Message) -> bytes:
        if isinstance(message, Digest):
            return message
        sponge = hashlib.shake_256()
        for piece in pieces_of(message):
            sponge.update(piece)
        return sponge.digest(self.params.digest_bytes)


def _packed_keys(keys: Column[bytes | Memory]) -> tuple[int | list[int], Buffer]:
    """Return the address of each expanded key or COMPACT, and the compact keys end to end."""
    if isinstance(keys, np.ndarray):
        return COMPACT, joined(keys)
    addresses = [COMPACT if isinstance(key, bytes) else key.address for key in keys]
    return addresses, b"".join([key for key in keys if isinstance(key, bytes)])
