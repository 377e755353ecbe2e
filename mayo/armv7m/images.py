"""Program images: read from ELF files, and compiled with the ziglang wheel."""

import io
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mayo._support import zig
from mayo._support.cache import cached
from mayo._support.extras import require
from mayo.errors import InvalidValue

if TYPE_CHECKING:
    from elftools.elf.elffile import ELFFile

FLASH = 0x0800_0000
CPUS = ("m4", "m7")

_LARGEST_IMAGE = 64 << 20
_WRITABLE = 2  # PF_W, among a segment's flags
_FLAGS = (
    *("-target", "thumb-freestanding-eabi"),
    *("-std=c11", "-O2", "-ffreestanding", "-nostdlib", "-fomit-frame-pointer"),
    *("-fno-unwind-tables", "-fno-stack-protector", "-ffunction-sections", "-fdata-sections"),
)


class Segment(NamedTuple):
    """Memory that a program starts with."""

    address: int
    data: bytes
    writable: bool

    @property
    def end(self) -> int:
        return self.address + len(self.data)


@dataclass(frozen=True)
class Image:
    """A program's memory, the address of each function in it, and the extent of each table.

    ``labels`` names every function by its address, since static ones may share a name.
    """

    segments: tuple[Segment, ...]
    functions: dict[str, int]
    labels: dict[int, str]
    tables: dict[str, range]

    @cached_property
    def flash(self) -> bytes:
        """The code and the constants."""
        return b"".join(segment.data for segment in self.segments if not segment.writable)

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self.labels)

    def function_at(self, address: int) -> str:
        """Return the name of the function that holds an address, or else the address in hex."""
        index = bisect_right(self._starts, address)
        if index and any(part.address <= address < part.end for part in self.segments):
            return self.labels[self._starts[index - 1]]
        return f"{address:#010x}"


def read_elf(data: bytes, name: str) -> Image:
    """Return the image of a linked ELF file, with its variables as start-up code leaves them."""
    reader = require("arm", "elftools.elf.elffile").ELFFile
    try:
        return _image_of(reader(io.BytesIO(data)), name)
    except InvalidValue:
        raise
    except Exception as error:  # pyelftools passes on whatever a damaged field leads to
        raise InvalidValue(f"{name} is not an ELF file, or is damaged: {error}") from None


def _image_of(elf: "ELFFile", name: str) -> Image:
    if elf["e_machine"] != "EM_ARM" or not elf.little_endian:
        raise InvalidValue(f"{name} is not for a little-endian 32-bit Arm core")
    if elf["e_type"] != "ET_EXEC":
        raise InvalidValue(f"{name} is not a linked program: link it first")
    loaded = [header for header in elf.iter_segments("PT_LOAD") if header["p_memsz"]]
    if sum(header["p_memsz"] for header in loaded) > _LARGEST_IMAGE:
        raise InvalidValue(f"{name} asks for more than {_LARGEST_IMAGE >> 20} MiB of memory")
    segments = []
    for header in loaded:
        if len(header.data()) != header["p_filesz"]:
            raise InvalidValue(f"{name} is cut short")
        content = header.data().ljust(header["p_memsz"], b"\0")
        segments.append(Segment(header["p_vaddr"], content, bool(header["p_flags"] & _WRITABLE)))

    symbols = elf.get_section_by_name(".symtab")
    if symbols is None:
        raise InvalidValue(f"{name} has no symbols: give the file before it is stripped")
    functions, labels, tables = {}, {}, {}
    for symbol in symbols.iter_symbols():  # type: ignore[attr-defined]
        start, kind = symbol["st_value"], symbol["st_info"]["type"]
        if kind == "STT_FUNC":
            functions[symbol.name] = start & ~1  # bit 0 only marks Thumb code
            labels[start & ~1] = symbol.name
        elif kind == "STT_OBJECT":
            tables[symbol.name] = range(start, start + symbol["st_size"])
    return Image(tuple(segments), functions, labels, tables)


def compiler() -> str:
    """Return the compiler's name and version, on which instruction and cycle counts depend."""
    return zig.compiler("arm")


def _linker_script(entries: tuple[str, ...]) -> str:
    return f"""
        ENTRY({entries[0]})
        EXTERN({" ".join(entries)})
        PHDRS {{ flash PT_LOAD FLAGS(5); }}
        SECTIONS {{
            .text {FLASH:#x} : {{ *(.text*) *(.rodata*) }} :flash
            .data : {{ *(.data*) *(.bss*) *(COMMON) }}
            /DISCARD/ : {{ *(.ARM.exidx*) *(.ARM.extab*) }}
        }}
        ASSERT(SIZEOF(.data) == 0, "the firmware must keep nothing in static RAM")
    """


def _compile(files: dict[str, str], flags: tuple[str, ...]) -> bytes:
    return zig.link("arm", files, flags)


def build(
    sources: dict[str, str], entries: tuple[str, ...], cpu: str = "m7", *, for_size: bool = False
) -> Image:
    """Return the image of the functions ``entries``, with all that they use."""
    require("arm", "elftools.elf.elffile")
    files = sources | {"flash.ld": _linker_script(entries)}
    flags: tuple[str, ...] = (f"-mcpu=cortex_{cpu}", *_FLAGS)
    if for_size:
        flags += ("-Os", "-g")  # without -g, Zig strips the symbols

    def make(folder: Path) -> None:
        (folder / "image.elf").write_bytes(_compile(files, flags))

    path = cached("armv7m", (compiler(), flags, sorted(files.items())), make) / "image.elf"
    return read_elf(path.read_bytes(), str(path))
