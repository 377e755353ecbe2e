"""Any liboqs shared library, as the peer that we are timed and checked against."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_size_t
from functools import partial

from mayo import PrivateKey, PublicKey
from mayo._support import liboqs
from mayo._support.files import PathLike
from mayo.errors import BackendUnavailable, InvalidSignature
from mayo.params import Params
from mayo.params.file_fields import response_title
from mayo.registry import AnyParams


class Peer:
    """One of a library's MAYO sets.

    Each ``_call`` method binds the arguments of an operation, so that running it takes as little
    Python as ctypes allows. The call returns 0 for success, or for a valid signature.
    """

    def __init__(self, algorithm: liboqs.Algorithm) -> None:
        self._algorithm, self.sizes = algorithm, algorithm.sizes
        self._public, self._secret, self._signature = map(ctypes.create_string_buffer, self.sizes)
        self._length = c_size_t()

    def keygen_call(self) -> Callable[[], int]:
        return partial(self._algorithm.keypair, self._public, self._secret)

    def sign_call(self, seed: bytes, message: bytes) -> Callable[[], int]:
        outputs = self._signature, ctypes.byref(self._length)
        return partial(self._algorithm.sign, *outputs, message, c_size_t(len(message)), seed)

    def verify_call(self, public_key: bytes, signature: bytes, message: bytes) -> Callable[[], int]:
        mlen, siglen = c_size_t(len(message)), c_size_t(len(signature))
        return partial(self._algorithm.verify, message, mlen, signature, siglen, public_key)

    def agrees_with(self, p: Params, backend: str) -> bool:
        """Whether both derive one public key, and each accepts just the other's valid signature."""
        if self.sizes != (p.public_key_bytes, p.secret_key_bytes, p.signature_bytes):
            return False
        signed, unsigned = b"a message for both", b"another message"
        if self.keygen_call()() or self.sign_call(self._secret.raw, signed)():
            raise BackendUnavailable("liboqs reported an error while making a key or a signature")
        our_key = PrivateKey.from_bytes(p, self._secret.raw, backend=backend)
        their_key = PublicKey.from_bytes(p, self._public.raw, backend=backend)
        our_signature, messages = our_key.sign(signed), [signed, unsigned]
        our_verdicts = list(their_key.verify_batch([self._signature.raw] * 2, messages, threads=1))
        their_verdicts = [
            self.verify_call(self._public.raw, our_signature, message)() == 0
            for message in messages
        ]
        return our_key.public_key() == their_key and our_verdicts == their_verdicts == [True, False]


def _named_sets() -> list[Params]:
    return [Params.named(name) for name in Params.names()]


def _same_number(p: Params, sets: list[Params]) -> list[Params]:
    """Return those of the sets that are a revision of ``p``, as mayo1-r2 is of mayo1-r3."""
    return [other for other in sets if response_title(other) == response_title(p)]


class Liboqs:
    """A liboqs, from a path or from a name that the system's loader finds."""

    def __init__(self, path: PathLike) -> None:
        try:
            library = ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else str(path))
        except OSError as error:
            raise BackendUnavailable(f"cannot load liboqs: {error}") from None
        if not hasattr(library, liboqs.MARK):
            raise BackendUnavailable(f"{os.fspath(path)} is not liboqs: it has no {liboqs.MARK}")
        self._binding = liboqs.Binding(library)
        self.version = self._binding.version()

    def official_sets(self) -> list[Params]:
        """Return the official sets that it implements, which tells its revision."""
        return [p for p in _named_sets() if self.implementation(p, "numba")]

    def same_level(self, p: AnyParams) -> AnyParams:
        """Return its set that has an official set's number, or else ``p``."""
        if not isinstance(p, Params):
            return p
        return next(iter(_same_number(p, self.official_sets())), p)

    def implementation(self, p: AnyParams, backend: str) -> Peer | None:
        """Return the library's implementation of a set, checked against ours, if it has one.

        A library does not name its revision and sizes do not settle it, so that is found by trial.
        """
        if not isinstance(p, Params):
            return None
        algorithm = self._binding.algorithm(liboqs.algorithm_name(response_title(p)))
        if algorithm is None:
            return None
        theirs = Peer(algorithm)
        if theirs.agrees_with(p, backend):
            return theirs
        public_key_bytes, _, signature_bytes = theirs.sizes
        same_sizes = (public_key_bytes, signature_bytes) == (p.public_key_bytes, p.signature_bytes)
        if same_sizes and not any(
            theirs.agrees_with(revision, backend) for revision in _same_number(p, _named_sets())
        ):
            raise InvalidSignature(
                f"liboqs {self.version} has the sizes of {p.name}, "
                "but its keys and signatures and ours do not pass each other's checks"
            )
        return None
