"""Both back ends against what the MEDS team's C reference wrote."""

import hashlib
import json
from pathlib import Path

import pytest
from commandline import run_mayo
from meds.cases import BACKENDS, TOY

from mayo import kat, meds
from mayo.kat.meds.edge import RARE_PATHS
from mayo.meds import reference

STORED = json.loads((Path(__file__).parents[2] / "kat" / "meds-rare-paths.json").read_text())[
    "sets"
]
QUICK = "meds-toy", "meds13220"

# Records in which a key attempt fails, a round's SF fails, or a matrix is redrawn.
RARE_COUNTS = {
    "meds9923": [11, 2, 5, 6, 1, 13],
    "meds13220": [11, 8, 9, 23, 25, 33, 49, 50, 13, 19, 61, 84, 99],
    "meds41711": [2, 9, 12, 8, 15],
    "meds55604": [15, 72, 78, 50, 80, 81, 96, 98],
    "meds134180": [41, 78, 98, 0, 6, 7, 3, 10],
    "meds167717": [41, 78, 98, 43, 56, 61, 11, 28, 60, 95],
    "meds-toy": [25],
}


def case(*values, quick):
    return pytest.param(*values, marks=[] if quick else [pytest.mark.full])


@pytest.mark.parametrize(
    ("name", "on"),
    [case(x, "numba", quick=x in QUICK) for x in meds.Params.names()]
    + [case("meds-toy", "reference", quick=False)],
)
def test_the_whole_response_file_has_the_published_digest_and_passes_the_check(name, on, tmp_path):
    path = tmp_path / "answers.rsp"
    assert run_mayo("kat", "generate", "--set", name, "--on", on, "-o", path).status == 0
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    assert digest == kat.published_digests(meds.Params.named(name))["file"]
    report = kat.check(path)
    assert (report.params.name, report.passed, report.official) == (name, True, True)
    path.unlink()


@pytest.mark.parametrize(
    ("name", "backend"),
    [
        case(x, on, quick=on == "numba" or x in QUICK)
        for x in meds.Params.names()
        for on in BACKENDS
    ],
)
def test_the_first_record_is_the_published_one(name, backend):
    p = meds.Params.named(name)
    secret_key, message, randomness = kat.standard_inputs(p)
    key = meds.PrivateKey.from_bytes(p, secret_key, backend=backend)
    signature = key.sign(message, rng=lambda length: randomness)
    assert kat.matches_published(p, key.public_key().to_bytes(), signature)
    key.public_key().verify(signature, message)


@pytest.mark.parametrize(
    ("name", "number", "backend"),
    [
        case(name, numbers[name], on, quick=on == "numba" or name == "meds-toy")
        for numbers in RARE_PATHS.values()
        for name in numbers
        for on in BACKENDS
    ],
)
def test_each_rare_path_gives_the_c_references_bytes(name, number, backend):
    rng = kat.Drbg(number.to_bytes(48, "little"))
    key = meds.PrivateKey.generate(meds.Params.named(name), rng=rng, backend=backend)
    public, signature = key.public_key(), key.sign(b"", rng=rng)
    digest = hashlib.sha256(public.to_bytes() + key.to_bytes() + signature).hexdigest()
    assert digest[:16] == STORED[name][str(number)]
    public.verify(signature, b"")


@pytest.mark.parametrize(("number", "challenged"), [(77, False), (280, True)])
def test_the_toy_cases_do_retry_a_round(number, challenged):
    rng = kat.Drbg(number.to_bytes(48, "little"))
    esk = reference.expand_sk(TOY, reference.key_gen(TOY, rng(32))[1])
    run = reference.trace_sign(TOY, esk, b"", rng(32))
    assert [h > 0 for x, h in zip(run.rounds, run.h, strict=True) if x.retries] == [challenged]


@pytest.mark.full
@pytest.mark.parametrize("name", RARE_COUNTS)
def test_the_reference_agrees_on_the_standard_records_that_take_rare_paths(name):
    """The kernels' answers are the expected ones, since the whole file has its digest."""
    p = meds.Params.named(name)
    requests = [x for x in kat.standard_requests() if x.count in RARE_COUNTS[name]]
    ours = list(kat.generate(p, requests=requests, on="reference"))
    assert ours == list(kat.generate(p, requests=requests))
    for x in ours[:2]:
        key = meds.PublicKey.from_bytes(p, x.pk, backend="reference")
        key.verify(x.sm[: p.signature_bytes], x.msg)


def test_the_c_references_own_files_pass(shared):
    reports = [kat.check(path) for path in (shared / "kat" / "meds").glob("*.rsp")]
    assert {x.params.name for x in reports if x.passed} == set(meds.Params.names())
