"""Standing in for a library's source of randomness."""

import ctypes
import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from mayo._support import liboqs
from mayo.primitives.drbg import SEED_BYTES

NAMES = ("randombytes", "PQCLEAN_randombytes")
"""The functions that are replaced."""
POINTER = "mayo_toolkit_source"
"""The C variable through which their replacements call us."""

_Source = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)
_SECURITY_STRENGTH = 256  # what NIST's programs give to randombytes_init


def replacements(prefix: str = "") -> str:
    """Return C that defines each of ``NAMES``, after a prefix."""
    return f"#include <stddef.h>\nextern void (*{POINTER})(void *, size_t);\n" + "".join(
        f"int {prefix}{name}(void *out, size_t length) {{ {POINTER}(out, length); return 0; }}\n"
        for name in NAMES
    )


class RandomSource:
    """Make it before the library is loaded, so that the library's ``randombytes`` is ours.

    ``drawn`` says whether the library has taken bytes from it since the last ``set``.
    """

    def __init__(self) -> None:
        self._source, self._waiting, self.drawn = _Source(self._draw), b"", False
        if shutil.which("cc"):  # if not, the checks that need it are reported as not tested
            self._load_replacements()

    def _load_replacements(self) -> None:
        """Only a loaded library can lend another a symbol, so a few lines have to be compiled."""
        source = f"{replacements()}void (*{POINTER})(void *, size_t);\n"
        with tempfile.TemporaryDirectory(prefix="mayo-") as folder:
            Path(folder, "random.c").write_text(source, encoding="ascii")
            command = ["cc", "-shared", "-fPIC", "random.c", "-o", "random.so"]
            if subprocess.run(command, cwd=folder).returncode:
                return  # as with no compiler
            loaded = ctypes.CDLL(f"{folder}/random.so", ctypes.RTLD_GLOBAL)
        pointer = ctypes.c_void_p.in_dll(loaded, POINTER)
        pointer.value = ctypes.cast(self._source, ctypes.c_void_p).value

    def _draw(self, address: int, length: int) -> None:
        data = self._waiting + hashlib.shake_128(self._waiting).digest(length + 1)
        ctypes.memmove(address, data, length)
        self._waiting, self.drawn = data[length:], True

    def set(self, library: ctypes.CDLL, data: bytes) -> None:
        """Make the library's next draw start with ``data``, or else seed its generator with it."""
        self._waiting, self.drawn = data, False
        if hasattr(library, liboqs.SET_RANDOM_SOURCE):
            library[liboqs.SET_RANDOM_SOURCE](self._source)
        if hasattr(library, "randombytes_init"):
            library.randombytes_init(data.ljust(SEED_BYTES, b"\0"), None, _SECURITY_STRENGTH)
