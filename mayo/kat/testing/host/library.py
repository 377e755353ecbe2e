"""The protocol's operations, on a C library."""

from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p

from mayo.kat.testing.host.buffers import Buffer, Input, Output
from mayo.kat.testing.host.linking import load
from mayo.kat.testing.host.randomness import RandomSource
from mayo.kat.testing.host.symbols import Function, find_functions
from mayo.kat.testing.protocol import line
from mayo.params import Params
from mayo.params.names import NAMED

_UNSEEN = 3  # so many last bytes may equal the buffer's pattern by chance


class Refused(Exception):
    """An operation cannot be done. The text is the protocol's answer."""


def _key_in(buffer: Output, size_name: str) -> bytes:
    """Return a key, which may be another set's. The API gives no length, so the writes tell it."""
    sizes = [buffer.size, *sorted(getattr(shape, size_name) for shape in NAMED.values())]
    written = buffer.written
    return buffer.read(next((size for size in sizes if 0 <= size - written <= _UNSEEN), written))


class Library:
    """Each operation returns the protocol's answer, and adds what else it saw to ``faults``.

    A library that has both the detached functions and the attached ones runs both, which must
    agree.
    """

    def __init__(self, paths: Sequence[str], p: Params, prefix: str | None) -> None:
        self._p, self._random = p, RandomSource()
        self._library, names = load(paths, p, prefix)
        self._api = find_functions(self._library, names, p, prefix)
        self.faults: list[str] = []
        self.abilities: list[str] = []
        if self._api.open and not self._api.verify:
            self.abilities.append("attached")
        if self._api.sign or self._api.open:
            self.abilities.append("in-place")

    def _call(self, function: Function | None, *arguments: object) -> int:
        """Return a function's status, and note what it did to its buffers."""
        if function is None:
            raise Refused("unsupported the library lacks the function")
        status = function(*arguments)
        for argument in arguments:
            if isinstance(argument, Buffer):
                self.faults += argument.faults()
        return status

    def _call_with(self, random: bytes, function: Function | None, *arguments: object) -> None:
        """Call a function that draws these random bytes, and must succeed."""
        self._random.set(self._library, random)
        if status := self._call(function, *arguments):
            raise Refused(f"error it returned {status}")

    def keygen(self, seed: bytes) -> str:
        pk = Output("public key", self._p.public_key_bytes)
        sk = Output("secret key", self._p.secret_key_bytes)
        self._call_with(seed, self._api.keypair, pk, sk)
        return line("ok", _key_in(pk, "public_key_bytes"), _key_in(sk, "secret_key_bytes"))

    def _sign_detached(self, sk: bytes, message: bytes, randomizer: bytes) -> bytes:
        sig = Output("signature", self._p.signature_bytes)
        siglen = c_size_t(sig.size)
        inputs = Input("message", message), c_size_t(len(message)), Input("secret key", sk)
        self._call_with(randomizer, self._api.signature, sig, byref(siglen), *inputs)
        return sig.read(siglen.value)

    def _sign_attached(
        self, sk: bytes, message: bytes, randomizer: bytes, offset: int | None = None
    ) -> bytes:
        """Return the signature from ``crypto_sign``. With an offset, m lies that far into sm."""
        sm = Output("signed message", self._p.signature_bytes + len(message))
        smlen = c_size_t(sm.size)
        m: Input | c_void_p = Input("message", message)
        if offset is not None:
            sm.put(message, offset)
            m = c_void_p(sm.address + offset)
        inputs = m, c_size_t(len(message)), Input("secret key", sk)
        self._call_with(randomizer, self._api.sign, sm, byref(smlen), *inputs)
        signed = sm.read(smlen.value)
        if not signed.endswith(message):
            self.faults.append("the signed message does not end with the message")
        return signed[: max(len(signed) - len(message), 0)]

    def sign(self, sk: bytes, message: bytes, randomizer: bytes) -> str:
        signatures = []
        if self._api.signature or not self._api.sign:
            signatures.append(self._sign_detached(sk, message, randomizer))
        if self._api.sign:
            signatures.append(self._sign_attached(sk, message, randomizer))
        if self._random.drawn and len(set(signatures)) > 1:
            self.faults.append("crypto_sign and crypto_sign_signature give different signatures")
        # With randomness of its own they differ, and the tester judges both.
        return line("ok", *dict.fromkeys(signatures))

    def sign_in_place(self, sk: bytes, message: bytes, randomizer: bytes, offset: bytes) -> str:
        return line("ok", self._sign_attached(sk, message, randomizer, int.from_bytes(offset)))

    def _verifies(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        sig = Input("signature", signature), c_size_t(len(signature))
        m = Input("message", message), c_size_t(len(message))
        return self._call(self._api.verify, *sig, *m, Input("public key", pk)) == 0

    def _opens(
        self, pk: bytes, message: bytes, signature: bytes, offset: int | None = None
    ) -> bool:
        """Return the verdict of ``crypto_sign_open``. With an offset, m lies that far into sm."""
        signed, mlen = signature + message, c_size_t(0)
        # NIST's callers give m as much room as sm has.
        out = Output("opened message", (offset or 0) + len(signed))
        m: Output | c_void_p = out
        sm: Buffer = Input("signed message", signed)
        if offset is not None:
            out.put(signed)
            m, sm = c_void_p(out.address + offset), out
        inputs = sm, c_size_t(len(signed)), Input("public key", pk)
        if self._call(self._api.open, m, byref(mlen), *inputs):
            return False
        if out.read(mlen.value, offset or 0) != signed[self._p.signature_bytes :]:
            self.faults.append("crypto_sign_open does not give back the message")
        return True

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> str:
        verdicts = []
        if self._api.verify or not self._api.open:
            verdicts.append(self._verifies(pk, message, signature))
        if self._api.open:
            verdicts.append(self._opens(pk, message, signature))
        if len(set(verdicts)) > 1:
            self.faults.append("crypto_sign_verify and crypto_sign_open disagree")
        return "valid" if verdicts[0] else "invalid"

    def verify_in_place(self, pk: bytes, message: bytes, signature: bytes, offset: bytes) -> str:
        valid = self._opens(pk, message, signature, int.from_bytes(offset))
        return "valid" if valid else "invalid"
