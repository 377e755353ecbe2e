"""Many faults in one operation, as a sweep that can be resumed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, astuple, dataclass, field

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.jobs.executors import Workers
from mayo.jobs.grids import axis_values
from mayo.physical.conclusions import Conclusion, Judged
from mayo.physical.faults import Fault
from mayo.physical.injections import Injection, Injector
from mayo.physical.scenarios import scenario
from mayo.physical.targets import Target, instrument
from mayo.physical.tasks import Setup, injector_for, run_tasks
from mayo.physical.verdicts import (
    ACCEPTS,
    ARRIVING,
    DAMAGES,
    EXPOSES,
    LEAVING,
    NO_EFFECT,
    OUTCOMES,
    UNCHECKED,
)

_FAULTS_PER_TASK = 100
_VERDICTS_PER_TASK = 5_000  # a verification is short, and so is its judging
_FAILURES = {
    EXPOSES: "exposed the oil space",
    DAMAGES: "damaged the slot",
    ACCEPTS: "had the forgery accepted",
}
_COMMONEST_FAILURES = 10
# In the plain core, over half of the faults that change its vinegar, seed or counters expose the
# oil space. A target as weak comes through so many of them less than once in 2^10 campaigns.
_LEAST_EFFECTIVE_FAULTS = 10
_CONFIDENCE = 0.95  # of the bound that a pass states

_Record = list[str]
"""An injection as a journal holds it: the outcome, the reason, and the output in hex."""


@dataclass(frozen=True)
class Campaign(Judged):
    """The ``injections`` of single faults into one operation, simulated.

    Its ``verdict`` is "fail" if one exposes the oil space, damages a slot, has a forgery accepted,
    or gets a wrong result past a protected core's checks. Otherwise it is "pass" if at least ten
    had any effect, and else "inconclusive". An ``exhaustive`` one has only counted most of its
    faults: ``unlisted`` has their numbers, by outcome and reason.
    """

    label: str
    injections: tuple[Injection, ...] = field(repr=False)
    operation: str = "sign"
    unlisted: Mapping[tuple[str, str], int] = field(default_factory=dict, repr=False, hash=False)
    exhaustive: bool = False

    def _tally(self) -> Counter[tuple[str, str]]:
        listed = Counter((injection.outcome, injection.reason) for injection in self.injections)
        return listed + Counter(self.unlisted)

    @property
    def counts(self) -> dict[str, int]:
        """The number of faults with each outcome."""
        counts = dict.fromkeys(OUTCOMES, 0)
        for (outcome, _), count in self._tally().items():
            counts[outcome] += count
        return counts

    @property
    def unchecked(self) -> int:
        """The wrong results that a protected core has released, although it could have told."""
        return sum(count for (_, reason), count in self._tally().items() if reason == UNCHECKED)

    @property
    def exposing(self) -> list[Injection]:
        """The injections that gave away the oil space."""
        return [injection for injection in self.injections if injection.outcome == EXPOSES]

    def _conclusion(self) -> Conclusion:
        counts = self.counts
        effective = sum(counts.values()) - counts[NO_EFFECT]
        failures = [f"{counts[kind]:,} {did}" for kind, did in _FAILURES.items() if counts[kind]]
        if self.unchecked:
            failures.append(f"{self.unchecked:,} got a wrong result past the checks")
        if failures:
            return Conclusion(
                "fail", f"Of {effective:,} with any effect, {' and '.join(failures)}."
            )
        if effective < _LEAST_EFFECTIVE_FAULTS:
            reason = (
                f"Only {effective} had any effect, and a pass needs {_LEAST_EFFECTIVE_FAULTS}: "
                "inject more faults, or choose other places."
            )
            return Conclusion("inconclusive", reason)
        feared = _FAILURES[ACCEPTS if self.operation == "verify" else EXPOSES]
        reason = f"Of {effective:,} with any effect, none {feared}."
        if not self.exhaustive:
            bound = 1 - (1 - _CONFIDENCE) ** (1 / effective)
            reason += (
                f" If they are a random sample, under {100 * bound:.2g}% of such faults do, at "
                f"{_CONFIDENCE:.0%} confidence."
            )
        if excused := sum(n for (_, why), n in self._tally().items() if why in (ARRIVING, LEAVING)):
            reason += f" {excused:,} spoilt the request as it arrived, or the response as it left."
        return Conclusion("pass", reason)

    def to_dict(self) -> Document:
        """Return the verdict, the counts, and the faults that expose."""
        return {
            "target": self.label,
            "operation": self.operation,
            "method": "simulated",
            "verdict": self.verdict,
            "reason": self.reason,
            "exhaustive": self.exhaustive,
            "counts": self.counts,
            "unchecked": self.unchecked,
            "exposing": [
                asdict(injection.fault) | {"reason": injection.reason}
                for injection in self.exposing
            ],
        }

    def to_csv(self) -> str:
        """Return a row for each injection, without the output."""
        columns = "kind", "at", "place", "word", "bit", "outcome", "reason"
        rows = [
            (*astuple(injection.fault), injection.outcome, injection.reason)
            for injection in self.injections
        ]
        return Table("", columns, rows).to_csv()

    def tables(self) -> list[Table]:
        caption = (
            f"{sum(self.counts.values()):,} single faults in {self.label}, simulated: "
            f"{self.verdict}. {self.reason}"
        )
        tables = [Table(caption, ("outcome", "faults"), list(self.counts.items()))]
        failures = Counter(
            (injection.fault.place or "a skip", injection.reason or injection.outcome)
            for injection in self.injections
            if injection.outcome in _FAILURES or injection.reason == UNCHECKED
        )
        if failures:
            rows = [(*key, number) for key, number in failures.most_common(_COMMONEST_FAILURES)]
            columns = "place", "how", "faults"
            tables.append(Table("The commonest failures", columns, rows, left=2))
        return tables


def _run(task: tuple[Setup, Sequence[Fault]]) -> list[_Record]:
    setup, faults = task
    injections = injector_for(setup).inject(faults)
    return [[done.outcome, done.reason, (done.output or b"").hex()] for done in injections]


def _injection(fault: Fault, record: _Record) -> Injection:
    outcome, reason, output = record
    return Injection(fault, outcome, reason, bytes.fromhex(output) if output else None)


def campaign(
    target: Target,
    faults: Iterable[Fault],
    *,
    operation: str = "sign",
    slot: bool = False,
    forgery: str | None = None,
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
    request = scenario(
        instrument(target), operation, slot, forgery, secret_key, message, randomizer
    )
    injector = Injector(target, request)
    for fault in chosen:
        injector.check(fault)

    setup = Setup(injector.digest, target, request)
    size = _VERDICTS_PER_TASK if operation == "verify" else _FAULTS_PER_TASK
    chunks = [chosen[start : start + size] for start in range(0, len(chosen), size)]
    tasks, sizes = [(setup, chunk) for chunk in chunks], [len(chunk) for chunk in chunks]
    records = run_tasks(_run, tasks, sizes, workers, journal, progress)
    return Campaign(injector.target.label, tuple(map(_injection, chosen, records)), operation)
