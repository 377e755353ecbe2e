"""Stored sweeps and searches: the first release's, and files as people save them."""

import csv
import io
import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from commandline import run_mayo
from hypothesis import HealthCheck, given, settings
from untidy import damaged

from mayo import InvalidValue, Params, analysis
from mayo.analysis import Sweep, SweepPoint
from mayo.analysis.sweeps import files

SAMPLES = Path(__file__).with_name("samples")
CSV, JSON = ((SAMPLES / f"version-1.{x}").read_text() for x in ("csv", "json"))
FIRST = ("mayo1-r2", "pipelined", 1, "fast", True, True, "none", None, True, 29964, 92072, 46193)
AREA = {
    "luts": 12345,
    "ffs": 6000,
    "brams": 20.5,
    "dsps": 0,
    "logic_delay_ns": 4.125,
    "tool": "Y 1",
}


def unpickled(name, release=1):
    return pickle.loads((SAMPLES / f"version-{release}-{name}.pickle").read_bytes())


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "sweep").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Sweep.load(tmp_path / "sweep")

    return load


@pytest.fixture(scope="module")
def synthesised():
    points = [x if x.error else replace(x, **AREA) for x in unpickled("sweep").points]
    return Sweep("synthesised", tuple(points))


def test_the_first_releases_sweep_opens_and_is_written_the_same(load, threads):
    old = unpickled("sweep")
    assert old.points[0] == SweepPoint(*FIRST, 0, 78, 634944, *[None] * 7)
    assert [x.alus for x in old.front()] == [1, 5]
    assert load(CSV) == load(JSON) == old == pickle.loads(pickle.dumps(old))
    new = analysis.sweep(
        "mayo1-r2", alus=[1, 5, 99], transposer=["none", "shift"], executor=threads
    )
    # Today's core has other figures, and all else is as it was.
    figures = "keygen_cycles", "sign_cycles", "verify_cycles", "memory_bits"
    points = [
        replace(now, **{name: getattr(then, name) for name in figures})
        for now, then in zip(new.points, old.points, strict=True)
    ]
    for sweep in (old, replace(new, points=tuple(points))):
        assert (sweep.to_csv(), json.dumps(sweep.to_dict(), indent=2) + "\n") == (CSV, JSON)


def test_the_first_releases_search_and_estimate_open():
    old, new = (
        unpickled("search"),
        analysis.search(n=(80, 88), m=(72, 80), o=8, k=(9, 10), model="round2"),
    )
    assert old.settings.items() < new.settings.items()

    def alike(x):  # since Python 3.12, sum() rounds the last bit better than it did for this sample
        probability = pytest.approx(x.restart_probability, 1e-14, 0)
        # That release's core had a shorter pipeline.
        return x._replace(restart_probability=probability, cycles=pytest.approx(x.cycles, 0.1))

    rows = {
        "feasible": tuple(map(alike, new.feasible)),
        "front": tuple(map(alike, new.front)),
        "named": tuple(
            x._replace(
                candidate=alike(x.candidate), dominated_by=x.dominated_by and alike(x.dominated_by)
            )
            for x in new.named
        ),
    }
    # That release placed none of the specification's further sets, of which this is one.
    assert new.unsettled == ("custom-146-58-58-1-r3",)
    assert old == replace(new, settings=old.settings, further=(), unsettled=(), edges={}, **rows)
    assert all(
        old.front[0].name in x for x in (old.to_csv(), old._repr_html_(), str(old.to_dict()))
    )
    estimate = analysis.estimate(Params.named("mayo1-r2"), model="round2")
    assert unpickled("estimate") == estimate
    assert unpickled("estimate").to_dict() == estimate.to_dict()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.pickle")), ids=lambda path: path.stem)
def test_a_stored_pickle_opens_in_a_fresh_interpreter(path):
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).to_dict()['format'])"
    with open(path, "rb") as file:
        printed = subprocess.check_output([sys.executable, "-c", program], stdin=file, text=True)
    assert path.stem.rpartition("-")[2] in printed


def test_the_second_releases_pickles_open_whole():
    estimate, search, sweep = (unpickled(name, 2) for name in ("estimate", "search", "sweep"))
    now = analysis.estimate(Params.named("mayo2-r3"))
    assert (estimate.bits, estimate.verdict) == (pytest.approx(now.bits), now.verdict)
    assert [x.name for x in estimate.neighbours] == [x.name for x in now.neighbours]
    assert (search.examined, len(search.further), "mayo2-r3" in search.unsettled) == (8, 8, True)
    assert search.front[0].name in search._repr_html_()
    assert [(x.set, x.verify_cycles, x.s2) for x in sweep.points[::2]] == [
        ("mayo1-r3", 5080, None),
        ("meds13220", 787350, 7),
    ]


def test_the_second_releases_sweeps_with_clocks_open_and_are_written_the_same():
    # The release wrote these files, of both schemes' cores, from areas and clocks that we made up.
    csv_path, json_path = SAMPLES / "version-2-routed.csv", SAMPLES / "version-2-asic.json"
    routed, asic = Sweep.load(csv_path), Sweep.load(json_path)
    assert routed.to_csv() == csv_path.read_text()
    assert json.dumps(asic.to_dict(), indent=2) + "\n" == json_path.read_text()
    assert (routed.points[1].key_slots, routed.points[1].clock_mhz) == (2, 71.25)
    assert (asic.points[-1].s2, asic.points[-1].area_um2, len(asic.failed)) == (7, 7100000.5, 3)


def saved(text, change=str, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(change, row) for row in csv.reader(io.StringIO(text)))
    return out.getvalue()


def grouped(mark):
    return lambda x: f"{int(x):,}".replace(",", mark) if x.isdigit() else x


SAVED_AS = {
    "semicolons": lambda x: saved(x, delimiter=";"),
    "decimal commas": lambda x: saved(x, lambda c: c.replace(".", ","), delimiter=";"),
    "tabs": lambda x: saved(x, delimiter="\t").encode("utf-16"),
    "all quoted": lambda x: saved(x, quoting=csv.QUOTE_ALL),
    "sep": lambda x: "sep=;\n" + saved(x, delimiter=";"),
    "title": lambda x: 'My sweep; by set, format 1\n"an open quote\n\n' + x,
    "blank rows": lambda x: "\n,,,\n" + x.replace("\n", "\n \n" + "," * 26 + "\n"),
    "comment": lambda x: x + "# to be run again\n",
    "upper case": lambda x: saved(x, lambda c: c if ":" in c else c.upper()),
    "padded": lambda x: saved(x, lambda c: f"  {c}\xa0"),
    "spaces after commas": lambda x: saved(x, delimiter="|", quoting=1).replace("|", ", "),
    "index column": lambda x: "".join(f",{line}\n" for line in x.splitlines()),
    "whole floats": lambda x: saved(x, lambda c: f"{c}.0" if c.isdigit() else c),
    "thousands and decimals": lambda x: saved(x, lambda c: f"{int(c):,.2f}" if c.isdigit() else c),
    "NA": lambda x: saved(x, lambda c: c or "NA"),
    "thousands commas": lambda x: saved(x, grouped(",")),
    "thousands points": lambda x: saved(x, grouped("."), delimiter=";"),
    "thousands spaces": lambda x: saved(x, grouped("\u202f"), delimiter=";"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_csv_reads_the_same_however_it_was_saved(load, synthesised, form):
    assert load(SAVED_AS[form](synthesised.to_csv())) == synthesised


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV.replace("92072", "-92072"), "point 1: sign_cycles"),
        (CSV.replace("92072", "0"), "point 1: sign_cycles"),
        (CSV.replace("92072", "92072.5"), "point 1: sign_cycles"),
        (CSV.replace("92072", "9.21E+04"), "plain digits"),
        (CSV.replace("92072", "92.000"), "point 1: 92.000 may have decimals or thousands"),
        (CSV.replace("92072", "9" * 5000), r"10\^15"),
        (CSV.replace("92072", ""), "point 1: sign_cycles is missing"),
        (CSV.replace("634944,,,", "634944,,,nan1"), "point 1: brams"),
        (CSV.replace("pipelined", "fast"), "aes must be pipelined or iterative"),
        (CSV.replace("ffs", "luts"), "luts is there twice"),
        (CSV.replace("\n", "\nmayo1-r2\n", 1), "line 2: .*cut short"),
        (CSV.partition("\n")[2], "no header"),
        (JSON.replace("92072", "-1"), "point 1: sign_cycles"),
        (JSON.replace("92072", "true"), "point 1: sign_cycles"),
        (JSON.replace('"brams": null', '"brams": 1' + "0" * 400), "point 1: brams"),
        (JSON.replace('"brams": null', '"brams": NaN'), "point 1: brams"),
        (JSON.replace('"mayo1-r2"', r'"\ud800"'), "set must be valid Unicode"),
        (JSON.replace('"tool": null', '"s1": 1'), "no core has all"),
    ],
    ids=lambda x: x[:30],
)
def test_an_absurd_figure_is_refused_in_a_short_message(load, text, cause):
    with pytest.raises(InvalidValue, match=cause) as refusal:
        load(text)
    assert len(str(refusal.value).rpartition("sweep: ")[2]) < 200


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(data=damaged(CSV.encode()) | damaged(JSON.encode()))
def test_a_damaged_file_is_refused_or_can_be_shown_and_stored(load, data):
    try:
        sweep = load(data)
    except InvalidValue:
        return
    assert sweep._repr_html_().encode()
    assert load(json.dumps(sweep.to_dict())) == sweep


def test_an_endless_or_huge_file_is_refused(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.write(JSON.encode())
        file.truncate(files.MOST_BYTES + 1)
    for path, cause in {"/dev/zero": "not the CSV or JSON", tmp_path / "huge": "limit"}.items():
        outcome = run_mayo("hw", "sweep", "--load", path)
        assert (outcome.status, cause in outcome.err) == (2, True)


def test_a_caveat_on_the_delay_is_kept_and_shown(load, synthesised):
    sweep = Sweep("synthesised", (replace(synthesised.points[0], untimed="RAM128X1S"),))
    assert load(sweep.to_csv()) == sweep
    assert "RAM128X1S are not timed" in sweep._repr_html_()


def test_a_users_label_stays_text(load):
    label = r"<b>My $\core$"
    sweep = load(CSV.replace("mayo1-r2", label))
    assert (sweep.points[0].set, "<b>" in sweep._repr_html_()) == (label, False)
    assert sweep.plot()._repr_png_().startswith(b"\x89PNG")
