"""A set with a weakness that the model cannot price is never said to meet its level."""

import csv
import io
from itertools import product

import pytest
from commandline import run_mayo

import mayo
from mayo import Params, analysis, keyfiles
from mayo.params import find_schedule
from mayo.params.schedules import standard_schedule
from mayo.scheme import MAYO

MAYO1 = {"n": 88, "m": 80, "o": 8, "k": 10, "revision": "r3"}
ROOMY = {"n": 110, "m": 96, "o": 20, "k": 5, "revision": "r3"}
# Z[0][1] + Z[1][3] = Z[0][3] + Z[1][1] makes a 2 x 2 minor zero, whatever f is.
ONE_BAD_MINOR = [
    [11, 1, 3, 2, 6],
    [1, 4, 14, 5, 0],
    [3, 14, 8, 13, 10],
    [2, 5, 13, 12, 9],
    [6, 0, 10, 9, 7],
]
# A factor, found by Singular, of the official schedule's minor without row 6 and column 6.
DIVISOR = "5f830a48cc957adaefcb16f355d60ad56832b9238d1ce4e406fa1ac1093d0e9fbde1b6198e093558"
WEAK = {
    "an f that divides a minor": (MAYO1 | {"f_tail": [int(c, 16) for c in DIVISOR]}, "singular"),
    "the round-2 schedule": (MAYO1 | {"schedule": standard_schedule(10)}, "singular"),
    "a bad minor": (ROOMY | {"n": 130, "schedule": ONE_BAD_MINOR}, "singular"),
    "dependent emulsifiers": (
        MAYO1 | {"n": 112, "m": 104, "k": 14, "strict": False},
        "k(k+1)/2 <= m",
    ),
    "an odd m": (MAYO1 | {"m": 79, "n": 81, "strict": False}, "m even"),
    "round 2 with another schedule": (
        ROOMY | {"n": 130, "revision": "r2", "schedule": find_schedule(5)},
        "prescribes",
    ),
    "a schedule too large to check": (
        {"n": 170, "m": 160, "o": 11, "k": 15, "revision": "r3", "schedule": standard_schedule(15)},
        "cannot be checked",
    ),
}


@pytest.mark.parametrize(("arguments", "cause"), WEAK.values(), ids=WEAK)
def test_every_form_of_the_verdict_names_the_weakness(arguments, cause, tmp_path):
    p = Params(**arguments)
    result = analysis.estimate(p)
    assert result.bounds[0] >= result.required_bits  # by the formulas alone it would meet it
    document = result.to_dict()
    assert result.standing == document["standing"] == "unsettled"
    for shown in (result.verdict, document["unpriced"][0], MAYO.security_warnings(p)[0]):
        assert cause in shown
        assert "meets" not in shown
        assert "above" not in shown

    key = mayo.PrivateKey.from_bytes(p, bytes(24), backend="reference")
    keyfiles.write_key(key, tmp_path / "old")
    copied = run_mayo(
        "keygen", "--from", tmp_path / "old", "-o", tmp_path / "new", "--on", "reference"
    )
    assert f"warning: {result.verdict}" in copied.err


@pytest.mark.parametrize("command", ["estimate", "params"])
def test_the_commands_say_so_of_a_non_strict_set(command):
    name = "custom-112-104-8-14-r3-nonstrict"
    text = " ".join(run_mayo(command, "--set", name).out.split())
    assert analysis.estimate(Params.named(name)).verdict in text
    document = run_mayo(command, "--set", name, "--json").json
    assert document.get("sets", [document])[0]["standing"] == "unsettled"


def test_a_sound_schedule_or_f_of_ones_own_meets_the_level():
    own_schedule = Params(**ROOMY | {"n": 130}, schedule=find_schedule(5, seed=1))
    own_f = Params(**MAYO1, f_tail=(10, 15, 2, 1))
    for p in (own_schedule, own_f):
        assert not p.has_defaults
        assert (analysis.estimate(p).standing, MAYO.security_warnings(p)) == ("meets", [])


def test_no_small_default_set_has_a_singular_submatrix():
    """An estimate takes this for granted, and for a larger m leaves it to a chance of 2^-100."""
    for m, k in product(range(2, 32, 2), range(1, 8)):
        if k * (k + 1) // 2 <= m:
            assert Params(n=60, m=m, o=m, k=k, revision="r3").singular_submatrix() is None


def test_a_set_that_a_priced_attack_breaks_is_below_its_level_all_the_same():
    result = analysis.estimate(Params(**MAYO1, level=3, schedule=standard_schedule(10)))
    assert result.standing == "below"
    assert any("singular" in note for note in result.notes)


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [
        ("custom-80-80-8-10-r3", "round2", "MinRank"),
        ("custom-170-80-60-2-r2", "round2", "intersection"),
        ("mayo2-r2", "arm", "wedge"),
    ],
)
def test_an_older_model_does_not_vouch_for_a_set_past_a_threshold_that_it_lacks(name, model, cause):
    result = analysis.estimate(Params.named(name), model=model)
    assert result.margin > 0
    assert (result.standing, cause in result.verdict) == ("unsettled", True)


def test_a_search_marks_what_it_cannot_price():
    name = "custom-112-104-8-14-r3-nonstrict"
    command = "search", "--n", 112, "--m", 104, "--o", 8, "--k", 14, "--nonstrict"
    document = run_mayo(*command, "--json").json
    assert name in document["unsettled"]
    assert list(document["unpriced"]) == [name]
    assert "waived" in document["summary"]
    as_csv = run_mayo(*command, "--csv")
    assert [row["unsettled"] for row in csv.DictReader(io.StringIO(as_csv.out))] == ["True"]
    assert "cannot price" in as_csv.err
    row = next(line for line in run_mayo(*command).out.splitlines() if line.startswith(name))
    assert "*" in row
