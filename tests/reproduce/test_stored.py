"""Stored results: their names, what makes them stale, and their renewal."""

import html
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
from commandline import run_mayo

import mayo
from mayo import InvalidValue, hw, physical
from mayo.analysis.papers import stored
from mayo.analysis.papers.stored import commands, jobs, methods, results, storage, table
from mayo.analysis.papers.stored.__main__ import main
from mayo.hw import tools
from mayo.hw.fpga import routing, synthesis
from mayo.hw.fpga.synthesis import Area, Synthesis
from mayo.hw.host import BoundCore
from mayo.hw.verilog.design import Design

PACKAGE = Path(mayo.__file__).parent
TOY_SET = "custom-9-8-3-3-r2"
TOY_OPTIONS = {"aes": "iterative", "alus": 1}
TOY = f"hw synth --set {TOY_SET} --aes iterative --alus 1"
NEVER = {"side_effect": AssertionError("this takes minutes")}


def use_table(monkeypatch, *rows):
    monkeypatch.setattr(table, "JOBS", rows)
    monkeypatch.setattr(table, "_BY_IDENTITY", {commands.identity(x.command): x for x in rows})


def configuration(design):
    """Return what a design is built from: a core's blueprint, or the arguments of other blocks."""
    build = design.build
    if isinstance(build, partial):
        return repr(build.args)
    config = build.__self__.config
    return repr((config.sets, config.options))


def edit(command, **changes):
    path = storage.path(command)
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def synthesised(monkeypatch):
    """Stand in for Yosys 0.69, and list the designs that it is given."""
    designs = []

    def synthesize(design, blocks, *target):
        designs.append(design)
        return Synthesis(7, 7, 7, 7, 1.0, dict.fromkeys(blocks.values(), Area(3, 3, 3, 3)), "Yosys")

    monkeypatch.setattr(synthesis, "synthesize", synthesize)
    monkeypatch.setattr(tools, "installed", lambda name: mock.Mock(version="0.69"))
    return designs


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "FOLDER", tmp_path / "results")
    storage.FOLDER.mkdir()
    return storage.FOLDER


@pytest.fixture
def quick_circuits(monkeypatch):
    """Let a circuit's configuration stand for its Verilog, which takes seconds to emit."""
    monkeypatch.setattr(Design, "verilog", lambda design, name: configuration(design))


@pytest.fixture
def toy(folder, synthesised, quick_circuits, monkeypatch):
    """The one stored result of a table with one job."""
    use_table(monkeypatch, jobs.synthesis(TOY_SET, **TOY_OPTIONS, minutes=90))
    storage.save(storage.compute(TOY))
    return stored.result(TOY)


def test_the_files_are_exactly_those_of_the_table():
    paths = [storage.path(job.command) for job in table.JOBS]
    assert sorted(paths) == sorted(storage.FOLDER.iterdir())
    for job, result in zip(table.JOBS, stored.everything(), strict=True):
        assert result.command == job.command == commands.with_set(job.command)
        assert set(result.tools) == {"amaranth", *job.method.tools}
        assert result.circuits
        assert result.toolkit


def test_showing_a_result_builds_nothing_installs_nothing_and_does_not_call_it_current(monkeypatch):
    monkeypatch.setattr(Design, "verilog", mock.Mock(**NEVER))
    monkeypatch.setattr(tools, "find", mock.Mock(**NEVER))
    monkeypatch.setattr(results, "installed_version", lambda name: None)
    for result in stored.everything():
        assert result.provenance.startswith(f"Stored result of `mayo {result.command}`")
        assert "not compared with today's circuits" in result.provenance or result.later_changes
        assert html.escape(result.command) in result._repr_html_()


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("hw synth", "hw synth --set mayo1-r1"),
        ("hw ablation", "hw ablation --set mayo1-r1"),
        ("hw  synth --aes=iterative", "hw synth --set mayo1-r1 --aes iterative"),
        ("hw synth --preset compact --set mayo1-r3", "hw synth --set mayo1-r3 --preset compact"),
        ("hw meds sharing", "hw meds sharing --set meds13220"),
    ],
)
def test_a_name_without_a_set_means_the_paper_s_and_the_result_says_so(monkeypatch, name, command):
    monkeypatch.setattr(storage, "compute", mock.Mock(**NEVER))
    assert stored.result(name).command == command


def test_a_physical_study_without_a_set_means_the_command_s_default():
    assert commands.with_set("physical leakage") == "physical leakage --set mayo1-r3"


@pytest.mark.parametrize("flags", ["--unified", "--n 9 --m 8 --o 3 --k 3", "--set=mayo2-r3"])
def test_a_name_that_chooses_its_set_is_left_alone(flags):
    assert commands.with_set(f"hw synth {flags}") == f"hw synth {flags}"


class Reached(Exception):
    """Stops a job or a command at its first slow call, and holds that call's arguments."""


def first_slow_call(run):
    """Return what ``run`` asks of a tool first, or of ``mayo.physical``."""

    def stop(*arguments, **keywords):
        given = [configuration(x) if isinstance(x, Design) else repr(x) for x in arguments if x]
        raise Reached(given, keywords)

    with (
        mock.patch.object(synthesis, "synthesize", stop),
        mock.patch.object(hw.asic, "synthesize", stop),
        mock.patch.object(routing, "route", stop),
        mock.patch.object(Design, "verilog", stop),
        mock.patch.multiple(physical, leakage=stop, snr=stop, random_faults=stop),
        mock.patch.object(physical, "exhaustive_campaign", stop),
        pytest.raises(Reached) as reached,
    ):
        run()
    return reached.value.args


@pytest.mark.parametrize(
    "job",
    # A simulation first signs on the reference, which is quick only for the smallest sets.
    [x for x in table.JOBS if x.method is not methods.SIMULATION or "mayo1-r1" in x.command],
    ids=lambda job: job.command,
)
def test_a_job_makes_the_call_that_its_command_makes(job):
    arguments, keywords = first_slow_call(job.run)
    by_command = first_slow_call(lambda: run_mayo(*shlex.split(job.command), "--json"))
    assert arguments == by_command[0]
    keywords.pop("progress", None)
    assert keywords.items() <= by_command[1].items()


@pytest.mark.parametrize(
    "command",
    [
        "hw synth --set mayo1-r1",
        "hw synth --set meds9923 --preset high-performance --unified",
        "hw meds sharing --set meds13220",
        "hw meds joint",
        "hw meds blocks --width 2",
    ],
)
def test_a_job_gives_its_commands_json_and_names_the_circuits_behind_it(synthesised, command):
    job = table.find(command)
    data = json.loads(json.dumps(job.run()))
    assert list(map(configuration, job.designs())) == list(map(configuration, synthesised))
    assert data == run_mayo(*shlex.split(command), "--json").json


def test_a_simulation_gives_its_commands_json_without_the_outputs(
    synthesised, quick_circuits, monkeypatch
):
    runs = {"sign": hw.Run("sign", b"a signature", 9, {"P1": 9}, restarts=0, recovery_cycles=2)}
    monkeypatch.setattr(BoundCore, "exercise", mock.Mock(return_value=runs))
    job = jobs.simulation(TOY_SET, **TOY_OPTIONS, minutes=1)
    use_table(monkeypatch, job)
    monkeypatch.setattr(commands, "run_command", mock.Mock(**NEVER))
    fresh, printed = stored.result(job.command), run_mayo(*shlex.split(job.command), "--json").json
    for operation in printed["operations"].values():
        del operation["output"]
    assert fresh.data == printed
    assert set(fresh.tools) == {"amaranth", "verilator"}


def test_the_compact_verifier_synthesises_within_its_budget():
    """The one real core that the quick tests synthesise. Builds of Yosys differ a little."""
    area = table.find("hw synth --set mayo1-r3 --preset compact --only verify").run()
    assert 3_000 < area["luts"] <= 5_000
    assert 0 < area["brams"] <= 8


def test_a_result_records_what_made_it(toy):
    assert (toy.stored, toy.stale, toy.toolkit) == (True, False, mayo.__version__)
    assert (toy.tools["yosys"], len(toy.circuits), type(toy.seconds)) == ("0.69", 1, int)


def why_stale_after(folder, edits):
    """Judge the toy's result with a copy of the package, in whose files some text is replaced."""
    copy = folder.parent / "copy" / "mayo"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("results"))
    shutil.copytree(folder, copy / "analysis" / "papers" / "results")
    for pattern, old, new in edits:
        paths = [x for x in copy.glob(pattern) if old in x.read_text()]
        assert paths, old
        for path in paths:
            path.write_text(path.read_text().replace(old, new))
    program = f"from mayo.analysis.papers import stored; print(stored.result({TOY!r}).why_stale())"
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=copy.parent, env=environment, text=True).strip()


def test_only_an_edit_that_changes_the_circuit_makes_a_result_stale(
    folder, synthesised, monkeypatch
):
    use_table(monkeypatch, jobs.synthesis(TOY_SET, **TOY_OPTIONS, minutes=1))
    storage.save(replace(storage.compute(TOY), tools={}))
    harmless = [
        ("hw/**/*.py", "\nfrom amaranth import", "\n# A new comment.\nfrom amaranth import"),
        ("hw/**/*.py", "Sequencer", "Conductor"),
        ("hw/fpga/placer/*.py", '."""', '. A new sentence."""'),
        ("__init__.py", mayo.__version__, "99.0"),
    ]
    assert why_stale_after(folder, harmless) == "None"
    in_the_alu = [("hw/mayo/circuit/datapath/alu.py", "self.addend ^ ", "self.addend | ")]
    assert why_stale_after(folder, in_the_alu) == "the circuits have changed since"


def test_a_change_of_method_makes_a_result_stale_until_it_is_renewed(toy, monkeypatch):
    changed = methods.SYNTHESIS._replace(
        changes=(*methods.SYNTHESIS.changes, "Carry chains count.")
    )
    use_table(monkeypatch, table.JOBS[0]._replace(method=changed))
    assert toy.later_changes == ("Carry chains count.",)
    assert "STALE: the method has changed since. Carry chains count." in toy.provenance
    assert main([]) == 0
    assert (stored.result(TOY).revision, stored.result(TOY).stale) == (changed.revision, False)


@pytest.mark.parametrize("tool", ["yosys", "amaranth"])
def test_another_version_of_a_tool_is_stale(toy, tool):
    older = replace(toy, tools=toy.tools | {tool: "0.1"})
    assert f"STALE: {tool} {toy.tools[tool]} is installed now" in older.provenance


def test_renewing_leaves_a_current_result_alone(toy, synthesised, capsys):
    assert main([]) == main(["--no-recompute"]) == 0
    assert "None is stale" in capsys.readouterr().out
    assert (stored.result(TOY), len(synthesised)) == (toy, 1)


@pytest.mark.parametrize(("seconds", "expected"), [(5, "1 h 30 min"), (7500, "2 h 5 min")])
def test_renewing_says_how_long_it_takes_before_it_starts(toy, capsys, seconds, expected):
    edit(TOY, circuits=["another"], data={}, seconds=seconds)
    before = stored.result(TOY)
    assert main(["--no-recompute"]) == 1
    plan = capsys.readouterr().out
    assert f"mayo {TOY}: the circuits have changed since ({expected})" in plan
    assert f"Recomputing takes an estimated {expected}" in plan
    assert stored.result(TOY) == before
    assert main([]) == 0
    assert capsys.readouterr().out.startswith(plan)
    assert (stored.result(TOY).data, stored.result(TOY).stale) == (toy.data, False)


@pytest.mark.parametrize(("mishap", "status"), [(KeyboardInterrupt, 130), (hw.ToolFailed, 1)])
def test_renewing_keeps_what_has_finished_and_resumes(
    folder, synthesised, quick_circuits, monkeypatch, mishap, status
):
    first, second, third = (jobs.synthesis(TOY_SET, alus=x, minutes=x) for x in (1, 2, 3))
    use_table(monkeypatch, third, second._replace(run=mock.Mock(side_effect=mishap)), first)
    assert main([]) == status
    finished = [first] if mishap is KeyboardInterrupt else [third, first]
    assert [x.command for x in stored.everything()] == [x.command for x in finished]
    use_table(monkeypatch, third, second, first)
    assert main([]) == 0
    assert len(stored.everything()) == len(synthesised) == 3


def test_renewing_takes_only_the_chosen_results(toy, synthesised):
    edit(TOY, tools={"yosys": "0.1"})
    assert main(["--skip", "custom"]) == main(["--matching", "meds"]) == 2
    assert len(synthesised) == 1
    assert main(["--matching", "synth", "--skip", "meds"]) == 0
    assert stored.result(TOY).tools == toy.tools


@pytest.mark.parametrize("text", ["", "[1]", '{"format": "mayo-stored-result", "version": 1}'])
def test_a_damaged_file_is_named_and_renewed(toy, text):
    storage.path(TOY).write_text(text)
    with pytest.raises(InvalidValue, match=r"alus-1\.json is not a stored result"):
        stored.result(TOY)
    assert main([]) == 0
    assert stored.result(TOY).data == toy.data


@pytest.mark.parametrize("flags", ["--alus 3", "--unified --only verify", "--set meds-toy --s2 2"])
def test_a_synthesis_outside_the_table_records_its_circuit_too(
    folder, synthesised, quick_circuits, monkeypatch, flags
):
    monkeypatch.setattr(commands, "run_command", lambda x: run_mayo(*x.split(), "--json").json)
    assert main(["hw", "synth", *flags.split()]) == 0
    result = stored.result(f"hw synth {flags}")
    assert result.circuits == tuple(design.digest for design in synthesised)
    assert (result.stored, result.stale) == (True, False)
    assert replace(result, circuits=("another",)).stale


def test_a_report_names_the_circuit_and_the_method_of_its_job():
    for job, result in zip(table.JOBS, stored.everything(), strict=True):
        if job.command.startswith(("hw synth", "hw route", "hw sim")):
            read_back = jobs.of_report(job.command, result.data)
            assert read_back.method is job.method
            assert configuration(*read_back.designs()) == configuration(*job.designs())


def test_any_other_command_is_computed_and_stored_but_never_called_current(folder):
    command = "hw latency keygen --message-bytes 5"
    assert main(shlex.split(command)) == 0
    kept, fresh = (stored.result(command, recompute=x) for x in (False, True))
    assert (kept.stored, fresh.stored, kept.stale, fresh.stale) == (True, False, True, False)
    assert kept.data == fresh.data
    assert kept.data["operations"]["keygen"]["phases"]["P1"] == 1 + 58 * 59 // 2
    edit(command, version=4)
    with pytest.raises(InvalidValue, match="version 4"):
        stored.result(command)


@pytest.mark.parametrize("command", ["hw synth --alus 99", "hw meds sharing --set mayo1-r1"])
def test_a_bad_command_fails_with_its_cause(folder, command):
    with pytest.raises(hw.ToolFailed, match=rf"(?s)`mayo {command}.*` failed: .*\w") as caught:
        stored.result(command)
    assert "Traceback" not in str(caught.value)
