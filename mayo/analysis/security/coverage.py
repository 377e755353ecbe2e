"""What a cost model leaves out: attacks on every set, and weaknesses of one set.

A set with such a weakness may be easier to break than any formula says, so it is never said to
meet its level.
"""

from mayo.analysis.security.attacks import DEFAULT_MODEL, GATES, LEVEL_BITS, MODELS, Pricing
from mayo.analysis.security.formulas.classic import wedge
from mayo.params import Params
from mayo.params.schedules import MAX_SEARCHED_K, standard_schedule
from mayo.params.shape import REVISIONS, Shape

_LATER_ATTACKS = (
    "Furue-Ikematsu, Schur-Macaulay, pseudo-oil and the geometric forgery, which are often "
    f"the cheapest (see the model {DEFAULT_MODEL})"
)


def not_modelled(model: str, p: Shape | None = None) -> tuple[str, ...]:
    """Return the attacks that a model leaves out, for one set or for any."""
    attacks = [
        *MODELS[model].left_out,
        "the MQ attack of Asanuma et al. (ePrint 2026/1054), reported to cost 145 for mayo1-r2",
        "the claw-finding forgery that round 3's linear term and schedule answer",
        "quantum attacks",
    ]
    if model != DEFAULT_MODEL:
        here = "to this set, since" if p is not None and p.v < p.m else "when"
        attacks += [f"rectangular MinRank, which applies {here} n - o < m", _LATER_ATTACKS]
        if p is None or p.n < 3 * p.o:
            attacks.append("the intersection attack for n < 3o, where it is at its strongest")
    if p is not None and p.k * (p.k + 1) // 2 > p.m:
        attacks.append("any attack on linearly dependent emulsifiers, as k(k+1)/2 > m makes them")
    return tuple(attacks)


def unpriced(model: str, p: Shape) -> tuple[str, ...]:
    """Return the weaknesses of a set that a model cannot price, each as a clause of a sentence.

    A ``Shape`` stands for the set with the default f(z) and schedule.
    """
    weaknesses = [f"it breaks the specification's condition {rule}" for rule in p.departures]
    # The minors can take minutes to check, and cannot change the standing of a non-strict set.
    if isinstance(p, Params) and not p.departures and (flaw := _schedule_flaw(p)):
        weaknesses.append(flaw)
    # The older models lack some attacks that apply only past a threshold, and then at once.
    if model != DEFAULT_MODEL:
        if p.v < p.m:
            weaknesses.append("n - o < m opens it to rectangular MinRank")
        if p.n < 3 * p.o:
            weaknesses.append("n < 3o opens it to the intersection attack at its strongest")
    if model == "arm" and wedge(p, GATES):
        weaknesses.append("the wedge attack applies to it")
    return tuple(weaknesses)


def _schedule_flaw(p: Params) -> str | None:
    """Return how a set's schedule falls short of what its revision asks, if it does."""
    if REVISIONS[p.revision].standard_schedule:
        if p.schedule != standard_schedule(p.k):
            return f"its schedule is not the one that revision {p.revision} prescribes"
        return None
    # No minor of a default schedule is the zero polynomial, and the default f is drawn without
    # regard to them. It divides one with a chance below 2^(26 - 4m); the tests try each m < 32.
    if p.has_defaults:
        return None
    if p.k > MAX_SEARCHED_K:
        return f"its schedule cannot be checked for singular submatrices, as k > {MAX_SEARCHED_K}"
    if singular := p.singular_submatrix():
        rows, columns = singular
        return (
            f"its schedule has a singular submatrix, of rows {rows} and columns {columns}, "
            "which round 3 forbids"
        )
    return None


def standing(pricing: Pricing, p: Shape) -> str:
    """Return whether a set "meets" its level, is "below" it, or is "unsettled"."""
    required = LEVEL_BITS[p.level]
    if pricing.lenient_bits(p, enough=required) >= required:
        return "unsettled" if unpriced(pricing.model, p) else "meets"
    return "below" if pricing.strict_bits(p, enough=required) < required else "unsettled"
