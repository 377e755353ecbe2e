import pytest
from commandline import run_mayo
from small_targets import MASKED, PLAIN, SMALL, together

from mayo import physical
from mayo.cli import physical as commands
from mayo.hw.sim.instrumented import Place

pytestmark = [together, pytest.mark.usefixtures("elaborated")]
CORE = "--set", SMALL.name, "--aes", "iterative"


@pytest.fixture
def elaborated(monkeypatch):
    """Give the commands the cores that other tests have elaborated, which takes seconds each."""
    chosen = commands._target

    def known(args):
        target = chosen(args)
        return next((core for core in (PLAIN, MASKED) if repr(core) == repr(target)), target)

    monkeypatch.setattr(commands, "_target", known)


def test_the_status_says_whether_a_core_leaks():
    plain = run_mayo("physical", "leakage", *CORE, "--traces", 200, "--json")
    assert (plain.status, plain.json["format"]) == (1, "mayo-physical-leakage")
    assert plain.json["peaks"] == physical.leakage(PLAIN, traces=200).to_dict()["peaks"]
    masked = run_mayo("physical", "leakage", *CORE, "--protection", "masked", "--traces", 50)
    assert (masked.status, "at order 2" in masked.out) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ("leakage", "--traces", 16),
        ("faults", "--faults", 3, "--places", "engine.intake.keccak.lane24", "--csv"),
    ],
)
def test_an_inconclusive_test_says_so_and_does_not_succeed(arguments):
    outcome = run_mayo("physical", *arguments, *CORE)
    assert (outcome.status, "inconclusive" in outcome.out + outcome.err) == (1, True)


@pytest.mark.parametrize("flags", [(), ("--firmware",), ("--protection", "masked")])
def test_the_default_set_is_of_round_3(flags, monkeypatch):
    monkeypatch.setattr(physical, "places", lambda target: {target.params.name: Place(1)})
    assert "mayo1-r3" in run_mayo("physical", "places", *flags).out


def test_the_other_commands(tmp_path):
    faults = run_mayo("physical", "faults", *CORE, "--faults", 30, "--kinds", "skip", "--csv")
    assert (faults.status, len(faults.out.splitlines())) == (1, 31)
    place = "--places", "engine.verdict.outcome", "--kinds", "zero", "--operation", "verify"
    every = run_mayo("physical", "faults", *CORE, "--exhaustive", *place, "--jobs", 1, "--json")
    assert (every.status, sum(every.json["counts"].values())) == (1, PLAIN.predict("verify"))
    assert "engine.intake.seed" in run_mayo("physical", "places", *CORE).out
    peak = run_mayo("physical", "snr", *CORE, "--traces", 500, "--json").json["peaks"]["P1"]
    assert peak["signal"] > peak["noise"] / 4
    firmware = "--firmware", "--set", SMALL.name, "--traces", 2
    written = run_mayo("physical", "traces", *firmware, "-o", tmp_path / "a.trs").out.split()
    assert sorted(written) == sorted(map(str, tmp_path.iterdir()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("leakage", "--set", "meds13220"), "simulated for MAYO"),
        (("leakage", "--set", "mayo1-r3,mayo2-r3"), "of one set"),
        (("leakage", "--unified"), "simulated for MAYO"),
        (("leakage", "--firmware", "--alus", 2), "option of a core"),
        (("leakage", "--protection", "masked", "--schedule", "paper"), "masked core cannot"),
        (("leakage", "--protection", "masked", "--only", "verify"), "no secret to mask"),
        (("faults", *CORE, "--places", "vinigar"), "did you mean 'vinegar'"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    outcome = run_mayo("physical", *arguments)
    assert (outcome.status, cause in outcome.err) == (2, True)
