"""Verilog for a core."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from amaranth import ClockDomain, Module
from amaranth.back import verilog
from amaranth.lib import wiring

from mayo.hw.lib.sharing import Library


@contextmanager
def _builtin_yosys() -> Iterator[None]:
    """Use the Yosys that comes with Amaranth, so that the text does not depend on PATH."""
    chosen = "AMARANTH_USE_YOSYS" in os.environ
    os.environ.setdefault("AMARANTH_USE_YOSYS", "builtin")
    try:
        yield
    finally:
        if not chosen:
            del os.environ["AMARANTH_USE_YOSYS"]


def convert(core: wiring.Component, name: str) -> str:
    """Return the modules of ``core``, with ports such as ``s_axis_tdata``, ``clk`` and ``rst``."""
    top = Module()
    top.domains.sync = sync = ClockDomain()
    top.submodules.core = core
    ports = {"clk": (sync.clk, None), "rst": (sync.rst, None)}
    for path, _, signal in core.signature.flatten(core):
        ports["_".join(path)] = signal, None

    library = Library(name)
    with _builtin_yosys():
        texts = [verilog.convert(top, name=name, ports=ports, platform=library, emit_src=False)]
        for module, block in library.blocks.items():
            texts.append(verilog.convert(block, name=module, emit_src=False))
    # Yosys marks every module that it was given as the top one.
    text = re.sub(r"(?m)^\(\* (top|generator) =.*\n", "", "\n".join(texts))
    return re.sub(rf"\\{name}\.\S+", _plain_module_name, text)


def _plain_module_name(match: re.Match[str]) -> str:
    """Turn a path such as ``\\top.core.banks$12`` into ``top__core__banks``."""
    return re.sub(r"\$\d+", "", match[0][1:]).replace(".", "__")
