"""Any liboqs shared library, as the peer that we are timed and checked against."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_void_p
from functools import partial

from mayo import PrivateKey, PublicKey
from mayo.errors import BackendUnavailable, InvalidSignature
from mayo.params import Params
from mayo.params.file_fields import response_title
from mayo.registry import scheme_of


class _Header(ctypes.Structure):
    """The start of OQS_SIG. Versions differ in the one-byte flags, which share a word."""

    _fields_ = (
        ("name", c_char_p),
        ("version", c_char_p),
        ("flags", ctypes.c_uint8 * 8),
        ("public_key_bytes", c_size_t),
        ("secret_key_bytes", c_size_t),
        ("signature_bytes", c_size_t),
    )


class Implementation:
    """One of a library's MAYO sets. Its methods do as little in Python as ctypes allows."""

    def __init__(self, library: ctypes.CDLL, handle: int) -> None:
        header = _Header.from_address(handle)
        self.sizes = header.public_key_bytes, header.secret_key_bytes, header.signature_bytes
        self._handle, self._library = c_void_p(handle), library
        self._public, self._secret, self._signature = map(ctypes.create_string_buffer, self.sizes)
        self._length = c_size_t()

    def __del__(self) -> None:
        self._library.OQS_SIG_free(self._handle)

    def keygen_call(self) -> Callable[[], int]:
        return self._bound("keypair", self._public, self._secret)

    def sign_call(self, seed: bytes, message: bytes) -> Callable[[], int]:
        length = ctypes.byref(self._length)
        return self._bound("sign", self._signature, length, message, c_size_t(len(message)), seed)

    def verify_call(self, public_key: bytes, signature: bytes, message: bytes) -> Callable[[], int]:
        """The call returns 0 if the signature is valid."""
        lengths = c_size_t(len(message)), c_size_t(len(signature))
        return self._bound("verify", message, lengths[0], signature, lengths[1], public_key)

    def _bound(self, name: str, *args: object) -> Callable[[], int]:
        return partial(getattr(self._library, f"OQS_SIG_{name}"), self._handle, *args)

    def agrees_with(self, p: Params, backend: str) -> bool:
        """Whether both derive one public key, and each accepts just the other's valid signature."""
        if self.sizes != (p.public_key_bytes, p.secret_key_bytes, p.signature_bytes):
            return False
        message, other = b"a message for both", b"another message"
        if self.keygen_call()() or self.sign_call(self._secret.raw, message)():
            raise BackendUnavailable("liboqs reported an error while making a key or a signature")
        public, ours = self._public.raw, PrivateKey.from_bytes(p, self._secret.raw, backend=backend)
        theirs = PublicKey.from_bytes(p, public, backend=backend)
        verdicts = theirs.verify_batch([self._signature.raw] * 2, [message, other], threads=1)
        signature = ours.sign(message)
        statuses = [self.verify_call(public, signature, x)() == 0 for x in (message, other)]
        return ours.public_key() == theirs and list(verdicts) == statuses == [True, False]


class Liboqs:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            self._library = ctypes.CDLL(
                os.path.abspath(path) if os.path.exists(path) else str(path)
            )
        except OSError as error:
            raise BackendUnavailable(f"cannot load liboqs: {error}") from None
        if not hasattr(self._library, "OQS_SIG_new"):
            raise BackendUnavailable(f"{os.fspath(path)} is not liboqs: it has no OQS_SIG_new")
        self._library.OQS_init()
        self._library.OQS_SIG_new.restype = c_void_p
        self._library.OQS_version.restype = c_char_p
        self.version: str = self._library.OQS_version().decode()

    def official_sets(self) -> list[Params]:
        """Return the official sets that it implements, which tells its revision."""
        return [p for p in map(Params.named, Params.names()) if self.implementation(p, "numba")]

    def same_level(self, p: Params) -> Params:
        """Return its set that has an official set's number, or else ``p``."""
        if "liboqs" not in scheme_of(p).features:
            return p
        return next((x for x in self.official_sets() if response_title(x) == response_title(p)), p)

    def implementation(self, p: Params, backend: str) -> Implementation | None:
        """Return the library's implementation of a set, checked against ours, if it has one.

        A library does not name its revision and sizes do not settle it, so that is found by trial.
        """
        if "liboqs" not in scheme_of(p).features:
            return None
        # It names a set as the official response files do, with a hyphen.
        if not (handle := self._library.OQS_SIG_new(response_title(p).replace("_", "-").encode())):
            return None
        theirs = Implementation(self._library, handle)
        if theirs.agrees_with(p, backend):
            return theirs
        siblings = (
            x for x in map(Params.named, Params.names()) if response_title(x) == response_title(p)
        )
        same_sizes = theirs.sizes[::2] == (p.public_key_bytes, p.signature_bytes)
        if same_sizes and not any(theirs.agrees_with(x, backend) for x in siblings):
            raise InvalidSignature(
                f"liboqs {self.version} has the sizes of {p.name}, "
                "but its keys and signatures and ours do not pass each other's checks"
            )
        return None
