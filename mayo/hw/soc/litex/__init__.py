"""A core in a LiteX SoC. ``example.py`` boots a signed image with one."""

from pathlib import Path
from typing import TYPE_CHECKING

from mayo._support.cache import cached
from mayo._support.extras import require
from mayo._support.inputs import boolean
from mayo.errors import InvalidValue
from mayo.hw.host.accelerator import BaseAccelerator, require_core
from mayo.hw.host.module_names import check_module_name
from mayo.hw.soc import package
from mayo.hw.soc.registers import ADDRESS_BITS, WORD_BITS

if TYPE_CHECKING:
    from litex.soc.integration.soc import SoC


def add_to_litex(
    soc: "SoC",
    core: BaseAccelerator,
    *,
    name: str | None = None,
    origin: int | None = None,
    master: bool = True,
) -> Path:
    """Add a core to a LiteX SoC with a 32-bit bus, and return the folder of its C driver.

    The registers get an uncached region at ``origin``, or wherever LiteX finds room. The core gets
    an interrupt if the CPU has any, and a read ``master`` on the bus. ``name``, by default
    "mayo_core" or "meds_core", names the Verilog, the driver, the region and the interrupt. It
    is also the SoC's attribute that has any side ports, such as ``soc.mayo_core.key_hash``.
    A masked core takes no secret until you drive its ``entropy`` from a true random source.

    The Verilog and the driver lie in the toolkit's cache, and LiteX copies the first to its build.
    """
    require_core(core)
    name, master = core.blueprint.module_name if name is None else name, boolean(master, "master")
    check_module_name(name)
    if not isinstance(soc, require("litex", "litex.soc.integration.soc").SoC):
        raise TypeError(f"the first argument must be a LiteX SoC, not {type(soc).__name__}")
    if soc.bus.data_width != WORD_BITS:  # a wider read would also take the next register
        raise InvalidValue(f"the SoC's bus must have {WORD_BITS} bits, not {soc.bus.data_width}")
    if hasattr(soc, name) or name in soc.bus.regions:
        raise InvalidValue(f"the SoC already has a {name}: give this core another name")
    from litex.soc.integration.soc import SoCRegion

    from mayo.hw.soc.litex.peripheral import Peripheral, memory_bus

    folder = _exported(core, name, master)
    for path in sorted((folder / "rtl").iterdir()):
        soc.platform.add_source(str(path), copy=True)

    peripheral = Peripheral(soc, f"{name}_wishbone", core.blueprint.side_ports, master=master)
    region = SoCRegion(origin=origin, size=1 << ADDRESS_BITS, cached=False)
    soc.bus.add_slave(name, peripheral.registers, region)
    soc.add_module(name, peripheral)
    if master:
        memory_bus(soc).add_master(name, peripheral.reads)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    return folder / "driver"


def _exported(core: BaseAccelerator, name: str, master: bool) -> Path:
    """Return a folder with the core, its Wishbone wrapper and its driver."""
    files = package.design_files(core, name, master=master, buses=["wishbone"])

    def make(folder: Path) -> None:
        for path, text in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")

    return cached("litex", files, make)
