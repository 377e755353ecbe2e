"""The time of one operation, through the public interface, beside liboqs's."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from mayo._support.inputs import whole_number
from mayo.bench.liboqs import Liboqs, Peer
from mayo.bench.race import (
    INPUTS,
    MESSAGE_BYTES,
    WARM_UP_SECONDS,
    checked_seconds,
    lone_microseconds,
    median_microseconds,
)
from mayo.errors import InvalidValue
from mayo.registry import AnyParams, scheme_of

HEADINGS = {
    "keygen": "KeyGen",
    "sign": "ExpandSK + Sign",
    "verify": "ExpandPK + Verify",
    "sign_expanded": "Sign",
    "verify_expanded": "Verify",
}
"""Each operation's column on MAYO's "params and times" page."""
YARDSTICK = "hash_commitments"

Call = Callable[[int], object]
"""Runs an operation on the input of that number."""


@dataclass(frozen=True)
class Timing:
    """One set's median microseconds, by operation.

    The operations are "keygen", "sign" and "verify" from compact key bytes, and "sign_expanded"
    and "verify_expanded". MEDS also has "hash_commitments": hashlib's time for the bytes that
    every signing and verification must hash. The liboqs fields and ``ratios`` are None unless
    liboqs has the set. They mean that each side has accepted the other's signature.
    """

    set: str
    backend: str
    microseconds: dict[str, float]
    liboqs_version: str | None = None
    liboqs_microseconds: dict[str, float] | None = None
    ratios: dict[str, float] | None = None
    """Our time over liboqs's."""
    threads: int = 1
    liboqs_set: str | None = None
    """The set that liboqs ran, and on which the two sides were checked."""
    lone_microseconds: dict[str, float] | None = None
    """Beside liboqs, our time for one call after a pause. The other times are within a loop."""
    liboqs_lone_microseconds: dict[str, float] | None = None


class _Inputs:
    """Key pairs with a signed message each, and the calls that are timed on them."""

    def __init__(self, p: AnyParams, backend: str, count: int) -> None:
        self.params, self.scheme, self.backend = p, scheme_of(p), backend
        self.keys = self.scheme.keys.PrivateKey.generate_batch(p, count, backend=backend, threads=1)
        self.seeds = [key.to_bytes() for key in self.keys]
        self.publics = [key.public_key().to_bytes() for key in self.keys]
        self.messages = [os.urandom(MESSAGE_BYTES) for _ in self.keys]
        self.signatures = [
            key.sign(message) for key, message in zip(self.keys, self.messages, strict=True)
        ]

    def ours(self, threads: int) -> dict[str, Call]:
        p, on, seeds, publics = self.params, self.backend, self.seeds, self.publics
        messages, signatures, scheme = self.messages, self.signatures, self.scheme
        PrivateKey, PublicKey = scheme.keys.PrivateKey, scheme.keys.PublicKey
        secret, public = self.keys[0].expand(), self.keys[0].public_key().expand()
        own = [secret.sign(message) for message in messages]
        entrants: dict[str, Call] = {
            "keygen": lambda i: PrivateKey.generate(p, backend=on).public_key().to_bytes(),
            "sign": lambda i: PrivateKey.from_bytes(p, seeds[i], backend=on).sign(
                messages[i], threads=threads
            ),
            "verify": lambda i: PublicKey.from_bytes(p, publics[i], backend=on).verify(
                signatures[i], messages[i], threads=threads
            ),
            "sign_expanded": lambda i: secret.sign(messages[i], threads=threads),
            "verify_expanded": lambda i: public.verify(own[i], messages[i], threads=threads),
        }
        if scheme.committed_bytes:
            committed = bytes(scheme.committed_bytes(p))
            entrants[YARDSTICK] = lambda i: hashlib.shake_256(committed).digest(p.digest_bytes)
        return entrants

    def theirs(self, peer: Peer) -> dict[str, Call]:
        keygen = peer.keygen_call()
        sign = list(map(peer.sign_call, self.seeds, self.messages))
        verify = list(map(peer.verify_call, self.publics, self.signatures, self.messages))
        return {
            "keygen": lambda i: keygen(),
            "sign": lambda i: sign[i](),
            "verify": lambda i: verify[i](),
        }


class _Entrant(NamedTuple):
    race: "_Race"
    is_ours: bool
    operation: str


class _Race:
    """One set's operations, and liboqs's if it has a set to compare them with."""

    def __init__(
        self,
        p: AnyParams,
        backend: str,
        inputs: int,
        threads: int,
        library: Liboqs | None,
        any_revision: bool,
    ) -> None:
        self.inputs, self.library = _Inputs(p, backend, inputs), library
        self.threads = threads if self.inputs.scheme.has_rounds else 1
        self.ours = self._entrants(True, self.inputs.ours(self.threads))
        self.their_set = library.same_level(p) if library and any_revision else p
        self.theirs: dict[_Entrant, Call] = {}
        if library and (peer := library.implementation(self.their_set, backend)):
            same = self.their_set == p
            their_inputs = self.inputs if same else _Inputs(self.their_set, backend, inputs)
            self.theirs = self._entrants(False, their_inputs.theirs(peer))

    def _entrants(self, is_ours: bool, calls: dict[str, Call]) -> dict[_Entrant, Call]:
        return {_Entrant(self, is_ours, operation): call for operation, call in calls.items()}

    def compared(self) -> dict[_Entrant, Call]:
        """Return the operations that both sides have, each of ours just before theirs."""
        entrants: dict[_Entrant, Call] = {}
        for theirs, call in self.theirs.items():
            ours = theirs._replace(is_ours=True)
            entrants |= {ours: self.ours[ours], theirs: call}
        return entrants

    def heats(self) -> list[dict[_Entrant, Call]]:
        """Give each entrant bursts of its own, since a peer's long call is a pause for ours.

        Operations of many rounds are long themselves, and alternate call by call.
        """
        if self.inputs.scheme.has_rounds:
            return [self.ours]
        return [{entrant: call} for entrant, call in (self.compared() | self.ours).items()]

    def timing(self, in_loops: dict[_Entrant, float], alone: dict[_Entrant, float]) -> Timing:
        def by_operation(
            side: Iterable[_Entrant], times: dict[_Entrant, float]
        ) -> dict[str, float]:
            return {entrant.operation: times[entrant] for entrant in side if entrant in times}

        ours, theirs = by_operation(self.ours, in_loops), by_operation(self.theirs, in_loops)
        timing = Timing(self.inputs.params.name, self.inputs.backend, ours, threads=self.threads)
        if not (self.library and theirs):
            return timing
        return replace(
            timing,
            liboqs_version=self.library.version,
            liboqs_set=self.their_set.name,
            liboqs_microseconds=theirs,
            ratios={operation: ours[operation] / time for operation, time in theirs.items()},
            lone_microseconds=by_operation(self.ours, alone),
            liboqs_lone_microseconds=by_operation(self.theirs, alone),
        )


def timings(
    sets: AnyParams | Iterable[AnyParams],
    *,
    liboqs: str | os.PathLike[str] | None = None,
    backend: str = "numba",
    seconds: float = 1.0,
    threads: int = 1,
    any_revision: bool = False,
) -> list[Timing]:
    """Time each set for about ``seconds``, by turns, so that the sets can be compared too.

    ``liboqs`` is the path of a liboqs shared library, which must have one of the sets. With
    ``any_revision``, each is compared with the library's set of the same number.
    ``threads`` is for the rounds of MEDS; a MAYO operation runs on one.
    """
    chosen = list(sets) if isinstance(sets, Iterable) and not isinstance(sets, str) else [sets]
    seconds = checked_seconds(seconds) * len(chosen)
    library = None if liboqs is None else Liboqs(liboqs)
    threads = whole_number(threads, "threads", least=1)
    long = all(scheme_of(p).has_rounds for p in chosen)
    count = INPUTS if backend == "numba" and not long else 1
    races = [_Race(p, backend, count, threads, library, any_revision) for p in chosen]
    if library and not any(race.theirs for race in races):
        names = ", ".join(p.name for p in chosen)
        has = ", ".join(p.name for p in library.official_sets()) or "no set of MAYO"
        raise InvalidValue(
            f"liboqs {library.version} implements none of these sets: {names}. It has {has}; "
            "--any-revision compares sets of the same number across revisions"
        )

    # On a busy machine most long operations are interrupted, which no median leaves out.
    by_cpu = long and threads == 1 and os.name == "posix"
    heats = [heat for race in races for heat in race.heats()]
    warm_up = WARM_UP_SECONDS if library else 0
    in_loops = median_microseconds(heats, seconds, count, cpu_time=by_cpu, warm_up=warm_up)
    compared = {entrant: call for race in races for entrant, call in race.compared().items()}
    alone = lone_microseconds(compared, seconds / 2, count) if compared else {}
    return [race.timing(in_loops, alone) for race in races]
