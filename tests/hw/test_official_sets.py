"""Full-size cores in Verilator: known answers, cycles and area."""

import hashlib
import json
from pathlib import Path

import pytest

from mayo import Params, hw, kat, reference
from mayo.analysis.papers import hardware_paper
from mayo.params.official import SETS

KAT = Path(__file__).parents[2] / "kat"
RESTARTS = json.loads((KAT / "restarts.json").read_text())["cases"]
OPERATIONS = ("keygen", "sign", "verify")
SHARE_OF_THE_PAPER = {"pipelined": (0.55, 0.35, 0.80), "iterative": (1.00, 0.50, 1.00)}
P = Params.named("mayo1-r1")
level_1 = pytest.mark.xdist_group("mayo1-r1 core")


@pytest.fixture(scope="module")
def core():
    """One core for all tests of level 1, since each new one takes seconds to elaborate."""
    return hw.Accelerator(P)


def check_first_record(core):
    inputs = kat.standard_inputs(core.params)
    keygen, sign = core.keygen(inputs.secret_key), core.sign(*inputs)
    assert kat.matches_published(core.params, keygen.output, sign.output)
    verify = core.verify(keygen.output, sign.output, inputs.message)
    assert verify.output is True
    assert core.verify(keygen.output, sign.output, inputs.message[1:]).output is False
    for run in (keygen, sign, verify):
        prediction = core.predict(run.operation, message_bytes=33, restarts=run.restarts)
        assert (run.cycles, run.phases) == (prediction, prediction.phases)


def flipped(data, position):
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


@level_1
def test_the_core_writes_the_whole_official_response_file():
    text = "".join(kat.response_text(P, kat.generate(P, on="rtl")))
    assert hashlib.sha256(text.encode()).hexdigest() == kat.published_digests(P)["file"]


@level_1
def test_the_core_passes_its_first_record_in_the_predicted_cycles(core):
    check_first_record(core)
    assert kat.check(KAT / "records" / "mayo1-r1.rsp", on="rtl").passed


@level_1
def test_the_core_rejects_a_changed_message_salt_signature_and_key(core):
    inputs = kat.standard_inputs(P, 1)
    pk, signature = core.keygen(inputs.secret_key).output, core.sign(*inputs).output
    message = inputs.message
    assert core.verify(pk, signature, message).output
    for changed in [
        (pk, signature, flipped(message, -1)),
        *((pk, flipped(signature, i), message) for i in (0, 296, 297, -1)),
        *((flipped(pk, i), signature, message) for i in (0, 15, 16, -1)),
        *((pk, x, message) for x in (b"", signature[:-1], signature + b"\0", signature * 200)),
    ]:
        assert core.verify(*changed).output is False


@level_1
@pytest.mark.parametrize("length", [0, 135, 136, 137, 100_000])
def test_messages_of_any_length_stream_in(core, length):
    sk, message = bytes(range(24)), (bytes(range(251)) * 400)[:length]
    sign = core.sign(sk, message, bytes(24))
    assert sign.output == reference.sign(P, reference.expand_sk(P, sk), message, bytes(24))
    verify = core.verify(core.keygen(sk).output, sign.output, message)
    assert verify.output
    assert sign.cycles == core.predict("sign", message_bytes=length)
    assert verify.cycles == core.predict("verify", message_bytes=length)


@pytest.mark.parametrize("aes", SHARE_OF_THE_PAPER)
@pytest.mark.parametrize("name", ["mayo1-r1", "mayo3-r1", "mayo5-r1"])
def test_the_cycles_are_within_the_targets_on_the_paper_s_multipliers(name, aes):
    p = Params.named(name)
    core, paper = hw.Accelerator(p, aes=aes), hardware_paper.cycles(p, aes)
    assert core.multipliers <= p.k * (p.k * p.o + 1)
    for operation, share in zip(OPERATIONS, SHARE_OF_THE_PAPER[aes], strict=True):
        assert core.predict(operation) <= share * paper[operation]


@pytest.mark.full
@pytest.mark.parametrize("preset", ["fast", "compact"])
@pytest.mark.parametrize("name", SETS)
def test_every_set_passes_its_known_answers_and_restart_vectors(name, preset):
    core = hw.Accelerator(Params.named(name), preset=preset)
    check_first_record(core)
    records = list(kat.read_records(KAT / "records" / f"{name}.rsp"))
    assert records
    for record in records:
        inputs = record.inputs(core.params)
        public_key, signature = core.keygen(inputs.secret_key).output, core.sign(*inputs).output
        assert record.answered(core.params, public_key, signature) == record
        assert core.verify(public_key, signature, inputs.message).output is True
    for case in RESTARTS:
        if case["set"] == name:
            sk, randomizer = bytes.fromhex(case["secret_key"]), bytes.fromhex(case["randomizer"])
            run = core.sign(sk, case["message"].encode(), randomizer)
            assert hashlib.sha256(run.output).hexdigest() == case["signature_sha256"]
            assert run.restarts == case["restarts"]
            length = len(case["message"].encode())
            due = core.predict("sign", message_bytes=length, restarts=run.restarts)
            assert run.phases == due.phases


@pytest.mark.full
@pytest.mark.parametrize("name", ["mayo1-r1", "mayo3-r1", "mayo5-r1"])
def test_the_iterative_cores_pass_their_known_answers(name):
    check_first_record(hw.Accelerator(Params.named(name), aes="iterative"))


@pytest.mark.full
def test_the_core_with_the_tower_aes_passes_its_known_answer():
    check_first_record(hw.Accelerator(Params.named("mayo1-r3"), aes="tower"))


@pytest.mark.full
@pytest.mark.parametrize("step", hw.ablation(P, simulate=False).steps, ids=lambda x: x.name)
def test_every_step_of_the_ablation_passes_the_known_answer(step):
    check_first_record(hw.Accelerator(P, **step.options))


@pytest.mark.full
def test_the_level_1_core_is_smaller_than_the_paper_s_and_meets_5_ns():
    result = hw.Accelerator(P).synthesize()
    assert 0 < result.luts <= 32_000
    assert 0 < result.ffs <= 38_473
    assert 0 < result.brams <= 36
    assert result.dsps == 0
    assert 0 < result.logic_delay_ns <= 5
    assert sum(block.luts for block in result.blocks.values()) == result.luts
