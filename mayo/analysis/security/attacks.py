"""The known attacks as rows of data, and the dated cost models that are made of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isnan
from numbers import Real
from typing import NamedTuple, TypeAlias

from mayo._support.inputs import brief, one_of
from mayo.analysis.security.formulas import Attack, classic, forgery, key_recovery
from mayo.errors import InvalidValue
from mayo.params.shape import Shape

Formula: TypeAlias = Callable[[Shape, float], Attack | float | None]

LEVEL_BITS = {1: 143, 3: 207, 5: 272}  # log2 of the gates that NIST asks of each level
DEFAULT_MODEL = "2026"
GATES = 36  # of a multiplication in GF(16): 2 log(q)^2 + log(q), as the specification counts
PAPERS_GATES = 16  # log(q)^2, as the papers on forgery count
MOST_GATES = 1_000_000
STATUSES = ("proven", "heuristic", "conjectured")
CLAW = "claw"  # a lower bound and no attack's cost, so it never counts as the cheapest attack


@dataclass(frozen=True, eq=False)
class KnownAttack:
    """An attack's formula, where it comes from, and how far its analysis can be trusted.

    ``cost(p, gates)`` returns log2 of the gates, or an ``Attack`` that also holds the attacker's
    choices, or None if it does not apply. ``dearer`` is the cost by a stricter count, if any.
    """

    name: str
    cost: Formula
    source: str = "your own"
    year: int | None = None
    status: str = "conjectured"
    dearer: Formula | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.cost):
            raise TypeError("an attack needs a name, and then a function cost(p, gates)")
        one_of(self.status, STATUSES, "status")

    def price(self, p: Shape, gates: float, *, dearer: bool = False) -> Attack | None:
        """Return the attack on a set, or None if it does not apply."""
        formula = self.dearer if dearer and self.dearer else self.cost
        found = formula(p, gates)
        if found is None:
            return None
        attack = found if isinstance(found, Attack) else Attack(found, {})
        if type(attack.bits) is not float and isinstance(attack.bits, Real):
            attack = Attack(float(attack.bits), attack.parameters)
        if type(attack.bits) is not float or isnan(attack.bits) or attack.bits == -inf:
            raise InvalidValue(f"the attack {self.name} costs {brief(found)}, not a number of bits")
        return None if attack.bits == inf else attack


_heuristic = partial(KnownAttack, status="heuristic")
_DIRECT = _heuristic("direct", classic.direct, "Hashimoto, ePrint 2021/1045", 2021)
_KIPNIS_SHAMIR = _heuristic("kipnis_shamir", classic.kipnis_shamir, "Kipnis and Shamir", 1998)
_RECONCILIATION = _heuristic("reconciliation", classic.reconciliation, "Ding et al.", 2008)
_INTERSECTION = _heuristic("intersection", classic.intersection, "Beullens, ePrint 2020/1343", 2020)
_CLAW = KnownAttack(CLAW, classic.claw, "the round-2 specification", 2025, "proven")
_WEDGE = _heuristic("wedge", classic.wedge, "Ran, ePrint 2025/1143", 2025)


def _forgery(formula: Callable[..., Attack | None], number: str) -> KnownAttack:
    """Return the row of one of Ostuzzi's forgeries, whose stricter count adds substitution."""
    dearer = partial(formula, substitution=True)
    return _heuristic(formula.__name__, formula, f"Ostuzzi, ePrint {number}", 2026, dearer=dearer)


class CostModel(NamedTuple):
    """A list of attacks, where it comes from, and the attacks of its time that it leaves out.

    The attacks stand roughly in order of the time that pricing them takes, since a search stops at
    the first that breaks a set.
    """

    source: str
    attacks: tuple[KnownAttack, ...]
    left_out: tuple[str, ...] = ()


# A model that has been released never changes: a new attack goes into a new model.
MODELS = {
    "2026": CostModel(
        "the attacks published up to 2026",
        (
            _KIPNIS_SHAMIR,
            _RECONCILIATION,
            replace(_INTERSECTION, cost=classic.intersection_for_any_n),
            _CLAW,
            _WEDGE,
            _DIRECT,
            _forgery(forgery.geometric, "2026/2247"),
            _forgery(forgery.pseudo_oil, "2026/1122"),
            KnownAttack(
                "schur_macaulay",
                key_recovery.schur_macaulay,
                "Merz and Ran, ePrint 2026/2181",
                2026,
            ),
            _heuristic(
                "furue_ikematsu",
                key_recovery.furue_ikematsu,
                "Furue, Ikematsu, ePrint 2026/298",
                2026,
            ),
            _heuristic("minrank", key_recovery.minrank, "the QR-UOV team's estimator", 2023),
        ),
    ),
    "round2": CostModel(
        "the round-2 specification's formulas, and the wedge attack",
        (_DIRECT, _KIPNIS_SHAMIR, _RECONCILIATION, _INTERSECTION, _CLAW, _WEDGE),
    ),
    "arm": CostModel(
        "the ARM paper's formulas",
        (
            _heuristic("direct", classic.thomae_wolf_direct, "Thomae and Wolf", 2012),
            replace(_KIPNIS_SHAMIR, cost=classic.arm_kipnis_shamir),
            replace(_RECONCILIATION, cost=classic.arm_reconciliation),
            _INTERSECTION,
        ),
        left_out=("Hashimoto's direct attack, claw finding and the wedge attack (see round2)",),
    ),
}


class Pricing(NamedTuple):
    """A cost model, the gates of a multiplication, and a user's further attacks."""

    model: str = DEFAULT_MODEL
    gates: float = GATES
    own: tuple[KnownAttack, ...] = ()

    @classmethod
    def checked(cls, model: str, gates: float, attacks: Iterable[KnownAttack]) -> "Pricing":
        """Return the pricing for a caller's arguments, or raise an error that names a bad one."""
        if not isinstance(model, str) or model not in MODELS:
            raise InvalidValue(
                f"unknown cost model {brief(model)}: choose from {', '.join(MODELS)}"
            )
        if isinstance(gates, bool) or not isinstance(gates, Real):
            raise TypeError(f"gates must be a number, not {type(gates).__name__}")
        if not 1 <= gates <= MOST_GATES:
            raise InvalidValue(f"gates must be from 1 to a million, not {brief(gates)}")
        own = (attacks,) if isinstance(attacks, KnownAttack) else tuple(attacks)
        if not all(isinstance(attack, KnownAttack) for attack in own):
            raise TypeError("each of attacks must be an analysis.KnownAttack(name, cost)")
        taken = {CLAW, *(attack.name for attack in MODELS[model].attacks)}
        for attack in own:
            if attack.name in taken:
                raise InvalidValue(f"the name {brief(attack.name)} is that of another attack")
            taken.add(attack.name)
        # Fresh copies, so that no cache holds what a function said in an earlier call.
        own = tuple(map(replace, own))
        return cls(model, int(gates) if gates == int(gates) else float(gates), own)

    @property
    def attacks(self) -> tuple[KnownAttack, ...]:
        return MODELS[self.model].attacks + self.own

    def costs(self, p: Shape) -> dict[str, Attack]:
        """Return each attack that applies to a set, by its name."""
        priced = {attack.name: attack.price(p, self.gates) for attack in self.attacks}
        return {name: attack for name, attack in priced.items() if attack is not None}

    def weakest(self, p: Shape, enough: float = -inf, dearer: bool = False) -> tuple[str, float]:
        """Return the cheapest attack's name and bits, or those of the first below ``enough``."""
        name, bits = "", inf
        for attack in self.attacks:
            if attack.name == CLAW:
                continue
            found = attack.price(p, self.gates, dearer=dearer)
            if found is not None and found.bits < bits:
                name, bits = attack.name, found.bits
                if bits < enough:
                    break
        return name, bits

    def lenient_bits(self, p: Shape, enough: float = -inf) -> float:
        """Return the bits of ``weakest`` by the accounting that is kindest to the attacker."""
        gates = min(self.gates, PAPERS_GATES) if self._has_two_accountings else self.gates
        return self._replace(gates=gates).weakest(p, enough)[1]

    def strict_bits(self, p: Shape, enough: float = -inf) -> float:
        """Return the bits of ``weakest`` by the accounting that charges the attacker most."""
        gates = max(self.gates, GATES) if self._has_two_accountings else self.gates
        return self._replace(gates=gates).weakest(p, enough, dearer=True)[1]

    @property
    def _has_two_accountings(self) -> bool:
        """False for the older models, whose sources all count in one way."""
        return any(attack.dearer for attack in self.attacks)
