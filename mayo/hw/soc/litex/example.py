"""An example of ``add_to_litex``: VexRiscv boots a signed image in a simulated SoC."""

import re
import tempfile
from pathlib import Path

from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.soc.integration import export
from litex.soc.integration.soc_core import SoCCore

from mayo._support.notices import notice
from mayo.errors import WrongResult
from mayo.hw import tools
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.examples import example
from mayo.hw.sim import verilator
from mayo.hw.soc.boot import Boot
from mayo.hw.soc.boot.compiling import program
from mayo.hw.soc.driver import Driver
from mayo.hw.soc.litex import add_to_litex
from mayo.hw.soc.registers import WORD_BYTES
from mayo.hw.soc.vectors import hex_words, pinning_inputs

_NAME = "mayo_core"  # as rom.c has it
_ERASED = b"\xff"  # a byte of flash
_ROM_BYTES = 128 << 10
_FLASH = 0x2000_0000  # the image's length, and then its signature
_FLASH_BYTES = 512 << 10
_IMAGE = _FLASH + (64 << 10)
_CYCLES_PER_BYTE = 10  # ample for the bus
_STREAM = {"valid": 1, "ready": 1, "data": 8}
_PINS = [
    ("sys_clk", 0, Pins(1)),
    (
        "serial",
        0,
        *(
            Subsignal(f"{side}_{name}", Pins(width))
            for side in ("source", "sink")
            for name, width in _STREAM.items()
        ),
    ),
]


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def system(core: BaseAccelerator, bus_standard: str) -> tuple[SoCCore, Path]:
    """Return an SoC with VexRiscv, a boot ROM, a flash and the core, and the core's driver."""
    platform = SimPlatform("SIM", _PINS, name="soc")
    soc = SoCCore(
        platform,
        clk_freq=100_000_000,
        cpu_type="vexriscv",
        bus_standard=bus_standard,
        bus_bursting=bus_standard == "wishbone",
        bus_timeout=1000,
        integrated_rom_size=_ROM_BYTES,
        uart_name="sim",
    )
    soc.crg = CRG(platform.request("sys_clk"))
    soc.add_rom("flash", _FLASH, _FLASH_BYTES)
    driver = add_to_litex(soc, core, name=_NAME)
    for port, value in pinning_inputs(core.blueprint, core.sets[0]).items():  # as fuses would
        soc.comb += getattr(soc.mayo_core, port).eq(value)
    soc.finalize()
    return soc, driver


def _build_simulator(soc: SoCCore, cycle_limit: int, folder: Path) -> tools.Tool:
    """Build the SoC with Verilator. When it starts, it reads its memories from ``folder``."""
    for memory in soc.rom, soc.flash:
        memory.mem.init = [0]  # so that the Verilog reads a file
    converted = soc.platform.get_verilog(soc.get_fragment(), name="soc")
    for name, content in converted.data_files.items():
        (folder / name).write_text(content)
    files = {"soc.v": converted.main_source, "testbench.v": _source("testbench.v")}
    files |= {Path(path).name: Path(path).read_text() for path, *_ in soc.platform.sources}
    flags = [*verilator.BINARY_FLAGS, "--top-module", "testbench", *files]
    flags.append(f"-GCYCLE_LIMIT=64'd{cycle_limit}")
    verilator.build(tools.find("verilator"), flags, files, folder)
    return tools.Tool(folder / "simulate", "", installed_by_us=False)


def _programs(
    core: BaseAccelerator, soc: SoCCore, driver: Path, image_bytes: int
) -> tuple[bytes, bytes, bytes]:
    """Return the ROM, the image and the image's signature."""
    p = core.blueprint.sets[0]
    verify = Driver(core.blueprint, _NAME).symbol(p, "verify")
    settings = {
        "UART_BASE": soc.csr.regions["uart"].origin,
        "IMAGE_BASE": _IMAGE,
        "VERIFY_INIT": f"{verify}_init",
        "VERIFY_FINAL": f"{verify}_final",
    }
    headers = {
        "mem.h": export.get_mem_header(soc.bus.regions),
        "soc.h": export.get_soc_header(soc.constants, with_access_functions=False),
        "settings.h": "".join(f"#define {name} {value}\n" for name, value in settings.items()),
        "console.h": _source("console.h"),
    }
    image = program(headers | {"image.c": _source("image.c")}, _IMAGE).ljust(image_bytes, _ERASED)
    signed = example(p, message=image)
    sources = {path.name: path.read_text(encoding="utf-8") for path in driver.glob("*.[ch]")}
    sources |= {"rom.c": _source("rom.c"), "key.h": ",".join(map(str, signed.public_key))}
    return program(headers | sources, soc.cpu.reset_address), image, signed.signature


def boot(
    core: BaseAccelerator, *, bus_standard: str = "wishbone", image_bytes: int = 256 << 10
) -> list[Boot]:
    """Start the SoC with a signed program, padded to ``image_bytes``, and with two damaged ones.

    ``bus_standard`` is LiteX's. This raises ``WrongResult`` unless only the first image runs.
    """
    core.blueprint.require(core.blueprint.sets[0], "verify")
    soc, driver = system(core, bus_standard)
    rom, image, signature = _programs(core, soc, driver, image_bytes)
    flashes = {
        "signed": (len(image), image),
        "changed": (len(image), image[:-1] + bytes([image[-1] ^ 1])),
        "too long": (_FLASH_BYTES, image),  # so its end is at no address of the SoC
    }
    boots = []
    with tempfile.TemporaryDirectory(prefix="mayo-litex-") as scratch:
        folder = Path(scratch)
        notice(f"building the simulator of a LiteX SoC with {core.design.label}")
        limit = core.blueprint.longest_cycle_limit(_FLASH_BYTES) + _CYCLES_PER_BYTE * _FLASH_BYTES
        simulator = _build_simulator(soc, limit, folder)
        (folder / "soc_rom.init").write_text("\n".join(hex_words(rom)))
        for label, (length, content) in flashes.items():
            header = length.to_bytes(WORD_BYTES, "little") + signature
            flash = header.ljust(_IMAGE - _FLASH, _ERASED) + content
            (folder / "soc_flash.init").write_text("\n".join(hex_words(flash)))
            printed = simulator.run([], folder)
            console, cycles, first, _ = re.split(r"halted after (\d+) cycles, first (\d+)", printed)
            boots.append(Boot(label, "running" in console, int(cycles), console, int(first)))
    if [start.booted for start in boots] != [True, False, False]:
        raise WrongResult(f"secure boot went wrong on {core!r}: {boots}")
    return boots
