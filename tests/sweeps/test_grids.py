"""The machinery under sweeps and searches: failures, journals and executors."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil
import pytest
from commandline import run_mayo
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mayo import BackendUnavailable, InvalidValue, analysis
from mayo.analysis.security import search_parts
from mayo.jobs import grids
from mayo.jobs.executors import Workers
from mayo.jobs.grids import Outcome, Work, run_grid
from mayo.jobs.journal import Journal

EVALUATE = Work(eval, "task")  # a function that every process can import
SEARCH = {"n": range(78, 90, 2), "m": (64, 72, 80), "o": range(7, 15), "k": (5, 8, 10)}


def run(work, tasks, journal=None, **workers):
    return list(run_grid(work, tasks, workers=Workers(**workers), journal=journal, progress=False))


def counting(calls, interrupt_at=None):
    def square(x):
        if x == interrupt_at:
            raise KeyboardInterrupt
        calls.append(x)
        return 144 // x

    return Work(square, "task")


@pytest.mark.parametrize("named", [False, True])
def test_an_interrupted_run_resumes(threads, tmp_path, journals, named):
    journal, tasks, calls = tmp_path / "journal" if named else None, [1, 2, 3, 4], []
    with pytest.raises(KeyboardInterrupt):
        run(counting([], interrupt_at=3), tasks, journal, executor=threads)
    outcomes = run(counting(calls), tasks, journal, executor=threads)
    assert (calls, [x.result for x in outcomes]) == ([3, 4], [144, 72, 48, 36])
    assert journal.exists() if named else not list(journals.iterdir())


def test_a_failure_is_recorded_and_alone_is_tried_again(threads, journals):
    first, calls = run(counting([]), [1, 0, 2], executor=threads), []
    assert (first[0], first[2]) == (Outcome(144), Outcome(72))
    assert first[1].error.startswith("ZeroDivisionError: ")
    assert "ZeroDivisionError" in next(journals.iterdir()).read_text()
    assert (run(counting(calls), [1, 0, 2], executor=threads), calls) == (first, [0])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(share=st.floats(0, 1))
def test_a_journal_cut_anywhere_resumes(threads, tmp_path, share):
    path, tasks, calls = tmp_path / "journal", list(range(1, 13)), []
    path.unlink(missing_ok=True)
    whole = run(counting([]), tasks, path, executor=threads)
    content = path.read_bytes()
    path.write_bytes(kept := content[: round(share * len(content))])
    assert run(counting(calls), tasks, path, executor=threads) == whole
    assert run(counting(calls), tasks, path, executor=threads) == whole
    assert calls == tasks[max(kept.count(b"}") - 1, 0) :]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grid": "another"}, "another grid"),
        ({"version": 3}, "version 3"),
        ({"format": "notes"}, "not a journal"),
    ],
)
def test_a_foreign_journal_is_refused_and_left_whole(tmp_path, change, cause):
    Journal(path := tmp_path / "journal", grid="g", sources="s")
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InvalidValue, match=cause):
        Journal(path, grid="g", sources="s")
    assert path.read_text() == text


def test_a_journal_outlives_changes_of_the_sources_and_answers_only_for_its_own(
    threads, tmp_path, monkeypatch, capsys
):
    path, calls = tmp_path / "journal", []

    def run_with(sources, answer, tasks=(1,)):
        monkeypatch.setattr(grids, "source_digest", lambda: sources)
        work = Work(lambda task: calls.append(sources) or answer, "task")
        return run(work, tasks, path, executor=threads)[0].result

    assert run_with("old", 1) == 1
    old_lines = path.read_text()
    assert (run_with("new", 2), run_with("new", 3), run_with("old", 4)) == (2, 2, 1)
    assert calls == ["old", "new"]
    assert path.read_text().startswith(old_lines)
    assert capsys.readouterr().err.count("the toolkit has changed") == 1
    for sources in ("old", "new"):
        with pytest.raises(InvalidValue, match="another grid"):
            run_with(sources, 5, tasks=[2])


@pytest.mark.parametrize("kind", ["named", "cached", "begun in the open"])
def test_only_its_owner_can_read_a_journal_of_secrets(threads, tmp_path, journals, kind):
    path = None if kind == "cached" else tmp_path / "journal"
    if kind == "begun in the open":
        run(EVALUATE, ["1", "1 / 0"], path, executor=threads)
        path.chmod(0o644)
    run(EVALUATE._replace(secret=True), ["1", "1 / 0"], path, executor=threads)
    assert (path or next(journals.iterdir())).stat().st_mode & 0o777 == 0o600


def test_a_worker_with_other_sources_gives_no_result(threads, monkeypatch):
    digests = iter(["ours", "ours", "theirs"])
    monkeypatch.setattr(grids, "source_digest", lambda: next(digests))
    assert "other sources" in run(EVALUATE, ["1"], executor=threads)[0].error


def test_a_cache_that_cannot_be_written_costs_only_the_resuming(threads, journals, capsys):
    journals.parent.write_text("a file in the folder's place")
    assert run(EVALUATE, ["1"], executor=threads) == [Outcome(1)]
    assert "cannot be resumed" in capsys.readouterr().err


def test_a_process_that_dies_fails_only_its_own_task():
    pid = "__import__('os').getpid()"
    before, died, after = run(EVALUATE, [pid, "__import__('os')._exit(9)", pid], jobs=1)
    assert "crashed or was killed" in died.error
    assert len({before.result, after.result, os.getpid(), None}) == 4


def test_a_broken_executor_stops_the_run_and_blames_no_task(threads, tmp_path):
    tasks, path = ["1", "__import__('os')._exit(9)", "3"], tmp_path / "journal"
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        with pytest.raises(BackendUnavailable, match="run again to resume"):
            run(EVALUATE, tasks, path, executor=executor)
    records = map(json.loads, path.read_text().splitlines()[1:])
    assert [(x["task"], x["result"]) for x in records] == [(0, 1)]


def test_ctrl_c_ends_the_processes_and_their_tools(tmp_path):
    """The script has no main guard, either."""
    tool = [sys.executable, "-c", "import time; open('started', 'w'); time.sleep(600)"]
    tasks = ["1", f"__import__('subprocess').call({tool})"]
    (tmp_path / "script.py").write_text(
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from mayo.jobs.grids import *\n"
        f"[*run_grid(Work(eval, ''), {tasks}, workers=Workers(1), journal='j', progress=False)]"
    )
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path) as script:
        journal = tmp_path / "j"
        while not ((tmp_path / "started").exists() and '"result": 1' in journal.read_text()):
            assert script.poll() is None
            time.sleep(0.05)
        family = psutil.Process(script.pid).children(recursive=True)
        (sleeper,) = [x for x in family if x.cmdline() == tool]
        script.send_signal(signal.SIGINT)
        assert script.wait(120) != 0
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("workers", "error"),
    [
        ({"jobs": 0}, InvalidValue),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:8786"}, InvalidValue),
        ({"scheduler": ""}, InvalidValue),
        ({"executor": 4}, TypeError),
    ],
)
def test_bad_workers_are_named(workers, error):
    with pytest.raises(error, match=next(iter(workers))):
        Workers(**workers)


def test_a_search_in_parts_equals_one_in_a_piece(tmp_path, monkeypatch):
    whole, path = analysis.search(**SEARCH), tmp_path / "journal"
    monkeypatch.setattr(search_parts, "_PART", 50)
    assert analysis.search(**SEARCH, jobs=2, journal=path) == whole
    path.write_bytes(path.read_bytes()[:-10])
    assert analysis.search(**SEARCH, journal=path).to_dict() == whole.to_dict()
    with pytest.raises(InvalidValue, match="another grid"):
        analysis.search(**SEARCH, margin=1, journal=path)


def test_a_search_reports_a_candidate_that_fails(monkeypatch):
    weakest = search_parts.Pricing.weakest
    monkeypatch.setattr(
        search_parts.Pricing,
        "weakest",
        lambda self, x, *more, **options: (
            0 if (x.m, x.k) == (80, 11) else weakest(self, x, *more, **options)
        ),
    )
    outcome = run_mayo("search", "--n", 88, "--m", 80, "--o", 8, "--k", "10,11", "--json")
    assert (outcome.status, [x["name"] for x in outcome.json["front"]]) == (1, ["mayo1-r3"])
    assert list(outcome.json["failed"]) == ["custom-88-80-8-11-r3"]
    assert "incomplete" in outcome.json["summary"]
