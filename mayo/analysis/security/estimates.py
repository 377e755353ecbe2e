"""One set's attack costs, with what they mean and what they leave out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf, log2
from typing import Any, NamedTuple

from mayo._support.tables import Table, Tabular
from mayo.analysis.security.attacks import (
    DEFAULT_MODEL,
    GATES,
    LEVEL_BITS,
    MODELS,
    KnownAttack,
    Pricing,
    standing,
)
from mayo.analysis.security.cliffs import CLIFF_BITS, Neighbour, neighbours
from mayo.analysis.security.formulas import Attack
from mayo.params import Params
from mayo.params.params import require_params
from mayo.params.shape import Shape

# The claw bound depends on m alone. No official set of a level has a smaller m than this.
LEAST_OFFICIAL_M = {1: 64, 3: 96, 5: 128}

CLAW_CAVEAT = (
    "The claw figure is a lower bound that ignores the cost of finding the collision. The "
    "specification claims level 1 with a bound of 141, so it does not count towards the margin."
)


def format_probability(probability: float) -> str:
    if probability == 0:
        return "below 2^-1074"
    return f"1 in {1 / probability:,.0f}" if probability > 1e-6 else f"2^{log2(probability):.0f}"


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
        attacks += [
            f"rectangular MinRank, which applies {here} n - o < m",
            "Furue-Ikematsu, Schur-Macaulay, pseudo-oil and the geometric forgery, which are often "
            f"the cheapest (see the model {DEFAULT_MODEL})",
        ]
        if p is None or 3 * p.o > p.n:
            attacks.append("the intersection attack for n < 3o, where it is at its strongest")
    if p is not None and p.k * (p.k + 1) // 2 > p.m:
        attacks.append("any attack on linearly dependent emulsifiers, as k(k+1)/2 > m makes them")
    return tuple(attacks)


@dataclass(frozen=True, repr=False)
class Estimate(Tabular):
    """Modelled attack costs, as log2 of gates. An attack that does not apply is absent."""

    params: Params
    model: str
    attacks: dict[str, Attack]
    gates: float = GATES
    own_attacks: tuple[KnownAttack, ...] = ()

    @property
    def _pricing(self) -> Pricing:
        return Pricing(self.model, self.gates, self.own_attacks)

    @property
    def known(self) -> dict[str, KnownAttack]:
        """Each attack that was tried, with its source, year and status."""
        return {attack.name: attack for attack in self._pricing.attacks}

    @property
    def bits(self) -> dict[str, float]:
        return {name: attack.bits for name, attack in self.attacks.items()}

    @property
    def weakest(self) -> str:
        """The name of the cheapest attack. The claw bound is not an attack's cost: see notes."""
        return min((x for x in self.attacks if x != "claw"), key=self.bits.__getitem__)

    @property
    def required_bits(self) -> int:
        """What NIST asks of the level that the set claims."""
        return LEVEL_BITS[self.params.level]

    @property
    def margin(self) -> float:
        """Bits by which the weakest attack clears the level. Negative if the set is below it."""
        return self.attacks[self.weakest].bits - self.required_bits

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The weakest attack's cost at 16 gates, and at 36 with every substitution counted."""
        return self._pricing.bounds(self.params)

    @property
    def standing(self) -> str:
        """``"meets"`` or ``"below"`` the level by every accounting, or else ``"unsettled"``."""
        return standing(self.params, self.bounds)

    @cached_property
    def neighbours(self) -> tuple[Neighbour, ...]:
        """The sets that are one step away in n, m, o or k, the cheapest to attack first."""
        return neighbours(self.params, self._pricing)

    @property
    def by_year(self) -> dict[int, float]:
        """The years of the sources that lowered the cost, each with the cost that it left."""
        costs: dict[int, float] = {}
        known, least = self.known, inf
        dated = ((known[name].year, bits) for name, bits in self.bits.items() if name != "claw")
        for year, bits in sorted((year, bits) for year, bits in dated if year):
            if bits < least:
                least = costs[year] = bits
        return costs

    @property
    def restart_probability(self) -> float:
        """The probability that one attempt at signing fails, were its matrix uniformly random."""
        return self.params.restart_probability

    @property
    def not_modelled(self) -> tuple[str, ...]:
        return not_modelled(self.model, self.params)

    @property
    def verdict(self) -> str:
        """One sentence on the weakest attack and the margin."""
        p, side = self.params, "below" if self.margin < 0 else "above"
        level = f"level {p.level} ({self.required_bits} bits)"
        attack = f"the cheapest modelled attack is {self.weakest}, at {self.bits[self.weakest]:.1f}"
        if self.standing != "unsettled":
            return f"{p.name} is {abs(self.margin):.1f} bits {side} {level}: {attack}."
        low, high = self.bounds
        return (
            f"Whether {p.name} meets {level} is unsettled: {attack}, and the cost is from "
            f"{low:.1f} to {high:.1f} as the accounting varies."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        p, notes = self.params, []
        if "claw" in self.attacks:
            notes.append(CLAW_CAVEAT)
        if (attack := self.known[self.weakest]).status == "conjectured":
            notes.append(f"The cost of {attack.name} rests on a conjecture.")
        if "minrank" in self.attacks and self.model == DEFAULT_MODEL:
            notes.append("MinRank's rule for the degree b is recalled, not read from its source.")
        if "geometric" in self.attacks and p.linear_term and p.n - p.m < 3:
            notes.append(
                "Only n - m < 3 holds the geometric forgery to a = 0. The specification proposes "
                "no such set, and a better attack may lift that condition."
            )
        if cliffs := [x for x in self.neighbours if x.cliff]:
            notes.append(
                f"It is next to a cliff: with {cliffs[0].change}, {cliffs[0].weakest} takes it to "
                f"{cliffs[0].bits:.1f} bits."
            )
        if p.m < LEAST_OFFICIAL_M[p.level]:
            notes.append(
                f"With m < {LEAST_OFFICIAL_M[p.level]}, the claw bound is lower than that of any "
                f"official set of level {p.level}."
            )
        if p.departures:
            notes.append(f"Outside the specification: it breaks {' and '.join(p.departures)}.")
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``mayo estimate --json`` prints."""
        p = self.params
        fields = ["n", "m", "o", "k", "revision", "level"]
        fields += ["secret_key_bytes", "public_key_bytes", "signature_bytes"]
        return {
            "format": "mayo-estimate",
            "version": 1,
            "set": p.name,
            **{name: getattr(p, name) for name in fields},
            "departures": list(p.departures),
            "model": self.model,
            "gates": self.gates,
            "bits": self.bits,
            "attack_parameters": {name: dict(a.parameters) for name, a in self.attacks.items()},
            "attack_sources": {
                name: {"source": x.source, "year": x.year, "status": x.status}
                for name, x in self.known.items()
            },
            "weakest": self.weakest,
            "required_bits": self.required_bits,
            "margin": self.margin,
            "bounds": list(self.bounds),
            "standing": self.standing,
            "below_level": self.standing == "below",
            "neighbours": [x._asdict() for x in self.neighbours],
            "restart_probability": self.restart_probability,
            "notes": list(self.notes),
            "not_modelled": list(self.not_modelled),
        }

    def __repr__(self) -> str:
        return f"<Estimate ({self.model}): {self.verdict}>"

    def tables(self) -> list[Table]:
        return [attack_table(self), neighbour_table(self)]


def attack_table(result: Estimate, second_opinion: dict[str, float] | None = None) -> Table:
    """Return a row for each attack, the cheapest first, beside ``cross_check``'s costs if given."""
    costs = {"log2 gates": result.bits}
    if second_opinion is not None:
        costs["CryptographicEstimators"] = second_opinion
    rows = []
    for name in sorted(result.known, key=lambda name: result.bits.get(name, inf)):
        choices, known = "does not apply", result.known[name]
        if attack := result.attacks.get(name):
            choices = " ".join(f"{key}={value}" for key, value in attack.parameters.items())
        cells = (f"{x[name]:.1f}" if name in x else "" for x in costs.values())
        rows.append([name, known.source, known.status, choices, *cells])
    caption = (
        f"{result.params.name}, modelled with {MODELS[result.model].source}, at {result.gates:g} "
        "gates a multiplication"
    )
    notes = [*findings(result), f"Not modelled: {'; '.join(result.not_modelled)}."]
    columns = ["attack", "source", "analysis", "attacker's best choices", *costs]
    return Table(caption, columns, rows, notes, left=4)


def neighbour_table(result: Estimate) -> Table:
    rows = [
        (x.change, x.name, x.weakest, "cliff" * x.cliff, f"{x.bits:.1f}", f"{-x.loss:+.1f}")
        for x in result.neighbours
    ]
    caption = f"Its neighbours. A cliff loses over {CLIFF_BITS} bits, and ends below the level."
    return Table(caption, ["step", "set", "weakest", "", "log2 gates", "change"], rows, left=4)


def findings(result: Estimate) -> list[str]:
    p = result.params
    sizes = (
        f"Bytes: secret key {p.secret_key_bytes}, public key {p.public_key_bytes:,}, signature "
        f"{p.signature_bytes:,}. Restart probability: "
        f"{format_probability(result.restart_probability)}."
    )
    return [result.verdict, sizes, *result.notes]


def estimate(
    p: Params,
    *,
    model: str = DEFAULT_MODEL,
    gates: float = GATES,
    attacks: Iterable[KnownAttack] = (),
) -> Estimate:
    """Price the known attacks on a set, by the cost model ``"2026"``, ``"round2"`` or ``"arm"``.

    ``gates`` is the cost of a multiplication: 36 in the specification, and 16 in the papers on
    forgery. ``attacks`` are your own, and join the model's.
    """
    require_params(p)
    pricing = Pricing.checked(model, gates, attacks)
    return Estimate(p, model, pricing.costs(p), pricing.gates, pricing.own)


class Sizes(NamedTuple):
    public_key: int
    secret_key: int
    signature: int


def arm_paper_sizes(p: Params) -> Sizes:
    """Return bytes as the ARM paper's Table 2 counts them: P3, L and s, with no seed or salt."""
    require_params(p)
    elements = p.m * p.o * (p.o + 1) // 2, p.m * p.o * p.v, p.n * p.k
    return Sizes(*((count + 1) // 2 for count in elements))
