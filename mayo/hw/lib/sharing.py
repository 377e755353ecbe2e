"""One Verilog module for all copies of a combinational block.

Amaranth emits a module for every instance, which Verilator and Yosys then work through one by
one. Sharing the repeated blocks makes both several times faster.
"""

from collections.abc import Callable

from amaranth import Instance, Module
from amaranth.lib import wiring


class Library:
    """The platform under which blocks are shared. It collects them by module name."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.blocks: dict[str, wiring.Component] = {}


def shared(
    m: Module, platform: Library | None, name: str, build: Callable[[], wiring.Component]
) -> wiring.Component:
    """Add the block that ``build`` makes to ``m``, and return its ports.

    Blocks of one name must be equal. Without a library, as in Amaranth's own simulator, the
    block is an ordinary submodule.
    """
    if not isinstance(platform, Library):
        m.submodules += (block := build())
        return block
    module = f"{platform.prefix}_{name}"
    if module not in platform.blocks:
        platform.blocks[module] = build()
    signature = platform.blocks[module].signature
    ports = signature.create(path=(name,))
    m.submodules += Instance(
        module,
        *(
            ("i" if member.flow is wiring.In else "o", port, getattr(ports, port))
            for port, member in signature.members.items()
        ),
    )
    return ports
