import subprocess
import sys
from fractions import Fraction
from functools import cache
from itertools import count
from math import comb, log2, prod

import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st

from mayo import BackendUnavailable, InvalidValue, Params, analysis
from mayo.analysis.security.formulas import classic, xl
from mayo.params.shape import Shape

ATTACKS = ("direct", "kipnis_shamir", "reconciliation", "intersection", "claw")


def bits(name, model="round2"):
    return analysis.estimate(Params.named(name), model=model).bits


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("mayo1-r2", (156, 303, 197, 355, 169)),
        ("mayo2-r2", (155, 211, 167, 228, 141)),
        ("mayo3-r2", (224, 416, 262, 482, 229)),
        ("mayo5-r2", (296, 546, 334, 629, 298)),
    ],
)
def test_table_5_1_of_the_specification(name, row):
    assert [bits(name)[attack] for attack in ATTACKS] == pytest.approx(row, abs=1)


@pytest.mark.parametrize(("name", "cost"), [("mayo2-r1", 105.2), ("mayo2-r2", 112.6)])
def test_the_wedge_attack_costs_what_cryptographic_estimators_says(name, cost):
    assert bits(name)["wedge"] == pytest.approx(cost, abs=0.05)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("arm1-old", (503, 10_218, 462)),
        ("arm1", (896, 13_216, 330)),
        ("arm3-old", (1_040, 27_324, 833)),
        ("arm3", (1_728, 34_560, 588)),
        ("arm5-old", (1_848, 56_826, 1_235)),
        ("arm5", (3_520, 77_440, 852)),
    ],
)
def test_table_2_of_the_arm_paper(name, row):
    assert analysis.arm_paper_sizes(Params.named(name)) == row


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("arm1", (145, 146, 249, 287)),
        ("arm3", (211, 212, 371, 426)),
        ("arm5", (277, 275, 493, 565)),
    ],
)
def test_table_3_of_the_arm_paper_in_whole_bits(name, row):
    # Its last two columns were computed for the old parameters.
    new, old = bits(name, "arm"), bits(f"{name}-old", "arm")
    ours = new["direct"], new["reconciliation"], old["kipnis_shamir"], old["intersection"]
    assert [round(x) for x in ours] == pytest.approx(row, abs=1)


@cache
def plain_degree(N, M):
    def coefficient(d):
        return sum((-1) ** i * comb(M, i) * comb(N + d - 2 * i, N) for i in range(d // 2 + 1))

    return next(d for d in count() if coefficient(d) <= 0)


@cache
def plain_xl(N, M):
    """The specification's formula, in exact integers and with no shortcut."""
    costs = (
        16 ** (N - n) * 36 * 3 * comb(n + plain_degree(n, M), n) ** 2 * comb(n + 2, 2)
        for n in range(min(N, M - 1) + 1)
    )
    return min(costs, default=0)


@given(st.integers(1, 70))
def test_degrees_are_those_of_the_series(M):
    assert list(xl.operating_degrees(M)) == [plain_degree(N, M) for N in range(M)]


@given(st.integers(4, 120), st.integers(2, 60), st.integers(1, 14))
def test_the_pruned_direct_attack_is_the_minimum_over_all_choices(n, m, k):
    def cost(a, l):
        repeated = plain_xl(m - a - l, m - a) + plain_xl(a - 1, a - 1)
        return 16**l * repeated + (m - a - l + 1) * plain_xl(a, a)

    choices = [(0, 0)] + [
        (a, l)
        for a in range(1, m)
        for l in range(m - a + 1)
        if n * k > max((a + 1) * (m - l - a + 1), a * (m - l) - (a - 1) ** 2 + l)
    ]
    attack = classic.direct(Shape(n, m, 1, k, "r2", 1), 36)
    reported = attack.parameters["a"], attack.parameters["l"]
    assert attack.bits == pytest.approx(log2(min(cost(*choice) for choice in choices)))
    assert reported in choices
    assert attack.bits == pytest.approx(log2(cost(*reported)))


@pytest.mark.parametrize("name", ["mayo1-r3", "mayo1-r2", "mayo3-r1", "custom-8-2-2-1-r2"])
def test_the_restart_probability_is_that_of_a_rank_defect(name):
    p = Params.named(name)
    exact = 1 - prod(1 - Fraction(16**i, 16 ** (p.k * p.o)) for i in range(p.m))
    assert analysis.estimate(p).restart_probability == pytest.approx(float(exact), rel=1e-12, abs=0)


def test_the_claw_bound_is_no_break():
    result = analysis.estimate(Params.named("mayo2-r3"), model="round2")
    assert result.bits["claw"] < result.required_bits == 143
    assert (result.weakest, round(result.margin, 1)) == ("direct", 5.3)
    assert "ignores the cost of finding the collision" in result.notes[0]


def test_an_attack_that_does_not_apply_is_absent():
    assert "wedge" not in bits("mayo1-r2")
    p = Params(n=50, m=32, o=20, k=2, revision="r2")
    assert analysis.estimate(p).attacks["intersection"].parameters["images"] >= 2
    assert not any("n < 3o" in attack for attack in analysis.estimate(p).not_modelled)
    result = analysis.estimate(p, model="round2")
    assert "intersection" not in result.bits
    assert any("n < 3o" in attack for attack in result.not_modelled)


@pytest.mark.parametrize("model", ["round2", "arm"])
def test_every_form_of_a_result_says_what_is_not_modelled(model):
    command = "estimate", "--set", "mayo1-r1", "--model", model
    html = analysis.estimate(Params.named("mayo1-r1"), model=model)._repr_html_()
    for shown in (run_mayo(*command).out, run_mayo(*command, "--json").out, html):
        for attack in ("MinRank, which applies to this set", "Asanuma", "Furue", "forgery"):
            assert attack in shown


def test_the_command_takes_dimensions():
    document = run_mayo("estimate", "--n", 66, "--m", 64, "--o", 7, "--k", 10, "--json").json
    assert (document["weakest"], document["below_level"]) == ("geometric", True)
    assert document["bits"]["direct"] == pytest.approx(126.1, abs=0.05)
    assert run_mayo("estimate").status == 2


def test_bad_arguments_name_their_cause():
    with pytest.raises(InvalidValue, match="round2, arm"):
        analysis.estimate(Params.named("arm1"), model="best")
    with pytest.raises(TypeError, match=r"Params\.named"):
        analysis.estimate("arm1")


@pytest.mark.parametrize("gates", [0, -1, float("nan"), float("inf")])
def test_bad_gates_are_refused(gates):
    assert run_mayo("estimate", "--set", "mayo1-r3", f"--gates={gates}").status == 2


def test_the_gates_of_a_multiplication_scale_every_attack_but_the_claw():
    p = Params.named("mayo2-r1")
    ours, theirs = analysis.estimate(p).bits, analysis.estimate(p, gates=16).bits
    assert len(ours) == 11
    assert ours.pop("claw") == theirs.pop("claw")
    assert {x: bits - log2(36 / 16) for x, bits in ours.items()} == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("name", "standing", "label"),
    [
        ("mayo1-r3", "meets", None),
        ("mayo2-r3", "unsettled", "mayo:"),
        ("mayo1-r2", "below", "warn"),
    ],
)
def test_the_verdict_and_keygen_are_in_proportion(name, standing, label, tmp_path):
    for gates in 16, 36:
        assert analysis.estimate(Params.named(name), gates=gates).standing == standing
    made = run_mayo("keygen", "--set", name, "-o", tmp_path / "key", "--on", "reference", "--json")
    assert made.json["below_level"] == ("warning" in made.err) == (standing == "below")
    assert (standing in made.err and label in made.err) if label else not made.err


def test_an_unsettled_verdict_gives_a_range_about_the_published_one():
    result = analysis.estimate(Params.named("mayo2-r3"))
    assert result.bounds == pytest.approx((140.8, 146.3), abs=2)
    assert "{:.1f} to {:.1f}".format(*result.bounds) in result.verdict


def test_each_attack_shows_its_source_choices_and_status():
    lines = run_mayo("estimate", "--set", "mayo2-r3").out.splitlines()
    rows = {line.split()[0]: line for line in reversed(lines) if line}
    assert all(x in rows["geometric"] for x in ("2026/2247", "heuristic", "a=5 h=46"))
    assert all(x in rows["schur_macaulay"] for x in ("2026/2181", "conjectured", "161.3"))


@pytest.mark.parametrize(("model", "before"), [("round2", 149.6), ("2026", 127.0)])
def test_one_variable_fewer_is_a_cliff(model, before):
    result = analysis.estimate(Params.named("custom-81-64-13-5-r3"), model=model)
    (step,) = (x for x in result.neighbours if x.change == "n - 1")
    assert (step.name, step.weakest, step.cliff) == ("custom-80-64-13-5-r3", "wedge", True)
    assert (step.bits + step.loss, step.bits) == pytest.approx((before, 114.3), abs=0.05)
    assert any("cliff" in note for note in result.notes)


def test_costs_fall_in_the_years_of_their_sources():
    result = analysis.estimate(Params.named("mayo1-r2"))
    assert list(result.by_year) == [1998, 2008, 2021, 2026]
    assert list(result.by_year.values()) == pytest.approx([303, 197, 156, 129], abs=0.5)


def test_an_attack_of_the_users_own_counts_like_any_other():
    p, power = Params.named("mayo1-r3"), [1]
    mine = analysis.KnownAttack("mine", lambda p, gates: power[0] * p.n, source="a sketch")
    result = analysis.estimate(p, attacks=[mine])
    assert (result.weakest, result.margin, result.standing) == ("mine", 88 - 143, "below")
    assert result.neighbours[0].bits == 87
    assert "a sketch" in result._repr_html_()
    power[0] = 2
    assert analysis.estimate(p, attacks=[mine]).weakest == "geometric"
    for attack, cause in [
        (analysis.KnownAttack("wedge", mine.cost), "that of another"),
        (analysis.KnownAttack("odd", lambda p, gates: float("nan")), "not a number"),
        (analysis.KnownAttack("odd", lambda p, gates: "12"), "not a number"),
    ]:
        with pytest.raises(InvalidValue, match=cause):
            analysis.estimate(p, attacks=[attack])


def test_a_missing_extra_is_reported_with_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptographic_estimators.MAYOEstimator", None)
    with pytest.raises(BackendUnavailable, match=r'pip install "\.\[estimators\]"'):
        analysis.cross_check(Params.named("mayo2-r2"))


@pytest.mark.full
@pytest.mark.parametrize(("name", "direct_gap"), [("mayo2-r2", 0), ("custom-70-64-9-8-r2", 1.5)])
def test_cryptographic_estimators_agrees(name, direct_gap):
    # In the second set nk equals Hashimoto's bound for a = l = 17, which only they admit.
    pytest.importorskip("cryptographic_estimators")
    theirs, ours = analysis.cross_check(Params.named(name)), bits(name)
    assert theirs.pop("claw") == pytest.approx(ours.pop("claw") + 1, abs=0.5)
    assert theirs.pop("direct") == pytest.approx(ours.pop("direct") - direct_gap, abs=0.1)
    assert theirs == pytest.approx(ours, abs=0.1)


def test_a_warning_of_a_weak_set_loads_no_hardware_papers_or_arrays():
    program = (
        "import sys, mayo; from mayo.scheme import MAYO\n"
        "assert MAYO.security_warnings(mayo.Params.named('mayo1-r2'))\n"
        "print({'mayo.hw', 'mayo.analysis.papers', 'mayo.jobs', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_every_name_of_the_package_loads_and_is_listed():
    assert [getattr(analysis, name).__name__ for name in analysis.__all__] == analysis.__all__
    assert {*analysis.__all__, "plots"} <= set(dir(analysis))
    assert not hasattr(analysis, "published")
