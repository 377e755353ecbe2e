"""The firmware's modelled cycles: the formula, the record, and the commands that print them."""

import json

import pytest

import mayo
from mayo.analysis.papers import published
from mayo.armv7m import Firmware, predict, studies
from mayo.armv7m.studies import cortex_m4
from mayo.cli import main

TOY = "custom-15-12-4-3-r2"
OPERATIONS = ("keygen", "sign", "verify")


def check_formula(p, costs, within):
    for operation in OPERATIONS:
        predicted = predict(p, operation)
        for figure in ("cycles", "stack_bytes", "ram_bytes"):
            expected = pytest.approx(costs[operation][figure], rel=within)
            assert getattr(predicted, figure) == expected, (operation, figure)


@pytest.mark.parametrize("name", cortex_m4.RECORDED_SETS)
def test_the_formula_agrees_with_the_record(name):
    check_formula(mayo.Params.named(name), studies.record()["sets"][name], within=0.02)


@pytest.mark.parametrize(
    "name",
    [
        "custom-40-38-10-4-r3",
        *(
            pytest.param(name, marks=pytest.mark.full)
            for name in [
                "mayo1-r1",
                "mayo2-r1",
                "arm1",
                "custom-60-66-5-14-r2-nonstrict",
                "custom-128-88-34-3-r3",
                "custom-100-70-12-6-r3",
                "custom-170-96-20-5-r3-l3",
            ]
        ),
    ],
)
def test_the_formula_agrees_with_the_model_on_other_sets(name):
    check_formula(mayo.Params.named(name), cortex_m4.measure_for_record(name), within=0.05)


def test_the_formula_names_bad_input():
    with pytest.raises(TypeError, match="not str"):
        predict(TOY)
    with pytest.raises(mayo.InvalidValue, match="keygen, sign, verify"):
        predict(mayo.Params.named(TOY), "open")


def test_the_record_is_of_this_firmware():
    assert not studies.record()["stale"], "run python -m mayo.armv7m.studies"


def test_the_recorded_firmware_takes_under_three_quarters_of_the_published_cycles():
    record = studies.record()
    names = {row["name"]: row["set"] for row in published.table("parameters", "sizes").rows}
    rows = published.table("parameters", "cycles").where(CPU="Cortex-M4")
    assert len(rows) == 3
    for row in rows:
        for operation in OPERATIONS:
            assert record["sets"][names[row["name"]]][operation]["cycles"] < 0.73 * row[operation]
    small, fast = (record[kind]["mayo1-r3"]["verify"] for kind in ("small_verifier", "sets"))
    assert small["cycles"] < 2 * fast["cycles"]


@pytest.mark.full
@pytest.mark.parametrize("name", cortex_m4.RECORDED_SETS)
def test_the_record_is_what_the_model_gives(name):
    record = studies.record()
    if studies.compiler() != record["compiler"]:
        pytest.skip("the record is from another compiler")
    assert cortex_m4.measure_for_record(name) == record["sets"][name]
    if name in record["small_verifier"]:
        assert cortex_m4.measure_for_record(name, "verify") == record["small_verifier"][name]


def test_the_command_prints_what_a_run_counts_and_says_that_it_is_modelled(capsys):
    run = Firmware(mayo.Params.named(TOY), cpu="m4").keygen(bytes(24))
    assert main(["armv7m", "cycles", "--set", TOY, "--profile"]) == 0
    text = capsys.readouterr().out
    for expected in [f"{run.cycles:,}", f"{run.cycle_profile['mayo_aes_blocks']:,}", "no board"]:
        assert expected in text
    assert main(["armv7m", "cycles", "--set", TOY, "--operations", "verify", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert list(document["operations"]) == ["verify"]
    assert "no board" in document["method"]


def test_the_m7_has_no_cycles_to_study():
    with pytest.raises(mayo.InvalidValue, match='cpu="m4"'):
        studies.cycles(Firmware(mayo.Params.named(TOY)))
