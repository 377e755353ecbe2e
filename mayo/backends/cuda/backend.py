"""The GPU kernels, as a back end. The host only moves bytes."""

import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mayo._support.inputs import Message
from mayo.backends.cuda.batches import Batch, Column, Items, Resumed
from mayo.backends.cuda.plan import ATTEMPTS, Operation, Tuning, plan_for
from mayo.backends.cuda.tables import RATE, tables_for
from mayo.backends.cuda.traces import read_traces
from mayo.backends.interface import ByteRows, MayoBackend, Traces
from mayo.errors import SigningFailed
from mayo.keys.backend import Key
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.backends.cuda.gpu import Gpu, Rows

_WORTH_EXPANDING = 64
"""Fewer blocks than this run side by side anyway, and a launch to expand their key is wasted."""


class Expansion:
    """A key's rows. They stay on the host, and go up once with each launch."""

    def __init__(self, compact: bytes, rows: bytearray) -> None:
        self.compact, self.rows = compact, rows

    def __del__(self) -> None:
        self.rows[:] = bytes(len(self.rows))


class CudaBackend(MayoBackend):
    chunk_items = 65536
    piece_bytes = 8192 * RATE
    """A longer message is absorbed this much at a time, in launches of its own."""

    def __init__(
        self, params: Params, gpu: "Gpu", *, baseline: bool = False, tuning: Tuning | None = None
    ) -> None:
        super().__init__(params)
        self.name = "cuda-baseline" if baseline else "cuda"
        self.gpu, self.baseline = gpu, baseline
        self.plans = {
            x: plan_for(params, x, tuning or gpu.tuning, baseline=baseline) for x in Operation
        }
        self.tables = gpu.upload(tables_for(params))
        self._seeds = partial(Column, "secret key", self.secret_key_bytes)
        self._public_keys = partial(Column, "public key", self.public_key_bytes)

    def _run(self, operation: Operation, batch: Batch, take: Callable[["Rows"], object]) -> None:
        self.gpu.run(operation, self.plans[operation], self.tables, batch, take)

    def _output(self, operation: Operation, batch: Batch) -> bytearray:
        out = bytearray()
        self._run(operation, batch, lambda rows: out.extend(rows.data))
        return out

    def public_key(self, seed: bytes) -> bytes:
        return self.public_key_batch([seed])[0]

    def public_key_batch(self, seeds: Sequence[bytes]) -> list[bytes]:
        keys: list[bytes] = []
        batch = Batch(len(seeds), self._seeds(seeds))
        self._run(Operation.KEYGEN, batch, lambda x: keys.extend(_cut(x, self.public_key_bytes)))
        return keys

    def expand_secret(self, seed: bytes) -> Expansion:
        return Expansion(seed, self._output(Operation.EXPAND_SECRET, Batch(1, self._seeds([seed]))))

    def expand_public(self, public_key: bytes) -> Expansion:
        batch = Batch(1, self._public_keys([public_key]))
        return Expansion(public_key, self._output(Operation.EXPAND_PUBLIC, batch))

    def expanded_secret_bytes(self, seed: bytes) -> bytes:
        key = self.expand_secret(seed)
        O = key.rows[-8 * self.plans[Operation.EXPAND_SECRET].O_words :][: self.params.O_bytes]
        return seed + O + self._encoded(Operation.ENCODE_SECRET, key)

    def expanded_public_bytes(self, public_key: bytes) -> bytes:
        return self._encoded(Operation.ENCODE_PUBLIC, self.expand_public(public_key))

    def _encoded(self, operation: Operation, key: Expansion) -> bytes:
        """Return the rows as the specification orders them: P1, then P2 or L, then any P3."""
        p, encoded = self.params, self._output(operation, Batch(1, expanded=key.rows))
        left, right, at = [], [], 0
        for r in range(self.plans[operation].rows):
            middle, end = at + max(0, p.v - r) * p.m_bytes, at + (p.n - r) * p.m_bytes
            left.append(encoded[at:middle])
            right.append(encoded[middle:end])
            at = end
        return b"".join(left + right)

    def sign(self, key: Key, message: Message, randomizer: bytes) -> bytes:
        return self.sign_batch([key], [message], [randomizer])[0]

    def sign_batch(
        self, keys: Sequence[Key], messages: Sequence[Message], randomizers: Sequence[bytes]
    ) -> list[bytes]:
        signatures: list[bytes] = []

        def take(rows: "Rows") -> None:
            if (rows.view("<i8")[:, -1] == ATTEMPTS).any():
                raise SigningFailed
            signatures.extend(_cut(rows, self.signature_bytes))

        shared = self._shared(keys, self.expand_secret)
        extras = Column("randomizer", self.secret_key_bytes, randomizers)
        inputs = self._seeds(_compact(keys)), extras, self._messages(messages)
        self._run(Operation.SIGN, Batch(len(keys), *inputs, shared.rows if shared else b""), take)
        return signatures

    def verify(self, key: Key, signature: bytes, message: Message) -> bool:
        return self.verify_batch([key], [signature], [message])[0]

    def verify_batch(
        self, keys: Sequence[Key], signatures: Sequence[bytes], messages: Sequence[Message]
    ) -> list[bool]:
        length, verdicts = self.signature_bytes, list[bool]()
        shared = self._shared(keys, self.expand_public)
        batch = Batch(
            len(keys),
            Column() if shared else self._public_keys(_compact(keys)),
            Column(
                "signature", length, [x if len(x) == length else bytes(length) for x in signatures]
            ),
            self._messages(messages),
            shared.rows if shared else b"",
        )
        self._run(Operation.VERIFY, batch, lambda rows: verdicts.extend((rows[:, 0] == 1).tolist()))
        return [valid and len(x) == length for valid, x in zip(verdicts, signatures, strict=True)]

    def public_key_rows(self, seeds: ByteRows, out: ByteRows) -> None:
        def take(rows: "Rows", start: int, stop: int) -> None:
            out[start:stop] = rows[:, : self.public_key_bytes]

        self._run_rows(Operation.KEYGEN, Batch(len(seeds), self._seeds(seeds)), take)

    def sign_rows(self, keys: Key, messages: ByteRows, randomizers: ByteRows, out: Traces) -> None:
        traced = any(x is not None for x in (out.V, out.A, out.y, out.x))
        operation = Operation.TRACE if traced else Operation.SIGN

        def take(rows: "Rows", start: int, stop: int) -> None:
            read_traces(self.plans[operation], rows, out.rows(start, stop))

        seeds, expanded = self._row_keys(keys, len(messages))
        extras = Column("randomizer", self.secret_key_bytes, randomizers)
        inputs = self._seeds(seeds), extras, self._row_messages(messages), expanded
        self._run_rows(operation, Batch(len(messages), *inputs), take)

    def verify_rows(self, keys: Key, signatures: ByteRows, messages: ByteRows, out: Any) -> None:
        def take(rows: "Rows", start: int, stop: int) -> None:
            out[start:stop] = rows[:, 0] == 1

        publics, expanded = self._row_keys(keys, len(messages))
        column = Column() if expanded else self._public_keys(publics)
        extras = Column("signature", self.signature_bytes, signatures)
        batch = Batch(len(messages), column, extras, self._row_messages(messages), expanded)
        self._run_rows(Operation.VERIFY, batch, take)

    def _run_rows(
        self, operation: Operation, batch: Batch, take: Callable[["Rows", int, int], None]
    ) -> None:
        """Like ``_run``, telling ``take`` which items it has."""
        done = 0

        def take_next(rows: "Rows") -> None:
            nonlocal done
            take(rows, done, done + len(rows))
            done += len(rows)

        self._run(operation, batch, take_next)

    def _row_keys(self, keys: Key, count: int) -> tuple[Items, bytes | bytearray]:
        """Return each item's compact key, and the expansion that they share, if any."""
        if not isinstance(keys, Expansion):
            return keys, b""
        compact = np.frombuffer(keys.compact, np.uint8)
        return np.broadcast_to(compact, (count, len(compact))), b"" if self.baseline else keys.rows

    def _row_messages(self, messages: ByteRows) -> Items:
        short = messages.shape[1] <= self.piece_bytes
        return messages if short else [self._shortened(bytes(x)) for x in messages]

    def _shared(
        self, keys: Sequence[Key], expand: Callable[[bytes], Expansion]
    ) -> Expansion | None:
        """Return the expansion that serves a whole batch. The baseline's threads share none."""
        if self.baseline or not keys or any(key is not keys[0] for key in keys):
            return None
        if isinstance(keys[0], Expansion):
            return keys[0]
        return expand(keys[0]) if len(keys) >= _WORTH_EXPANDING else None

    def _messages(self, messages: Sequence[Message]) -> list[bytes]:
        most = self.piece_bytes
        return [x if type(x) is bytes and len(x) <= most else self._shortened(x) for x in messages]

    def _shortened(self, message: Message) -> bytes:
        """Absorb all but the end of a message or a file."""
        state, waiting, size = b"", bytearray(), self.piece_bytes

        def resumed(rest: bytearray) -> bytes:
            return Resumed(state + rest) if state else bytes(rest)

        for part in [message] if isinstance(message, bytes) else message:
            for start in range(0, len(part), size):
                waiting += part[start : start + size]
                if len(waiting) > size:
                    batch = Batch(1, messages=[resumed(waiting[:size])])
                    state = bytes(self._output(Operation.ABSORB, batch))
                    del waiting[:size]
        return resumed(waiting)


def _compact(keys: Sequence[Key]) -> list[bytes]:
    return [key if type(key) is bytes else key.compact for key in keys]


def _cut(rows: "Rows", length: int) -> list[bytes]:
    """Return the first bytes of each row."""
    layout = f"{length}s{rows.shape[1] - length}x"
    return [item for (item,) in struct.iter_unpack(layout, rows.data)]
