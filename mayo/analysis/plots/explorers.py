"""Controls for a notebook that redraw a picture: one for parameters, and one for the core."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

from mayo import hw
from mayo._support.extras import require
from mayo.analysis.papers import stored
from mayo.analysis.papers.hardware_paper import BITS_A_KILOBYTE
from mayo.analysis.plots.style import (
    HIGHLIGHT,
    Figure,
    figure,
    grouped_bars,
    legend_below,
    thousands,
)
from mayo.analysis.security.attacks import GATES, LEVEL_BITS, Pricing
from mayo.errors import MayoError
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params
from mayo.params.params import require_params
from mayo.params.shape import REVISIONS, Shape

if TYPE_CHECKING:
    from ipywidgets import ValueWidget  # type: ignore[import-untyped]

__all__ = ["Explorer", "core", "parameters"]

_FAR_ABOVE = 120  # bits above the level or the cheapest attack, from which an attack is left out
_PAPERS_GATES = 16  # for a multiplication, as the attacks' authors count
_COMPACT_WIDTH = 32


class Explorer:
    """Widgets that redraw a picture: ``controls`` has them by name, and ``figure`` the picture.

    Where widgets cannot run, as on a web page, the picture shows alone. Values that make no
    design give a ``message`` in its place.
    """

    def __init__(self, draw: Callable[..., Figure], controls: Mapping[str, "ValueWidget"]) -> None:
        widgets = require("notebooks", "ipywidgets")
        self._draw, self.controls = draw, dict(controls)
        self._image, self._text = widgets.Image(format="png"), widgets.HTML()
        rows = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
        self._box = widgets.VBox([rows, self._text, self._image])
        self.figure: Figure | None = None
        for name, control in controls.items():
            control.description = control.description or name
            control.observe(self._redraw, "value")
        self._redraw()

    def _redraw(self, _: object = None) -> None:
        try:
            values = {name: control.value for name, control in self.controls.items()}
            self.figure = self._draw(**values)
            self.message, self._image.value = "", self.figure._repr_png_()
        except MayoError as error:
            self.figure, self.message = None, str(error)
        self._image.layout.display = "none" if self.message else None
        self._text.value = escape(self.message)

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        still = {"image/png": bytes(self._image.value)} if self.figure else {}
        return self._box._repr_mimebundle_(**options) | still | {"text/plain": "<Explorer>"}


def _slider(value: int, least: int, most: int, step: int = 1) -> "ValueWidget":
    slider = require("notebooks", "ipywidgets").IntSlider
    return slider(value, min=min(least, value), max=most, step=step, continuous_update=False)


def _menu(value: object, choices: Iterable[object]) -> "ValueWidget":
    return require("notebooks", "ipywidgets").Dropdown(options=list(choices), value=value)


def _draw_parameters(
    n: int, m: int, o: int, k: int, revision: str, level: int, gates: int
) -> Figure:
    # A Params would search for f(z), on which nothing here depends.
    shape = Shape(n=n, m=m, o=o, k=k, revision=revision, level=level)
    shape.check(strict=False)
    costs = Pricing.checked("2026", gates, ()).costs(shape)
    bits = {name: cost.bits for name, cost in costs.items()}
    required = LEVEL_BITS[level]
    margin = min(cost for name, cost in bits.items() if name != "claw") - required
    title = f"(n, m, o, k) = {n, m, o, k}, {revision}: {margin:+.1f} bits against level {level}"
    title += "".join(f"; breaks {condition}" for condition in shape.departures)

    canvas, (sizes, attacks) = figure(2, title=title, width_ratios=[2, 3])
    lengths = {"": [shape.public_key_bytes, shape.signature_bytes]}
    grouped_bars(sizes, ["public key", "signature"], lengths, unit="bytes")
    limit = max(required, min(bits.values())) + _FAR_ABOVE
    shown = [name for name in sorted(bits, key=bits.__getitem__) if bits[name] < limit]
    labels = ["claw (a bound)" if name == "claw" else name.replace("_", "-") for name in shown]
    unit = f"log2 of gates, modelled at {gates} for a multiplication"
    grouped_bars(attacks, labels, {"": [bits[name] for name in shown]}, unit=unit, number=".1f")
    attacks.axvline(required, color="black", label=f"level {level}: {required} bits")
    return legend_below(canvas)


def parameters(p: Params) -> Explorer:
    """Explore n, m, o and k against sizes and attack costs, starting from a set."""
    require_params(p)
    controls = {
        "n": _slider(p.n, 20, max(p.n, 200)),
        "m": _slider(p.m, 16, max(p.m, 200), step=2),
        "o": _slider(p.o, 2, max(p.o, 32)),
        "k": _slider(p.k, 1, max(p.k, 20)),
        "revision": _menu(p.revision, REVISIONS),
        "level": _menu(p.level, LEVEL_BITS),
        "gates": _menu(GATES, (GATES, _PAPERS_GATES)),
    }
    return Explorer(_draw_parameters, controls)


def _luts(core: hw.Accelerator, synthesise: bool) -> str:
    """Return what is known of a core's LUTs, in words."""
    if synthesise:
        return f"{core.synthesize().luts:,} LUTs, synthesised for 7-series"
    options = core.options | {"operations": list(core.options["operations"])}
    for result in stored.everything():
        design = [result.data.get(key) for key in ("set", "target", "options")]
        if design == [core.params.name, "xc7", options]:
            return f"{result.data['luts']:,} LUTs for 7-series, by a stored synthesis"
    return "LUTs need a synthesis"


def _multipliers_and_cycles(core: hw.Accelerator) -> tuple[int, int]:
    return core.multipliers, int(core.predict("sign"))


def _draw_core(p: Params, alus: int, width: int, synthesise: bool, **options: Any) -> Figure:
    if options["preset"] == "compact":
        size, chosen, most = "width", width, p.m
    else:
        size, chosen, most = "alus", alus, max(p.k, p.o)

    def sized(value: int) -> hw.Accelerator:
        options[size] = value
        return hw.Accelerator(p, **options)

    core = sized(chosen)
    bits = max(sum(core.memory_bits(operation).values()) for operation in OPERATIONS)
    title = f"{p.name}: {core.multipliers:,} multipliers and {bits / BITS_A_KILOBYTE:.0f} KiB"
    title += f", counted; {_luts(core, synthesise)}"
    canvas, (cycles, trade) = figure(2, title=title, height=3.4)
    series = {"": [core.predict(operation) for operation in OPERATIONS]}
    grouped_bars(cycles, OPERATIONS, series, unit="cycles, modelled")

    places = sorted({_multipliers_and_cycles(sized(value)) for value in range(1, most + 1)})
    trade.plot(*zip(*places, strict=True), ".-", color="grey", label=f"other {size}")
    trade.plot(*_multipliers_and_cycles(core), "o", color=HIGHLIGHT, label=f"{size} = {chosen}")
    trade.set(xlabel="GF(16) multipliers, counted", ylabel="cycles to sign", ylim=(0, None))
    thousands(trade.yaxis)
    return legend_below(canvas)


def core(p: Params) -> Explorer:
    """Explore a set's cores. ``alus`` sizes a fast one, and ``width`` a compact one."""
    defaults, widgets = hw.Accelerator(p).options, require("notebooks", "ipywidgets")
    controls = {
        name: _menu(defaults[name], hw.Accelerator.OPTIONS[name].choices)
        for name in ("preset", "aes", "schedule", "protection")
    }
    controls["alus"] = _slider(p.k, 1, max(p.k, p.o))
    controls["width"] = _slider(min(_COMPACT_WIDTH, p.m), 1, p.m)
    controls["synthesise"] = widgets.Checkbox(description="synthesise (minutes)")
    return Explorer(partial(_draw_core, p), controls)
