"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from commandline import run_mayo
from distributed import Client

from mayo import analysis
from mayo.jobs.journal import Journal

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    """Yield a client, and the workers' processes by name."""
    with ExitStack() as stack:

        def start(role, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
            process = subprocess.Popen([*command, "--scheduler-file", contact], cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        contact = str(tmp_path / "scheduler.json")
        start("scheduler", "--port", "0")
        alone = "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path)
        workers = {name: start("worker", *alone, "--name", name) for name in ("a", "b")}
        client = stack.enter_context(Client(scheduler_file=contact, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, tmp_path, monkeypatch):
    client, workers = cluster
    add, lost = Journal.add_result, []

    def add_and_kill_a_busy_worker(journal, task, result):
        add(journal, task, result)
        busy = {} if lost else {at: tasks for at, tasks in client.processing().items() if tasks}
        for address in list(busy)[:1]:
            workers[client.scheduler_info()["workers"][address]["name"]].kill()
            lost.extend(busy[address])

    grid = "--set", "mayo1-r1,mayo3-r2", "--alus", "1:10", "--aes", "pipelined,iterative", "--json"
    local = run_mayo("hw", "sweep", *grid, "--journal", tmp_path / "local")
    monkeypatch.setattr(Journal, "add_result", add_and_kill_a_busy_worker)
    remote = run_mayo("hw", "sweep", *grid, "--scheduler", client.scheduler.address)
    assert lost
    assert sum(x.poll() is None for x in workers.values()) == len(client.nthreads()) == 1
    assert (remote.status, remote.json) == (1, local.json)
    assert [x["alus"] for x in remote.json["points"] if x["error"]] == [10, 10]

    ranges = {"n": range(78, 90), "m": (64, 72, 80), "o": range(7, 15), "k": (5, 8, 10)}
    found = analysis.search(**ranges, scheduler=client.scheduler.address)
    assert found.front
    assert json.dumps(found.to_dict()) == json.dumps(analysis.search(**ranges).to_dict())


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = run_mayo("hw", "sweep", "--scheduler", "tcp://127.0.0.1:8786")
    assert (outcome.status, 'pip install ".[cluster]"' in outcome.err) == (2, True)


def test_an_address_that_is_none_is_bad_input():
    outcome = run_mayo("hw", "sweep", "--scheduler", "carrier-pigeon://loft")
    assert (outcome.status, "no Dask scheduler answers" in outcome.err) == (2, True)
