import hashlib
import json
from pathlib import Path

import pytest

from mayo import Params, SigningFailed, kat, reference
from mayo.reference import signing

OFFICIAL = [f"mayo{i}-{revision}" for revision in ("r1", "r1n", "r2", "r3") for i in (1, 2, 3, 5)]
RESTARTS = json.loads((Path(__file__).parents[2] / "kat" / "restarts.json").read_text())["cases"]


@pytest.mark.parametrize("name", OFFICIAL)
def test_the_first_record_has_the_published_digest_and_verifies(name):
    p = Params.named(name)
    secret_key, message, randomizer = kat.standard_inputs(p)
    cpk, csk = reference.compact_key_gen(p, secret_key)
    signature = reference.sign(p, reference.expand_sk(p, csk), message, randomizer)
    assert kat.matches_published(p, cpk, signature)
    epk = reference.expand_pk(p, cpk)
    assert reference.verify(p, epk, signature, message)
    assert not reference.verify(p, epk, signature, message + b"!")


@pytest.mark.parametrize("case", RESTARTS, ids=lambda case: f"{case['set']} {case['message']}")
def test_a_restart_keeps_nothing_of_the_failed_attempt(case):
    p = Params.named(case["set"])
    esk = reference.expand_sk(p, bytes.fromhex(case["secret_key"]))
    run = reference.trace_sign(p, esk, case["message"].encode(), bytes.fromhex(case["randomizer"]))
    assert [a.x is None for a in run.attempts] == [True] * case["restarts"] + [False]
    assert hashlib.sha256(run.signature).hexdigest() == case["signature_sha256"]


def test_our_restart_cases_are_those_of_the_official_code(shared):
    for case in json.loads((shared / "kat" / "mayo-restarts.json").read_text())["cases"]:
        assert case in RESTARTS


def test_signing_raises_after_256_singular_systems(monkeypatch):
    p = Params(n=8, m=4, o=2, k=2, revision="r2")
    systems = []
    monkeypatch.setattr(signing, "sample_solution", lambda A, y, r: systems.append(A))
    with pytest.raises(SigningFailed, match="256"):
        reference.sign(p, reference.expand_sk(p, bytes(24)), b"", bytes(24))
    assert len(systems) == 256
