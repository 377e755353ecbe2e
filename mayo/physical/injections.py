"""Signing with one fault, and drawing faults at random."""

import fnmatch
import hashlib
import random
from collections.abc import Iterable
from dataclasses import dataclass, field

from mayo._support.inputs import as_bytes, exact_bytes, one_of, whole_number
from mayo.errors import InvalidValue
from mayo.jobs.grids import MOST_POINTS, axis_values
from mayo.physical.experiment import first_request
from mayo.physical.faults import KINDS, Fault, check_fault, unknown_place
from mayo.physical.targets import Target, instrument
from mayo.physical.targets.base import Group, Request
from mayo.physical.verdicts import Judge

_PATIENCE = 8  # times the length of a sound run, after which a faulty one has hung
_LEAST_MARGIN = 4  # of n - 2o: a random vector lies in the oil space once in 16^(n - 2o)


@dataclass(frozen=True)
class Injection:
    """What came of a fault.

    Attributes:
        outcome: One of the keys of ``Campaign.counts``, such as "detected".
        reason: How an exposure of the oil space comes about. It is empty for other outcomes.
        signature: What the target released, or None. It may give away the key.
    """

    fault: Fault
    outcome: str
    reason: str
    signature: bytes | None = field(repr=False)


def signing_request(
    target: Target, secret_key: bytes | None, message: bytes | None, randomizer: bytes | None
) -> Request:
    """Return the request that is to be disturbed, with the defaults that ``inject`` describes."""
    p = instrument(target).params
    if p.v - p.o < _LEAST_MARGIN:
        raise InvalidValue(
            f"{p.name} is too small to tell an oil vector from chance: "
            f"n - 2o must be at least {_LEAST_MARGIN}"
        )
    request = first_request(p, "sign", secret_key)
    if message is not None:
        request = request._replace(message=as_bytes(message, "message"))
    if randomizer is not None:
        request = request._replace(randomizer=exact_bytes(randomizer, p.salt_bytes, "randomizer"))
    return request


class Injector:
    """Runs one request to one target again and again, each time with another fault."""

    def __init__(self, target: Target, request: Request) -> None:
        self.target, self._request = instrument(target), request
        self._samples = len(self.target.phases(request))
        # Not the reference's signature: firmware with the square solver makes another.
        (right,) = self.target.measure([request], samples=1).outputs
        self._judge = Judge(self.target.params, request, right)

    @property
    def digest(self) -> str:
        """A digest of the target and the request, which does not show the key."""
        return hashlib.sha256(repr((self.target.digest, self._request)).encode()).hexdigest()

    def check(self, fault: Fault) -> None:
        """Raise unless the target has a fault's place, and the run lasts until its time."""
        check_fault(fault, self.target.places, self._samples, self.target.unit)

    def inject(self, fault: Fault) -> Injection:
        """Sign with a fault that has been checked, and judge what comes out."""
        released = self.target.disturb(self._request, fault, _PATIENCE * self._samples)
        outcome, reason = self._judge(released)
        return Injection(fault, outcome, reason, released.data or None)


def inject(
    target: Target,
    fault: Fault,
    *,
    secret_key: bytes | None = None,
    message: bytes | None = None,
    randomizer: bytes | None = None,
) -> Injection:
    """Sign on a core or on firmware with one fault, and judge what comes out.

    By default the key is 00 01 02 ..., the randomizer is zero and the message needs no restart.
    """
    injector = Injector(target, signing_request(target, secret_key, message, randomizer))
    injector.check(fault)
    return injector.inject(fault)


def random_faults(
    target: Target,
    number: int,
    *,
    places: str | Iterable[str] = "*",
    kinds: str | Iterable[str] = ("flip", "zero"),
    seed: int = 0,
) -> list[Fault]:
    """Draw faults at any time of the default signing, and equally often from each of ``places``.

    A place is a name, with * for any text. A core also has the groups "vinegar", "seed" (all that
    the vinegar is hashed from, and Keccak's state) and "counters", and firmware has "registers".
    """
    number = whole_number(number, "the number of faults", least=1, most=MOST_POINTS)
    kinds = [one_of(kind, KINDS, "a fault's kind") for kind in axis_values("kinds", kinds)]
    rng = random.Random(whole_number(seed, "the seed", least=0))
    instrumented = instrument(target)
    samples = len(instrumented.phases(first_request(instrumented.params, "sign", None)))
    known_places, known_groups = instrumented.places, instrumented.groups()

    def group(name: str) -> Group:
        found = known_groups.get(name) or instrumented.whole(fnmatch.filter(known_places, name))
        if not found:
            raise unknown_place(name, [*known_groups, *known_places])
        return found

    groups = [group(str(name)) for name in axis_values("places", places)]

    def draw() -> Fault:
        kind, at = rng.choice(kinds), rng.randrange(samples)
        if kind == "skip":
            return Fault(kind, at)
        place, words = rng.choice(rng.choice(groups))
        bit = rng.randrange(known_places[place].width) if kind == "flip" else 0
        return Fault(kind, at, place, rng.choice(words), bit)

    return [draw() for _ in range(number)]
