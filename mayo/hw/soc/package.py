"""The folder that an integrator takes."""

import re
import textwrap
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import mayo
from mayo._support.extras import require
from mayo._support.files import PathLike, check_folder, write_folder
from mayo._support.inputs import boolean
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.heading import LICENCE, description, heading, summary, warnings
from mayo.hw.host.module_names import check_module_name
from mayo.hw.lib.commands import WITH_SLOT, Command
from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.soc import protection, registers, testbench, vectors
from mayo.hw.soc.driver import Driver, identity
from mayo.hw.verilog.vivado import with_port_attributes

_TEMPLATES = Path(__file__).with_name("files")


def write(
    core: BaseAccelerator, folder: PathLike, name: str | None, *, force: bool, master: bool = False
) -> list[Path]:
    """Write every file of an export, or none. Without a ``name``, the module has its scheme's.

    With ``master``, the wrappers can fetch a message from memory themselves.
    """
    blueprint, master = core.blueprint, boolean(master, "master")
    name = blueprint.module_name if name is None else name
    check_module_name(name)
    check_folder(folder, ["README.md", f"rtl/{name}.v"], force=force)  # before the long work
    files = design_files(core, name, master=master)
    files |= _testbench(blueprint, name, master=master) | project_files(blueprint, name)
    return write_folder(folder, files, force=force)


def design_files(
    core: BaseAccelerator, name: str, *, master: bool, buses: Iterable[str] = registers.BUSES
) -> dict[str, str]:
    """Return the core's Verilog, a wrapper for each of ``buses``, and the driver, by path."""
    files, head = {f"rtl/{name}.v": core.verilog(name=name)}, heading(*summary(core.blueprint))
    for bus in buses:
        files[f"rtl/{name}_{bus}.v"] = head + wrapper(core, name, bus, master=master)
    return files | driver_files(core.blueprint, name)


def driver_files(blueprint: Blueprint[P], name: str) -> dict[str, str]:
    """Return the driver's source and its two headers, by path."""
    driver, head = Driver(blueprint, name), heading(*summary(blueprint))
    notes = textwrap.indent(protection.text(blueprint), " ")
    notes = textwrap.indent(notes, " *", lambda line: True)
    header = _filled("driver.h", name, protection=notes, declarations=driver.declarations())
    return {
        f"driver/{name}_registers.h": head + driver.register_header(),
        f"driver/{name}.h": head + header,
        f"driver/{name}.c": head + _filled("driver.c", name, definitions=driver.definitions()),
    }


def wrapper(core: BaseAccelerator, name: str, bus: str, *, master: bool) -> str:
    """Return the Verilog of module ``name_bus``, which holds the core's module ``name``."""
    require("hw", "amaranth")
    from mayo.hw.soc.wrappers import WRAPPERS
    from mayo.hw.verilog.emission import convert

    declaration = re.search(r"output (?:\[(\d+):0\] )?phase;", core.design.verilog(name))
    assert declaration
    phase_bits = int(declaration[1] or 0) + 1
    blueprint = core.blueprint
    circuit = WRAPPERS[bus](
        name,
        phase_bits,
        identity(blueprint),
        message_starts(blueprint) if master else None,
        blueprint.side_ports,
        has_slots=blueprint.key_slots > 0,
    )
    return with_port_attributes(convert(circuit, f"{name}_{bus}"))


def message_starts(blueprint: Blueprint[P]) -> dict[tuple[int, int], int]:
    """Return the words before a request's message, by the first two bytes of its header."""

    def words(p: P, command: Command) -> int:
        fields = blueprint.fields(p, command).values()
        return (1 + sum(map(beats, fields))) * BEAT_BYTES // registers.WORD_BYTES

    starts = {}
    for command, p in product(blueprint.commands, blueprint.sets):
        for slot in range(blueprint.key_slots if command in WITH_SLOT else 1):
            starts[command.value, blueprint.number(p, command, slot)] = words(p, command)
    return starts


def _testbench(blueprint: Blueprint[P], name: str, *, master: bool) -> dict[str, str]:
    """Return the testbench and its vectors, by path."""
    cases = vectors.cases(blueprint)
    source = _filled("testbench.sv", name, **testbench.parts(blueprint, cases, name, master=master))
    comments = [f"/* {warning} */" for warning in warnings(blueprint)]
    return {
        f"sim/{name}_tb.sv": heading(*warnings(blueprint)) + source,
        "sim/vectors.hex": "".join(f"{line}\n" for line in [*comments, *vectors.words(cases)]),
    }


def _side_table(blueprint: Blueprint[P]) -> str:
    """Return the README's section on the side ports, if the core has any."""
    rows = [
        f"| `{port}` | {direction} | {bits} | {meaning} |\n"
        for port, (direction, bits, meaning) in blueprint.side_ports.items()
    ]
    return _filled("side_ports.md", "", rows="".join(rows)) if rows else ""


def project_files(blueprint: Blueprint[P], name: str) -> dict[str, str]:
    """Return the files for Vivado and FuseSoC, and the README, by path."""
    head = heading(*warnings(blueprint), marker="#")
    fusesoc = _filled("fusesoc.core", name, version=mayo.__version__)
    about = "\n".join([LICENCE, *description(blueprint)])
    readme = _filled(
        "README.md",
        name,
        description=about,
        protection=protection.text(blueprint),
        registers=registers.table(),
    )
    return {
        "constraints.xdc": head + _filled("constraints.xdc", name),
        "vivado.tcl": head + _filled("vivado.tcl", name),
        f"{name}.core": f"CAPI=2:\n{head}{fusesoc}",  # FuseSoC wants that line first
        "README.md": readme + _side_table(blueprint),
    }


def _filled(template: str, name: str, **parts: str) -> str:
    """Return a template, which is written for the name mayo_core and has a @gap@ for each part."""
    replacements = {"mayo_core": name, "MAYO_CORE": name.upper()}
    replacements |= {f"@{gap}@": text for gap, text in parts.items()}
    text = (_TEMPLATES / template).read_text(encoding="utf-8")
    return re.sub("|".join(replacements), lambda found: replacements[found[0]], text)
