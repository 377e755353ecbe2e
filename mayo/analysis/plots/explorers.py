"""Controls for a notebook that redraw a picture: one for parameters, and one for the core."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

from mayo import hw
from mayo._support.extras import require
from mayo.analysis.papers import stored
from mayo.analysis.plots.style import COLOURS, Figure, figure, grouped_bars, legend_below, thousands
from mayo.analysis.security.attacks import GATES, LEVEL_BITS, Pricing
from mayo.errors import MayoError
from mayo.hw.mayo.config import OPERATIONS
from mayo.params import Params
from mayo.params.params import require_params
from mayo.params.shape import REVISIONS, Shape

__all__ = ["Explorer", "core", "parameters"]

_FAR_ABOVE = 120  # bits


class Explorer:
    """``controls`` are ipywidgets by name, and ``figure`` is the picture of their values.

    Where widgets cannot run, as on a forge, the picture shows alone. Values that make no design
    give a ``message`` in its place.
    """

    def __init__(self, draw: Callable[..., Figure], controls: Mapping[str, Any]) -> None:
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
            self.figure = self._draw(**{name: x.value for name, x in self.controls.items()})
            self.message, self._image.value = "", self.figure._repr_png_()
        except MayoError as error:
            self.figure, self.message = None, str(error)
        self._image.layout.display = "none" if self.message else None
        self._text.value = escape(self.message)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"image/png": bytes(self._image.value)} if self.figure else {}
        return self._box._repr_mimebundle_(**options) | still | {"text/plain": "<Explorer>"}


def _slider(value: int, least: int, most: int, step: int = 1) -> Any:
    slider = require("notebooks", "ipywidgets").IntSlider
    return slider(value, min=min(least, value), max=most, step=step, continuous_update=False)


def _menu(value: object, choices: Any) -> Any:
    return require("notebooks", "ipywidgets").Dropdown(options=list(choices), value=value)


def _draw_parameters(gates: int, **dimensions: Any) -> Figure:
    shape = Shape(**dimensions)  # a Params would search for f(z), on which nothing here depends
    shape.check(strict=False)
    bits = {name: x.bits for name, x in Pricing.checked("2026", gates, ()).costs(shape).items()}
    level = LEVEL_BITS[shape.level]
    margin = min(x for name, x in bits.items() if name != "claw") - level
    title = f"(n, m, o, k) = {shape.n, shape.m, shape.o, shape.k}, {shape.revision}: "
    title += f"{margin:+.1f} bits against level {shape.level}"
    title += "".join(f"; breaks {x}" for x in shape.departures)

    canvas, (sizes, attacks) = figure(2, title=title, width_ratios=[2, 3])
    lengths = {"": [shape.public_key_bytes, shape.signature_bytes]}
    grouped_bars(sizes, ["public key", "signature"], lengths, unit="bytes")
    cheapest = sorted(bits, key=bits.__getitem__)
    shown = [x for x in cheapest if bits[x] < max(level, bits[cheapest[0]]) + _FAR_ABOVE]
    names = ["claw (a bound)" if x == "claw" else x.replace("_", "-") for x in shown]
    unit = f"log2 of gates, modelled at {gates} for a multiplication"
    grouped_bars(attacks, names, {"": [bits[x] for x in shown]}, unit=unit, number=".1f")
    attacks.axvline(level, color="black", label=f"level {shape.level}: {level} bits")
    return legend_below(canvas)


def parameters(p: Params) -> Explorer:
    """Explore n, m, o and k against sizes and attack costs, starting from a set."""
    require_params(p)
    controls = {"n": _slider(p.n, 20, max(p.n, 200)), "m": _slider(p.m, 16, max(p.m, 200), 2)}
    controls |= {"o": _slider(p.o, 2, max(p.o, 32)), "k": _slider(p.k, 1, max(p.k, 20))}
    controls |= {"revision": _menu(p.revision, REVISIONS), "level": _menu(p.level, LEVEL_BITS)}
    return Explorer(_draw_parameters, controls | {"gates": _menu(GATES, (GATES, 16))})


def _luts(core: hw.Accelerator, synthesise: bool) -> str:
    if synthesise:
        return f"{core.synthesize().luts:,} LUTs, synthesised for 7-series"
    options = core.options | {"operations": list(core.options["operations"])}
    for x in stored.everything():
        design = x.data.get("set"), x.data.get("target"), x.data.get("options")
        if design == (core.params.name, "xc7", options):
            return f"{x.data['luts']:,} LUTs for 7-series, by a stored synthesis"
    return "LUTs need a synthesis"


def _area(core: hw.Accelerator) -> tuple[int, int]:
    return core.multipliers, int(core.predict("sign"))


def _draw_core(p: Params, alus: int, width: int, synthesise: bool, **options: Any) -> Figure:
    size, most = ("width", p.m) if options["preset"] == "compact" else ("alus", max(p.k, p.o))
    chosen = {"alus": alus, "width": width}[size]
    core = hw.Accelerator(p, **options, **{size: chosen})  # type: ignore[arg-type]
    memory = max(sum(core.memory_bits(x).values()) for x in OPERATIONS) / 8192
    title = f"{p.name}: {core.multipliers:,} multipliers and {memory:.0f} KiB, counted; "
    canvas, (cycles, trade) = figure(2, title=title + _luts(core, synthesise), height=3.4)
    series = {"": [core.predict(x) for x in OPERATIONS]}
    grouped_bars(cycles, OPERATIONS, series, unit="cycles, modelled")

    others = (hw.Accelerator(p, **options, **{size: x}) for x in range(1, most + 1))  # type: ignore[arg-type]
    places = sorted(set(map(_area, others)))
    trade.plot(*zip(*places, strict=True), ".-", color="grey", label=f"other {size}")
    trade.plot(*_area(core), "o", color=COLOURS[5], label=f"{size} = {chosen}")
    trade.set(xlabel="GF(16) multipliers, counted", ylabel="cycles to sign", ylim=(0, None))
    thousands(trade.yaxis)
    return legend_below(canvas)


def core(p: Params) -> Explorer:
    """Explore a set's cores. ``alus`` sizes a fast one, and ``width`` a compact one."""
    options, widgets = hw.Accelerator(p).options, require("notebooks", "ipywidgets")
    controls = {
        name: _menu(options[name], hw.Accelerator.OPTIONS[name].choices)
        for name in ("preset", "aes", "schedule", "protection")
    }
    controls |= {"alus": _slider(p.k, 1, max(p.k, p.o)), "width": _slider(min(32, p.m), 1, p.m)}
    controls["synthesise"] = widgets.Checkbox(description="synthesise (minutes)")
    return Explorer(lambda **values: _draw_core(p, **values), controls)
