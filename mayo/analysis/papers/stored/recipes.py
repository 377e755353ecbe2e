"""What decides a result besides the circuit: the tools, and what the flow tells them."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from mayo.hw import tools
from mayo.hw.fpga import routing, synthesis
from mayo.hw.sim import instrumented, verilator

_COMMENT = re.compile(r"(?m)(^|\s)(//|# ).*")


class Recipe(NamedTuple):
    tools: tuple[str, ...]
    digest: str  # of scripts, flags and costs, whatever their comments and layout

    def versions(self) -> dict[str, str]:
        """Return the tools' versions, after installing them if need be."""
        return {name: tools.find(name).version for name in self.tools}

    def installed_versions(self) -> dict[str, str | None]:
        return {name: getattr(tools.installed(name), "version", None) for name in self.tools}


def recipe(name: str) -> Recipe:
    """``name`` is "verilator", "instrumented", "route", or a target of synthesis."""
    names: tuple[str, ...] = ("yosys",)
    if name == "verilator":
        names, texts = (name,), [verilator.HARNESS.read_text(), *verilator.FLAGS]
    elif name == "instrumented":
        names, texts = ("verilator",), [instrumented.MAIN.read_text(), *verilator.FLAGS]
    elif name == "route":
        names, texts = ("yosys", "nextpnr-ecp5"), routing.procedure()
    elif hasattr(target := synthesis.find_target(name), "FILES"):
        texts = [*target.FILES.values(), repr(target.COSTS)]
    else:  # its flow is a program
        texts = [x.read_text("utf-8") for x in sorted(Path(target.__path__[0]).glob("*.py"))]
    words = [_COMMENT.sub("", text).split() for text in texts]
    return Recipe(names, hashlib.sha256(repr(words).encode()).hexdigest())
