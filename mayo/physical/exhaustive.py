"""Every fault of some kinds, in every cycle of one operation of a core."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mayo._support.files import PathLike
from mayo.errors import InvalidValue
from mayo.jobs.executors import Workers
from mayo.physical.campaigns import Campaign
from mayo.physical.faults import KINDS, Fault
from mayo.physical.injections import Injection, Injector, every_fault
from mayo.physical.scenarios import scenario
from mayo.physical.targets import Target, instrument
from mayo.physical.targets.core import InstrumentedCore
from mayo.physical.tasks import Setup, injector_for, run_tasks
from mayo.physical.verdicts import HARMLESS

MOST_FAULTS = 10**9
_FAULTS_PER_TASK = 250_000  # the runs of one task can end in each other's states
_LISTED_PER_TASK = 100  # injections with one outcome and reason


class _Task(NamedTuple):
    """Each of some ``faults``, moved to each of some ``cycles``."""

    setup: Setup
    faults: Sequence[Fault]
    cycles: range


_Record = tuple[str, str, int, list[tuple[int, int, str]]]
"""An outcome, its reason and how often it came about. Then some of those injections, each as the
fault's place in its task, the cycle, and the output in hex."""


def _run(task: _Task) -> list[_Record]:
    injector, start = injector_for(task.setup), task.cycles.start
    assert isinstance(injector.target, InstrumentedCore)
    faults = [replace(fault, at=start) for fault in task.faults]
    ways, numbers = injector.target.disturb_repeatedly(
        injector.request, faults, injector.limit, times=len(task.cycles)
    )
    counts: Counter[tuple[str, str]] = Counter()
    listed: dict[tuple[str, str], list[tuple[int, int, str]]] = {}
    # The cycles lie in one of the injector's windows, so equal responses have equal outcomes.
    for number, count in zip(*np.unique(numbers, return_counts=True), strict=True):
        injection = injector.judged(faults[0], ways[number])
        kind, output = (injection.outcome, injection.reason), (injection.output or b"").hex()
        counts[kind] += int(count)
        examples = listed.setdefault(kind, [])
        if injection.outcome not in HARMLESS and (room := _LISTED_PER_TASK - len(examples)):
            found = np.argwhere(numbers == number)[:room].tolist()
            examples += [(fault, start + later, output) for fault, later in found]
    return [(*kind, count, listed[kind]) for kind, count in counts.items()]


def _stretches(injector: Injector, length: int) -> list[range]:
    """Cut a run's cycles into ranges of at most this length, none of which spans two windows."""
    stretches = []
    for _, group in groupby(range(injector.samples), injector.window):
        cycles = list(group)
        window = range(cycles[0], cycles[-1] + 1)
        stretches += [window[start : start + length] for start in range(0, len(window), length)]
    return stretches


def exhaustive_campaign(
    core: Target,
    *,
    places: str | Iterable[str] = "control",
    kinds: str | Iterable[str] = KINDS,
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
    """In each cycle, flip each bit of some places, zero each of their words, and skip.

    It takes up to a billion faults, and counts them all. Its ``injections`` are only examples of
    those that have released something wrong or damaged a slot. The places and kinds are those of
    ``random_faults``, and the other options those of ``campaign``.
    """
    workers, target = Workers(jobs, executor, scheduler), instrument(core)
    if not isinstance(target, InstrumentedCore):
        raise InvalidValue(f"an exhaustive campaign needs a core, and {target.label} is none")
    request = scenario(target, operation, slot, forgery, secret_key, message, randomizer)
    injector = Injector(core, request)
    faults = every_fault(injector.target, places, kinds)
    if (number := len(faults) * injector.samples) > MOST_FAULTS:
        raise InvalidValue(
            f"that makes {number:,} faults, and the limit is {MOST_FAULTS:,}: "
            "choose fewer places, or a smaller set"
        )
    setup = Setup(injector.digest, core, request)
    stretches = _stretches(injector, length=max(1, _FAULTS_PER_TASK // len(faults)))
    tasks = [_Task(setup, faults, cycles) for cycles in stretches]
    sizes = [len(faults) * len(cycles) for cycles in stretches]

    injections, unlisted = [], Counter[tuple[str, str]]()
    for outcome, reason, count, examples in run_tasks(
        _run, tasks, sizes, workers, journal, progress
    ):
        unlisted[outcome, reason] += count - len(examples)
        injections += [
            Injection(replace(faults[fault], at=at), outcome, reason, bytes.fromhex(output) or None)
            for fault, at, output in examples
        ]
    return Campaign(target.label, tuple(injections), operation, unlisted, exhaustive=True)
