"""A bitstream for the ULX3S."""

from dataclasses import replace
from functools import partial
from typing import Any

from mayo._support.extras import require
from mayo._support.inputs import whole_number
from mayo.errors import InvalidValue
from mayo.hw.fpga import routing
from mayo.hw.host import BoundCore
from mayo.hw.host.heading import bitstream_with
from mayo.hw.verilog.design import Design

CLOCKS_MHZ, DEFAULT_CLOCK_MHZ = (25, 50, 75, 100), 50


def design(view: BoundCore, clock_mhz: int) -> Design:
    if whole_number(clock_mhz, "the clock", least=1) not in CLOCKS_MHZ:
        raise InvalidValue(f"the clock is one of {CLOCKS_MHZ} MHz, not {clock_mhz}")
    require("board", "amaranth")
    from mayo.hw.soc.board.ulx3s import Top

    return Design(f"a ULX3S with {view.design.label}", partial(Top, view.design.build, clock_mhz))


def board_bitstream(
    core: Any,
    *,
    device: str = routing.DEFAULT_DEVICE,
    clock_mhz: int = DEFAULT_CLOCK_MHZ,
    seed: int = routing.DEFAULT_SEED,
    progress: bool = False,
) -> routing.Routing:
    """Route a core for a ULX3S, with a PLL and a UART. One that misses the clock is refused.

    No board has run such a bitstream: the design is simulated and routed only.
    """
    view = BoundCore.of(core)
    board = design(view, clock_mhz)
    from mayo.hw.soc.board import ulx3s

    warnings = core.warn()
    choices: dict[str, Any] = {"device": device, "grade": ulx3s.speed_grade(), "seed": seed}
    blocks, pins = view.blocks | {"link": "serial link"}, "".join(ulx3s.constraints())
    routed = routing.route(board, blocks, **choices, pins=pins, progress=progress)
    if routed.fmax_mhz < clock_mhz:
        raise InvalidValue(
            f"{board.label} routes at {routed.fmax_mhz:.1f} MHz, and so not at {clock_mhz}: "
            "choose a slower clock or another seed"
        )
    return replace(routed, bitstream=bitstream_with(routed.bitstream, warnings))
