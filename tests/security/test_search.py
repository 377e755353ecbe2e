import csv
import io
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st

from mayo import InvalidParameters, InvalidValue, Params, analysis, armv7m, hw, kat
from mayo.analysis.pareto import pareto_front
from mayo.params.names import parse_name

RANGES = {"n": range(78, 98, 2), "m": (64, 71, 72, 80), "o": range(7, 17), "k": (4, 8, 10)}
OPTIONS = "--n", "78:96:2", "--m", "64,71-72,80", "--o", "7..16", "--k", "4,8,10"


@pytest.fixture(scope="module")
def result():
    return analysis.search(**RANGES)


def undominated(points):
    return [
        a
        for a in points
        if not any(b != a and all(x <= y for x, y in zip(b, a, strict=True)) for b in points)
    ]


@pytest.mark.parametrize("objectives", [2, 3])
@given(data=st.data())
def test_the_front_is_what_nothing_dominates(objectives, data):
    points = data.draw(st.lists(st.tuples(*[st.integers(0, 9)] * objectives), max_size=60))
    assert pareto_front(points, lambda point: point) == sorted(undominated(points))


@pytest.mark.parametrize(
    "costs",
    [
        lambda i: (1, 1),
        lambda i: (i, -i),
        lambda i: (1, 1, 1),
        lambda i: (i, -i, i % 7),
        lambda i: (i % 7, i, -i),
    ],
)
def test_a_front_of_every_point_takes_n_log_n_comparisons(costs):
    comparisons = 0

    def counted(compare):
        def method(a, b):
            nonlocal comparisons
            comparisons += 1
            return compare(a, b)

        return method

    methods = {name: counted(getattr(float, name)) for name in ("__lt__", "__le__", "__gt__")}
    Cost = type("Cost", (float,), methods)
    points = [tuple(map(Cost, costs(i))) for i in range(1024)]
    assert len(pareto_front(points, lambda point: point)) == 1024
    assert comparisons < 5 * 1024 * 10


def test_the_search_equals_a_loop_over_whole_parameter_sets(result):
    costs, valid = {}, 0
    for n, m, o, k in product(*RANGES.values()):
        with suppress(InvalidParameters):
            p = Params(n=n, m=m, o=o, k=k, revision="r3")
            valid += 1
            if analysis.estimate(p).margin >= 0:
                cycles = hw.Accelerator(p).predict("sign").cycles
                costs[p.name] = p.public_key_bytes, p.signature_bytes, cycles
    assert (result.examined, result.valid) == (10 * 4 * 10 * 3, valid)
    assert {x.name: x.costs for x in result.feasible} == costs
    assert [x.costs for x in result.front] == sorted(undominated(list(costs.values())))
    assert 1 < len(result.front) < len(costs) < valid


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ({"margin": 12}, lambda x: x.bits >= 155),
        ({"m_multiple": 32}, lambda x: x.m == 64),
        ({"max_public_key_bytes": 1456}, lambda x: x.public_key_bytes <= 1456),
        ({"max_signature_bytes": 239}, lambda x: x.signature_bytes <= 239),
        ({"max_restart_probability": 1e-3}, lambda x: x.k * x.o >= x.m + 2),
        ({"avoid_minrank": True}, lambda x: x.n - x.o >= x.m),
    ],
)
def test_a_constraint_removes_just_the_sets_that_fail_it(result, constraint, holds):
    kept = analysis.search(**RANGES, **constraint).feasible
    assert kept == tuple(filter(holds, result.feasible))
    assert 0 < len(kept) < len(result.feasible)


def test_a_claw_bound_below_the_official_ones_must_be_asked_for():
    small_m = {"n": 100, "m": 62, "o": 16, "k": 4, "model": "arm"}
    assert "claw bound" in analysis.search(**small_m).summary
    assert len(analysis.search(**small_m, ignore_claw=True).front) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"max_signature_bytes": 100, "margin": 5}, "signature <= 100 bytes"),
        ({"max_signature_bytes": 300, "margin": 99}, "level 1 with a margin of 99 bits"),
        ({"o": 2}, "ko >= m"),
        ({"n": 150, "m": 128, "k": 15, "o": 9}, "k <= 14, for a round-3 schedule"),
    ],
)
def test_an_empty_result_names_what_removed_the_most(arguments, cause):
    empty = analysis.search(**RANGES | arguments)
    assert empty.front == ()
    assert empty.summary.endswith(f"removed by: {cause}.")


def test_named_sets_are_placed_against_the_front(result):
    places = {place.candidate.name: place for place in result.named}
    assert places["arm1"].fails == ("level 1",)
    assert "mayo3-r3" not in places
    official = places["mayo1-r3"]
    assert official.dominated_by in result.front
    assert undominated([official.candidate.costs, official.dominated_by.costs]) == [
        official.dominated_by.costs
    ]
    alone = analysis.search(n=88, m=80, o=8, k=10).named
    assert [x.candidate.name for x in alone if x.position == "on the front"] == ["mayo1-r3"]


def test_the_table_csv_json_and_html_hold_the_same_front(result, tmp_path):
    names = [x.name for x in result.front]
    assert [x["name"] for x in run_mayo("search", *OPTIONS, "--json").json["front"]] == names
    path = tmp_path / "front.csv"
    assert run_mayo("search", *OPTIONS, "--csv", "--output", path).status == 0
    rows = list(csv.DictReader(io.StringIO(path.read_text())))
    assert [(row["name"], row["format_version"]) for row in rows] == [(x, "1") for x in names]
    for shown in (run_mayo("search", *OPTIONS).out, result._repr_html_(), path.read_text()):
        assert all(word in shown for word in [*names, "Asanuma"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"n": range(10**12)},
        {"n": []},
        {"k": 33},
        {"level": 2},
        {"margin": float("nan")},
        {"m_multiple": 0},
        {"max_restart_probability": 2},
        {"operation": "fly"},
        {"objective": "beauty"},
        {"cliff_distance": 99},
        {"gates": 0},
    ],
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises(InvalidValue, match=next(iter(arguments))):
        analysis.search(**arguments)


@pytest.mark.parametrize("text", ["90:80", "a", "", "1:5:0", "600"])
def test_a_bad_range_is_bad_usage(text):
    assert run_mayo("search", "--n", text).status == 2


@pytest.mark.parametrize("on", ["numba", pytest.param("rtl", marks=pytest.mark.full)])
def test_a_set_that_the_search_found_gives_the_references_bytes(result, on):
    p = result.front[0].params
    assert p.name.startswith("custom")
    records = kat.generate(p, requests=kat.standard_requests(2), on="reference")
    report = kat.check(io.BytesIO("".join(kat.response_text(p, records)).encode()), on=on)
    assert (report.params, report.records, report.mismatches) == (p, 2, ())


def test_no_set_of_the_front_is_below_its_level_and_the_unsettled_are_marked(result):
    estimates = [analysis.estimate(x.params) for x in result.front]
    assert all(min(x.bits[a] for a in x.bits if a != "claw") >= 143 for x in estimates)
    unsettled = {x.params.name for x in estimates if x.standing == "unsettled"}
    assert unsettled == {x.name for x in result.front} & set(result.unsettled)
    assert "mayo2-r3" in result.unsettled
    lenient = analysis.search(**RANGES, gates=16)
    assert {analysis.estimate(x.params).standing for x in lenient.front} == {"meets"}


def test_a_distance_from_cliffs_removes_the_sets_next_to_one():
    ranges = {"n": range(80, 86), "m": 64, "o": 13, "k": 5, "model": "round2"}
    kept = [[x.n for x in analysis.search(**ranges, cliff_distance=d).feasible] for d in (0, 1, 2)]
    # The wedge attack applies from n = 80 down; and from n = 83 down with one more oil variable.
    assert kept[0] == [81, 82, 83, 84, 85]
    for n in kept[0]:
        near = analysis.estimate(Params(n=n, m=64, o=13, k=5, revision="r3"), model="round2")
        assert (n in kept[1]) == (not any(x.cliff for x in near.neighbours))
    assert 81 not in kept[1]
    assert set(kept[2]) < set(kept[1])


@pytest.mark.parametrize(
    ("objective", "cost"),
    [
        ("public-key", lambda x: x["public_key_bytes"]),
        ("signature", lambda x: x["signature_bytes"]),
        ("sum", lambda x: x["public_key_bytes"] + x["signature_bytes"]),
        ("cycles", lambda x: x["cycles"]),
    ],
)
def test_an_objective_sorts_the_same_front(result, objective, cost):
    front = run_mayo("search", *OPTIONS, "--objective", objective, "--json").json["front"]
    assert list(map(cost, front)) == sorted(cost(x._asdict()) for x in result.front)


@pytest.mark.parametrize(
    ("objective", "figure"), [("firmware-cycles", "cycles"), ("firmware-ram", "ram_bytes")]
)
def test_a_firmware_objective_takes_the_front_over_its_own_figure(result, objective, figure):
    def costs(point):
        predicted = getattr(armv7m.predict(parse_name(point.name)[0], "verify"), figure)
        return point.public_key_bytes, point.signature_bytes, predicted

    options = *OPTIONS, "--objective", objective, "--operation", "verify"
    front = run_mayo("search", *options, "--json").json["front"]
    found = [(x["public_key_bytes"], x["signature_bytes"], x[f"firmware_{figure}"]) for x in front]
    assert set(found) == set(undominated(list(map(costs, result.feasible))))
    assert found == sorted(found, key=lambda point: point[2])
    text = " ".join(run_mayo("search", *options).out.split())
    assert f"{front[0]['firmware_cycles']:,} {front[0]['firmware_ram_bytes']:,}" in text
    assert "no board has run this" in text
    first = next(csv.DictReader(io.StringIO(run_mayo("search", *options, "--csv").out)))
    assert int(first["firmware_ram_bytes"]) == front[0]["firmware_ram_bytes"]


def test_the_ranges_are_shown_and_a_set_on_their_edge_is_flagged():
    shown = run_mayo("search", "--n", "90:94", "--m", 64, "--o", 16, "--k", 4).out
    assert "n = 90:94, m = 64" in " ".join(shown.split())
    assert "edge of the ranges (n = 94)" in shown
    assert not analysis.search(n=range(90, 96), m=(64, 66), o=16, k=4).edges


def test_the_specifications_34_sets_are_placed():
    found = [analysis.search(n=88, m=80, o=8, k=10, level=x).further for x in (1, 3, 5)]
    assert list(map(len, found)) == [9, 12, 13]
    places = {x.candidate.name: x for x in found[0]}
    assert places["mayo1-r3"].on_front
    assert places["custom-77-66-11-6-r3"].candidate.bits == pytest.approx(142.41, abs=0.01)


def test_an_attack_of_the_users_own_reaches_the_workers(result, tmp_path, monkeypatch):
    monkeypatch.setattr("mayo.analysis.security.search_parts._PART", 700)
    mine = analysis.KnownAttack("mine", lambda p, gates: 100 if p.k == 4 else None)
    kept = analysis.search(**RANGES, attacks=[mine], jobs=2).feasible
    assert kept == tuple(x for x in result.feasible if x.k != 4) != result.feasible
    with pytest.raises(InvalidValue, match="no journal"):
        analysis.search(**RANGES, attacks=[mine], journal=tmp_path / "journal")


def test_a_progress_bar_shows_on_request(monkeypatch, capsys):
    monkeypatch.setattr("mayo._support.notices._DELAY_SECONDS", 0)
    for progress in (False, True):
        analysis.search(n=88, m=80, o=8, k=(9, 10), progress=progress)
        assert ("0/2" in capsys.readouterr().err) == progress


@pytest.mark.full
def test_the_manual_shows_the_front_of_the_default_search(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from docs.tables.parameters import FRONT

    assert {(x.n, x.m, x.o, x.k) for x in analysis.search().front} == set(FRONT)
