import csv
import io
import json
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from commandline import run_mayo
from examples import blocks, run_blocks
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mayo import InvalidValue, Params, analysis, hw, meds, reference
from mayo.analysis import Sweep, SweepPoint
from mayo.hw.host import bind

TOY = Params(n=7, m=2, o=2, k=1, revision="r2")
SETS, AES, ALUS = ("mayo1-r1", "mayo2-r2"), ("pipelined", "iterative"), (1, 4, 6, 10)
OPERATIONS = ("keygen", "sign", "verify")


@pytest.fixture(scope="module")
def sweep(threads, tmp_path_factory):
    journal = tmp_path_factory.mktemp("sweep") / "journal"
    return analysis.sweep(SETS, alus=np.array(ALUS), aes=AES, executor=threads, journal=journal)


def test_a_sweep_equals_a_loop_over_cores(sweep):
    assert [(x.set, x.aes, x.alus) for x in sweep.points] == list(product(SETS, AES, ALUS))
    assert [(x.set, x.alus) for x in sweep.failed] == [("mayo1-r1", 10)] * 2
    assert "max(k, o) = 9" in sweep.failed[0].error
    for point in set(sweep.points) - set(sweep.failed):
        core = hw.Accelerator(Params.named(point.set), **point.options)
        assert [getattr(point, f"{x}_cycles") for x in OPERATIONS] == [
            *map(core.predict, OPERATIONS)
        ]
        assert point.multipliers == core.multipliers


@pytest.mark.parametrize(
    ("p", "chosen"), [(TOY, {"key_slots": 1}), (meds.Params.named("meds-toy"), {})]
)
def test_every_option_of_a_core_can_be_swept(p, chosen, threads):
    options = {name: [x] for name, x in bind(p, **chosen).core.options.items()}
    (point,) = analysis.sweep(p, **options, executor=threads).points
    assert {name: [getattr(point, name)] for name in options} == options


def test_a_point_without_the_family_s_options_names_the_same_core(threads):
    options = bind(TOY).core.options
    (point,) = analysis.sweep(TOY, **{k: [x] for k, x in options.items()}, executor=threads).points
    assert point.key_slots is None
    assert bind(TOY, **point.options).core.options == options


def test_equal_designs_are_one_point_and_tau_applies_where_it_can(threads):
    grid = {"transposer": ("none", "shift"), "tau": (4, 8, None), "alus": (None, 9)}
    points = analysis.sweep("mayo1-r1", **grid, executor=threads).points
    assert [(x.transposer, x.tau) for x in points] == [("none", None), ("shift", 4), ("shift", 8)]


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 5), st.integers(1, 5)), unique=True)
)
def test_the_front_is_taken_within_each_set(rows):
    points = [SweepPoint(name, memory_bits=x, verify_cycles=y) for name, x, y in rows]
    front = Sweep("modelled", (*points, SweepPoint("a", error="no"))).front(
        "verify", area="memory_bits"
    )
    assert {(x.set, x.memory_bits, x.verify_cycles) for x in front} == {
        a for a in rows if sum(b[0] == a[0] and b[1] <= a[1] and b[2] <= a[2] for b in rows) == 1
    }


def test_a_simulated_point_is_checked_against_the_reference(threads, monkeypatch):
    options = {"method": "simulated", "simulator": "amaranth", "aes": "iterative"}
    (point,) = analysis.sweep(TOY, **options, executor=threads).points
    core = hw.Accelerator(TOY, aes="iterative")
    assert point.sign_cycles == core.predict("sign", restarts=point.restarts)
    monkeypatch.setattr(reference, "compact_key_gen", lambda p, seed: (b"another key", seed))
    (point,) = analysis.sweep(TOY, **options, executor=threads).points
    assert (point.sign_cycles, point.error.partition(":")[0]) == (None, "WrongResult")


@pytest.mark.full
def test_a_substituted_part_gets_no_answer_of_the_stock_circuit(threads, tmp_path, monkeypatch):
    from mayo.hw.mayo.circuit.datapath import column

    class Inverting(column.Alu):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            m.d.comb += self.result.eq(~self.vector)
            return m

    def error(**running):
        options = {"method": "simulated", "simulator": "amaranth", "aes": "iterative"}
        return analysis.sweep(TOY, **options, **running).points[0].error

    assert error(journal=tmp_path / "journal", executor=threads) is None
    monkeypatch.setattr(column, "Alu", Inverting)
    assert error(journal=tmp_path / "journal", executor=threads).startswith("WrongResult")
    assert "another circuit" in error(jobs=1)


@pytest.mark.full
def test_a_synthesised_point_is_what_yosys_gives():
    sweep = analysis.sweep(TOY, method="synthesised", aes="iterative")
    area, (point,) = hw.Accelerator(TOY, aes="iterative").synthesize(), sweep.front()
    assert (point.luts, point.logic_delay_ns) == (area.luts, area.logic_delay_ns)
    assert f"{area.tool}, without routing" in sweep._repr_html_()


def test_csv_and_json_read_back(sweep, tmp_path):
    path = tmp_path / "sweep"
    as_saved_by_a_spreadsheet = sweep.to_csv().replace("True", "TRUE").replace("\n", "\r\n")
    for data in (
        sweep.to_csv().encode(),
        json.dumps(sweep.to_dict()).encode("utf-16"),
        as_saved_by_a_spreadsheet.encode("utf-8-sig"),
    ):
        path.write_bytes(data)
        assert Sweep.load(path) == sweep
    path.write_text(sweep.to_csv() * 2)
    assert Sweep.load(path).points == sweep.points * 2


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(text=st.text("=+-@'\t\n\",1aé ", min_size=1))
def test_text_stays_text_in_a_csv(tmp_path, text):
    sweep = Sweep("modelled", (SweepPoint(text, error=text),))
    (row,) = csv.DictReader(io.StringIO(sweep.to_csv()))
    assert not row["error"].startswith(tuple("=+-@\t\n"))
    (tmp_path / "sweep").write_text(sweep.to_csv(), encoding="utf-8")
    assert Sweep.load(tmp_path / "sweep") == sweep


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda x: x.to_csv()[:-30], "cut short"),
        (lambda x: x.to_csv().replace("sweep,1", "sweep,2"), "version 2"),
        (lambda x: x.to_csv().replace(",pipelined,4,", ",pipelined,four,"), "point 2: alus"),
        (lambda x: x.to_csv() + replace(x, method="simulated").to_csv(), "one method"),
        (lambda x: replace(x, method="synthesised").to_csv(), "point 1: luts"),
        (lambda x: json.dumps(x.to_dict())[:-9], "not valid JSON"),
        (lambda x: json.dumps(x.to_dict() | {"points": [1]}), "point 1"),
        (lambda x: "{}", "not the CSV or JSON of a sweep"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(sweep, tmp_path, damage, cause):
    (tmp_path / "sweep").write_text(damage(sweep))
    with pytest.raises(InvalidValue, match=cause):
        Sweep.load(tmp_path / "sweep")


@pytest.mark.parametrize(
    "arguments",
    [
        {"aes": "fast"},
        {"alus": [1, 0]},
        {"alus": []},
        {"alu": 1},
        {"banked": "no"},
        {"method": "guessed"},
        {"simulator": "verilator"},
        {"exclude_cells": "*_lpflow_*"},
        {"device": "LFE5U-85F"},
    ],
)
def test_a_bad_argument_is_named_before_any_work(arguments, journals):
    with pytest.raises(InvalidValue, match=next(iter(arguments))):
        analysis.sweep("mayo1-r1", **arguments)
    assert not journals.exists()


def test_the_plot_draws_each_front(sweep):
    (ax,) = sweep.plot("verify").axes
    drawn = [tuple(place) for line in ax.lines if line.get_gid() for place in line.get_xydata()]
    assert drawn == [(x.multipliers, x.verify_cycles) for x in sweep.front("verify")]


def test_the_papers_designs_are_hollow_and_said_to_be_vivados(sweep):
    (ax,) = Sweep("synthesised", (replace(sweep.points[0], luts=1000),)).plot().axes
    assert "Yosys" in ax.get_xlabel()
    assert [(len(x.get_facecolors()), "Vivado" in x.get_label()) for x in ax.collections] == [
        (0, True)
    ] * 2


def test_the_default_set_is_the_one_to_use():
    (point,) = run_mayo("hw", "sweep", "--alus", 5, "--jobs", 1, "--json").json["points"]
    assert point["set"] == "mayo1-r3"


def test_the_command_writes_reads_and_plots(sweep, tmp_path):
    path, image = tmp_path / "sweep.csv", tmp_path / "front.svg"
    grid = "--set", ",".join(SETS), "--aes", ",".join(AES), "--alus", "1,4:6:2,10", "--jobs", 1
    outcome = run_mayo("hw", "sweep", *grid, "-o", path)
    assert (outcome.status, outcome.err.count("failed"), Sweep.load(path)) == (1, 2, sweep)
    assert run_mayo("hw", "sweep", "--load", path, "--json").json == sweep.to_dict()
    shown = run_mayo("hw", "sweep", "--load", path, "--plot", image).out
    assert shown.count("*") == sweep._repr_html_().count("*") == len(sweep.front())
    assert "<svg" in image.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("-o", "old.csv"), "exists already"),
        (("-o", "new.txt"), "ends in .csv"),
        (("--plot", "new.bmp"), "ends in .png"),
        (("-o", "old.csv", "--force", "--journal", "old.csv"), "both the journal"),
        (("-o", "old.csv", "--force", "--load", "old.csv"), "is an input"),
        (("--journal", "old.csv"), "not a journal"),
        (("--load", "old.csv", "--alus", "1"), "runs nothing"),
        (("--area", "luts"), "modelled sweep's area"),
        (("--banked", "maybe"), "neither yes nor no"),
        (("--set", "mayo1"), "which revision"),
    ],
)
def test_bad_usage_loses_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / "old.csv").write_text("kept")
    outcome = run_mayo("hw", "sweep", *arguments)
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "kept")


def test_a_missing_matplotlib_is_reported_before_the_work(tmp_path, monkeypatch, journals):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "mayo.analysis.plots.style", raising=False)
    outcome = run_mayo("hw", "sweep", "--plot", tmp_path / "front.png")
    assert (outcome.status, 'pip install ".[notebooks]"' in outcome.err) == (2, True)
    assert not journals.exists()


@pytest.mark.parametrize("page", ["sweeps.md", "papers.md"])
def test_the_example_in_the_docs_runs(page, capsys):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    run_blocks(blocks(text)[:1])
    assert len(capsys.readouterr().out.splitlines()) > 3
