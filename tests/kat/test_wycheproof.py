import gzip
import hashlib
import io
import json
from pathlib import Path

import pytest
from commandline import run_mayo
from der_by_hand import spki

import mayo
from mayo import Params, kat
from mayo.registry import named

TOY = Params.named("custom-25-20-4-5-r3")
RELEASED = Path(__file__).parent / "samples" / "wycheproof-f2115d2.json.gz"

# What Wycheproof's schemas for ML-DSA require. They allow nothing else that we could write.
FILE = {"algorithm", "header", "notes", "numberOfTests", "schema", "testGroups"}
GROUP = {"type", "source", "publicKey", "tests"}
TEST = {"tcId", "comment", "msg", "sig", "result", "flags"}


def check(document):
    return kat.check(io.BytesIO(json.dumps(document).encode()))


def cases_of(document):
    tests = [(group, test) for group in document["testGroups"] for test in group["tests"]]
    assert set(document) == FILE
    assert [test["tcId"] for _, test in tests] == list(range(1, document["numberOfTests"] + 1))
    assert {flag for _, test in tests for flag in test["flags"]} == set(document["notes"])
    assert tests[0][0]["source"] == {"name": "mayo-toolkit", "version": mayo.__version__}
    return tests


def test_a_harness_for_verification_can_read_the_vectors():
    document = kat.edge_vectors(TOY, wycheproof=True)
    assert document["schema"] == "mldsa_verify_schema.json"
    for group, test in cases_of(document):
        assert (group["type"], set(group)) == ("MlDsaVerify", {*GROUP, "publicKeyDer"})
        assert set(test) == TEST
        key = mayo.PublicKey.from_bytes(TOY, bytes.fromhex(group["publicKey"]))
        try:
            key.verify(bytes.fromhex(test["sig"]), bytes.fromhex(test["msg"]))
        except mayo.InvalidSignature:
            assert test["result"] == "invalid"
        else:
            assert test["result"] == "valid"


def test_a_set_with_an_identifier_has_its_key_in_der_too():
    group = kat.edge_vectors(Params.named("mayo1-r2"), wycheproof="verify")["testGroups"][0]
    assert group["publicKeyDer"] == spki(bytes.fromhex(group["publicKey"])).hex()


def test_a_harness_for_signing_can_read_the_vectors():
    document = run_mayo("kat", "generate", "--set", TOY.name, "--wycheproof", "sign").json
    assert document["schema"] == "mldsa_sign_seed_schema.json"
    assert {"Restart", "Randomized"} < set(document["notes"])
    for group, test in cases_of(document):
        assert (group["type"], set(group)) == ("MlDsaSign", {*GROUP, "privateSeed"})
        assert set(test) - {"rnd"} == {*TEST, "mu"}
        assert ("rnd" in test) == ("Randomized" in test["flags"])
        message, rnd = bytes.fromhex(test["msg"]), bytes.fromhex(test.get("rnd", "00" * 24))
        key = mayo.PrivateKey.from_bytes(TOY, bytes.fromhex(group["privateSeed"]))
        assert key.sign(message, rng=lambda length, rnd=rnd: rnd).hex() == test["sig"]
        assert test["mu"] == hashlib.shake_256(message).hexdigest(32)


@pytest.mark.parametrize("name", [TOY.name, "meds-toy"])
def test_each_test_of_signing_is_signed_again(name):
    p = named(name)
    document = kat.edge_vectors(p, wycheproof="sign")
    assert check(document)
    group = document["testGroups"][-1]
    assert len(group["privateSeed"]) == 2 * p.seed_bytes
    group["privateSeed"] = "ff" * p.seed_bytes
    assert check(document).failed == len(group["tests"])


@pytest.mark.parametrize(
    ("change", "cause"), [({"ctx": "00"}, "context"), ({"result": "invalid"}, "signing to fail")]
)
def test_a_test_that_cannot_be_run_is_refused(change, cause):
    document = kat.edge_vectors(TOY, wycheproof="sign")
    document["testGroups"][0]["tests"][0] |= change
    with pytest.raises(mayo.InvalidValue, match=cause):
        check(document)


def test_a_file_that_the_first_release_of_this_layout_wrote_is_read_whole():
    document = json.loads(gzip.decompress(RELEASED.read_bytes()))
    report = kat.check(RELEASED)
    assert (report.passed, report.records) == (True, document["numberOfTests"])
    signing = [group for group in document["testGroups"] if "privateKey" in group]
    for group in signing:
        group["privateKey"] = "ff" * 24
    assert check(document).failed == sum(len(group["tests"]) for group in signing) > 0
