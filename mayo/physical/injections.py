"""Running an operation with one fault, and choosing faults."""

import fnmatch
import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from mayo._support.inputs import one_of, whole_number
from mayo.errors import InvalidValue, WrongResult
from mayo.jobs.grids import MOST_POINTS, axis_values
from mayo.physical.faults import KINDS, Fault, check_fault, unknown_place
from mayo.physical.scenarios import Scenario, scenario
from mayo.physical.targets import Target, instrument
from mayo.physical.targets.base import PATIENCE, Group, Instrumented, Released, Verification
from mayo.physical.targets.core import InstrumentedCore
from mayo.physical.verdicts import (
    ARRIVING,
    LEAVING,
    UNCHECKED,
    WRONG,
    Judge,
    KeyJudge,
    judge_verdict,
)


@dataclass(frozen=True)
class Injection:
    """What came of a fault.

    Attributes:
        outcome: One of the keys of ``Campaign.counts``, such as "detected".
        reason: How an exposure of the oil space comes about. Or, if a guarded core has released
            a wrong result, when the fault struck. It is empty for other outcomes.
        output: The signature, the public key or a verdict's header that the target released, or
            None. It may give away the key.
    """

    fault: Fault
    outcome: str
    reason: str
    output: bytes | None = field(repr=False)

    @property
    def signature(self) -> bytes | None:
        """The ``output`` of a signing."""
        return self.output


class Injector:
    """Runs one request to one target again and again, each time with another fault."""

    def __init__(self, target: Target, request: Scenario) -> None:
        self.target, self.request = instrument(target), request
        self.samples, self._windows = self.target.samples(request), self.target.windows(request)
        self.limit = PATIENCE * self.samples
        self._judge = cache(self._choose_judge())

    def _choose_judge(self) -> Callable[[Released], tuple[str, str]]:
        target, request = self.target, self.request
        if isinstance(request, Verification):
            assert isinstance(target, InstrumentedCore)  # no other target has given its samples
            if target.verdict(request).accepted:
                raise WrongResult("the core accepts the forgery without a fault")
            return judge_verdict
        # Not the reference's signature: firmware with the square solver makes another.
        (right,) = target.measure([request], samples=1).outputs
        return (KeyJudge if request.operation == "keygen" else Judge)(target.params, request, right)

    @property
    def digest(self) -> str:
        """A digest of the target and the request, which does not show the key."""
        return hashlib.sha256(repr((self.target.digest, self.request)).encode()).hexdigest()

    def check(self, fault: Fault) -> None:
        """Raise unless the target has a fault's place, and the run lasts until its time."""
        check_fault(fault, self.target.places, self.samples, self.target.unit)

    def inject(self, faults: Sequence[Fault]) -> list[Injection]:
        """Run once with each of some faults that have been checked, and judge what comes out."""
        runs = self.target.disturb(self.request, faults, self.limit)
        return list(map(self.judged, faults, runs))

    def window(self, at: int) -> str:
        """Return why a guarded core would release a wrong result after a fault at this time."""
        if self._windows is None:
            return ""
        if at in self._windows.arriving:
            return ARRIVING
        return LEAVING if at in self._windows.leaving else UNCHECKED

    def judged(self, fault: Fault, released: Released) -> Injection:
        """Return what has come of a fault, given what its run released."""
        outcome, reason = self._judge(released)
        if outcome in WRONG:
            reason = self.window(fault.at)
        return Injection(fault, outcome, reason, released.data or None)


def inject(
    target: Target,
    fault: Fault,
    *,
    operation: str = "sign",
    slot: bool = False,
    forgery: str | None = None,
    secret_key: bytes | None = None,
    message: bytes | None = None,
    randomizer: bytes | None = None,
) -> Injection:
    """Run an operation on a core, or sign on firmware, with one fault, and judge what comes out.

    Args:
        operation: "sign", "keygen" or "verify".
        slot: Sign from a key slot. A core that has slots signs from one after any operation, to
            show if its key has survived.
        forgery: What a verification is given: the signature of an "unrelated" message, which is
            the default, one of "zeros", or a valid one under a "wrong key" that is not pinned.
        secret_key: By default 00 01 02 ...
        message: By default one that needs no restart.
        randomizer: By default zeros.
    """
    request = scenario(
        instrument(target), operation, slot, forgery, secret_key, message, randomizer
    )
    injector = Injector(target, request)
    injector.check(fault)
    return injector.inject([fault])[0]


def _groups(target: Instrumented, places: str | Iterable[str]) -> list[Group]:
    """Return the group that each name or pattern stands for."""
    known_groups, groups = target.groups(), []
    for name in map(str, axis_values("places", places)):
        groups.append(known_groups.get(name) or target.whole(fnmatch.filter(target.places, name)))
        if not groups[-1]:
            raise unknown_place(name, [*known_groups, *target.places])
    return groups


def _kinds(kinds: str | Iterable[str]) -> list[str]:
    return [one_of(kind, KINDS, "a fault's kind") for kind in axis_values("kinds", kinds)]


def random_faults(
    target: Target,
    number: int,
    *,
    operation: str = "sign",
    slot: bool = False,
    places: str | Iterable[str] = "*",
    kinds: str | Iterable[str] = ("flip", "zero"),
    seed: int = 0,
) -> list[Fault]:
    """Draw faults at any time of an operation's default run, and equally often from each place.

    A place is a name, with * for any text. A core also has the groups "vinegar", "seed" (all that
    the vinegar is hashed from, and Keccak's state), "counters" and "control", and firmware has
    "registers".
    """
    number = whole_number(number, "the number of faults", least=1, most=MOST_POINTS)
    kinds = _kinds(kinds)
    rng = random.Random(whole_number(seed, "the seed", least=0))
    instrumented = instrument(target)
    samples = instrumented.samples(scenario(instrumented, operation, slot))
    known_places, groups = instrumented.places, _groups(instrumented, places)

    def draw() -> Fault:
        kind, at = rng.choice(kinds), rng.randrange(samples)
        if kind == "skip":
            return Fault(kind, at)
        place, words = rng.choice(rng.choice(groups))
        bit = rng.randrange(known_places[place].width) if kind == "flip" else 0
        return Fault(kind, at, place, rng.choice(words), bit)

    return [draw() for _ in range(number)]


def every_fault(
    target: Instrumented, places: str | Iterable[str], kinds: str | Iterable[str]
) -> list[Fault]:
    """Return each fault of some kinds that can strike some places in cycle 0."""
    kinds = _kinds(kinds)
    words = dict.fromkeys(
        (place, word)
        for group in _groups(target, places)
        for place, numbers in group
        for word in numbers
    )
    faults = [Fault("skip", 0)] if "skip" in kinds else []
    for place, word in words:
        if "flip" in kinds:
            bits = range(target.places[place].width)
            faults += [Fault("flip", 0, place, word, bit) for bit in bits]
        if "zero" in kinds:
            faults.append(Fault("zero", 0, place, word))
    return faults


def every_flip(
    target: Target,
    *,
    operation: str = "sign",
    slot: bool = False,
    places: str | Iterable[str] = "control",
) -> list[Fault]:
    """Return a flip of each bit of some places in each cycle of an operation's default run.

    The places are those of ``random_faults``. A campaign takes at most a million faults, and
    ``exhaustive_campaign`` needs no such list.
    """
    instrumented = instrument(target)
    samples = instrumented.samples(scenario(instrumented, operation, slot))
    flips = every_fault(instrumented, places, "flip")
    if (number := samples * len(flips)) > MOST_POINTS:
        raise InvalidValue(
            f"that makes {number:,} faults, and the limit is {MOST_POINTS:,}: "
            "choose fewer places or a smaller set, or use exhaustive_campaign"
        )
    return [replace(flip, at=at) for at in range(samples) for flip in flips]
