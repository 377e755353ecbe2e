"""The masked core at full size: its bytes, its cost, and the evidence that the docs give."""

import hashlib
import json
from pathlib import Path

import pytest

from mayo import Params, hw, kat
from mayo.analysis.papers import stored

ROOT = Path(__file__).parents[2]
P = Params.named("mayo1-r3")
MASKED = hw.Accelerator(P, protection="masked")


@pytest.mark.parametrize("name", ["mayo1-r3", "mayo2-r3", "mayo3-r3", "mayo5-r3"])
def test_it_takes_at_most_3_times_the_cycles(name):
    p = Params.named(name)
    plain, masked = hw.Accelerator(p), hw.Accelerator(p, protection="masked")
    for operation in hw.Accelerator.OPERATIONS:
        assert masked.predict(operation) <= 3 * plain.predict(operation)


def test_the_compact_one_signs_in_under_a_million_cycles():
    compact = hw.Accelerator(P, preset="compact", protection="masked")
    assert compact.options["operations"] == ("keygen", "sign", "verify")
    assert compact.predict("sign") < 1_000_000


def test_it_takes_at_most_2_5_times_the_luts():
    plain = stored.result("hw synth --set mayo1-r3").data["luts"]
    masked = stored.result("hw synth --set mayo1-r3 --protection masked").data["luts"]
    assert masked <= 2.5 * plain


def test_the_compact_one_fits_an_xc7a35t():
    area = stored.result("hw synth --set mayo1-r3 --preset compact --protection masked").data
    assert area["luts"] <= 18_000
    assert area["brams"] <= 35


def test_hardening_adds_at_most_15_percent_to_a_verifier():
    plain = "hw synth --set mayo1-r3 --preset compact --only verify"
    hardened = stored.result(f"{plain} --protection hardened").data["luts"]
    assert hardened <= 1.15 * stored.result(plain).data["luts"]


def test_the_host_never_sends_the_key_itself_unless_its_randomness_is_zero():
    key = bytes(range(24))
    first, second = (MASKED.packets.sign(key, b"", bytes(24)) for _ in range(2))
    assert key[:8] not in first + second
    assert first[8:24] != second[8:24]
    assert bytes(a ^ b for a, b in zip(first[24:48], first[48:72], strict=True)) == key
    assert MASKED.packets.masked_by(bytes).keygen(key)[8:] == bytes(16) + key + bytes(24)


@pytest.mark.full
@pytest.mark.parametrize(
    ("preset", "protection"), [("fast", "masked"), ("compact", "masked"), ("compact", "hardened")]
)
def test_it_passes_the_known_answer_and_restart_vectors_in_the_predicted_cycles(preset, protection):
    core = hw.Accelerator(P, preset=preset, protection=protection)
    inputs = kat.standard_inputs(P, 0)
    cases = json.loads((ROOT / "kat" / "restarts.json").read_text())["cases"]
    with core.session() as device:
        runs = [device.keygen(inputs.secret_key), device.sign(*inputs)]
        assert kat.matches_published(P, *(x.output for x in runs))
        runs.append(device.verify(runs[0].output, runs[1].output, inputs.message))
        assert runs[2].output
        for x in runs:
            assert (
                x.phases == core.predict(x.operation, message_bytes=33, restarts=x.restarts).phases
            )
        for case in (x for x in cases if x["set"] == P.name):
            key, randomizer = (bytes.fromhex(case[x]) for x in ("secret_key", "randomizer"))
            run = device.sign(key, case["message"].encode(), randomizer)
            assert hashlib.sha256(run.output).hexdigest() == case["signature_sha256"]
            assert run.restarts == case["restarts"]
