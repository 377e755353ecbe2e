"""Signing with a fault, once or as a sweep that can be resumed."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, astuple, dataclass, field
from fnmatch import filter as matching
from functools import cached_property
from typing import Any

from mayo._support.files import PathLike
from mayo._support.inputs import as_bytes, exact_bytes, one_of, whole_number
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue, MayoError
from mayo.jobs.executors import Workers
from mayo.jobs.grids import MOST_POINTS, Work, axis_values, run_grid
from mayo.physical.experiment import first_request
from mayo.physical.faults import KINDS, Fault, check, unknown_place
from mayo.physical.targets import Target, bench_for
from mayo.physical.targets.base import Request
from mayo.physical.verdicts import EXPOSES, OUTCOMES, Judge

_CHUNK = 100
_PATIENCE = 8  # times the length of a sound run, after which a faulty one has hung
_LEAST_MARGIN = 4


@dataclass(frozen=True)
class Injection:
    """What came of a fault. ``reason`` says how an exposure comes about."""

    fault: Fault
    outcome: str
    reason: str
    signature: bytes | None = field(repr=False)


@dataclass(frozen=True)
class Campaign(Tabular):
    """The ``injections`` of single faults into one signing, simulated."""

    label: str
    injections: tuple[Injection, ...] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """The number of faults with each outcome."""
        found = Counter(x.outcome for x in self.injections)
        return {outcome: found[outcome] for outcome in OUTCOMES}

    @property
    def exposing(self) -> list[Injection]:
        """The injections that gave away the oil space."""
        return [x for x in self.injections if x.outcome == EXPOSES]

    def to_dict(self) -> dict[str, Any]:
        """Return the counts, and the faults that expose."""
        exposing = [asdict(x.fault) | {"reason": x.reason} for x in self.exposing]
        facts = {"target": self.label, "method": "simulated", "counts": self.counts}
        return facts | {"exposing": exposing}

    def to_csv(self) -> str:
        """Return a row for each injection."""
        rows = [(*astuple(x.fault), x.outcome, x.reason) for x in self.injections]
        return Table("", ("kind", "at", "place", "word", "bit", "outcome", "reason"), rows).to_csv()

    def tables(self) -> list[Table]:
        caption = f"{len(self.injections):,} single faults in {self.label}, simulated"
        tables = [Table(caption, ("outcome", "faults"), list(self.counts.items()))]
        exposures = Counter((x.fault.place or "a skip", x.reason) for x in self.exposing)
        if rows := [(*key, number) for key, number in exposures.most_common(10)]:
            tables.append(
                Table("The commonest exposures", ("place", "how", "faults"), rows, left=2)
            )
        return tables


class _Signing:
    """One request to one target. It travels to the workers, who each set it up again."""

    def __init__(
        self,
        target: Target,
        secret_key: bytes | None,
        message: bytes | None,
        randomizer: bytes | None,
    ) -> None:
        self._target, self.bench = target, bench_for(target)
        p = self.bench.params
        if p.v - p.o < _LEAST_MARGIN:
            raise InvalidValue(
                f"{p.name} is too small to tell an oil vector from chance: "
                f"n - 2o must be at least {_LEAST_MARGIN}"
            )
        request = first_request(target, "sign", secret_key)
        if message is not None:
            request = request._replace(message=as_bytes(message, "message"))
        if randomizer is not None:
            request = request._replace(
                randomizer=exact_bytes(randomizer, p.salt_bytes, "randomizer")
            )
        self.request: Request = request
        self.samples = len(self.bench.phases(request))
        self._digest = hashlib.sha256(repr((self.bench.identity, request)).encode()).hexdigest()

    @cached_property
    def _judge(self) -> Judge:
        # Not the reference's signature: firmware with the square solver makes another.
        right = self.bench.measure([self.request], 1).outputs[0]
        return Judge(self.bench.params, self.request, right)

    def __call__(self, fault: Fault) -> list[Any]:
        released = self.bench.disturb(self.request, fault, _PATIENCE * self.samples)
        return [*self._judge(released), released.data and released.data.hex()]

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name not in ("bench", "_judge")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, bench=bench_for(state["_target"]))

    def __repr__(self) -> str:
        return self._digest  # which names the grid, and keeps the key out of a journal


def _run(task: tuple[_Signing, Sequence[Fault]]) -> list[list[Any]]:
    return list(map(task[0], task[1]))


def _injection(fault: Fault, result: list[Any]) -> Injection:
    outcome, reason, signature = result
    return Injection(fault, outcome, reason, bytes.fromhex(signature) if signature else None)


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
    signing = _Signing(target, secret_key, message, randomizer)
    check(fault, signing.bench, signing.samples)
    return _injection(fault, signing(fault))


def campaign(
    target: Target,
    faults: Iterable[Fault],
    *,
    secret_key: bytes | None = None,
    message: bytes | None = None,
    randomizer: bytes | None = None,
    journal: PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Campaign:
    """``inject`` each of up to a million faults. It runs and resumes as ``analysis.sweep`` does."""
    workers, chosen = Workers(jobs, executor, scheduler), axis_values("faults", faults)
    signing = _Signing(target, secret_key, message, randomizer)
    for fault in chosen:
        check(fault, signing.bench, signing.samples)
    chunks = [chosen[i : i + _CHUNK] for i in range(0, len(chosen), _CHUNK)]
    outcomes = list(
        run_grid(
            Work(_run, "fault", short=True),
            [(signing, chunk) for chunk in chunks],
            workers=workers,
            journal=journal,
            progress=progress,
            sizes=list(map(len, chunks)),
        )
    )
    if error := next((x.error for x in outcomes if x.error), None):
        raise MayoError(f"a part of the campaign failed ({error}); run it again to resume")
    results = (result for x in outcomes for result in x.result)
    return Campaign(signing.bench.label, tuple(map(_injection, chosen, results)))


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
    kinds = [one_of(x, KINDS, "a fault's kind") for x in axis_values("kinds", kinds)]
    rng, bench = random.Random(whole_number(seed, "the seed", least=0)), bench_for(target)
    samples, groups = len(bench.phases(first_request(target, "sign", None))), bench.groups()

    def members(name: str) -> list[tuple[str, range]]:
        found = [(x, range(bench.places[x].depth or 1)) for x in matching(bench.places, str(name))]
        if not (found := groups.get(name, found)):
            raise unknown_place(str(name), [*groups, *bench.places])
        return found

    def draw(choices: list[list[tuple[str, range]]]) -> Fault:
        kind, at = rng.choice(kinds), rng.randrange(samples)
        if kind == "skip":
            return Fault(kind, at)
        place, words = rng.choice(rng.choice(choices))
        bit = rng.randrange(bench.places[place].width) if kind == "flip" else 0
        return Fault(kind, at, place, rng.choice(words), bit)

    choices = [members(x) for x in axis_values("places", places)]
    return [draw(choices) for _ in range(number)]
