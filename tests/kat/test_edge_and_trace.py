import hashlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from commandline import run_mayo

from mayo import Params, kat
from mayo.kat.implementations import implementation
from mayo.kat.mayo.edge import _restart_name
from mayo.reference import GF16

RECORDS = Path(__file__).parents[2] / "kat" / "records"
QUICK = ["mayo1-r3", "custom-15-8-3-3-r1", "custom-14-8-4-2-r2"]
SLOW = [name for name in Params.names() if name not in QUICK]


@pytest.mark.parametrize("name", QUICK + [pytest.param(x, marks=pytest.mark.full) for x in SLOW])
def test_the_kernels_agree_with_every_edge_vector(name):
    p, document = Params.named(name), run_mayo("kat", "generate", "--edge", "--set", name).json
    kernels, secret_key = implementation(p, "numba"), bytes.fromhex(document["secret_key"])
    for case in document["cases"]:
        key, signature, message = (
            bytes.fromhex(case[x]) for x in ("public_key", "signature", "message")
        )
        assert case["valid"] == ("randomizer" in case or case["name"] == "padding nibble changed")
        assert kernels.verify(key, signature, message).output == case["valid"]
        if "randomizer" in case:
            assert (
                kernels.sign(secret_key, message, bytes.fromhex(case["randomizer"])).output
                == signature
            )
            assert case["restarts"] > 0 or "restart" not in case["name"]

    names = [case["name"] for case in document["cases"]]
    omitted = " ".join(document["omitted"])
    assert {0, 135, 136, 137} <= {len(case["message"]) // 2 for case in document["cases"]}
    assert {len(case["signature"]) // 2 - p.signature_bytes for case in document["cases"]} > {-1, 1}
    assert ("padding nibble changed" in names) == (p.n * p.k % 2 == 1) != ("padding" in omitted)
    restarts = any("restart" in name for name in names)
    assert restarts == (p.k * p.o - p.m <= 2 or name == "mayo2-r2") != ("restart" in omitted)


def array(value):
    return GF16([int(digit, 16) for digit in value["elements"]]).reshape(value["shape"])


@pytest.mark.parametrize(("y", "solvable"), [([5, 10], True), ([0, 0], True), ([5, 5], False)])
def test_a_restart_s_name_says_whether_the_singular_system_has_a_solution(y, solvable):
    attempt = SimpleNamespace(A=GF16([[0, 1, 2], [0, 2, 4]]), y=GF16(y))  # row 2 is x times row 1
    assert ("has a solution" in _restart_name([attempt, attempt])) == solvable


def test_a_trace_leads_to_its_record():
    record = list(kat.read_records(RECORDS / "mayo2-r1.rsp"))[1]
    values = run_mayo("kat", "trace", RECORDS / "mayo2-r1.rsp", "--count", 1, "--json").json[
        "values"
    ]
    assert values["seed_pk"] + values["P3"]["packed"] == record.pk.hex()
    assert values["s"]["packed"] + values["salt"] + values["message"] == record.sm.hex()
    hashed = hashlib.shake_256(bytes.fromhex(values["digest"] + values["salt"]))
    assert values["t"]["packed"] == hashed.hexdigest(32)
    assert values["O"]["packed"] == hashlib.shake_256(record.sk).hexdigest(16 + 540)[32:]
    O, P1, P2, L = (array(values[name]) for name in ("O", "P1", "P2", "L"))
    assert np.array_equal(L[5], (P1[5] + P1[5].T) @ O + P2[5])
    [attempt] = values["attempts"]
    V, A, y, x = (array(attempt[name]) for name in "VAyx")
    assert np.array_equal(A @ x, y)
    assert np.array_equal(array(values["s"])[0], np.concatenate([V[0] + O @ x[:18], x[:18]]))


def test_a_trace_of_given_inputs_shows_each_restart():
    inputs = "--secret-key", bytes(range(24)).hex(), "--randomizer", "00" * 24
    lines = run_mayo("kat", "trace", *inputs, "--message", b"restart 1".hex()).out.splitlines()
    names = [line.split(" = ")[0] for line in lines if not line.startswith("#")]
    assert [names.count(name) for name in ("lambda", "ctr", "A", "x")] == [1, 3, 3, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--count", 100], "0 to 99"),
        ([RECORDS / "mayo1-r2.rsp", "--count", 3], "no record with count = 3"),
        (["--secret-key", "00"], "24 bytes long, not 1"),
        (["--message", "abc"], "--message has an odd number"),
    ],
)
def test_a_bad_trace_request_names_its_cause(arguments, cause):
    result = run_mayo("kat", "trace", *arguments)
    assert result.status == 2
    assert cause in result.err
