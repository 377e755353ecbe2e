import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from unittest import mock

import pytest
from commandline import run_mayo

import mayo
from mayo import InvalidValue, hw
from mayo.analysis.papers import stored
from mayo.analysis.papers.stored import judging
from mayo.analysis.papers.stored.__main__ import main
from mayo.analysis.papers.stored.jobs import job
from mayo.analysis.papers.stored.recipes import Recipe
from mayo.hw import tools
from mayo.hw.fpga import synthesis
from mayo.hw.fpga.synthesis import Area, Synthesis
from mayo.hw.verilog.design import Design

PACKAGE = Path(mayo.__file__).parent
TOY = "hw synth --set custom-9-8-3-3-r2 --aes iterative --alus 1"
NEVER = {"side_effect": AssertionError("this takes minutes")}


@pytest.fixture
def synthesised(monkeypatch):
    """Stand in for Yosys 0.69, and list the designs that it is given."""
    designs = []

    def synthesize(design, blocks, target="xc7", liberty=None):
        designs.append(design)
        return Synthesis(7, 7, 7, 7, 1.0, dict.fromkeys(blocks.values(), Area(3, 3, 3, 3)), "Yosys")

    monkeypatch.setattr(synthesis, "synthesize", synthesize)
    monkeypatch.setattr(Recipe, "versions", lambda self: {"yosys": "0.69"})
    monkeypatch.setattr(Recipe, "installed_versions", lambda self: {"yosys": "0.69"})
    return designs


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "FOLDER", tmp_path / "results")
    stored.FOLDER.mkdir()
    return stored.FOLDER


@pytest.fixture
def toy(folder, synthesised):
    stored.store(TOY)
    return stored.result(TOY)


def edit(folder, **changes):
    (path,) = folder.iterdir()
    record = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: x for key, x in record.items() if x is not None}))


def judged_after(folder, edits):
    """Judge the toy's result with a copy of the package, in whose files some text is replaced."""
    copy = folder.parent / "copy" / "mayo"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("results"))
    shutil.copytree(folder, copy / "analysis" / "papers" / "results")
    for pattern, old, new in edits:
        paths = [x for x in copy.glob(pattern) if old in x.read_text()]
        assert paths, old
        for path in paths:
            path.write_text(path.read_text().replace(old, new))
    program = (
        "from mayo.analysis import stored; from mayo.analysis.papers.stored.recipes import Recipe; "
        "Recipe.installed_versions = lambda self: {'yosys': '0.69'}; "
        "print(stored.everything()[0].provenance)"
    )
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=copy.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "elaborating" in done.stderr
    return done.stdout.strip()


def test_a_stored_result_is_used_without_computing():
    with mock.patch.object(stored, "_compute", **NEVER):
        result = stored.result("hw ablation")
    text = stored.describe(result, stored.Judgement())
    assert text.startswith("Stored result of `mayo hw ablation` (amaranth")


def test_unchanged_sources_need_no_elaboration(toy):
    with mock.patch.object(Design, "verilog", **NEVER):
        assert not toy.stale
        assert toy.provenance.endswith(", yosys 0.69).")
        assert f"<p>{toy.provenance}</p>" in toy._repr_html_()


def test_comments_and_renames_leave_a_result_current(toy, folder):
    edits = [
        ("hw/**/*.py", "\nfrom amaranth import", "\n# A new comment.\nfrom amaranth import"),
        ("hw/**/*.py", "Sequencer", "Conductor"),
    ]
    assert judged_after(folder, edits) == toy.provenance


def test_an_edited_circuit_is_stale(toy, folder):
    edits = [("hw/mayo/circuit/alu.py", " ^ product", " | product")]
    assert "STALE: the circuits have changed" in judged_after(folder, edits)


def test_a_substituted_circuit_is_stale_though_no_file_has_changed(toy, monkeypatch):
    from mayo.hw.mayo.circuit.alu import Alu

    stock = Alu.elaborate

    def elaborate(self, platform):
        from amaranth import Print

        m = stock(self, platform)
        m.d.sync += Print("mine")
        return m

    monkeypatch.setattr(Alu, "elaborate", elaborate)
    assert "STALE: the circuits have changed" in toy.provenance
    altered = stored.result(TOY, recompute=True)
    assert not altered.stale
    monkeypatch.setattr(Alu, "elaborate", stock)
    assert (altered.stale, toy.stale) == (True, False)


def test_a_changed_script_is_stale_and_a_comment_in_it_is_not(toy, monkeypatch):
    files = synthesis.find_target("xc7").FILES
    (name,) = (name for name in files if "synth_xilinx" in files[name])
    monkeypatch.setitem(files, name, files[name] + "\n# A new comment.\n")
    assert not toy.stale
    monkeypatch.setitem(files, name, files[name].replace("synth_xilinx", "synth_xilinx -nodsp"))
    assert "STALE: the flow's script has changed" in toy.provenance


@pytest.mark.parametrize("tool", ["yosys", "amaranth"])
def test_another_version_of_a_tool_is_stale(toy, tool):
    older = replace(toy, tools=toy.tools | {tool: "0.1"})
    assert f"STALE: {tool} {toy.tools[tool]} is installed now" in older.provenance


def test_judging_installs_no_tool_and_says_what_it_could_not_check(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("MAYO_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(tools, "_install", mock.Mock(**NEVER))
    result = stored.Result(TOY, {"yosys": "0.1"}, stored.sources_digest(None), {}, True)
    assert not result.stale
    assert result.provenance.endswith("Not checked against yosys, which is not installed.")


def test_without_amaranth_changed_sources_are_not_guessed_at(toy, monkeypatch):
    monkeypatch.setattr(metadata, "distributions", lambda name: [])
    monkeypatch.setattr(Design, "verilog", mock.Mock(**NEVER))
    changed = replace(toy, sources="older")
    assert not changed.stale
    assert "Not checked against the circuits" in changed.provenance
    assert "the circuits" not in toy.provenance


def test_renewing_restamps_an_unchanged_circuit_without_recomputing(toy, folder, synthesised):
    edit(folder, sources="older")
    assert main([]) == 0
    assert (stored.result(TOY), len(synthesised)) == (toy, 1)


def test_renewing_never_restamps_a_changed_circuit(toy, folder, synthesised, capsys):
    edit(folder, sources="older", circuits=["another"], data={})
    before = stored.result(TOY)
    assert main(["--no-recompute"]) == 1
    assert capsys.readouterr().out == f"mayo {TOY}: the circuits have changed since\n"
    assert stored.result(TOY) == before
    assert main([]) == 0
    assert (stored.result(TOY), len(synthesised)) == (toy, 2)


def test_renewing_takes_only_the_chosen_results(toy, folder, synthesised):
    edit(folder, tools={"yosys": "0.1"})
    assert main(["--skip", "custom"]) == main(["--matching", "meds"]) == 2
    assert len(synthesised) == 1
    assert main(["--matching", "synth", "--skip", "meds"]) == 0
    assert stored.result(TOY) == toy


def test_version_1_is_read_and_stale_for_want_of_a_circuit(toy, folder):
    edit(folder, version=1, sources="older", circuits=None, script=None)
    old = stored.result(TOY)
    assert (old.data, old.tools, old.stale) == (toy.data, toy.tools, True)
    assert pickle.loads(pickle.dumps(old)) == old


@pytest.mark.parametrize("text", ["", "[1]", '{"format": "mayo-stored-result", "version": 2}'])
def test_a_damaged_file_is_named(folder, text):
    (folder / "hw-synth.json").write_text(text)
    with pytest.raises(InvalidValue, match=r"hw-synth\.json is not a stored result"):
        stored.result("hw synth")


def test_any_other_command_is_computed_stored_and_recomputed_on_request(folder):
    assert main(["hw", "latency", "keygen", "--message-bytes", "5"]) == 0
    command = "hw latency keygen --message-bytes 5"
    kept, fresh = (stored.result(command, recompute=x) for x in (False, True))
    assert (kept.stored, fresh.stored, kept.stale) == (True, False, False)
    assert kept.data == fresh.data
    assert kept.data["operations"]["keygen"]["phases"]["P1"] == 1711
    edit(folder, version=3)
    with pytest.raises(InvalidValue, match="version 1 or 2"):
        stored.result(command)


@pytest.mark.parametrize(
    "command",
    [
        "hw synth --alus 99",
        "hw synth --preset balanced",
        "hw sim keygen --set meds-toy",
        "hw ablation --set meds-toy",
        "hw meds sharing --set mayo1-r1",
    ],
)
def test_a_bad_command_fails_with_its_cause(folder, synthesised, command):
    with pytest.raises(hw.ToolFailed, match=rf"(?s)`mayo {command}` failed: .*\w") as caught:
        stored.result(command)
    assert "Traceback" not in str(caught.value)


@pytest.mark.parametrize(
    "command",
    [
        "hw synth",
        "hw synth --set=mayo3-r1 --schedule paper --no-banked --tau 2",
        "hw synth --set meds9923 --preset high-performance --unified",
        "hw synth --set meds13220 --dsps 40 --only verify",
        "hw meds sharing --preset high-performance",
        "hw meds joint",
        "hw meds blocks --width 2",
    ],
)
def test_a_job_gives_its_commands_json_and_names_the_circuits_behind_it(synthesised, command):
    work = job(command)
    data = json.loads(json.dumps(work.run()))
    assert [repr(x.build) for x in work.designs] == [repr(x.build) for x in synthesised]
    assert data == run_mayo(*command.split(), "--json").json


def test_a_simulation_calls_the_library_and_gives_its_commands_json(folder, monkeypatch):
    command = "hw sim verify --set custom-9-8-3-3-r2 --aes iterative --alus 1"
    monkeypatch.setattr(stored, "_run_command", mock.Mock(**NEVER))
    fresh = stored.result(command)
    assert fresh.data == run_mayo(*command.split(), "--json").json
    assert (set(fresh.tools), fresh.stale) == ({"amaranth", "verilator"}, False)


def test_the_sources_hold_every_module_that_shapes_a_circuit():
    program = (
        "import sys, mayo.hw, mayo.hw.verilog.emission, mayo.hw.mayo.circuit.top;"
        "import mayo.hw.meds.circuit.top, mayo.hw.meds.circuit.harness;"
        "print(*{getattr(x, '__module__', '') for name, module in list(sys.modules.items())"
        " if name.startswith('mayo.hw') for x in vars(module).values()})"
    )
    used = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    paths = (path for pattern in judging.SOURCES for path in PACKAGE.glob(pattern))
    hashed = {".".join(x.relative_to(PACKAGE.parent).with_suffix("").parts) for x in paths}
    ours = {name for name in used if name.startswith("mayo.")}
    left = ours - {name.removesuffix(".__init__") for name in hashed}
    assert len(ours) > 50
    assert {x for x in left if not re.match(r"mayo\.(_support|errors|scheme)", x)} == set()


def test_every_stored_result_is_a_library_call_and_names_the_tool_that_made_it():
    results = stored.everything()
    assert results
    for result in results:
        has_area = re.search(r'"(LUT|luts|gate_equivalents)"', json.dumps(result.data))
        used = ["yosys" if has_area else "verilator", *["nextpnr-ecp5"] * ("seed" in result.data)]
        assert set(result.tools) == {"amaranth", *used}
        assert list(job(result.command).recipe.tools) == used


@pytest.mark.full
def test_no_stored_result_is_stale_or_slow_to_judge():
    results = stored.everything()
    assert [x.command for x in results if x.sources != stored.sources_digest(None)] == []
    assert [x.command for x in results if x.stale] == []
