"""The folder that an integrator takes."""

import re
from pathlib import Path

import mayo
from mayo._support.extras import require
from mayo._support.files import PathLike, check_folder, write_folder
from mayo.hw.host import BoundCore
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.heading import LICENCE, check_module_name, heading, labelled
from mayo.hw.soc import driver, registers, vectors

_FILES = Path(__file__).with_name("files")


def _filled(file: str, name: str, **parts: str) -> str:
    """The files are written for the name mayo_core, and have a @gap@ for each part."""
    words = {"mayo_core": name, "MAYO_CORE": name.upper()}
    words |= {f"@{gap}@": text for gap, text in parts.items()}
    text = (_FILES / file).read_text(encoding="utf-8")
    return re.sub("|".join(words), lambda found: words[found[0]], text)


def wrapper(view: BoundCore, name: str, bus: str) -> str:
    """Return the Verilog of module ``name_bus``, which holds the core's module ``name``."""
    require("hw", "amaranth")
    from mayo.hw.soc.wrappers import WRAPPERS
    from mayo.hw.verilog.emission import convert

    declaration = re.search(r"output (?:\[(\d+):0\] )?phase;", view.design.verilog(name))
    assert declaration
    phase_bits = int(declaration[1] or 0) + 1
    return convert(WRAPPERS[bus](name, phase_bits, driver.identity(view)), f"{name}_{bus}")


def design_files(view: BoundCore, name: str) -> dict[str, str]:
    """Return the Verilog and the driver, by path."""
    files = {f"rtl/{name}_{bus}.v": wrapper(view, name, bus) for bus in registers.BUSES} | {
        f"driver/{name}_registers.h": driver.register_header(view, name),
        f"driver/{name}.h": _filled("driver.h", name, declarations=driver.declarations(view, name)),
        f"driver/{name}.c": _filled("driver.c", name, definitions=driver.definitions(view, name)),
    }
    head = heading(*view.description[: 3 + len(view.core.security_warnings())])
    return {f"rtl/{name}.v": view.core.verilog(name=name)} | {x: head + files[x] for x in files}


def _testbench(view: BoundCore, name: str) -> dict[str, str]:
    cases = list(vectors.cases(view))
    words = vectors.words(cases)
    constants = {"CASES": len(cases), "WORDS": len(words)}
    for register in registers.REGISTERS:
        constants[f"[7:0] {register.name.upper()}"] = register.offset
    for low, field in registers.STATUS.places():
        constants[f"STATUS_{field.name.upper()}"] = (1 << field.width) - 1 << low
        constants[f"STATUS_{field.name.upper()}_SHIFT"] = low
    lines = [f"  localparam {x} = {value};" for x, value in constants.items()]
    # Each word takes a few accesses to the registers.
    limit = 20 * len(words) + len(cases) * view.cycle_limit(max(len(x) for x, _ in cases))
    lines.append(f"  localparam CYCLE_LIMIT = 64'd{limit};")
    lines.append(f"  localparam EXPECTED_ID = 32'h{driver.identity(view):08X};")
    testbench = _filled("testbench.sv", name, constants="\n".join(lines))
    warnings = labelled(view.core.security_warnings())
    lines = [*(f"/* {warning} */" for warning in warnings), *words]
    return {
        f"sim/{name}_tb.sv": heading(*warnings) + testbench,
        "sim/vectors.hex": "".join(f"{line}\n" for line in lines),
    }


def write(core: BaseAccelerator, folder: PathLike, name: str, *, force: bool) -> list[Path]:
    """Write every file of an export, or none."""
    check_module_name(name)
    check_folder(folder, ["README.md", f"rtl/{name}.v"], force=force)  # before the long work
    view = BoundCore.of(core)
    files = design_files(view, name) | _testbench(view, name)
    head = heading(*labelled(view.core.security_warnings()), marker="#")
    files |= {x: head + _filled(x, name) for x in ("constraints.xdc", "vivado.tcl")}
    core_file = _filled("fusesoc.core", name, version=mayo.__version__)
    files[f"{name}.core"] = f"CAPI=2:\n{head}{core_file}"
    facts = {"description": "\n".join([LICENCE, *view.description]), "registers": registers.table()}
    files["README.md"] = _filled("README.md", name, **facts)
    return write_folder(folder, files, force=force)
