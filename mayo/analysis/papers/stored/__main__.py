"""Recompute the stored results that are stale. Run it again to resume after an interruption."""

import argparse
import shlex
import sys
from collections.abc import Sequence

from mayo._support.notices import logger
from mayo.analysis.papers.stored import renewal, storage, table
from mayo.analysis.papers.stored.jobs import Job
from mayo.analysis.papers.stored.renewal import Task, duration
from mayo.errors import InvalidValue, MayoError

_INTERRUPTED = 130


def _say(text: str) -> None:
    print(text, flush=True)


def _chosen(matching: Sequence[str], skip: Sequence[str]) -> list[Job]:
    jobs = [
        job
        for job in table.JOBS
        if all(text in job.command for text in matching)
        and not any(text in job.command for text in skip)
    ]
    if not jobs:
        raise InvalidValue("no stored result is chosen")
    return jobs


def _plan(jobs: Sequence[Job]) -> list[Task]:
    """Find what is stale, and say how long each step should take before it starts."""
    checking = duration(renewal.SECONDS_TO_BUILD * sum(len(job.designs()) for job in jobs))
    all_of_them = duration(60 * sum(job.minutes for job in jobs))
    _say(f"Results to check: {len(jobs)}. Building their circuits takes about {checking}.")
    _say(f"If all are stale, recomputing them takes an estimated {all_of_them} on one core.")
    tasks = renewal.stale_tasks(jobs, progress=sys.stderr.isatty())
    for task in tasks:
        _say(f"mayo {task.job.command}: {task.reason} ({duration(task.seconds)})")
    if tasks:
        total = duration(sum(task.seconds for task in tasks))
        _say(f"Stale: {len(tasks)} of {len(jobs)}. Recomputing takes an estimated {total}.")
    else:
        _say("None is stale.")
    return tasks


def _recompute(tasks: Sequence[Task]) -> int:
    """Store each result as it finishes, go on past a failure, and return how many failed."""
    failures = 0
    for done, task in enumerate(tasks):
        left = duration(sum(later.seconds for later in tasks[done:]))
        _say(f"[{done + 1}/{len(tasks)}, about {left} left] mayo {task.job.command}")
        try:
            storage.save(storage.compute(task.job.command))
        except MayoError as error:
            logger.error(error)
            failures += 1
    if failures < len(tasks):
        _say("Now run `python -m docs.tables`, and the notebooks that show these results.")
    if failures:
        _say(f"Failed, and still stale: {failures} of {len(tasks)}.")
    return failures


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    add = parser.add_argument
    add("--matching", action="append", default=[], metavar="TEXT", help="only commands with this")
    add("--skip", action="append", default=[], metavar="TEXT", help="no commands with this")
    add("--no-recompute", action="store_true", help="list the stale ones, and exit with 1 if any")
    add("command", nargs=argparse.REMAINDER, help="instead, compute and store this: hw synth ...")
    args = parser.parse_args(argv)
    if args.command and (args.matching or args.skip or args.no_recompute):
        parser.error("give either a command or options")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = _arguments(argv)
    try:
        if args.command:
            result = storage.compute(shlex.join(args.command))
            storage.save(result)
            _say(f"Stored the result of `mayo {result.command}`.")
            return 0
        tasks = _plan(_chosen(args.matching, args.skip))
        left_stale = len(tasks) if args.no_recompute else _recompute(tasks)
        return 1 if left_stale else 0
    except (MayoError, OSError) as error:
        logger.error(error)
        return 2
    except KeyboardInterrupt:
        logger.error("interrupted; what has finished is stored, and the same command resumes")
        return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
