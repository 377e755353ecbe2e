"""Finding the results that are stale, and computing them again."""

from collections.abc import Sequence
from typing import NamedTuple

from mayo._support.notices import progress_bar
from mayo.analysis.papers.stored import storage
from mayo.analysis.papers.stored.jobs import Job
from mayo.errors import InvalidValue

SECONDS_TO_BUILD = 7  # the Verilog of one of the table's circuits, on average


class Task(NamedTuple):
    """A job that has to run again."""

    job: Job
    reason: str
    seconds: float  # an estimate


def _task(job: Job) -> Task | None:
    estimate = 60 * job.minutes
    try:
        result = storage.load(job.command)
    except InvalidValue:
        return Task(job, "its file cannot be read", estimate)
    if result is None:
        return Task(job, "it is not stored", estimate)
    if reason := result.why_stale():
        # The last run may have found its builds in the cache, so it can only raise the estimate.
        return Task(job, reason, max(estimate, result.seconds or 0))
    return None


def stale_tasks(jobs: Sequence[Job], *, progress: bool = False) -> list[Task]:
    """Compare each job's result with today's circuits, and return what is stale, quickest first."""
    tasks = []
    with progress_bar(progress, total=len(jobs), unit="result") as bar:
        for job in jobs:
            if task := _task(job):
                tasks.append(task)
            bar.update()
    return sorted(tasks, key=lambda task: task.seconds)


def duration(seconds: float) -> str:
    """Return a rough duration in words, such as "2 h 5 min"."""
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
