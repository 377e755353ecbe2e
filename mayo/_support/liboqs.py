"""The signature API of liboqs, through ctypes, for the benchmarks and for the tester."""

import ctypes
from ctypes import c_char_p, c_size_t, c_void_p
from functools import partial

MARK = "OQS_SIG_new"
"""The function by which a library is known to be liboqs."""
SET_RANDOM_SOURCE = "OQS_randombytes_custom_algorithm"
FUNCTIONS = (
    MARK,
    SET_RANDOM_SOURCE,
    "OQS_init",
    "OQS_version",
    "OQS_SIG_keypair",
    "OQS_SIG_sign",
    "OQS_SIG_verify",
)
"""All that we call."""


def algorithm_name(response_title: str) -> str:
    """Return liboqs's name for the set whose official response file has this title."""
    return response_title.replace("_", "-")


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


class Algorithm:
    """One OQS_SIG. Its functions take ctypes values, and return 0 for success.

    - ``keypair(pk, sk)``
    - ``sign(sig, &siglen, m, mlen, sk)``
    - ``verify(m, mlen, sig, siglen, pk)``
    - ``sizes``: the bytes of a public key, a secret key and a signature
    """

    def __init__(self, library: ctypes.CDLL, address: int) -> None:
        header, handle = _Header.from_address(address), c_void_p(address)
        self.sizes = header.public_key_bytes, header.secret_key_bytes, header.signature_bytes
        self.keypair: partial[int] = partial(library.OQS_SIG_keypair, handle)
        self.sign: partial[int] = partial(library.OQS_SIG_sign, handle)
        self.verify: partial[int] = partial(library.OQS_SIG_verify, handle)


class Binding:
    """A loaded liboqs. Each algorithm is made once and never freed, so its functions stay valid."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self._algorithms: dict[str, Algorithm] = {}
        library.OQS_SIG_new.restype = c_void_p
        if hasattr(library, "OQS_init"):
            library.OQS_init()

    def version(self) -> str:
        self._library.OQS_version.restype = c_char_p
        return self._library.OQS_version().decode()

    def algorithm(self, name: str) -> Algorithm | None:
        """Return the algorithm of this name, if the library has it."""
        if name not in self._algorithms and (address := self._library.OQS_SIG_new(name.encode())):
            self._algorithms[name] = Algorithm(self._library, address)
        return self._algorithms.get(name)
