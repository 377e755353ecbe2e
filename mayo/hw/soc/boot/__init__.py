"""Secure boot in simulation: a RISC-V CPU asks the core whether it may run an image."""

from dataclasses import dataclass

from mayo._support.inputs import as_bytes
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue, WrongResult
from mayo.hw.host.accelerator import BaseAccelerator, require_core
from mayo.hw.host.examples import example
from mayo.hw.soc.boot.machine import NAME, Machine, source
from mayo.hw.soc.driver import Driver
from mayo.hw.soc.registers import WORD_BYTES
from mayo.hw.soc.vectors import pinning_inputs

# The addresses of the system's memory.
_ROM = 0
_HEADER = 0x08_0000  # the image's length, and then its signature
_IMAGE = 0x10_0000
IMAGE_LIMIT = 16 << 20  # the most bytes that the ROM accepts


@dataclass(frozen=True)
class Boot(Tabular):
    """One start of the system, in which the ROM accepted the image if it ``booted``.

    Cycles are simulated, and count from reset: ``verdict_cycles`` until the driver returns its
    verdict to the ROM, and ``cycles`` until the CPU halts.
    """

    image: str
    booted: bool
    cycles: int
    console: str
    verdict_cycles: int

    def tables(self) -> list[Table]:
        caption = (
            f"The {self.image} image, simulated: {self.verdict_cycles:,} cycles from reset to "
            f"verdict, and {self.cycles:,} to the halt."
        )
        return [Table(caption, ["console"], [[line] for line in self.console.splitlines()])]


def secure_boot(
    core: BaseAccelerator, *, bus: str = "axil", image: bytes | None = None
) -> tuple[Boot, Boot]:
    """Start PicoRV32 with a signed image, and again with one byte of that image changed.

    Its ROM uses the exported driver and the wrapper for ``bus``, "axil" or "wishbone", whose master
    fetches the image. That is a small program, which the ROM then runs. Or it is ``image``, any
    bytes up to 16 MiB, which are signed with an example key and verified, but not run. A core with
    a pinned key is tied to that key. A core of several sets verifies with the first.

    This raises ``WrongResult`` unless the ROM accepts the first image and refuses the second.
    """
    require_core(core)
    p = core.blueprint.sets[0]
    core.blueprint.require(p, "verify")
    if image is not None:
        image = _checked(image)
    machine, runs_image = Machine(core, bus), image is None
    if image is None:
        image = machine.compile({"image.c": source("image.c")}, _IMAGE)
    signed = example(p, message=image)
    verify = Driver(core.blueprint, NAME).symbol(p, "verify")
    settings = {
        "PUBLIC_KEY": ",".join(map(str, signed.public_key)),
        "VERIFY_INIT": f"{verify}_init",
        "VERIFY_FINAL": f"{verify}_final",
        "HEADER_ADDRESS": _HEADER,
        "IMAGE_ADDRESS": _IMAGE,
        "IMAGE_LIMIT": IMAGE_LIMIT,
        "RUNS_IMAGE": int(runs_image),
    }
    defines = "".join(f"#define {name} {value}\n" for name, value in settings.items())
    rom = machine.compile({"rom.c": source("rom.c"), "settings.h": defines}, _ROM)
    header = len(image).to_bytes(WORD_BYTES, "little") + signed.signature
    key_hash = pinning_inputs(core.blueprint, p).get("key_hash", 0)
    success = "image: running" if runs_image else "signature is valid"

    def start(label: str, flash: bytes) -> Boot:
        halt = machine.run({_ROM: rom, _HEADER: header, _IMAGE: flash}, key_hash=key_hash)
        return Boot(label, success in halt.console, halt.cycles, halt.console, halt.noted_cycle)

    good = start("signed", image)
    bad = start("changed", image[:-1] + bytes([image[-1] ^ 1]))
    if not good.booted or "signature is invalid" not in bad.console:
        raise WrongResult(f"secure boot went wrong on {core!r}:\n{good}\n{bad}")
    return good, bad


def _checked(image: bytes) -> bytes:
    image = as_bytes(image, "the image")
    if not image:
        raise InvalidValue("the image is empty")
    if len(image) > IMAGE_LIMIT:
        raise InvalidValue(f"the image is longer than the {IMAGE_LIMIT >> 20} MiB of flash")
    return image
