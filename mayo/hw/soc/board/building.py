"""A bitstream for the ULX3S."""

from functools import partial

from mayo._support.extras import require
from mayo._support.inputs import whole_number
from mayo.errors import InvalidValue
from mayo.hw.fpga import routing
from mayo.hw.host.accelerator import BaseAccelerator, require_core
from mayo.hw.host.heading import with_warnings
from mayo.hw.verilog.design import Design

CLOCKS_MHZ = (25, 50, 75, 100)
DEFAULT_CLOCK_MHZ = 50


def require_no_side_ports(core: BaseAccelerator) -> None:
    """Refuse a core with ports that the board has nothing to drive with."""
    if core.blueprint.entropy_words:
        raise InvalidValue(
            "the board has no true random source, which a masked core needs on its port entropy: "
            "export the core and connect your own, or build it with protection='hardened' or, "
            "for an experiment without masks, 'masks-off'"
        )
    if ports := core.blueprint.side_ports:
        raise InvalidValue(
            f"the board has no fuses or key manager for the ports {', '.join(ports)}: "
            "build the core without pinned_key and side_port"
        )


def design(core: BaseAccelerator, clock_mhz: int) -> Design:
    """Return the design of the whole FPGA: the core, the PLL and the serial link."""
    require_no_side_ports(core)
    if whole_number(clock_mhz, "the clock", least=1) not in CLOCKS_MHZ:
        raise InvalidValue(f"the clock is one of {CLOCKS_MHZ} MHz, not {clock_mhz}")
    require("board", "amaranth")
    from mayo.hw.soc.board.ulx3s import Top

    return Design(f"a ULX3S with {core.design.label}", partial(Top, core.design.build, clock_mhz))


def board_bitstream(
    core: BaseAccelerator,
    *,
    device: str = routing.DEFAULT_DEVICE,
    clock_mhz: int = DEFAULT_CLOCK_MHZ,
    seed: int = routing.DEFAULT_SEED,
    progress: bool = False,
) -> routing.Routing:
    """Route a core for a ULX3S, with a PLL and a UART. One that misses the clock is refused.

    No board has run such a bitstream: the design is simulated and routed only.
    """
    require_core(core)
    board = design(core, clock_mhz)
    from mayo.hw.soc.board import ulx3s

    core.blueprint.warn()
    routed = routing.route(
        board,
        {**core.blueprint.blocks, "link": "serial link"},
        device=device,
        grade=ulx3s.speed_grade(),
        seed=seed,
        pins="".join(ulx3s.constraints()),
        progress=progress,
    )
    if routed.fmax_mhz < clock_mhz:
        raise InvalidValue(
            f"{board.label} routes at {routed.fmax_mhz:.1f} MHz, and so not at {clock_mhz}: "
            "choose a slower clock or another seed"
        )
    return with_warnings(routed, core.blueprint)
