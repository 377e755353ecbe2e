"""The reference, as a back end."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np

from mayo import reference
from mayo._support.inputs import Message
from mayo.backends.interface import ByteRows, MayoBackend, Traces
from mayo.keys.backend import Key


class ReferenceBackend(MayoBackend):
    name = "reference"

    def public_key(self, seed: bytes) -> bytes:
        return reference.compact_key_gen(self.params, seed)[0]

    def expand_secret(self, seed: bytes) -> reference.ExpandedSecretKey:
        return reference.expand_sk(self.params, seed)

    def expand_public(self, public_key: bytes) -> reference.ExpandedPublicKey:
        return reference.expand_pk(self.params, public_key)

    def expanded_secret_bytes(self, seed: bytes) -> bytes:
        return self.expand_secret(seed).to_bytes()

    def expanded_public_bytes(self, public_key: bytes) -> bytes:
        return self.expand_public(public_key).to_bytes()

    def sign(self, key: Key, message: Message, randomizer: bytes) -> bytes:
        esk = self.expand_secret(key) if isinstance(key, bytes) else key
        return reference.sign(self.params, esk, message, randomizer)

    def verify(self, key: Key, signature: bytes, message: Message) -> bool:
        epk = self.expand_public(key) if isinstance(key, bytes) else key
        return reference.verify(self.params, epk, signature, message)

    def public_key_rows(self, seeds: ByteRows, out: ByteRows) -> None:
        out[:] = [np.frombuffer(self.public_key(bytes(seed)), np.uint8) for seed in seeds]

    def sign_rows(self, keys: Key, messages: ByteRows, randomizers: ByteRows, out: Traces) -> None:
        for i, (key, message) in enumerate(zip(_each(keys), messages, strict=False)):
            esk = self.expand_secret(key) if isinstance(key, bytes) else key
            trace = reference.trace_sign(self.params, esk, bytes(message), bytes(randomizers[i]))
            out.signatures[i] = np.frombuffer(trace.signature, np.uint8)
            out.restarts[i] = len(trace.attempts) - 1
            for name in "VAyx":
                if (values := getattr(out, name)) is not None:
                    values[i] = getattr(trace.attempts[-1], name)

    def verify_rows(self, keys: Key, signatures: ByteRows, messages: ByteRows, out: Any) -> None:
        out[:] = list(map(self.verify, _each(keys), map(bytes, signatures), map(bytes, messages)))


def _each(keys: Key) -> Iterable[Key]:
    return map(bytes, keys) if isinstance(keys, np.ndarray) else repeat(keys)
