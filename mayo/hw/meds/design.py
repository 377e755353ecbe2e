"""MEDS circuits as the flow sees them."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mayo.hw.flow import tools
from mayo.hw.flow.design import Design, source_hash
from mayo.hw.meds.config import Config

_HERE = Path(__file__).parent
CIRCUIT_SOURCES = (
    _HERE.parent / "lib",
    _HERE / "circuit",
    *(_HERE / f"{name}.py" for name in ("config", "design", "folding", "protocol")),
)
_ZEROS = re.compile(r"  initial begin\n((?:    (\S+ ?)\[\d+\] = \d+'h0+;\n)++)  end\n")


def _as_loop(match: re.Match[str]) -> str:
    memory, depth = match[2], match[1].count("\n")
    loop = f"for (i = 0; i < {depth}; i = i + 1) {memory}[i] = 0;"
    block = f"zero_{match.start()}"
    return (
        f"`ifndef SYNTHESIS\n  initial begin : {block}\n    integer i;\n    {loop}\n  end\n`endif\n"
    )


class _CompactDesign(Design):
    """Amaranth zeroes a memory with a line for each word, and the unified core has 250,000.

    Verilator and Yosys would spend minutes on them. No result depends on those zeros.
    """

    def verilog(self, name: str) -> str:
        return _ZEROS.sub(_as_loop, super().verilog(name))


def design(label: str, options: object, build: Callable[[], Any]) -> Design:
    """``options`` must determine the circuit that ``build`` makes."""
    return _CompactDesign(label, repr((options, source_hash(*CIRCUIT_SOURCES))), build)


def _core(config: Config) -> Any:
    tools.require_extra()
    from mayo.hw.meds.circuit.core import Core

    return Core(config)


def core_design(config: Config) -> Design:
    names = [p.name for p in config.sets]
    label = names[0] if len(names) == 1 else f"the MEDS core for {len(names)} sets"
    return design(label, (names, config.widths, config.operations), partial(_core, config))
