"""Many faults in one signing, as a sweep that can be resumed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, astuple, dataclass, field
from functools import lru_cache

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.errors import MayoError
from mayo.jobs.executors import Workers
from mayo.jobs.grids import Work, axis_values, run_grid
from mayo.physical.conclusions import Conclusion, Judged
from mayo.physical.faults import Fault
from mayo.physical.injections import Injection, Injector, signing_request
from mayo.physical.targets import Target
from mayo.physical.targets.base import Request
from mayo.physical.verdicts import EXPOSES, NO_EFFECT, OUTCOMES

_FAULTS_PER_TASK = 100
_COMMONEST_EXPOSURES = 10
# In the plain core, over half of the faults that change its vinegar, seed or counters expose the
# oil space. A target as weak comes through so many of them less than once in 2^10 campaigns.
_LEAST_EFFECTIVE_FAULTS = 10
_CONFIDENCE = 0.95  # of the bound that a pass states

_Record = list[str]
"""An injection as a journal holds it: the outcome, the reason, and the signature in hex."""


@dataclass(frozen=True)
class Campaign(Judged):
    """The ``injections`` of single faults into one signing, simulated.

    Its ``verdict`` is "fail" if one exposes the oil space. Otherwise it is "pass" if at least ten
    had any effect, and "inconclusive" if fewer did.
    """

    label: str
    injections: tuple[Injection, ...] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """The number of faults with each outcome."""
        found = Counter(injection.outcome for injection in self.injections)
        return {outcome: found[outcome] for outcome in OUTCOMES}

    @property
    def exposing(self) -> list[Injection]:
        """The injections that gave away the oil space."""
        return [injection for injection in self.injections if injection.outcome == EXPOSES]

    def _conclusion(self) -> Conclusion:
        counts = self.counts
        effective = len(self.injections) - counts[NO_EFFECT]
        if counts[EXPOSES]:
            reason = f"Of {effective:,} with any effect, {counts[EXPOSES]:,} exposed the oil space."
            return Conclusion("fail", reason)
        if effective < _LEAST_EFFECTIVE_FAULTS:
            reason = (
                f"Only {effective} had any effect, and a pass needs {_LEAST_EFFECTIVE_FAULTS}: "
                "inject more faults, or choose other places."
            )
            return Conclusion("inconclusive", reason)
        bound = 1 - (1 - _CONFIDENCE) ** (1 / effective)
        reason = (
            f"Of {effective:,} with any effect, none exposed the oil space. If they are a random "
            f"sample, under {100 * bound:.2g}% of such faults do, at {_CONFIDENCE:.0%} confidence."
        )
        return Conclusion("pass", reason)

    def to_dict(self) -> Document:
        """Return the verdict, the counts, and the faults that expose."""
        return {
            "target": self.label,
            "method": "simulated",
            "verdict": self.verdict,
            "reason": self.reason,
            "counts": self.counts,
            "exposing": [
                asdict(injection.fault) | {"reason": injection.reason}
                for injection in self.exposing
            ],
        }

    def to_csv(self) -> str:
        """Return a row for each injection, without the signature."""
        columns = "kind", "at", "place", "word", "bit", "outcome", "reason"
        rows = [
            (*astuple(injection.fault), injection.outcome, injection.reason)
            for injection in self.injections
        ]
        return Table("", columns, rows).to_csv()

    def tables(self) -> list[Table]:
        caption = (
            f"{len(self.injections):,} single faults in {self.label}, simulated: "
            f"{self.verdict}. {self.reason}"
        )
        tables = [Table(caption, ("outcome", "faults"), list(self.counts.items()))]
        exposures = Counter(
            (injection.fault.place or "a skip", injection.reason) for injection in self.exposing
        )
        if exposures:
            rows = [(*key, number) for key, number in exposures.most_common(_COMMONEST_EXPOSURES)]
            columns = "place", "how", "faults"
            tables.append(Table("The commonest exposures", columns, rows, left=2))
        return tables


@dataclass(frozen=True)
class _Setup:
    """What a worker needs to make its ``Injector``. The ``repr`` keeps the key out of a journal."""

    digest: str
    target: Target = field(compare=False, repr=False)
    request: Request = field(compare=False, repr=False)


@lru_cache(maxsize=1)
def _injector(setup: _Setup) -> Injector:
    """Each task brings a new copy of the core, which would be elaborated again."""
    injector = Injector(setup.target, setup.request)
    if injector.digest != setup.digest:
        raise MayoError("a worker builds another circuit or firmware than its caller")
    return injector


def _run(task: tuple[_Setup, Sequence[Fault]]) -> list[_Record]:
    setup, faults = task
    injections = map(_injector(setup).inject, faults)
    return [[done.outcome, done.reason, (done.signature or b"").hex()] for done in injections]


def _injection(fault: Fault, record: _Record) -> Injection:
    outcome, reason, signature = record
    return Injection(fault, outcome, reason, bytes.fromhex(signature) if signature else None)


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
    """``inject`` each of up to a million faults. It runs and resumes as ``analysis.sweep`` does.

    The faulty signatures in the journal can give away the key, so only its owner may read it.
    """
    workers, chosen = Workers(jobs, executor, scheduler), axis_values("faults", faults)
    request = signing_request(target, secret_key, message, randomizer)
    injector = Injector(target, request)
    for fault in chosen:
        injector.check(fault)

    setup = _Setup(injector.digest, target, request)
    starts = range(0, len(chosen), _FAULTS_PER_TASK)
    chunks = [chosen[start : start + _FAULTS_PER_TASK] for start in starts]
    grid = run_grid(
        Work(_run, "fault", short=True, secret=True),
        [(setup, chunk) for chunk in chunks],
        workers=workers,
        journal=journal,
        progress=progress,
        sizes=[len(chunk) for chunk in chunks],
    )
    try:
        outcomes = list(grid)
    finally:
        _injector.cache_clear()  # a task may have run here, and the key need not stay in memory
    records: list[_Record] = []
    for outcome in outcomes:
        if outcome.result is None:
            raise MayoError(
                f"a part of the campaign failed ({outcome.error}); run it again to resume"
            )
        records += outcome.result
    return Campaign(injector.target.label, tuple(map(_injection, chosen, records)))
