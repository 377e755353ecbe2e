"""The explorer of MAYO cores."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from mayo import hw
from mayo._support.extras import require
from mayo.analysis.papers import stored
from mayo.analysis.papers.hardware_paper import BITS_A_KILOBYTE
from mayo.analysis.plots.explorers.base import Explorer, menu
from mayo.analysis.plots.explorers.synthesis import SynthesisButton
from mayo.analysis.plots.style import (
    HIGHLIGHT,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    thousands,
)
from mayo.errors import InvalidValue
from mayo.hw.host.options import OptionValue
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params
from mayo.params.params import require_params

Options: TypeAlias = dict[str, OptionValue]

# The controls, in the order in which they prevail where two cannot both have their way.
_MENUS = ("preset", "protection", "schedule", "aes", "keccak_width")
_SLIDERS = ("aes_cores", "alus", "width")
_CONTROLS = (*_MENUS, *_SLIDERS)
_WHOLE = "whole"  # the width of an ALU that takes a whole vector, which the core calls None
_SLICES = (1, 2, 3, 4, 8)  # in which the ALUs of the other widths take an m-vector


def _core(p: Params, options: Options) -> hw.Accelerator:
    given = {name: value for name, value in options.items() if value != _WHOLE}
    return hw.Accelerator(p, simulator=None, **given)


def _settings(core: hw.Accelerator) -> Options:
    """Return the value that each control has for a core."""
    return {name: core.options[name] or _WHOLE for name in _CONTROLS}


def _admits(p: Params, options: Options, name: str, value: OptionValue) -> bool:
    """Return whether a core with these options can also have this value."""
    try:
        return _settings(_core(p, options | {name: value}))[name] == value
    except InvalidValue:
        return False


def _all_values(p: Params, name: str) -> Iterator[OptionValue]:
    option = hw.Accelerator.OPTIONS[name]
    yield from option.choices
    yield from option.among
    if option.limit:
        yield from range(1, option.limit.of(p) + 1)
    if name == "width":
        yield _WHOLE


def _stored_luts(core: hw.Accelerator) -> str | None:
    """Return a core's LUTs in words, if a synthesis of it is stored."""
    for result in stored.everything():
        data = result.data
        if (data.get("set"), data.get("target")) != (core.params.name, "xc7"):
            continue
        if "sets" in data["options"] or result.why_stale(build=False):
            continue
        if hw.Accelerator(core.params, **data["options"]).options == core.options:
            return f"{data['luts']:,} LUTs for 7-series, by a stored synthesis"
    return None


@lru_cache(maxsize=1024)
def _multipliers_and_cycles(p: Params, **options: OptionValue) -> tuple[int, int]:
    signer = _core(p, options | {"operations": "sign"})
    return signer.multipliers, signer.predict("sign").cycles


def _other_sizes(p: Params) -> dict[str, set[int]]:
    """Return the least numbers of ALUs and the least widths that take each number of steps."""
    return {
        "alus": {ceil_div(columns, folds) for columns in (p.k, p.o) for folds in range(1, 4)} | {1},
        "width": {ceil_div(p.m, slices) for slices in _SLICES},
    }


def _draw_core(core: hw.Accelerator, luts: str) -> Figure:
    p, settings = core.params, _settings(core)
    bits = max(sum(core.memory_bits(operation).values()) for operation in OPERATIONS)
    title = f"{p.name}: {core.multipliers:,} multipliers and {bits / BITS_A_KILOBYTE:.1f} KiB"
    canvas, (cycles, trade) = figure(2, title=f"{title}, counted; {luts}", height=3.4)
    series = {"": [core.predict(operation) for operation in OPERATIONS]}
    grouped_bars(cycles, OPERATIONS, series, unit="cycles, predicted")

    # A width changes other defaults, so the lines start from the options as they are filled in.
    chosen = core.multipliers, core.predict("sign").cycles
    for size, values in _other_sizes(p).items():
        others = {_multipliers_and_cycles(p, **settings | {size: value}) for value in values}
        trade.plot(*zip(*sorted({chosen, *others}), strict=True), ".-", label=f"other {size}")
    label = f"alus = {settings['alus']}, width = {settings['width']}"
    trade.plot(*chosen, "o", color=HIGHLIGHT, label=label)
    trade.set(xlabel="GF(16) multipliers, counted", ylabel="cycles to sign", ylim=(0, None))
    trade.locator_params(axis="x", nbins=5)
    thousands(trade.xaxis)
    thousands(trade.yaxis)
    return legend_below(canvas)


class _CoreExplorer(Explorer):
    """Each control shows what the core has, whether the user chose that or it is a default."""

    def __init__(self, p: Params) -> None:
        make_slider = require("notebooks", "ipywidgets").SelectionSlider
        self._p = p
        self._chosen: Options = {}  # by the user; the rest follow from these
        self._synthesised: dict[str, int] = {}  # LUTs, by the repr of the core's options
        self._button = SynthesisButton(self._present, self._record_luts)
        first = _settings(self._present())
        controls = {name: menu(first[name], [first[name]]) for name in _MENUS}
        for name in _SLIDERS:
            controls[name] = make_slider(options=[first[name]], continuous_update=False)
        super().__init__(controls, self._button.widget)

    def _present(self) -> hw.Accelerator:
        return _core(self._p, self._chosen)

    def _adjust(self, moved: str | None) -> None:
        wanted = {} if moved == "preset" else dict(self._chosen)  # a preset is a fresh start
        if moved:
            wanted[moved] = self.controls[moved].value
        chosen: Options = {}
        offered = {}
        for name in _CONTROLS:
            values = _all_values(self._p, name)
            offered[name] = [value for value in values if _admits(self._p, chosen, name, value)]
            if wanted.get(name) in offered[name]:
                chosen[name] = wanted[name]
        self._chosen = chosen
        for name, value in _settings(self._present()).items():
            control = self.controls[name]
            if list(control.options) != offered[name]:
                control.options = offered[name]
            control.value, control.disabled = value, len(offered[name]) == 1

    def _record_luts(self, core: hw.Accelerator, luts: int) -> None:
        self._synthesised[repr(core.options)] = luts
        self._redraw()

    def _draw(self) -> Figure:
        core = self._present()
        fresh = self._synthesised.get(repr(core.options))
        luts = f"{fresh:,} LUTs, synthesised for 7-series" if fresh else _stored_luts(core)
        self._button.offer(needed=not luts)
        return _draw_core(core, luts or "LUTs need a synthesis")


def core(p: Params) -> Explorer:
    """Explore a set's cores. Each control is an option of ``hw.Accelerator``.

    Choosing a preset resets the other controls to its values. A control offers only what goes with
    those before it, and is off where that leaves no choice.
    """
    require_params(p)
    return _CoreExplorer(p)
