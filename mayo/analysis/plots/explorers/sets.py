"""The explorer of parameter sets."""

from mayo.analysis.plots.explorers.base import Explorer, menu, slider
from mayo.analysis.plots.style import Figure, figure, grouped_bars, legend_below
from mayo.analysis.security import coverage
from mayo.analysis.security.attacks import CLAW, DEFAULT_MODEL, GATES, LEVEL_BITS, Pricing
from mayo.params import Params
from mayo.params.params import require_params
from mayo.params.shape import REVISIONS, Shape

_FAR_ABOVE = 120  # bits above the level or the cheapest attack, from which an attack is left out
_PAPERS_GATES = 16  # for a multiplication, as the attacks' authors count


def _verdict(pricing: Pricing, shape: Shape) -> str:
    """Return how a set stands to its level, as its estimate does. Unsettled has no margin."""
    level = f"level {shape.level}"
    if coverage.standing(pricing, shape) != "unsettled":
        _, bits = pricing.weakest(shape)
        return f"{bits - LEVEL_BITS[shape.level]:+.1f} bits against {level}"
    if weaknesses := coverage.unpriced(pricing.model, shape):
        return f"unsettled at {level}, since {' and '.join(weaknesses)}"
    low, high = pricing.lenient_bits(shape), pricing.strict_bits(shape)
    return f"unsettled at {level}: {low:.1f} to {high:.1f} bits, as the accounting varies"


def _draw_set(n: int, m: int, o: int, k: int, revision: str, level: int, gates: int) -> Figure:
    # A Params would search for f(z), on which nothing here depends.
    shape = Shape(n=n, m=m, o=o, k=k, revision=revision, level=level)
    shape.check(strict=False)
    pricing = Pricing.checked(DEFAULT_MODEL, gates, ())
    bits = {name: cost.bits for name, cost in pricing.costs(shape).items()}
    title = f"(n, m, o, k) = {n, m, o, k}, {revision}: {_verdict(pricing, shape)}"

    canvas, (sizes, attacks) = figure(2, title=title, width_ratios=[2, 3])
    lengths = {"": [shape.public_key_bytes, shape.signature_bytes]}
    grouped_bars(sizes, ["public key", "signature"], lengths, unit="bytes")
    required = LEVEL_BITS[level]
    limit = max(required, min(bits.values())) + _FAR_ABOVE
    shown = [name for name in sorted(bits, key=bits.__getitem__) if bits[name] < limit]
    labels = ["claw (a bound)" if name == CLAW else name.replace("_", "-") for name in shown]
    unit = f"log2 of gates, modelled at {gates} for a multiplication"
    grouped_bars(attacks, labels, {"": [bits[name] for name in shown]}, unit=unit, number=".1f")
    attacks.axvline(required, color="black", label=f"level {level}: {required} bits")
    return legend_below(canvas)


class _SetExplorer(Explorer):
    def _draw(self) -> Figure:
        return _draw_set(**{name: control.value for name, control in self.controls.items()})


def parameters(p: Params) -> Explorer:
    """Explore n, m, o and k against sizes and attack costs, starting from those of a set.

    Each set that it shows has the default f(z) and schedule.
    """
    require_params(p)
    controls = {
        "n": slider(p.n, 20, 200),
        "m": slider(p.m, 16, 200, step=2),
        "o": slider(p.o, 2, 32),
        "k": slider(p.k, 1, 20),
        "revision": menu(p.revision, REVISIONS),
        "level": menu(p.level, LEVEL_BITS),
        "gates": menu(GATES, (GATES, _PAPERS_GATES)),
    }
    return _SetExplorer(controls)
