"""The time of one operation, through the public interface, beside liboqs's."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from mayo._support.inputs import whole_number
from mayo.bench.liboqs import Implementation, Liboqs
from mayo.bench.race import INPUTS, MESSAGE_BYTES, checked_seconds, median_microseconds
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

Entrants = dict[str, Callable[[int], object]]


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


class _Inputs:
    """Key pairs with a signed message each, and the calls that are timed on them."""

    def __init__(self, p: AnyParams, backend: str, count: int) -> None:
        self.params, self.scheme, self.backend = p, scheme_of(p), backend
        self.keys = self.scheme.keys.PrivateKey.generate_batch(p, count, backend=backend, threads=1)
        self.seeds = [key.to_bytes() for key in self.keys]
        self.publics = [key.public_key().to_bytes() for key in self.keys]
        self.messages = [os.urandom(MESSAGE_BYTES) for _ in self.keys]
        self.signatures = [key.sign(x) for key, x in zip(self.keys, self.messages, strict=True)]

    def ours(self, threads: int) -> Entrants:
        p, on, seeds, publics = self.params, self.backend, self.seeds, self.publics
        messages, signatures, scheme = self.messages, self.signatures, self.scheme
        PrivateKey, PublicKey = scheme.keys.PrivateKey, scheme.keys.PublicKey
        secret, public = self.keys[0].expand(), self.keys[0].public_key().expand()
        own = [secret.sign(message) for message in messages]
        entrants: Entrants = {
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

    def theirs(self, peer: Implementation) -> Entrants:
        keygen = peer.keygen_call()
        sign = list(map(peer.sign_call, self.seeds, self.messages))
        verify = list(map(peer.verify_call, self.publics, self.signatures, self.messages))
        return {
            "keygen": lambda i: keygen(),
            "sign": lambda i: sign[i](),
            "verify": lambda i: verify[i](),
        }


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
    chosen: list[Any] = (
        list(sets) if isinstance(sets, Iterable) and not isinstance(sets, str) else [sets]
    )
    seconds = checked_seconds(seconds) * len(chosen)
    library = None if liboqs is None else Liboqs(liboqs)
    threads = whole_number(threads, "threads", least=1)
    long = all(scheme_of(p).has_rounds for p in chosen)
    count = INPUTS if backend == "numba" and not long else 1
    inputs = [_Inputs(p, backend, count) for p in chosen]
    rivals = [library.same_level(p) if library and any_revision else p for p in chosen]
    peers = [library.implementation(p, backend) if library else None for p in rivals]
    if library and not any(peers):
        names = ", ".join(p.name for p in chosen)
        has = ", ".join(p.name for p in library.official_sets()) or "no set of MAYO"
        raise InvalidValue(
            f"liboqs {library.version} implements none of these sets: {names}. It has {has}; "
            "--any-revision compares sets of the same number across revisions"
        )

    spreads = [threads if x.scheme.has_rounds else 1 for x in inputs]
    heats: list[dict[Any, Callable[[int], object]]] = []
    for i, (x, peer) in enumerate(zip(inputs, peers, strict=True)):
        their_inputs = x if rivals[i] == x.params else _Inputs(rivals[i], backend, count)
        sides = {"ours": x.ours(spreads[i]), "theirs": their_inputs.theirs(peer) if peer else {}}
        # An operation alternates with what it is compared to: liboqs's, or the yardstick.
        groups = (
            [list(sides["ours"])] if x.scheme.has_rounds else [[name] for name in sides["ours"]]
        )
        for group in groups:
            heats.append(
                {
                    (i, side, name): f[name]
                    for side, f in sides.items()
                    for name in group
                    if name in f
                }
            )
    # On a busy machine most long operations are interrupted, which no median leaves out.
    by_cpu = long and threads == 1 and os.name == "posix"
    medians = median_microseconds(heats, seconds, count, cpu_time=by_cpu)

    results = []
    for i, p in enumerate(chosen):
        ours, theirs = (
            {name: time for (*owner, name), time in medians.items() if owner == [i, side]}
            for side in ("ours", "theirs")
        )
        ratios = {name: ours[name] / time for name, time in theirs.items()}
        version = library.version if library and theirs else None
        compared = version, theirs or None, ratios or None
        rival = rivals[i].name if theirs else None
        results.append(Timing(p.name, backend, ours, *compared, spreads[i], rival))
    return results
