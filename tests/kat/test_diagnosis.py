import io
import json
from dataclasses import replace

import numpy as np
import pytest
from commandline import run_mayo

from mayo import Params, kat, reference
from mayo.reference.encoding import decode_vec
from mayo.reference.signing import derive_target, message_digest
from mayo.reference.whipping import whipped_map

TOY = Params.named("custom-25-20-4-5-r3")
INPUTS = kat.standard_inputs(TOY)


def signed(p=TOY, randomizer=INPUTS.randomizer):
    return reference.sign(p, reference.expand_sk(p, INPUTS.secret_key), INPUTS.message, randomizer)


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


@pytest.mark.parametrize(
    ("sm", "words"),
    [
        (lambda: signed(randomizer=bytes(24)) + INPUTS.message, "right for a zero randomizer"),
        (lambda: signed(randomizer=b"x" * 24) + INPUTS.message, "verifies, its salt differs"),
        (lambda: signed(Params.named("custom-25-20-4-5-r2")) + INPUTS.message, "right for custom"),
        (lambda: flipped(signed(), 0) + INPUTS.message, "does not verify, its salt matches"),
        (lambda: INPUTS.message + signed(), "the message comes first"),
    ],
)
def test_a_wrong_record_is_explained(sm, words):
    record = replace(next(iter(kat.generate(TOY))), sm=sm())
    text = "".join(kat.response_text(TOY, [record]))
    run = run_mayo("kat", "check", "-", stdin=text.encode())
    assert run.status == 1
    assert words in run.out


def test_a_file_of_no_named_set_is_not_failed_against_a_guess():
    p = Params.named("custom-70-64-8-9-r1n")
    text = "".join(kat.response_text(p, [next(iter(kat.generate(p)))]))
    run = run_mayo("kat", "check", "-", stdin=text.replace(p.name, "MAYO_1").encode())
    assert run.status == 2
    assert "fit no named set: give yours with --set" in run.err


@pytest.mark.parametrize("name", [TOY.name, "custom-15-8-3-3-r1", "mayo1-r2"])
def test_each_position_of_t_has_a_signature_that_is_wrong_there_alone(name):
    p = Params.named(name)
    cases = [x for x in kat.edge_vectors(p)["cases"] if x["name"].startswith("near miss")]
    P, missed = reference.expand_pk(p, bytes.fromhex(cases[0]["public_key"])).P, set()
    for case in cases:
        signature, message = bytes.fromhex(case["signature"]), bytes.fromhex(case["message"])
        t, lam = derive_target(p, message_digest(p, message), signature[-p.salt_bytes :])
        y = whipped_map(p, P, decode_vec(signature, p.n * p.k).reshape(p.k, p.n), lam)
        missed.add(tuple(np.flatnonzero(y != t)))
    assert missed >= {(i,) for i in range(p.m)}


@pytest.mark.parametrize("layout", ["--edge", "--wycheproof"])
def test_vectors_are_checked_in_both_layouts(layout):
    document = run_mayo("kat", "generate", "--set", TOY.name, layout).json
    assert kat.check(io.BytesIO(json.dumps(document).encode())).records > 50
    assert run_mayo("kat", "check", "-", stdin=json.dumps(document).encode("utf-16")).status == 0
    if layout == "--edge":
        document["cases"][-1]["valid"] = True
    else:
        document["testGroups"][-1]["tests"][-1]["result"] = "valid"
    run = run_mayo("kat", "check", "-", "--json", stdin=json.dumps(document).encode())
    assert (run.status, run.json["failed"]) == (1, 1)
    assert "is valid, and it does not verify" in run.json["mismatches"][0]["detail"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"testGroups": [', "not valid JSON"),
        ('{"testGroups": []}', "no case"),
        ('{"testGroups": [{"tests": [{"tcId": 1, "result": "valid"}]}]}', "needs 'publicKey'"),
        ('{"format": "mayo-kat-edge", "version": 2}', "version 2"),
        ('{"other": 1}', "neither records"),
    ],
)
def test_malformed_vectors_name_their_fault(text, cause):
    run = run_mayo("kat", "check", "-", stdin=text.encode())
    assert run.status == 2
    assert cause in run.err
