"""Memory that shows what a library did to it."""

import ctypes
import hashlib
import mmap
from collections.abc import Iterator

_BEFORE = 64
# Room for a larger set's key, so that it can be recognised. Past it, the library crashes.
_AFTER = 1 << 14
_NO_ACCESS = 0
_mprotect = ctypes.CDLL(None).mprotect


def _pattern(length: int) -> bytes:
    """Return what fills an untouched buffer. No byte is 0, the likeliest stray one."""
    return hashlib.shake_128(b"untouched").digest(length).replace(b"\0", b"\xa5")


class Buffer:
    """Bytes that end at a page which cannot be touched. ctypes passes them as a pointer."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self._initial = name, _pattern(_BEFORE) + content
        end = -(-len(self._initial) // mmap.PAGESIZE) * mmap.PAGESIZE
        self._memory = mmap.mmap(-1, end + mmap.PAGESIZE)
        self._span = slice(end - len(self._initial), end)
        self._memory[self._span] = self._initial
        base = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        if _mprotect(ctypes.c_void_p(base + end), ctypes.c_size_t(mmap.PAGESIZE), _NO_ACCESS):
            raise OSError("mprotect failed")
        self.address = base + end - len(content)
        self._as_parameter_ = ctypes.c_void_p(self.address)

    def read(self, length: int, offset: int = 0) -> bytes:
        return self._memory[self._span][_BEFORE + offset :][:length]

    @property
    def written(self) -> int:
        """How far the changes reach. A last byte that happens to equal the pattern's is missed."""
        now = int.from_bytes(self._memory[self._span], "little")
        before = int.from_bytes(self._initial, "little")
        return max(((now ^ before).bit_length() + 7) // 8 - _BEFORE, 0)

    def faults(self) -> Iterator[str]:
        if self._memory[self._span][:_BEFORE] != self._initial[:_BEFORE]:
            yield f"wrote before the start of the buffer for the {self.name}"


class Input(Buffer):
    """A buffer that must not change. A read past its end crashes."""

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        if self.written:
            yield f"changed the {self.name}, which is an input"


class Output(Buffer):
    """A buffer of ``size`` bytes, with room after it in which a stray write shows."""

    def __init__(self, name: str, size: int) -> None:
        # On a multiple of 64, as allocators and compilers place an array.
        super().__init__(name, _pattern(size + _AFTER + -size % 64))
        self.size = size

    def put(self, data: bytes, offset: int = 0) -> None:
        """Place an input in the buffer, for an operation in place."""
        ctypes.memmove(self.address + offset, data, len(data))

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        if (past := self.written - self.size) > 0:
            amount = "1 byte" if past == 1 else f"{past:,} bytes"
            buffer = f"{self.size:,}-byte buffer for the {self.name}"
            yield f"wrote {amount} past the end of the {buffer}"
