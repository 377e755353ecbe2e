"""Entries: the kernels that Python calls, compiled at first use and cached on disk.

numba's own cache misses an edit to a callee in another file, lets two writers mix their
records, trusts a damaged file, and fails at import without a writable folder. So they go into
the toolkit's, under a fingerprint of all that shapes their code.
"""

import os
import pkgutil
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba import types

from mayo._support.cache import CacheUnusable, cached
from mayo._support.notices import notice, warn
from mayo._support.threads import in_own_thread
from mayo.primitives import internals, jit
from mayo.primitives.cpu import PATH, TARGET, held_back_from_avx
from mayo.primitives.fingerprint import fingerprint
from mayo.primitives.internals import Code, Function, compiler_lock
from mayo.primitives.vector import OPERATORS

_COMPILER_STACK_BYTES = 16 << 20  # kernels need little, but LLVM overflows a small thread's
_ARGUMENT_TYPES = {
    int: types.int64,
    bytes: types.Bytes(types.uint8, 1, "C", readonly=True),
    bytearray: types.ByteArray(types.uint8, 1, "C"),
}
# No kernel names the code that compiles it. It is read at import, so that a later edit cannot
# give the new source's name to the old code.
_COMPILER = [
    pkgutil.get_data(module.__name__, Path(str(module.__file__)).name)
    for module in (internals, jit)
]


class Entry:
    """Decorate a kernel whose arguments are annotated as int, bytes or bytearray.

    ``entry.call(...)`` runs it without the GIL, and without numba's dispatch on types. Its first
    call settles its code for this process.
    """

    _warned = False

    def __init__(self, function: Function) -> None:
        self.function = function
        self.call: Function = self._first_call
        self._code: Code | None = None

    def argument_types(self) -> tuple[types.Type, ...]:
        annotations = self.function.__annotations__
        return tuple(
            _ARGUMENT_TYPES[kind] for name, kind in annotations.items() if name != "return"
        )

    def compile(self) -> Code:
        if sys.stderr is not None and sys.stderr.isatty():
            notice(f"compiling '{self.function.__name__.replace('_', ' ')}' for this CPU, once ...")
        jit.forget_changed_parts()
        return Code.compile(jit.uniquely_named(self.function), self.argument_types())

    def _first_call(self, *args: Any) -> Any:
        if threading.current_thread() is threading.main_thread():
            self._load()
        else:
            in_own_thread(self._load, stack_bytes=_COMPILER_STACK_BYTES)
        return self.call(*args)

    def _load(self) -> None:
        with compiler_lock:
            if self._code is None:
                self._code = self._through_cache()
                self.call = self._code.call

    def _key(self) -> object:
        code = fingerprint([self.function, self.argument_types(), OPERATORS, _COMPILER])
        settings = numba.config.OPT, numba.config.BOUNDSCHECK, numba.config.DEBUGINFO_DEFAULT
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        return code, settings, versions, TARGET, PATH, held_back_from_avx()

    def _through_cache(self) -> Code:
        fresh = cache(self.compile)

        def store(folder: Path) -> None:
            (folder / "code").write_bytes(fresh().to_bytes())

        try:
            stored = cached("kernels", self._key(), store) / "code"
            return fresh() if fresh.cache_info().currsize else Code.from_bytes(stored.read_bytes())
        except CacheUnusable as error:
            problem, cause = "cannot be cached", str(error)
        except Exception as error:  # a private interface may fail in any way
            problem = f"cannot be cached with numba {numba.__version__}"
            cause = f"{type(error).__name__}: {error!s:.200}"
        code = fresh()  # if the fault is the kernel's own, this raises it
        if not Entry._warned:
            Entry._warned = True
            warn(f"kernels {problem}, so every process compiles them ({cause})")
        return code


if hasattr(os, "register_at_fork"):
    # A child forked in mid-compilation would inherit the lock of a thread that it does not have.
    os.register_at_fork(
        before=compiler_lock.acquire,
        after_in_parent=compiler_lock.release,
        after_in_child=compiler_lock.release,
    )
