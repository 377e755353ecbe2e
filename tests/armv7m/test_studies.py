"""The figures that the documentation claims, and the commands that print them."""

import json
import re
from pathlib import Path

import pytest

import mayo
from mayo.armv7m import Firmware, studies
from mayo.cli import main

TOY = "custom-15-12-4-3-r2"
MANUAL = Path(__file__).parents[2] / "docs" / "armv7m.md"


def command(capsys, *arguments, status=0):
    assert main(["armv7m", *arguments]) == status
    captured = capsys.readouterr()
    return json.loads(captured.out) if "--json" in arguments else captured.out + captured.err


def test_the_default_firmware_beats_the_papers_cycles_with_key_expansion_included():
    cost = studies.measure(Firmware(mayo.Params(n=66, m=64, o=7, k=10, revision="r2")), samples=2)
    assert cost.sign_instructions < 42_981_000 / 8
    assert cost.verify_instructions < 5_703_000 / 1.8
    assert cost.verify_ram_bytes < cost.sign_ram_bytes < 20_000


def test_table_4_shows_the_papers_gains(capsys):
    old, k14, new = command(capsys, "table4", "--samples", "1", "--json")["rows"]
    assert [row["set"] for row in (old, k14, new)] == ["arm1-old", "arm1-k14", "arm1"]
    assert 2.5 < old["sign_instructions"] / new["sign_instructions"] < 2.8
    for figure in ("sign_instructions", "verify_instructions"):
        assert old[figure] > 1.1 * k14[figure] > 1.1 * 1.7 * new[figure]
    # k^2 passes over P1, each converting and multiplying two blocks an entry, are most of it.
    floor = 10**2 * (59 * 60 // 2) * 2 * (28 + 27)
    assert floor < new["sign_instructions"] < 1.4 * floor


@pytest.mark.parametrize("evaluation", ["shared", pytest.param("pairwise", marks=pytest.mark.full)])
def test_the_cost_steps_up_after_a_multiple_of_32(evaluation):
    costs = studies.cost_by_m([30, 32, 34], n=40, o=6, k=6, evaluation=evaluation)
    below, at, above = (costs[m].sign_instructions for m in (30, 32, 34))
    assert abs(at / below - 1) < 0.05
    assert above / at > 1.4


@pytest.mark.full
def test_the_square_solver_fails_about_once_in_sixteen_and_the_full_one_hardly_ever():
    p = mayo.Params.named("custom-15-10-4-3-r2")
    square = studies.failure_rate(Firmware(p, solver="square"), signatures=250)
    assert square.modelled_rate == pytest.approx(1 / 16 + 1 / 256, abs=1e-4)
    assert 0.03 < square.rate < 0.11
    full = studies.failure_rate(Firmware(p), signatures=50)
    assert full.modelled_rate == pytest.approx(16**-3, rel=0.1)
    assert (full.systems, full.failures) == (50, 0)


def test_operation_counts_follow_the_paper_but_for_its_m_in_place_of_n(capsys):
    result = command(capsys, "counts", "--json")
    assert (result["format"], result["version"]) == ("mayo-armv7m-counts", 1)
    assert {x["algorithm"]: (x["counted"], x["quoted_value"]) for x in result["operations"]} == {
        "eliminate": (4160, 4160),
        "eval_const": (2211 + 66, 2211 + 64),
        "eval_polar_const": (2 * (2211 + 66), 2 * (2211 + 64)),
        "eval_leak": (14, 14),
        "eval_polar_leak": (14, 14),
    }
    assert re.search(r"bitslice_32 +28\nmultiply +27", command(capsys, "counts", "--set", TOY))


def test_measure_prints_what_a_run_counts(capsys):
    run = Firmware(mayo.Params.named(TOY)).sign(bytes(24), bytes(32), bytes(24))
    assert run.restarts == 0
    text = command(capsys, "measure", "--set", TOY)
    assert re.search(f"{run.instructions:,} +{run.ram_bytes:,}", text)
    assert "not cycles" in text
    result = command(capsys, "measure", "--set", TOY, "--expanded", "--json")
    assert result["sign_instructions"] < run.instructions
    assert result["compiler"].startswith("ziglang ")


def test_trace_fails_when_signing_leaks(capsys):
    assert command(capsys, "trace", "--set", TOY).count("identical") == 2
    leaky = ["trace", "--set", TOY, "--evaluation", "variable-time"]
    assert command(capsys, *leaky, status=1).count("DIFFERENT") == 2
    assert command(capsys, *leaky, "--json", status=1)["same_blocks"] is False


def test_restarts_prints_both_rates(capsys):
    arguments = "restarts", "--set", TOY, "--signatures", "30"
    result = command(capsys, *arguments, "--json")
    assert result["systems"] == 30 + result["failures"]
    assert "for random matrices: 0.0664" in command(capsys, *arguments)


@pytest.mark.parametrize("options", [(), ("--solver", "square"), ("--evaluation", "pairwise")])
def test_the_default_export_is_a_set_that_meets_its_level(capsys, tmp_path, options):
    assert "warning" not in command(capsys, "export", "-o", str(tmp_path), *options).lower()
    assert '#define MAYO_NAME "mayo1-r3"' in (tmp_path / "mayo_params.h").read_text()
    assert not any("WARNING" in path.read_text() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (("--set", "mayo1-r1"), "bits below level 1"),
        (("--set", "arm1", "--json"), "bits below level 1"),
        (("--evaluation", "variable-time"), "leaks the secret key"),
    ],
)
def test_weak_firmware_says_so_on_the_terminal_and_in_every_file(
    capsys, tmp_path, options, warning
):
    assert main(["armv7m", "export", "-o", str(tmp_path), *options]) == 0
    assert warning in capsys.readouterr().err
    for path in tmp_path.iterdir():
        assert warning in path.read_text().splitlines()[1]


def test_export_keeps_existing_files(capsys, tmp_path):
    arguments = "export", "-o", str(tmp_path / "new" / "mayo")
    assert "mayo.h" in command(capsys, *arguments, "--set", "mayo1-r2")
    assert "--force" in command(capsys, *arguments, "--set", "mayo2-r3", status=2)
    files = command(capsys, *arguments, "--set", "mayo2-r3", "--force", "--json")["files"]
    [header] = [Path(name) for name in files if name.endswith("mayo_params.h")]
    assert "#define MAYO_SIGNATURE_BYTES 239\n" in header.read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ("measure", "--samples", "0"),
        ("trace", "--secrets", "1"),
        ("restarts", "--signatures", "-1"),
    ],
)
def test_a_count_too_small_is_bad_usage(capsys, arguments):
    assert "must be at least" in command(capsys, *arguments, status=2)


def test_the_manuals_examples_run(capsys):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})
    assert re.fullmatch(r"\d+ \d+ \d+\n", capsys.readouterr().out)
