"""One set's attack costs, with what they mean and what they leave out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf, log2
from typing import NamedTuple

from mayo._support.formats import Document, Format
from mayo._support.tables import Table, Tabular
from mayo.analysis.security import coverage
from mayo.analysis.security.attacks import (
    CLAW,
    DEFAULT_MODEL,
    GATES,
    LEVEL_BITS,
    MODELS,
    KnownAttack,
    Pricing,
)
from mayo.analysis.security.cliffs import CLIFF_BITS, Neighbour, neighbours
from mayo.analysis.security.formulas import Attack
from mayo.params import Params
from mayo.params.params import require_params

FORMAT = Format("mayo-estimate")

# The claw bound depends on m alone. No official set of a level has a smaller m than this.
LEAST_OFFICIAL_M = {1: 64, 3: 96, 5: 128}

CLAW_CAVEAT = (
    "The claw figure is a lower bound that ignores the cost of finding the collision. The "
    "specification claims level 1 with a bound of 141, so it does not count towards the margin."
)


def format_probability(probability: float) -> str:
    """Return "1 in 15", or for a chance of under one in a million a power of two."""
    if probability == 0:
        return "below 2^-1074"
    return f"1 in {1 / probability:,.0f}" if probability > 1e-6 else f"2^{log2(probability):.0f}"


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
        """The cost of each attack that applies, by its name."""
        return {name: attack.bits for name, attack in self.attacks.items()}

    @property
    def weakest(self) -> str:
        """The name of the cheapest attack. The claw bound is not an attack's cost: see notes."""
        return min((name for name in self.attacks if name != CLAW), key=self.bits.__getitem__)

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
        return self._pricing.lenient_bits(self.params), self._pricing.strict_bits(self.params)

    @property
    def standing(self) -> str:
        """``"meets"`` or ``"below"`` the level by every accounting, or else ``"unsettled"``.

        A set with an ``unpriced`` weakness never meets its level.
        """
        return coverage.standing(self._pricing, self.params)

    @property
    def unpriced(self) -> tuple[str, ...]:
        """The set's departures from the specification, and other weaknesses that have no price."""
        return coverage.unpriced(self.model, self.params)

    @cached_property
    def neighbours(self) -> tuple[Neighbour, ...]:
        """The sets that are one step away in n, m, o or k, the cheapest to attack first."""
        return neighbours(self.params, self._pricing)

    @property
    def by_year(self) -> dict[int, float]:
        """The years of the sources that lowered the cost, each with the cost that it left."""
        costs: dict[int, float] = {}
        dated = [
            (attack.year, self.bits[name])
            for name, attack in self.known.items()
            if attack.year and name in self.attacks and name != CLAW
        ]
        least = inf
        for year, bits in sorted(dated):
            if bits < least:
                least = costs[year] = bits
        return costs

    @property
    def restart_probability(self) -> float:
        """The probability that one attempt at signing fails, were its matrix uniformly random."""
        return self.params.restart_probability

    @property
    def not_modelled(self) -> tuple[str, ...]:
        """The known attacks that the model leaves out."""
        return coverage.not_modelled(self.model, self.params)

    @property
    def verdict(self) -> str:
        """One sentence on the set's standing and its weakest attack."""
        p, standing = self.params, self.standing
        level = f"level {p.level} ({self.required_bits} bits)"
        attack = f"the cheapest modelled attack is {self.weakest}, at {self.bits[self.weakest]:.1f}"
        if standing != "unsettled":
            side = "below" if self.margin < 0 else "above"
            return f"{p.name} is {abs(self.margin):.1f} bits {side} {level}: {attack}."
        if self.unpriced:
            return (
                f"Whether {p.name} reaches {level} is unsettled: {attack}, but the model has no "
                f"price for the fact that {' and that '.join(self.unpriced)}."
            )
        low, high = self.bounds
        return (
            f"Whether {p.name} meets {level} is unsettled: {attack}, and the cost is from "
            f"{low:.1f} to {high:.1f} as the accounting varies."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on how far the figures can be trusted."""
        p, notes = self.params, []
        if CLAW in self.attacks:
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
        if cliffs := [neighbour for neighbour in self.neighbours if neighbour.cliff]:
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
        elif self.unpriced and self.standing == "below":  # otherwise the verdict says it
            notes.append(f"It may be weaker than these costs say: {'; '.join(self.unpriced)}.")
        return tuple(notes)

    def to_dict(self) -> Document:
        """Return what ``mayo estimate --json`` prints."""
        return FORMAT.document(results(self))

    def __repr__(self) -> str:
        return f"<Estimate ({self.model}): {self.verdict}>"

    def tables(self) -> list[Table]:
        """Return the table of the attacks, and that of the neighbouring sets."""
        return [attack_table(self), neighbour_table(self)]


def results(result: Estimate) -> Document:
    """Return an estimate's JSON without its header, as ``mayo params --json`` holds it too."""
    p = result.params
    fields = ["n", "m", "o", "k", "revision", "level"]
    fields += ["secret_key_bytes", "public_key_bytes", "signature_bytes"]
    return {
        "set": p.name,
        **{name: getattr(p, name) for name in fields},
        "departures": list(p.departures),
        "model": result.model,
        "gates": result.gates,
        "bits": result.bits,
        "attack_parameters": {
            name: dict(attack.parameters) for name, attack in result.attacks.items()
        },
        "attack_sources": {
            name: {"source": attack.source, "year": attack.year, "status": attack.status}
            for name, attack in result.known.items()
        },
        "weakest": result.weakest,
        "required_bits": result.required_bits,
        "margin": result.margin,
        "bounds": list(result.bounds),
        "standing": result.standing,
        "below_level": result.standing == "below",
        "unpriced": list(result.unpriced),
        "neighbours": [neighbour._asdict() for neighbour in result.neighbours],
        "restart_probability": result.restart_probability,
        "notes": list(result.notes),
        "not_modelled": list(result.not_modelled),
    }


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
        cells = (f"{column[name]:.1f}" if name in column else "" for column in costs.values())
        rows.append([name, known.source, known.status, choices, *cells])
    caption = (
        f"{result.params.name}, modelled with {MODELS[result.model].source}, at {result.gates:g} "
        "gates a multiplication"
    )
    notes = [*findings(result), f"Not modelled: {'; '.join(result.not_modelled)}."]
    columns = ["attack", "source", "analysis", "attacker's best choices", *costs]
    return Table(caption, columns, rows, notes, left=4)


def neighbour_table(result: Estimate) -> Table:
    """Return a row for each set that is one step away, the cheapest to attack first."""
    rows = [
        (change, name, weakest, "cliff" if cliff else "", f"{bits:.1f}", f"{-loss:+.1f}")
        for change, name, weakest, bits, loss, cliff in result.neighbours
    ]
    caption = f"Its neighbours. A cliff loses over {CLIFF_BITS} bits, and ends below the level."
    return Table(caption, ["step", "set", "weakest", "", "log2 gates", "change"], rows, left=4)


def findings(result: Estimate) -> list[str]:
    """Return the paragraphs that follow the attacks: the verdict, the sizes and the notes."""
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
    """Lengths in bytes."""

    public_key: int
    secret_key: int
    signature: int


def arm_paper_sizes(p: Params) -> Sizes:
    """Return bytes as the ARM paper's Table 2 counts them: P3, L and s, with no seed or salt."""
    require_params(p)
    elements = p.m * p.o * (p.o + 1) // 2, p.m * p.o * p.v, p.n * p.k
    return Sizes(*((count + 1) // 2 for count in elements))
