"""Secure boot in simulation: a RISC-V CPU asks the core whether it may run an image."""

from dataclasses import dataclass

from mayo._support.tables import Table, Tabular
from mayo.errors import WrongResult
from mayo.hw.host.accelerator import BaseAccelerator, require_core
from mayo.hw.host.examples import example
from mayo.hw.soc.boot.machine import NAME, Machine, source
from mayo.hw.soc.driver import Driver
from mayo.hw.soc.registers import WORD_BYTES

# The addresses of the system's memory.
_ROM = 0
_HEADER = 0x08_0000  # the image's length, and then its signature
_IMAGE = 0x10_0000
_IMAGE_LIMIT = 0x08_0000  # the most bytes that the ROM accepts


@dataclass(frozen=True)
class Boot(Tabular):
    """One start of the system. ``cycles`` are simulated, from reset until the CPU halts."""

    image: str
    booted: bool
    cycles: int
    console: str

    def tables(self) -> list[Table]:
        caption = f"The {self.image} image, simulated for {self.cycles:,} cycles:"
        return [Table(caption, ["console"], [[line] for line in self.console.splitlines()])]


def secure_boot(core: BaseAccelerator, *, bus: str = "axil") -> tuple[Boot, Boot]:
    """Start PicoRV32 with a signed image, and again with one byte of that image changed.

    Its ROM uses the exported driver and the wrapper for ``bus``, "axil" or "wishbone". This raises
    ``WrongResult`` unless the first image runs and the second does not.
    """
    require_core(core)
    p = core.blueprint.sets[0]
    core.blueprint.require(p, "verify")
    machine = Machine(core, bus)
    image = machine.compile({"image.c": source("image.c")}, _IMAGE)
    signed = example(p, message=image)
    settings = {
        "PUBLIC_KEY": ",".join(map(str, signed.public_key)),
        "VERIFY": Driver(core.blueprint, NAME).symbol(p, "verify"),
        "HEADER_ADDRESS": _HEADER,
        "IMAGE_ADDRESS": _IMAGE,
        "IMAGE_LIMIT": _IMAGE_LIMIT,
    }
    defines = "".join(f"#define {name} {value}\n" for name, value in settings.items())
    rom = machine.compile({"rom.c": source("rom.c"), "settings.h": defines}, _ROM)
    header = len(image).to_bytes(WORD_BYTES, "little") + signed.signature

    def start(label: str, flash: bytes) -> Boot:
        console, cycles = machine.run({_ROM: rom, _HEADER: header, _IMAGE: flash})
        return Boot(label, "image: running" in console, cycles, console)

    good = start("signed", image)
    bad = start("changed", image.replace(b"version 1", b"version 2"))
    if not good.booted or "signature is invalid" not in bad.console:
        raise WrongResult(f"secure boot went wrong on {core!r}:\n{good}\n{bad}")
    return good, bad
